/* Stable radix sorts, by number and by text. */
#include "linker/support/sort.h"

enum { FEW = 40, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, KEY_BYTES = 4 };

static void insertion_sort(SortEntry *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        SortEntry moving = entries[i];
        size_t at = i;
        for (; at > 0 && entries[at - 1].key > moving.key; at--)
            entries[at] = entries[at - 1];
        entries[at] = moving;
    }
}

static void distribute(const SortEntry *from, SortEntry *to, size_t count, unsigned shift)
{
    uint32_t places[DIGITS] = {0};
    uint32_t place = 0;

    for (size_t i = 0; i < count; i++)
        places[from[i].key >> shift & (DIGITS - 1)]++;
    for (size_t digit = 0; digit < DIGITS; digit++) {
        uint32_t with_digit = places[digit];
        places[digit] = place;
        place += with_digit;
    }
    for (size_t i = 0; i < count; i++)
        to[places[from[i].key >> shift & (DIGITS - 1)]++] = from[i];
}

void sort_by_key(SortEntry *entries, SortEntry *scratch, size_t count)
{
    if (count <= FEW) {
        insertion_sort(entries, count);
        return;
    }
    uint32_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= entries[i].key ^ entries[0].key;

    SortEntry *from = entries;
    SortEntry *to = scratch;
    while (varying) {
        unsigned shift = (unsigned)__builtin_ctz(varying);
        distribute(from, to, count, shift);
        varying &= ~((uint32_t)(DIGITS - 1) << shift);
        SortEntry *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != entries)
        memcpy(entries, from, count * sizeof *entries);
}

typedef struct {
    SortTextOf *text_of;
    const void *things;
    SortFolding folding;
    uint32_t rank;
} TextSort;

/* Four bytes from `depth` on, most significant first, padded with zeros. */
static inline uint32_t key_at(Bytes text, size_t depth, SortFolding folding)
{
    uint32_t key = 0;

    if (text.size >= depth + KEY_BYTES) {
        const uint8_t *at = text.data + depth;
        key = (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
    } else {
        for (size_t i = 0; depth + i < text.size; i++)
            key |= (uint32_t)text.data[depth + i] << (24 - 8 * i);
    }
    return folding == SORT_MASKED ? key & 0x5F5F5F5FU : folding == SORT_UPPER_CASE ? (uint32_t)ascii_upper8(key) : key;
}

/* Gives false if every text ends before `depth`. */
static bool take_keys(const TextSort *sort, SortEntry *entries, size_t count, size_t depth, bool *all_equal)
{
    size_t longest = 0;
    uint32_t varying = 0;

    for (size_t i = 0; i < count; i++) {
        Bytes text = sort->text_of(sort->things, entries[i].item);
        entries[i].key = key_at(text, depth, sort->folding);
        varying |= entries[i].key ^ entries[0].key;
        longest = MAX(longest, text.size);
    }
    *all_equal = varying == 0;
    return longest > depth;
}

static void sort_from_depth(TextSort *sort, SortEntry *entries, SortEntry *scratch, size_t count, size_t depth)
{
    for (bool all_equal = true; all_equal; depth += KEY_BYTES) {
        if (!take_keys(sort, entries, count, depth, &all_equal)) {
            for (size_t i = 0; i < count; i++)
                entries[i].key = sort->rank;
            sort->rank++;
            return;
        }
    }
    sort_by_key(entries, scratch, count);
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && entries[end].key == entries[start].key)
            end++;
        if (end - start == 1)
            entries[start].key = sort->rank++;
        else
            sort_from_depth(sort, entries + start, scratch, end - start, depth);
    }
}

void sort_by_text(SortEntry *entries, SortEntry *scratch, size_t count, SortTextOf *text_of, const void *things,
                  SortFolding folding)
{
    TextSort sort = {text_of, things, folding, 0};
    sort_from_depth(&sort, entries, scratch, count, 0);
}

SortEntry *new_sort_entries(Arena *arena, size_t count)
{
    SortEntry *entries = NEW_ARRAY(arena, SortEntry, 2 * count);

    for (size_t i = 0; i < count; i++)
        entries[i].item = (uint32_t)i;
    return entries;
}
