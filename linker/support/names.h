/* Interns names: one entry for each distinct name, kept in the order of first appearance. */
#ifndef SUPPORT_NAMES_H
#define SUPPORT_NAMES_H

#include "linker/support/arena.h"

/* The first member of every entry. The text is the first spelling met, borrowed, and not NUL-terminated. */
typedef struct {
    const uint8_t *text;
    uint32_t size, number;
} Name;

enum { NAME_CHUNK = 16, NAME_NUMBER_BITS = 24, MAX_NAMES = (1 << NAME_NUMBER_BITS) - 1 };

typedef struct {
    Arena *arena;
    size_t entry_size;
    bool fold_case;
    uint32_t count, room, slot_mask;
    uint32_t *slots;
    VECTOR(uint8_t *) chunks; /* entries never move */
} NameTable;

/* `Entry` is a struct that begins with a Name. A new entry is zeroed but for that. */
#define NAME_TABLE(arena_, Entry, fold_case_)                                                                          \
    ((NameTable){.arena = (arena_), .entry_size = sizeof(Entry), .fold_case = (fold_case_)})

__attribute__((returns_nonnull)) void *names_intern(NameTable *table, Bytes text);

/* NULL if the name is not there. */
void *names_find(const NameTable *table, Bytes text);

/* Saves the work of growing, when the number of names can be foreseen. */
void names_reserve(NameTable *table, size_t count);

/* True once the table has outgrown the processor's near caches, so that names_prefetch pays. */
static inline bool names_are_many(const NameTable *table)
{
    return table->slot_mask >= 1 << 17;
}

/* A hint that this name is soon to be looked up. The table must not be empty. */
void names_prefetch(const NameTable *table, Bytes text);

/* Entries are numbered from 0, in the order they came. */
static inline void *names_entry(const NameTable *table, uint32_t number)
{
    return table->chunks.items[number / NAME_CHUNK] + number % NAME_CHUNK * table->entry_size;
}

static inline Bytes name_bytes(const Name *name)
{
    return (Bytes){name->text, name->size};
}

#endif
