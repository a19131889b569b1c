/* The files, folders and links of the memory host. */
#include "tests/support/memory_tree.h"

#include <errno.h>

enum { MAX_LINKS = 40, LONGEST_NAME = 255, LONGEST_PATH = 4095 };

MemoryNode *new_memory_node(MemoryTree *tree, HostKind kind)
{
    MemoryNode *node = NEW(tree->arena, MemoryNode);

    *node = (MemoryNode){.kind = kind,
                         .inode = ++tree->inodes,
                         .permissions = kind == HOST_FOLDER ? 0755 : 0644,
                         .contents = {.arena = tree->arena},
                         .parent = node};
    return node;
}

MemoryTree new_memory_tree(Arena *arena)
{
    MemoryTree tree = {.arena = arena};

    tree.root = new_memory_node(&tree, HOST_FOLDER);
    tree.current = new_memory_node(&tree, HOST_FOLDER);
    memory_install(&tree, "/project", tree.current);
    return tree;
}

static MemoryEntry *find_entry(const MemoryNode *folder, const char *name)
{
    for (size_t i = 0; i < folder->entries.count; i++)
        if (strcmp(folder->entries.items[i].name, name) == 0)
            return &folder->entries.items[i];
    return NULL;
}

static MemoryNode *child(MemoryNode *folder, const char *name)
{
    if (!*name || strcmp(name, ".") == 0)
        return folder;
    if (strcmp(name, "..") == 0)
        return folder->parent;
    const MemoryEntry *entry = find_entry(folder, name);
    return entry ? entry->node : NULL;
}

static int resolve_from(const MemoryTree *tree, MemoryNode *folder, const char *path, bool follow_link, int *links,
                        MemoryPlace *out)
{
    for (folder = *path == '/' ? tree->root : folder;; folder = out->node) {
        size_t size = strcspn(path, "/");
        bool is_last = !path[size];
        if (!folder)
            return ENOENT;
        if (folder->kind != HOST_FOLDER)
            return ENOTDIR;
        if (size > LONGEST_NAME)
            return ENAMETOOLONG;

        const char *name = arena_copy(tree->arena, path, size);
        *out = (MemoryPlace){folder, child(folder, name), name};
        if (out->node && out->node->kind == HOST_LINK && (follow_link || !is_last)) {
            const char *target = buffer_string(&out->node->contents);
            int error = ++*links > MAX_LINKS ? ELOOP : resolve_from(tree, folder, target, true, links, out);
            if (error)
                return error;
        }
        if (is_last)
            return 0;
        path += size + 1;
    }
}

int memory_resolve(const MemoryTree *tree, const char *path, bool follow_link, MemoryPlace *out)
{
    int links = 0;

    *out = (MemoryPlace){0};
    if (strlen(path) > LONGEST_PATH)
        return ENAMETOOLONG;
    return *path ? resolve_from(tree, tree->current, path, follow_link, &links, out) : ENOENT;
}

void memory_bind(MemoryTree *tree, const MemoryPlace *place, MemoryNode *node)
{
    MemoryEntry *entry = find_entry(place->folder, place->name);

    if (node)
        node->parent = place->folder;
    if (entry)
        entry->node = node;
    else
        PUSH(tree->arena, place->folder->entries, (MemoryEntry){place->name, node});
}

void memory_install(MemoryTree *tree, const char *path, MemoryNode *node)
{
    MemoryPlace place;
    const char *slash = strrchr(path, '/');

    if (slash && memory_resolve(tree, path, false, &place) == ENOENT)
        memory_install(tree, arena_copy(tree->arena, path, (size_t)(slash - path)), new_memory_node(tree, HOST_FOLDER));
    int error = memory_resolve(tree, path, false, &place);
    errno = error;
    must(!error, path);
    memory_bind(tree, &place, node);
}

void memory_walk(const MemoryTree *tree, const MemoryNode *folder, const char *prefix, Strings *paths)
{
    for (size_t i = 0; i < folder->entries.count; i++) {
        const MemoryEntry *entry = &folder->entries.items[i];
        const char *path = join_strings(tree->arena, prefix, entry->name);
        if (entry->node && entry->node->kind == HOST_FOLDER)
            memory_walk(tree, entry->node, join_strings(tree->arena, path, "/"), paths);
        else if (entry->node)
            PUSH(tree->arena, *paths, path);
    }
}
