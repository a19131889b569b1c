/* The records that carry contents. */
#include "omf/data.h"

OmfData omf_read_data(OmfCursor *c)
{
    OmfData out = {.segment_index = omf_index(c)};

    out.offset = omf_offset(c);
    out.bytes = omf_rest(c);
    return out;
}

OmfComdat omf_read_comdat(OmfCursor *c)
{
    uint8_t flags = omf_u8(c);
    uint8_t attributes = omf_u8(c);
    OmfComdat out = {.continued = flags & 1, .iterated = flags & 2, .local = flags & 4, .data_in_code = flags & 8};

    if (attributes >> 4 > OMF_SELECT_EXACT || (attributes & 15) > OMF_ALLOCATE_DATA32) {
        omf_fail(c, OMF_BAD_FIELD);
        attributes = 0;
    }
    out.selection = (OmfSelection)(attributes >> 4);
    out.allocation = (OmfAllocation)(attributes & 15);
    out.align = omf_alignment(c, omf_u8(c));
    out.offset = omf_offset(c);
    omf_index(c); /* the type */
    if (out.allocation == OMF_ALLOCATE_EXPLICIT)
        out.base = omf_read_base(c);
    out.name_index = omf_index(c);
    out.bytes = omf_rest(c);
    return out;
}

static uint8_t read_patch_size(OmfCursor *c)
{
    enum { BYTE = 0, WORD = 1, DWORD = 2, IBM_DWORD = 9 };
    uint8_t location = omf_u8(c);

    if (location == BYTE || location == WORD)
        return location + 1;
    if (!c->wide || (location != DWORD && location != IBM_DWORD))
        omf_fail(c, OMF_BAD_FIELD);
    return 4;
}

OmfPatchHead omf_read_bakpat(OmfCursor *c)
{
    OmfPatchHead head = {.index = omf_index(c)};

    head.size = read_patch_size(c);
    return head;
}

OmfPatchHead omf_read_nbkpat(OmfCursor *c)
{
    OmfPatchHead head = {.size = read_patch_size(c)};

    head.index = omf_index(c);
    return head;
}

bool omf_next_patch(OmfCursor *c, OmfPatch *out)
{
    if (!omf_more(c))
        return false;
    out->offset = omf_offset(c);
    out->value = omf_offset(c);
    return !c->error;
}

uint16_t omf_read_linnum(OmfCursor *c)
{
    omf_index(c); /* the group, which linkers ignore */
    return omf_index(c);
}

uint16_t omf_read_linsym(OmfCursor *c)
{
    omf_u8(c); /* the continuation flag: lines are simply added to those before */
    return omf_index(c);
}

bool omf_next_line(OmfCursor *c, OmfLine *out)
{
    if (!omf_more(c))
        return false;
    out->number = omf_u16(c);
    out->offset = omf_offset(c);
    return !c->error;
}
