/* Shows the records of an OMF module, with its indexes resolved to names. */
#include "linker/inspect/dump/dump.h"
#include "omf/data.h"
#include "omf/iterated.h"

#define WORD_AT(index, ...) word_cell(((const char *const[16]){__VA_ARGS__})[(index)&15])

static Cell define(DumpModule *m, DumpNames *list, Bytes name)
{
    PUSH(m->dump->arena, *list, name);
    return count_cell((int64_t)list->count);
}

static Cell name_cell(DumpModule *m, uint16_t index)
{
    return indexed_cell(m, &m->names, index);
}

/* Borland's VIRDEFs stand where a segment does. */
static Cell segment_name_cell(DumpModule *m, uint16_t index)
{
    if (index & OMF_VIRDEF_INDEX && index > m->segments.count)
        return indexed_cell(m, &m->externals, index & (OMF_VIRDEF_INDEX - 1));
    return indexed_cell(m, &m->segments, index);
}

static Cell align_cell(OmfAlign align)
{
    return WORD_AT(align, "absolute", "byte", "word", "paragraph", "page", "dword", "4K");
}

static void dump_names(DumpModule *m, OmfCursor *c)
{
    for (OmfBytes name; omf_next_lname(c, &name);)
        ITEM(m->dump, F("index", define(m, &m->names, from_omf(name))), F("name", text_cell(from_omf(name))));
}

static void dump_segdef(DumpModule *m, OmfCursor *c)
{
    OmfSegdef def = omf_read_segdef(c);
    Cell name = name_cell(m, def.name_index);
    Cell index = define(m, &m->segments, name.text);

    if (!c->error)
        ITEM(m->dump, F("index", index), F("name", name), F("class", name_cell(m, def.class_index)),
             F("length", count_cell((int64_t)def.length)), F("align", align_cell(def.align)),
             F("combine",
               WORD_AT(def.combine, "private", "public", "public", "public", "public", "stack", "common", "public")),
             F("frame", def.align == OMF_ALIGN_ABSOLUTE ? hex_cell(def.frame, 4) : no_cell()),
             F("use32", flag_cell(def.use32)));
}

static void dump_grpdef(DumpModule *m, OmfCursor *c)
{
    Cell name = name_cell(m, omf_index(c));

    ITEM(m->dump, F("index", define(m, &m->groups, name.text)), F("name", name));
    for (uint16_t index; omf_next_group_member(c, &index);)
        ITEM(m->dump, F("segment", segment_name_cell(m, index)));
}

static void dump_publics(DumpModule *m, OmfCursor *c)
{
    OmfBase base = omf_read_base(c);
    Cell segment = segment_name_cell(m, base.segment_index);
    Cell group = indexed_cell(m, &m->groups, base.group_index);

    for (OmfPublic it; omf_next_public(c, &it);)
        ITEM(m->dump, F("name", text_cell(from_omf(it.name))), F("segment", segment),
             F("frame", base.segment_index ? no_cell() : hex_cell(base.frame, 4)), F("offset", hex_cell(it.offset, 4)),
             F("group", group));
}

static void dump_externals(DumpModule *m, OmfCursor *c)
{
    for (OmfExternal it; omf_next_external(c, &it);)
        ITEM(m->dump, F("index", define(m, &m->externals, from_omf(it.name))), F("name", text_cell(from_omf(it.name))));
}

static void dump_cextdef(DumpModule *m, OmfCursor *c)
{
    for (uint16_t index; omf_next_cextdef(c, &index);) {
        Cell name = name_cell(m, index);
        ITEM(m->dump, F("index", define(m, &m->externals, name.text)), F("name", name));
    }
}

static Cell storage_cell(OmfStorage storage)
{
    return WORD_AT(storage.kind, "none", "near", "far", "virdef");
}

static void dump_communals(DumpModule *m, OmfCursor *c)
{
    for (OmfCommunal it; omf_next_communal(c, &it);) {
        Bytes name = from_omf(it.external.name);
        ITEM(m->dump, F("index", define(m, &m->externals, name)), F("name", text_cell(name)),
             F("storage", storage_cell(it.storage)), F("count", count_cell(it.storage.count)),
             F("element_size", count_cell(it.storage.element_size)),
             F("segment", segment_name_cell(m, it.storage.segment_index)));
    }
}

static void dump_typdef(DumpModule *m, OmfCursor *c)
{
    OmfStorage storage = omf_read_typdef(*c);

    if (storage.kind == OMF_STORAGE_NONE)
        add_dump_bytes(m->dump, 0, from_omf(omf_rest(c)));
    else
        ITEM(m->dump, F("storage", storage_cell(storage)), F("count", count_cell(storage.count)),
             F("element_size", storage.kind == OMF_STORAGE_NEAR ? count_cell(storage.element_size) : no_cell()));
}

