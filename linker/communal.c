/* Merges the declarations of communal variables, and allocates those that nothing defines. */
#include "linker/communal.h"

#include "linker/loading.h"
#include "linker/order.h"
#include "linker/passes.h"
#include "linker/places.h"
#include "linker/segments.h"
#include "linker/symbols.h"

static void merge(Linker *lk, Symbol *symbol, const Communal *again)
{
    Communal *first = symbol->communal;

    if (first->is_far && again->is_far && first->element_size != again->element_size) {
        Diagnostic *d =
            report(lk->cx, MSG_ELEMENT_SIZE, module_text(lk, lk->loading->module),
                   "the far array '%s' has elements of %u bytes here", symbol_text(lk, symbol), again->element_size);
        add_note(lk->cx, d, module_text(lk, symbol->module), "and of %u bytes here", first->element_size);
        return;
    }
    first->is_far &= again->is_far;
    first->size = MAX(first->size, again->size);
}

void declare_communal(Linker *lk, Symbol *symbol, const OmfStorage *storage)
{
    Communal communal = {.is_far = storage->kind == OMF_STORAGE_FAR,
                         .element_size = storage->element_size,
                         .size = (uint64_t)storage->count * storage->element_size};

    if (symbol->kind == SYMBOL_COMMUNAL) {
        merge(lk, symbol, &communal);
    } else if (symbol->kind < SYMBOL_COMMUNAL) {
        PUSH(lk->arena, lk->wanted, symbol); /* a library's definition replaces it */
        lk->loading->has_communals = true;
        symbol->kind = SYMBOL_COMMUNAL;
        symbol->module = lk->loading->module;
        symbol->communal = arena_copy(lk->arena, &communal, sizeof communal);
    } else {
        check_communal_definition(lk, symbol, symbol, lk->loading->module);
    }
}

static uint16_t alignment_for(uint64_t size)
{
    return size % 2 ? 1 : 2;
}

static Piece *add_storage(Linker *lk, Segment *segment, Symbol *symbol, uint64_t size)
{
    Piece *piece = NEW(lk->arena, Piece);

    init_piece(lk, piece, PIECE_COMMUNAL, symbol->module, size, alignment_for(size));
    piece->symbol = symbol;
    append_piece(segment, piece);
    return piece;
}

/* The array starts where no element will straddle a 64K boundary. The segment lengths are LINK's, a little more than
 * it needs (layout/communal-huge-odd-elements). */
static Piece *add_huge_storage(Linker *lk, Symbol *symbol, const Communal *communal, uint32_t *start)
{
    Piece *first = NULL;

    *start = SEGMENT_LIMIT % communal->element_size % SEGMENT_LIMIT;
    for (uint64_t left = communal->size; left > 0;) {
        uint64_t taken = MIN(left, SEGMENT_LIMIT - *start);
        Segment *segment = linker_segment(lk, "HUGE_BSS", "HUGE_BSS", OMF_COMBINE_PRIVATE);
        Piece *piece = add_storage(lk, segment, symbol, left > taken ? SEGMENT_LIMIT : left);
        first = first ? first : piece;
        left -= taken;
    }
    return first;
}

/* `segment` is the newest FAR_BSS, if any; its length is kept up here. */
static Segment *far_room(Linker *lk, Segment *segment, uint64_t size)
{
    uint64_t end = segment ? round_up(segment->length, alignment_for(size)) + size : 0;

    if (!segment || end > SEGMENT_LIMIT) {
        if (segment) /* LINK has aligned the full segment's end by the time it gives up on it */
            segment->last_piece->length += (uint32_t)(end - size) - segment->length;
        segment = linker_segment(lk, "FAR_BSS", "FAR_BSS", OMF_COMBINE_PRIVATE);
        end = size;
    }
    segment->length = (uint32_t)end;
    return segment;
}

/* Checked this early, since a few bytes of an object can ask for many segments. Gives the new total. */
static uint64_t count_huge_storage(Linker *lk, const Symbol *symbol, uint64_t total)
{
    uint64_t size = symbol->communal->size;

    if (size > ADDRESS_LIMIT - total)
        FATAL(lk->cx, MSG_PROGRAM_TOO_LARGE, module_text(lk, symbol->module),
              "the array '%s' needs %llu bytes, past the limit of 1 MB that a DOS program can address%s",
              symbol_text(lk, symbol), (unsigned long long)size, total ? ", with the other huge arrays" : "");
    return total + size;
}

static bool is_communal(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_COMMUNAL;
}

void allocate_communals(Linker *lk)
{
    if (!lk->loading->has_communals)
        return;
    Segment *near = linker_segment(lk, "c_common", "BSS", OMF_COMBINE_PUBLIC);
    Segment *far = NULL;
    uint64_t huge_total = 0;
    Group *dgroup = find_dgroup(lk);
    SymbolSpan communals = in_hash_order(lk, select_symbols(lk, is_communal));

    if (!near->pieces)
        near->group = dgroup;
    for (size_t i = 0; i < communals.count; i++) {
        Symbol *symbol = communals.items[i];
        const Communal *communal = symbol->communal;
        Symbol definition = {.kind = SYMBOL_DEFINED, .module = symbol->module};

        if (!communal->is_far) {
            definition.piece = add_storage(lk, near, symbol, communal->size);
            definition.group = dgroup;
        } else if (communal->size < SEGMENT_LIMIT) {
            far = far_room(lk, far, communal->size);
            definition.piece = add_storage(lk, far, symbol, communal->size);
        } else {
            huge_total = count_huge_storage(lk, symbol, huge_total);
            definition.piece = add_huge_storage(lk, symbol, communal, &definition.offset);
        }
        set_definition(symbol, &definition);
    }
}
