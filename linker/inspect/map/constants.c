/* wlink lists constants and absolute addresses like labels. This finds those that cannot be labels. */
#include "linker/inspect/map/reader.h"

static bool is_frame_of(const MapSegment *segment, uint32_t frame)
{
    return segment && (frame == segment->listed_frame || frame == frame_of(segment->span.place) ||
                       (segment->group && frame == frame_of(segment->group->span.place)));
}

static bool has_foreign_frame(const Map *map, const MapSymbol *symbol)
{
    return !is_frame_of(symbol->segment, symbol->address.frame) &&
           !is_frame_of(span_at(&map->placed_segments, symbol->span.place - 1), symbol->address.frame);
}

/* A constant has frame 0. Communals lie wherever the linker put them, whichever module lists them. */
static bool may_be_constant(const MapSymbol *symbol)
{
    return symbol->kind == MAP_RELOCATABLE && symbol->address.frame == 0 && symbol->module &&
           !is_phrase(symbol->segment->name, "c_common");
}

static bool lies_in_other_module(const Map *map, const MapSymbol *symbol)
{
    const MapPiece *piece = span_at(&map->pieces, symbol->span.place);
    const MapPiece *before = span_at(&map->pieces, symbol->span.place - 1);
    size_t count = spans_up_to(&map->pieces, symbol->span.place);
    bool is_common = piece && count > 1 && map->pieces.items[count - 2]->place == piece->span.place;

    return piece && !is_common && !bytes_equal(piece->module->source, symbol->module->source) &&
           !(before && bytes_equal(before->module->source, symbol->module->source));
}

/* Where two segments meet, a label may belong to either. */
static bool is_on_a_border(const MapSymbol *symbol)
{
    return symbol->span.place && symbol->span.place == symbol->segment->span.place;
}

static uint32_t rank(const MapSymbol *symbol)
{
    return symbol->module->name.number;
}

typedef struct Chain Chain;
struct Chain {
    const MapSymbol *symbol;
    const Chain *previous;
};

/* The most addresses whose modules come in the order of the link, from the last back. */
static const Chain *longest_chain(Arena *arena, MapSymbol *const *symbols, size_t count)
{
    Chain *links = NEW_ARRAY(arena, Chain, count);
    const Chain **ends = NEW_ARRAY(arena, const Chain *, count); /* of the best chain of each length */
    size_t longest = 0;

    for (size_t i = 0; i < count; i++) {
        size_t low = 0;
        for (size_t high = longest; low < high;) {
            size_t middle = (low + high) / 2;
            if (rank(ends[middle]->symbol) <= rank(symbols[i]))
                low = middle + 1;
            else
                high = middle;
        }
        if (low && ends[low - 1]->symbol->span.place == symbols[i]->span.place)
            continue;
        links[i] = (Chain){symbols[i], low ? ends[low - 1] : NULL};
        ends[low] = &links[i];
        longest = MAX(longest, low + 1);
    }
    return longest ? ends[longest - 1] : NULL;
}

/* Modules lie within a segment in the order that the map lists them, so a symbol out of that order is no label. */
static void mark_strays(Arena *arena, MapSymbol *const *symbols, size_t count)
{
    const Chain *below = longest_chain(arena, symbols, count);
    uint32_t rank_above = UINT32_MAX;

    for (size_t i = count; i-- > 0;) {
        uint32_t place = symbols[i]->span.place;
        for (; below && below->symbol->span.place > place; below = below->previous)
            rank_above = rank(below->symbol);
        const Chain *lower = below && below->symbol->span.place == place ? below->previous : below;
        if (rank(symbols[i]) > rank_above || (lower && rank(symbols[i]) < rank(lower->symbol)))
            symbols[i]->kind = MAP_ABSOLUTE;
    }
}

void find_constants(Map *map)
{
    MapSymbols doubted = {0};

    for (size_t i = 0; i < map->symbols.count; i++) {
        MapSymbol *symbol = map->symbols.items[i];
        if (symbol->kind != MAP_RELOCATABLE)
            continue;
        if (has_foreign_frame(map, symbol) || (may_be_constant(symbol) && lies_in_other_module(map, symbol)))
            symbol->kind = MAP_ABSOLUTE;
        else if (may_be_constant(symbol) && map->pieces.count == 0 && !is_on_a_border(symbol))
            PUSH(map->cx->arena, doubted, symbol);
    }
    for (size_t start = 0, end = 0; start < doubted.count; start = end) {
        while (end < doubted.count && doubted.items[end]->segment == doubted.items[start]->segment)
            end++;
        mark_strays(map->cx->arena, doubted.items + start, end - start);
    }
}
