/* Reads COMDATs, keeps one copy of each, and gives the survivors their segments. */
#include "linker/comdat.h"

#include "linker/contents.h"
#include "linker/passes.h"
#include "linker/places.h"
#include "linker/segments.h"
#include "linker/symbols.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

Symbol *listed_symbol(Linker *lk, const ListedName *name, bool local)
{
    return local || name->is_local ? local_symbol(lk, lk->loading->module, name_bytes(&name->symbol->name))
                                   : name->symbol;
}

static Comdat *new_comdat(Linker *lk, Symbol *symbol, const Piece *home_part, uint16_t alignment)
{
    Comdat *comdat = NEW(lk->arena, Comdat);

    if (home_part && !home_part->segment)
        refuse_current_record(lk, "a COMDAT or VIRDEF is placed in a VIRDEF");
    init_piece(lk, &comdat->piece, PIECE_COMDAT, lk->loading->module, 0, alignment);
    comdat->piece.symbol = symbol;
    comdat->piece.is_live = false;
    comdat->piece.is_code = home_part && home_part->is_code;
    comdat->home = home_part ? home_part->segment : NULL;
    PUSH(lk->arena, lk->loading->comdats, comdat);
    return comdat;
}

static Comdat *begin_comdat(Linker *lk, const OmfComdat *record, const ListedName *name)
{
    bool is_explicit = record->allocation == OMF_ALLOCATE_EXPLICIT;
    const Piece *home = is_explicit ? indexed_part(lk, record->base.segment_index) : NULL;
    uint16_t usual_alignment = home ? home->alignment : MZ_PARAGRAPH;
    Comdat *comdat = new_comdat(lk, listed_symbol(lk, name, record->local), home,
                                record->align ? omf_alignment_bytes(record->align) : usual_alignment);

    comdat->group = indexed_group(lk, record->base.group_index);
    comdat->selection = record->selection;
    comdat->allocation = record->allocation;
    comdat->piece.is_code |= record->allocation == OMF_ALLOCATE_FAR_CODE || record->allocation == OMF_ALLOCATE_CODE32;
    return comdat;
}

void read_comdat(Linker *lk, OmfCursor *c)
{
    OmfComdat record = omf_read_comdat(c);
    ListedName *name = indexed_name(lk, record.name_index);

    if (!record.continued)
        name->comdat = begin_comdat(lk, &record, name);
    Piece *piece = indexed_comdat(lk, record.name_index);
    add_block(lk, piece, record.offset, record.bytes, record.iterated);

    Block *block = &lk->loading->blocks.items[lk->loading->blocks.count - 1];
    block->is_data_in_code = record.data_in_code;
    piece->length = (uint32_t)MAX(piece->length, MIN((uint64_t)block->offset + block->size, LENGTH_CEILING));
}

Piece *indexed_comdat(Linker *lk, uint16_t name_index)
{
    Comdat *comdat = indexed_name(lk, name_index)->comdat;

    if (!comdat)
        refuse_current_record(lk, "it refers to a COMDAT that has not begun");
    return &comdat->piece;
}

Piece *add_virdef(Linker *lk, Symbol *symbol, const OmfStorage *storage)
{
    const Piece *home = indexed_part(lk, storage->segment_index);
    Comdat *comdat = new_comdat(lk, symbol, home, MIN(home->alignment, 2));

    comdat->piece.length = MIN(storage->element_size, (uint32_t)LENGTH_CEILING);
    comdat->group = comdat->home->group;
    comdat->selection = OMF_SELECT_ANY;
    return &comdat->piece;
}

static Comdat *comdat_of(const Symbol *symbol)
{
    return symbol->kind == SYMBOL_DEFINED && symbol->piece->kind == PIECE_COMDAT ? (Comdat *)symbol->piece : NULL;
}

