/* Measures and expands iterated data, in time proportional to the record and the result. */
#include "omf/iterated.h"

#include <string.h>

static const uint64_t size_ceiling = UINT64_C(1) << 32;

typedef struct {
    OmfCursor cursor;
    const uint8_t *first;
    uint8_t *out;
    OmfIteratedSources *sources;
} Expansion;

static uint64_t capped(uint64_t size)
{
    return size < size_ceiling ? size : size_ceiling;
}

/* Doubles what is there, so that a long run of one byte costs a few copies. */
static void repeat(void *start, size_t size, size_t total)
{
    while (size < total) {
        size_t step = size < total - size ? size : total - size;
        memcpy((uint8_t *)start + size, start, step);
        size += step;
    }
}

static uint64_t walk_content(Expansion *e, uint64_t at, bool writing)
{
    OmfBytes content = omf_name(&e->cursor);
    size_t position = (size_t)(content.data - e->first);

    if (writing)
        memcpy(e->out + at, content.data, content.size);
    for (size_t i = 0; e->sources && i < content.size; i++) {
        if (position + i < OMF_FIXUP_POSITIONS)
            e->sources->room[position + i] = (uint8_t)(content.size - i);
        if (writing)
            e->sources->positions[at + i] = (uint16_t)(position + i);
    }
    return content.size;
}

static uint64_t walk_block(Expansion *e, uint64_t at, bool writing, unsigned depth)
{
    if (depth > OMF_MAX_ITERATED_DEPTH) {
        omf_fail(&e->cursor, OMF_TOO_DEEP);
        return 0;
    }
    uint32_t repeats = omf_offset(&e->cursor);
    uint16_t blocks = omf_u16(&e->cursor);

    writing = writing && repeats > 0;
    uint64_t once = blocks ? 0 : walk_content(e, at, writing);
    for (; blocks > 0 && !e->cursor.error; blocks--)
        once = capped(once + walk_block(e, at + once, writing, depth + 1));

    uint64_t total = capped(once * repeats);
    if (writing) {
        repeat(e->out + at, once, total);
        if (e->sources)
            repeat(e->sources->positions + at, once * sizeof(uint16_t), total * sizeof(uint16_t));
    }
    return total;
}

static uint64_t walk_blocks(Expansion *e, OmfBytes blocks, bool wide)
{
    uint64_t size = 0;

    e->cursor = omf_cursor(blocks);
    e->cursor.wide = wide;
    e->first = blocks.data;
    while (omf_more(&e->cursor))
        size = capped(size + walk_block(e, size, e->out != NULL, 1));
    return size;
}

OmfError omf_measure_iterated(OmfBytes blocks, bool wide, uint64_t *size)
{
    Expansion e = {0};

    *size = walk_blocks(&e, blocks, wide);
    return e.cursor.error;
}

void omf_expand_iterated(OmfBytes blocks, bool wide, uint8_t *out, OmfIteratedSources *sources)
{
    Expansion e = {.sources = sources};

    e.out = out;
    walk_blocks(&e, blocks, wide);
}