static void dump_aliases(DumpModule *m, OmfCursor *c)
{
    for (OmfAlias it; omf_next_alias(c, &it);)
        ITEM(m->dump, F("name", text_cell(from_omf(it.name))), F("substitute", text_cell(from_omf(it.substitute))));
}

/* Gives the size once expanded. */
static Cell start_data(DumpModule *m, OmfCursor *c, uint32_t offset, OmfBytes bytes, bool is_iterated)
{
    uint64_t size = bytes.size;
    OmfError error = is_iterated ? omf_measure_iterated(bytes, c->wide, &size) : OMF_OK;

    m->data_offset = is_iterated ? 0 : offset;
    m->data_is_iterated = is_iterated;
    if (error)
        omf_fail(c, error);
    return error ? no_cell() : count_cell((int64_t)size);
}

static void dump_data(DumpModule *m, OmfCursor *c, bool is_iterated)
{
    OmfData data = omf_read_data(c);

    if (c->error)
        return;
    ITEM(m->dump, F("segment", segment_name_cell(m, data.segment_index)), F("offset", hex_cell(data.offset, 4)),
         F("length", start_data(m, c, data.offset, data.bytes, is_iterated)));
    add_dump_bytes(m->dump, m->data_offset, from_omf(data.bytes));
}

static void dump_ledata(DumpModule *m, OmfCursor *c)
{
    dump_data(m, c, false);
}

static void dump_lidata(DumpModule *m, OmfCursor *c)
{
    dump_data(m, c, true);
}

static void dump_comdat(DumpModule *m, OmfCursor *c)
{
    OmfComdat it = omf_read_comdat(c);

    if (c->error)
        return;
    ITEM(m->dump, F("name", name_cell(m, it.name_index)), F("segment", segment_name_cell(m, it.base.segment_index)),
         F("group", indexed_cell(m, &m->groups, it.base.group_index)), F("offset", hex_cell(it.offset, 4)),
         F("length", start_data(m, c, it.offset, it.bytes, it.iterated)),
         F("select", WORD_AT(it.selection, "only", "any", "same_size", "exact")),
         F("allocate", WORD_AT(it.allocation, "explicit", "far_code", "far_data", "code32", "data32")),
         F("align", it.align ? align_cell(it.align) : no_cell()), F("continued", flag_cell(it.continued)),
         F("iterated", flag_cell(it.iterated)), F("local", flag_cell(it.local)));
    add_dump_bytes(m->dump, m->data_offset, from_omf(it.bytes));
}

static Cell datum_cell(DumpModule *m, OmfDatum datum)
{
    if (datum.method == OMF_BY_SEGMENT)
        return segment_name_cell(m, datum.index);
    return indexed_cell(m, datum.method == OMF_BY_GROUP ? &m->groups : &m->externals, datum.index);
}

static Cell method_cell(OmfDatum datum)
{
    return WORD_AT(datum.method, "segment", "group", "external", NULL, "location", "target");
}

#define REFERENCE_FIELDS(m, reference)                                                                                 \
    F("target", datum_cell(m, (reference).target)), F("target_is", method_cell((reference).target)),                   \
        F("displacement", (reference).displacement ? hex_cell((reference).displacement, 4) : no_cell()),               \
        F("frame", datum_cell(m, (reference).frame)), F("frame_is", method_cell((reference).frame))

/* In iterated data a position counts the bytes of the record, not of the segment. */
static void dump_fixups(DumpModule *m, OmfCursor *c)
{
    for (OmfFixup it; omf_next_fixup(c, &m->threads, &it);) {
        if (omf_location_size(it.location) == 0)
            mark_damage(m->dump, offset_in(m->dump, c->at), "a fixup has a location type that the format lacks");
        ITEM(m->dump, F(m->data_is_iterated ? "position" : "offset", hex_cell(m->data_offset + it.position, 4)),
             F("location", WORD_AT(it.location, "low_byte", "offset16", "base", "pointer32", "high_byte",
                                   "loader_offset16", [OMF_OFFSET32] = "offset32", [OMF_POINTER48] = "pointer48",
                                   [OMF_LOADER_OFFSET32] = "loader_offset32")),
             F("self_relative", flag_cell(it.self_relative)), REFERENCE_FIELDS(m, it.reference));
    }
}

static void dump_modend(DumpModule *m, OmfCursor *c)
{
    OmfModend end = omf_read_modend(c, &m->threads);

    if (end.has_start && !c->error)
        ITEM(m->dump, F("main", flag_cell(end.main)), F("start", flag_cell(true)), REFERENCE_FIELDS(m, end.start));
    else if (end.main)
        ITEM(m->dump, F("main", flag_cell(true)));
}

