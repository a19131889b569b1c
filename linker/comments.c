/* Acts on the comment records that bear on a link. */
#include "linker/comments.h"
#include "linker/externals.h"
#include "linker/libraries.h"
#include "linker/loading.h"
#include "linker/places.h"
#include "linker/support/sort.h"
#include "linker/symbols.h"
#include "omf/comment.h"

static bool names_nasm(Bytes translator)
{
    return translator.size > 0 && bytes_start_with(bytes_after(translator, 1), bytes_of("The Netwide Assembler"));
}

static void read_default_library(Linker *lk, OmfCursor *c)
{
    Bytes name = from_omf(omf_rest(c));

    if (name.size > 1 && name.data[0] == name.size - 1 && name.data[0] < ' ')
        name = bytes_after(name, 1); /* some producers write a count first */
    const char *typed = string_of(lk->arena, name);
    if (*typed)
        add_library(lk, typed, lk->loading->module);
}

/* An import leaves its name undefined unless something else defines it, so it matters only to the message. */
static void read_extension(Linker *lk, OmfCursor c)
{
    if (omf_u8(&c) != OMF_EXTENSION_IMPDEF)
        return;
    OmfImport import = omf_read_impdef(&c);
    if (!c.error)
        PUSH(lk->arena, lk->imports, (Import){from_omf(import.name), from_omf(import.library), lk->loading->module});
}

static void read_source_file(Linker *lk, OmfCursor c)
{
    Loading *l = lk->loading;
    OmfSourceFile file = omf_read_source_file(&c);

    if (c.error)
        return; /* the class is free for any producer's own use */
    if (file.name.size > 0)
        l->source_file = from_omf(file.name);
    else if (file.number >= 1 && file.number <= l->source_files.count)
        l->source_file = l->source_files.items[file.number - 1];
    if (file.number == l->source_files.count + 1)
        PUSH(lk->arena, l->source_files, l->source_file);
}

static void read_data_in_code(Linker *lk, OmfCursor c)
{
    Loading *l = lk->loading;
    OmfDataInCode range;

    if (lk->options->translate_far_calls && omf_read_data_in_code(&c, &range) && range.segment_index >= 1 &&
        range.segment_index <= l->parts.count)
        PUSH(lk->arena, l->module->data_in_code,
             (PieceRange){l->parts.items[range.segment_index - 1], range.start, range.end});
}

void finish_comments(Linker *lk)
{
    Module *module = lk->loading->module;
    const PieceRange *ranges = module->data_in_code.items;
    size_t count = module->data_in_code.count;

    if (count == 0)
        return;
    SortEntry *order = new_sort_entries(lk->arena, count);
    for (size_t i = 0; i < count; i++)
        order[i].key = ranges[i].start;
    sort_by_key(order, order + count, count);
    for (size_t i = 0; i < count; i++)
        order[i].key = ranges[order[i].item].piece->number;
    sort_by_key(order, order + count, count);

    PieceRange *sorted = module->data_in_code.items = NEW_ARRAY(lk->arena, PieceRange, count);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = ranges[order[i].item];
        if (i > 0 && sorted[i - 1].piece == sorted[i].piece)
            sorted[i].end = MAX(sorted[i].end, sorted[i - 1].end);
    }
}

void read_comment(Linker *lk, OmfCursor *c)
{
    uint8_t comment_class = omf_read_comment_class(c);

    switch (comment_class) {
    case OMF_COMMENT_TRANSLATOR:
        lk->loading->module->is_from_nasm |= names_nasm(from_omf(omf_rest(c)));
        break;
    case OMF_COMMENT_NEW_OMF:
        lk->loading->module->has_extensions = true;
        break;
    case OMF_COMMENT_DOSSEG:
        turn_on_dosseg(lk);
        break;
    case OMF_COMMENT_LIBRARY:
    case OMF_COMMENT_OLD_LIBRARY:
        read_default_library(lk, c);
        break;
    case OMF_COMMENT_WEAK_EXTERNAL:
    case OMF_COMMENT_LAZY_EXTERNAL:
        read_weak_externals(lk, c, comment_class == OMF_COMMENT_LAZY_EXTERNAL);
        break;
    case OMF_COMMENT_EXTENSION:
        read_extension(lk, *c);
        break;
    case OMF_COMMENT_SOURCE_FILE:
        read_source_file(lk, *c);
        break;
    case OMF_COMMENT_DISASSEMBLER:
        read_data_in_code(lk, *c);
        break;
    case OMF_COMMENT_INCERR:
        refuse_current_record(lk, "the compiler marked this module as failed; compile it again");
    default:
        break;
    }
}
