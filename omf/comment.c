/* COMENT, and the classes of it that bear on a link. */
#include "omf/comment.h"

uint8_t omf_read_comment_class(OmfCursor *c)
{
    omf_u8(c); /* the no-purge and no-list bits */
    return omf_u8(c);
}

bool omf_next_weak_external(OmfCursor *c, OmfWeakExternal *out)
{
    if (!omf_more(c))
        return false;
    out->external_index = omf_index(c);
    out->default_index = omf_index(c);
    return !c->error;
}

OmfImport omf_read_impdef(OmfCursor *c)
{
    omf_u8(c); /* by ordinal or by name */
    OmfImport out = {.name = omf_name(c)};

    out.library = omf_name(c);
    return out;
}

OmfSourceFile omf_read_source_file(OmfCursor *c)
{
    OmfSourceFile out = {.number = omf_index(c)};

    if (omf_more(c))
        out.name = omf_name(c);
    return out;
}

bool omf_read_data_in_code(OmfCursor *c, OmfDataInCode *out)
{
    uint8_t kind = omf_u8(c);

    c->wide = kind == 'S';
    out->segment_index = omf_index(c);
    out->start = omf_offset(c);
    out->end = omf_offset(c);
    return (kind == 's' || kind == 'S') && !c->error;
}