/* The bytes are put together first, so that how a producer cut them into records makes no difference. */
static void take_digests(Linker *lk)
{
    const Loading *l = lk->loading;

    for (size_t i = 0; i < l->blocks.count; i++) {
        const Block *block = &l->blocks.items[i];
        Comdat *comdat = block->piece->kind == PIECE_COMDAT ? (Comdat *)block->piece : NULL;
        if (!comdat || comdat->selection != OMF_SELECT_EXACT)
            continue;
        if (!comdat->contents) {
            count_expansion(lk, l->module, comdat->piece.length);
            comdat->contents = NEW_ARRAY(lk->arena, uint8_t, comdat->piece.length);
        }
        copy_block(block, comdat->contents + block->offset);
    }
    for (size_t i = l->first_comdat; i < l->comdats.count; i++)
        if (l->comdats.items[i]->contents)
            l->comdats.items[i]->digest = XXH3_64bits(l->comdats.items[i]->contents, l->comdats.items[i]->piece.length);
}

static void compare_copies(Linker *lk, const Comdat *kept, const Comdat *copy)
{
    bool sizes_must_match = kept->selection >= OMF_SELECT_SAME_SIZE || copy->selection >= OMF_SELECT_SAME_SIZE;
    const char *difference = NULL;

    if (sizes_must_match && kept->piece.length != copy->piece.length)
        difference = "size";
    else if (kept->contents && copy->contents && kept->digest != copy->digest)
        difference = "contents";
    if (!difference)
        return;
    Diagnostic *d = report(lk->cx, MSG_COMDAT_MISMATCH, module_text(lk, copy->piece.module),
                           "this copy of '%s' (%u bytes) differs in %s from the first",
                           symbol_text(lk, copy->piece.symbol), copy->piece.length, difference);
    add_note(lk->cx, d, module_text(lk, kept->piece.module), "the first copy (%u bytes) is here", kept->piece.length);
}

static void choose_copy(Linker *lk, Comdat *copy)
{
    Symbol *symbol = copy->piece.symbol;
    const Comdat *kept = comdat_of(symbol);

    if (symbol->kind < SYMBOL_DEFINED) {
        copy->piece.is_live = true;
        copy->piece.yields = copy->selection != OMF_SELECT_ONLY;
        define_symbol(
            lk, symbol,
            &(Symbol){
                .kind = SYMBOL_DEFINED, .module = copy->piece.module, .piece = &copy->piece, .group = copy->group});
        list_for_debugger(lk, symbol, 0);
    } else if (copy->selection == OMF_SELECT_ONLY || (kept && kept->selection == OMF_SELECT_ONLY)) {
        report_duplicate(lk, MSG_DUPLICATE_SYMBOL, symbol, copy->piece.module);
    } else if (kept) {
        compare_copies(lk, kept, copy);
    }
}

void finish_comdats(Linker *lk)
{
    const Loading *l = lk->loading;

    if (l->first_comdat < l->comdats.count)
        take_digests(lk);
    for (size_t i = l->first_comdat; i < l->comdats.count; i++)
        choose_copy(lk, l->comdats.items[i]);
}

/* `segment` is the newest that the linker made for this kind of allocation, if any; its length is kept up here. */
static Segment *room_for(Linker *lk, Segment *segment, const Comdat *comdat)
{
    bool is_code = comdat->piece.is_code;
    bool use32 = comdat->allocation >= OMF_ALLOCATE_CODE32;
    uint64_t end = segment ? round_up(segment->length, comdat->piece.alignment) + comdat->piece.length : 0;

    if (!segment || (end > SEGMENT_LIMIT && !use32)) {
        segment = linker_segment(lk, is_code ? "COMDAT_TEXT" : "COMDAT_DATA", is_code ? "CODE" : "FAR_DATA",
                                 OMF_COMBINE_PRIVATE);
        segment->use32 = use32;
        end = comdat->piece.length;
    }
    segment->length = (uint32_t)MIN(end, LENGTH_CEILING);
    return segment;
}

/* After all ordinary parts, so that a COMDAT never comes between two that rely on being neighbours. */
void allocate_comdats(Linker *lk)
{
    Segment *newest[OMF_ALLOCATE_DATA32 + 1] = {0};

    for (size_t i = 0; i < lk->loading->comdats.count; i++) {
        Comdat *comdat = lk->loading->comdats.items[i];
        if (!comdat->piece.is_live)
            continue;
        if (!comdat->home)
            comdat->home = newest[comdat->allocation] = room_for(lk, newest[comdat->allocation], comdat);
        comdat->piece.address = comdat->home->address;
        comdat->piece.data_address = (int32_t)comdat->home->address;
        append_piece(comdat->home, &comdat->piece);
    }
}