static void dump_lines(DumpModule *m, OmfCursor *c, Field owner)
{
    ITEM(m->dump, owner);
    for (OmfLine it; omf_next_line(c, &it);)
        ITEM(m->dump, F("line", count_cell(it.number)), F("offset", hex_cell(it.offset, 4)));
}

static void dump_linnum(DumpModule *m, OmfCursor *c)
{
    dump_lines(m, c, F("segment", segment_name_cell(m, omf_read_linnum(c))));
}

static void dump_linsym(DumpModule *m, OmfCursor *c)
{
    dump_lines(m, c, F("name", name_cell(m, omf_read_linsym(c))));
}

static void dump_patches(DumpModule *m, OmfCursor *c, Field owner, uint8_t size)
{
    ITEM(m->dump, owner, F("size", count_cell(size)));
    for (OmfPatch it; omf_next_patch(c, &it);)
        ITEM(m->dump, F("offset", hex_cell(it.offset, 4)), F("add", hex_cell(it.value, 4)));
}

static void dump_bakpat(DumpModule *m, OmfCursor *c)
{
    OmfPatchHead head = omf_read_bakpat(c);
    dump_patches(m, c, F("segment", segment_name_cell(m, head.index)), head.size);
}

static void dump_nbkpat(DumpModule *m, OmfCursor *c)
{
    OmfPatchHead head = omf_read_nbkpat(c);
    dump_patches(m, c, F("name", name_cell(m, head.index)), head.size);
}

static void dump_header(DumpModule *m, OmfCursor *c)
{
    ITEM(m->dump, F("name", text_cell(from_omf(omf_name(c)))));
}

static void dump_record(DumpModule *m, OmfRecord *record, size_t size, bool has_wrong_length)
{
    static void (*const dumpers[256])(DumpModule *, OmfCursor *) = {
        [OMF_THEADR] = dump_header,     [OMF_LHEADR] = dump_header,    [OMF_COMENT] = dump_comment,
        [OMF_MODEND] = dump_modend,     [OMF_EXTDEF] = dump_externals, [OMF_LEXTDEF] = dump_externals,
        [OMF_TYPDEF] = dump_typdef,     [OMF_PUBDEF] = dump_publics,   [OMF_LPUBDEF] = dump_publics,
        [OMF_LINNUM] = dump_linnum,     [OMF_LNAMES] = dump_names,     [OMF_LLNAMES] = dump_names,
        [OMF_SEGDEF] = dump_segdef,     [OMF_GRPDEF] = dump_grpdef,    [OMF_FIXUPP] = dump_fixups,
        [OMF_LEDATA] = dump_ledata,     [OMF_LIDATA] = dump_lidata,    [OMF_COMDEF] = dump_communals,
        [OMF_LCOMDEF] = dump_communals, [OMF_BAKPAT] = dump_bakpat,    [OMF_CEXTDEF] = dump_cextdef,
        [OMF_COMDAT] = dump_comdat,     [OMF_LINSYM] = dump_linsym,    [OMF_ALIAS] = dump_aliases,
        [OMF_NBKPAT] = dump_nbkpat,     [OMF_VERNUM] = dump_header};
    Dump *d = m->dump;
    const char *name = omf_record_name(record->type);
    size_t offset = offset_in(d, record->start);

    if (name && record->body.wide)
        name = join_strings(d->arena, name, "32");
    start_dump_record(d, offset, name ? name : format_string(d->arena, "%02Xh", record->type), size);
    if (!name)
        mark_damage(d, offset, "the format defines no record of this type");
    if (has_wrong_length)
        mark_damage(d, offset, "the record's length is wrong; it is shown up to the next sound record");
    if (!record->body.at)
        return;
    Bytes body = {record->body.at, omf_left(&record->body)};
    if (dumpers[record->type])
        dumpers[record->type](m, &record->body);
    if (record->body.error)
        mark_damage(d, offset, omf_error_text(record->body.error));
    if (!dumpers[record->type] || record->body.error)
        add_dump_bytes(d, 0, body);
}

bool dump_module(Dump *d, OmfCursor *file)
{
    enum { BYTES_SHOWN_OF_WRECK = 256 };
    DumpModule m = {.dump = d};
    OmfRecord record;

    for (;;) {
        bool is_whole = omf_next_record(file, &record);
        bool is_mended = (is_whole || file->error) && mend_length(d, file, &record);
        if (!is_whole && !is_mended)
            break;
        dump_record(&m, &record, (size_t)(file->at - record.start), is_mended);
        if (record.type == OMF_MODEND)
            return true;
    }
    size_t left = (size_t)(file->end - record.start);
    if (file->error) {
        dump_record(&m, &record, left, false);
        add_dump_bytes(d, 0, (Bytes){record.start, MIN(left, BYTES_SHOWN_OF_WRECK)});
    }
    mark_damage(d, offset_in(d, record.start),
                file->error ? omf_error_text(file->error) : "the module ends without a MODEND record");
    return false;
}
