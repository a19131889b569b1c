/* The files, folders and links of the memory host. Names are case-sensitive, as on Linux. */
#ifndef TESTS_MEMORY_TREE_H
#define TESTS_MEMORY_TREE_H

#include "tests/support/scratch.h"

typedef struct MemoryNode MemoryNode;

typedef struct {
    const char *name;
    MemoryNode *node; /* NULL once removed */
} MemoryEntry;

struct MemoryNode {
    HostKind kind;
    uint64_t inode;
    unsigned permissions; /* the owner's bits are obeyed */
    Buffer contents;      /* of a link: its target */
    MemoryNode *parent;   /* of a folder */
    VECTOR(MemoryEntry) entries;
};

typedef struct {
    Arena *arena;
    MemoryNode *root, *current;
    uint64_t inodes;
} MemoryTree;

/* Where a path leads. `node` is NULL if only the last part is missing. */
typedef struct {
    MemoryNode *folder, *node;
    const char *name;
} MemoryPlace;

/* The current folder is /project, and is empty. */
MemoryTree new_memory_tree(Arena *arena);

/* Gives 0 or an errno value. */
int memory_resolve(const MemoryTree *tree, const char *path, bool follow_link, MemoryPlace *out);

MemoryNode *new_memory_node(MemoryTree *tree, HostKind kind);

/* Makes the name stand for `node`, or with NULL for nothing. */
void memory_bind(MemoryTree *tree, const MemoryPlace *place, MemoryNode *node);

/* As memory_bind, and makes the folders on the way. */
void memory_install(MemoryTree *tree, const char *path, MemoryNode *node);

/* Appends the paths of everything but folders below `folder`, each after `prefix`. */
void memory_walk(const MemoryTree *tree, const MemoryNode *folder, const char *prefix, Strings *paths);

#endif
