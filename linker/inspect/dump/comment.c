/* Shows COMENT records by their class. */
#include "omf/comment.h"
#include "linker/inspect/dump/dump.h"

static const char *class_name(uint8_t class)
{
    static const char *const names[256] = {[OMF_COMMENT_TRANSLATOR] = "translator",
                                           [OMF_COMMENT_OLD_LIBRARY] = "default_library",
                                           [OMF_COMMENT_WATCOM_MODEL] = "memory_model",
                                           [OMF_COMMENT_MODEL] = "memory_model",
                                           [OMF_COMMENT_DOSSEG] = "dosseg",
                                           [OMF_COMMENT_LIBRARY] = "default_library",
                                           [OMF_COMMENT_EXTENSION] = "extension",
                                           [OMF_COMMENT_NEW_OMF] = "debug_style",
                                           [OMF_COMMENT_PASS_SEPARATOR] = "link_pass",
                                           [OMF_COMMENT_LIBMOD] = "library_module",
                                           [OMF_COMMENT_INCERR] = "compilation_failed",
                                           [OMF_COMMENT_WEAK_EXTERNAL] = "weak_externals",
                                           [OMF_COMMENT_LAZY_EXTERNAL] = "lazy_externals",
                                           [OMF_COMMENT_SOURCE_FILE] = "source_file",
                                           [OMF_COMMENT_DEPENDENCY] = "dependency"};
    return names[class];
}

/* Some producers put a length byte before text, and some do not. */
static Cell commentary_cell(OmfCursor *c)
{
    if (omf_more(c) && *c->at == omf_left(c) - 1)
        omf_u8(c);
    return text_cell(from_omf(omf_rest(c)));
}

static Cell take_text(OmfCursor *c, uint8_t class)
{
    switch (class) {
    case OMF_COMMENT_TRANSLATOR:
    case OMF_COMMENT_OLD_LIBRARY:
    case OMF_COMMENT_WATCOM_MODEL:
    case OMF_COMMENT_MODEL:
    case OMF_COMMENT_LIBRARY:
    case OMF_COMMENT_LIBMOD:
        return commentary_cell(c);
    case OMF_COMMENT_SOURCE_FILE:
        return optional_cell(from_omf(omf_read_source_file(c).name));
    default:
        return no_cell();
    }
}

void dump_comment(DumpModule *m, OmfCursor *c)
{
    uint8_t class = omf_read_comment_class(c);
    bool names_defaults = class == OMF_COMMENT_WEAK_EXTERNAL || class == OMF_COMMENT_LAZY_EXTERNAL;

    ITEM(m->dump, F("class", hex_cell(class, 2)), F("meaning", word_cell(class_name(class))),
         F("text", take_text(c, class)));
    for (OmfWeakExternal it; names_defaults && omf_next_weak_external(c, &it);)
        ITEM(m->dump, F("name", indexed_cell(m, &m->externals, it.external_index)),
             F("default", indexed_cell(m, &m->externals, it.default_index)));
    add_dump_bytes(m->dump, 0, from_omf(omf_rest(c)));
}
