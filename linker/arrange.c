/* Puts the segments in order: by class, by DOSSEG's rounds, or by the classes that the user lists. */
#include "linker/fixup.h"
#include "linker/loading.h"
#include "linker/passes.h"
#include "linker/segments.h"
#include "linker/support/sort.h"
#include "linker/symbols.h"

enum { CODE_ROUND, FAR_ROUND, BEGDATA_ROUND, DATA_ROUND, BSS_ROUND, STACK_ROUND, FAR_STACK_ROUND, FAR_HEAP_ROUND };

static bool has_class(const Linker *lk, const Segment *segment, const char *name)
{
    return is_spelled(lk, name_bytes(&segment->class->name), name);
}

static unsigned dosseg_round(const Linker *lk, const Segment *segment)
{
    if (segment->class->is_code)
        return CODE_ROUND;
    if (!segment->group || segment->group != existing_dgroup(lk))
        return FAR_ROUND;
    if (has_class(lk, segment, "BEGDATA"))
        return BEGDATA_ROUND;
    return has_class(lk, segment, "BSS") ? BSS_ROUND : has_class(lk, segment, "STACK") ? STACK_ROUND : DATA_ROUND;
}

static unsigned listed_round(const Linker *lk, const Segment *segment)
{
    const Strings *classes = &lk->options->class_order;
    unsigned round = 0;

    while (round < classes->count && !has_class(lk, segment, classes->items[round]))
        round++;
    return round;
}

/* Free Pascal's far heap grows upward from ___heap. In LINK's order it would overwrite DGROUP. */
static bool has_free_pascal_far_heap(const Linker *lk)
{
    const Symbol *heap = names_find(&lk->symbols, bytes_of("___heap"));
    const Symbol *program = names_find(&lk->symbols, bytes_of("PASCALMAIN"));

    return program && heap && heap->kind == SYMBOL_DEFINED && heap->piece->segment && !heap->piece->segment->group &&
           has_class(lk, heap->piece->segment, "HEAP");
}

static unsigned round_of(const Linker *lk, const Segment *segment, bool heap_goes_last)
{
    if (lk->options->class_order.count)
        return listed_round(lk, segment);
    if (heap_goes_last && has_class(lk, segment, "HEAP"))
        return FAR_HEAP_ROUND;
    if (heap_goes_last && has_class(lk, segment, "STACK"))
        return FAR_STACK_ROUND;
    return lk->dosseg ? dosseg_round(lk, segment) : 0;
}

/* A round takes the classes in order of first appearance among all segments not yet placed, even later rounds'.
 * AT segments are never placed, so they count in every round (layout/at-segment-counts-in-class-order).
 * Gives the number of segments in the round. */
static size_t place_round(Linker *lk, const Segments *defined, const unsigned *rounds, unsigned round,
                          SortEntry *entries)
{
    size_t count = 0;

    for (size_t i = defined->count; i-- > 0;)
        if (rounds[i] >= round || defined->items[i]->is_absolute)
            defined->items[i]->class->rank = (uint32_t)i;
    for (size_t i = 0; i < defined->count; i++)
        if (rounds[i] == round)
            entries[count++] = (SortEntry){defined->items[i]->class->rank, (uint32_t)i};
    sort_by_key(entries, entries + count, count);
    for (size_t i = 0; i < count; i++)
        if (!defined->items[entries[i].item]->is_absolute)
            lk->segments.items[lk->segments.count++] = defined->items[entries[i].item];
    return count;
}

/* The last defined, if there are several. */
static Segment *find_text_segment(const Linker *lk)
{
    for (size_t i = lk->segments.count; i-- > 0;)
        if (!lk->segments.items[i]->is_private && !lk->segments.items[i]->is_absolute &&
            is_spelled(lk, name_bytes(lk->segments.items[i]->name), "_TEXT"))
            return lk->segments.items[i];
    return NULL;
}

void order_segments(Linker *lk)
{
    Segments defined = lk->segments;
    unsigned *rounds = NEW_ARRAY(lk->arena, unsigned, defined.count);
    SortEntry *entries = new_sort_entries(lk->arena, defined.count);
    bool heap_goes_last = lk->dosseg && has_free_pascal_far_heap(lk);

    if (lk->dosseg && !lk->options->no_dosseg_nulls)
        lk->padded_text = find_text_segment(lk);
    for (size_t i = 0; i < defined.count; i++)
        rounds[i] = round_of(lk, defined.items[i], heap_goes_last);
    lk->segments = (Segments){NEW_ARRAY(lk->arena, Segment *, defined.count), 0, defined.count};
    for (size_t round = 0, placed = 0; placed < defined.count; round++)
        placed += place_round(lk, &defined, rounds, (unsigned)round, entries);

    /* The padding would move a COM file's start away from 100h. */
    if (lk->options->flat && lk->padded_text && lk->padded_text == lk->segments.items[0])
        lk->padded_text = NULL;
}

/* True of the boundary itself, and of the aliases and weak externals that have taken its value. */
static bool stands_for(const Symbol *symbol, const Symbol *boundary)
{
    return symbol && symbol->kind == SYMBOL_ABSOLUTE && symbol->substitute == boundary;
}

static bool is_fixup_target(Linker *lk, const Symbol *symbol)
{
    for (size_t m = 0; symbol->is_referenced && m < lk->modules.count; m++) {
        const Module *module = lk->modules.items[m];
        FixupReader reader = read_fixups(lk, module);
        OmfFixup fixup;
        for (size_t b = 0; b < module->blocks.count; b++)
            while (next_fixup(&reader, &module->blocks.items[b], &fixup))
                if (stands_for(datum_symbol(&reader, fixup.reference.target), symbol))
                    return true;
    }
    return false;
}

/* At the first segment of `round`. With none, LINK leaves absolute 0, which stays only while no fixup uses it. */
static void define_boundary(Linker *lk, Symbol *symbol, unsigned round)
{
    Segment *first = NULL;
    Segment *before = NULL;

    for (size_t i = 0; i < lk->segments.count && !first; i++) {
        Segment *segment = lk->segments.items[i];
        unsigned its_round = dosseg_round(lk, segment);
        if (its_round == round)
            first = segment;
        else if (its_round < round && !segment->overlay &&
                 (its_round > FAR_ROUND || !before || dosseg_round(lk, before) <= FAR_ROUND))
            before = segment;
    }
    if (lk->segments.count == 0 || (!first && !is_fixup_target(lk, symbol)))
        return;

    Piece *mark = NEW(lk->arena, Piece);
    init_piece(lk, mark, PIECE_PART, NULL, 0, 1);
    mark->segment = first ? first : before ? before : lk->segments.items[0];
    mark->address = mark->segment->address + (mark->segment == before ? before->length : 0);
    mark->data_address = (int32_t)mark->address;
    set_definition(symbol, &(Symbol){.kind = SYMBOL_DEFINED, .piece = mark, .group = mark->segment->group});
    for (size_t i = 0; i < lk->loading->substituted.count; i++)
        if (stands_for(lk->loading->substituted.items[i], symbol))
            set_definition(lk->loading->substituted.items[i], symbol);
}

void define_dosseg_symbols(Linker *lk)
{
    if (!lk->dosseg)
        return;
    define_boundary(lk, lk->edata, BSS_ROUND);
    define_boundary(lk, lk->end, STACK_ROUND);
}
