/* What the readers of all records share: checked indexes, refusal, and the list of blocks. */
#include "linker/loading.h"

#include "linker/places.h"
#include "omf/iterated.h"

void refuse_current_record(Linker *lk, const char *reason)
{
    const Loading *l = lk->loading;
    refuse_record(lk, l->module, l->record.start, l->record.body.error ? omf_error_text(l->record.body.error) : reason);
}

static size_t checked_index(Linker *lk, uint16_t index, size_t count, const char *what)
{
    if (index == 0 || index > count || lk->loading->record.body.error)
        refuse_current_record(lk, format_string(lk->arena, "%s %u is not defined", what, index));
    return index - 1U;
}

ListedName *indexed_name(Linker *lk, uint16_t index)
{
    return &lk->loading->names.items[checked_index(lk, index, lk->loading->names.count, "name")];
}

Piece *indexed_part(Linker *lk, uint16_t index)
{
    const Loading *l = lk->loading;
    size_t virdef = (size_t)index - OMF_VIRDEF_INDEX - 1;

    if (virdef < l->virdefs.count && l->virdefs.items[virdef])
        return l->virdefs.items[virdef];
    return l->parts.items[checked_index(lk, index, l->parts.count, "segment")];
}

Group *indexed_group(Linker *lk, uint16_t index)
{
    return index ? lk->loading->groups.items[checked_index(lk, index, lk->loading->groups.count, "group")] : NULL;
}

void count_expansion(Linker *lk, const Module *module, uint64_t bytes)
{
    lk->loading->expansion += bytes;
    if (lk->loading->expansion > MAX_EXPANSION)
        FATAL(lk->cx, MSG_EXPANSION_LIMIT, module_text(lk, module),
              "the link's data expands to more than the limit of %d MB", MAX_EXPANSION >> 20);
}

void add_block(Linker *lk, Piece *piece, uint32_t offset, OmfBytes bytes, bool iterated)
{
    Loading *l = lk->loading;
    uint64_t size = bytes.size;

    if (iterated) {
        OmfError error = omf_measure_iterated(bytes, l->record.body.wide, &size);
        if (error)
            refuse_current_record(lk, omf_error_text(error));
        count_expansion(lk, l->module, size);
    }
    piece->has_data = true;
    PUSH(lk->arena, l->blocks,
         (Block){.piece = piece,
                 .record = l->record.start,
                 .bytes = from_omf(bytes),
                 .offset = offset,
                 .size = (uint32_t)size,
                 .is_iterated = iterated,
                 .is_wide = l->record.body.wide});
}
