/* Interns names in an open-addressed table, hashed with XXH3. */
#include "linker/support/names.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A slot holds an entry's number + 1 and, above it, a few bits of the hash that spare most looks at the entry. */
enum { NUMBER_BITS = NAME_NUMBER_BITS, NUMBER_MASK = MAX_NAMES, MIN_SLOTS = 128 };

/* Sixteen bytes of a name. Loads overlap rather than pass its end. */
typedef struct {
    uint64_t first, last;
} Window;

static inline Window read_window(const uint8_t *text, size_t size, bool fold_case)
{
    Window w = {0};

    if (size >= 8) {
        memcpy(&w.first, text, 8);
        memcpy(&w.last, text + MIN(size, 16) - 8, 8);
    } else if (size >= 4) {
        uint32_t halves[2];
        memcpy(&halves[0], text, 4);
        memcpy(&halves[1], text + size - 4, 4);
        w.first = halves[0] | (uint64_t)halves[1] << 32;
    } else if (size > 0) {
        w.first = text[0] | (uint64_t)text[size / 2] << 8 | (uint64_t)text[size - 1] << 16;
    }
    return fold_case ? (Window){ascii_upper8(w.first), ascii_upper8(w.last)} : w;
}

/* Hashing a window at a time folds case in registers, with no copy of the name. */
static inline uint32_t hash_name(Bytes text, bool fold_case)
{
    uint64_t hash = text.size;

    for (size_t at = 0; at < text.size; at += sizeof(Window)) {
        Window w = read_window(text.data + at, text.size - at, fold_case);
        hash = XXH3_64bits_withSeed(&w, sizeof w, hash);
    }
    return (uint32_t)hash;
}

static inline bool is_spelling_of(const Name *name, Bytes text, bool fold_case)
{
    if (name->size != text.size)
        return false;
    for (size_t at = 0; at < text.size; at += sizeof(Window)) {
        Window a = read_window(name->text + at, text.size - at, fold_case);
        Window b = read_window(text.data + at, text.size - at, fold_case);
        if (a.first != b.first || a.last != b.last)
            return false;
    }
    return true;
}

static uint32_t slot_value(uint32_t hash, uint32_t number)
{
    return (hash & ~(uint32_t)NUMBER_MASK) | (number + 1);
}

/* The entry, or NULL with `*free_slot` set to where it belongs. */
static inline Name *probe(const NameTable *table, Bytes text, uint32_t hash, uint32_t *free_slot)
{
    uint32_t at = hash & table->slot_mask;

    for (uint32_t slot; (slot = table->slots[at]) != 0; at = (at + 1) & table->slot_mask) {
        if ((slot ^ hash) >> NUMBER_BITS)
            continue;
        Name *name = names_entry(table, (slot & NUMBER_MASK) - 1);
        if (is_spelling_of(name, text, table->fold_case))
            return name;
    }
    *free_slot = at;
    return NULL;
}

void names_reserve(NameTable *table, size_t count)
{
    size_t slot_count = MIN_SLOTS;

    if (count >= NUMBER_MASK)
        longjmp(*table->arena->escape, ESCAPE_OUT_OF_MEMORY);
    while (slot_count < 2 * count)
        slot_count *= 2;
    if (slot_count - 1 <= table->slot_mask)
        return;
    table->slots = NEW_ARRAY(table->arena, uint32_t, slot_count);
    table->slot_mask = (uint32_t)slot_count - 1;
    for (uint32_t number = 0; number < table->count; number++) {
        uint32_t hash = hash_name(name_bytes(names_entry(table, number)), table->fold_case);
        uint32_t at = hash & table->slot_mask;
        while (table->slots[at])
            at = (at + 1) & table->slot_mask;
        table->slots[at] = slot_value(hash, number);
    }
}

void *names_intern(NameTable *table, Bytes text)
{
    if (2 * table->count >= table->slot_mask)
        names_reserve(table, 3 * (size_t)table->count);

    uint32_t hash = hash_name(text, table->fold_case);
    uint32_t free_slot = 0;
    Name *name = probe(table, text, hash, &free_slot);
    if (name)
        return name;

    if (table->count % NAME_CHUNK == 0)
        PUSH(table->arena, table->chunks, arena_allocate(table->arena, NAME_CHUNK, table->entry_size));
    table->slots[free_slot] = slot_value(hash, table->count);
    name = names_entry(table, table->count);
    *name = (Name){.text = text.data, .size = (uint32_t)text.size, .number = table->count++};
    return name;
}

void *names_find(const NameTable *table, Bytes text)
{
    uint32_t free_slot = 0;
    return table->count ? probe(table, text, hash_name(text, table->fold_case), &free_slot) : NULL;
}
