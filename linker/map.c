/* Writes the map, byte for byte as LINK does. */
#include "linker/map.h"

#include "linker/order.h"
#include "linker/progress.h"
#include "linker/references.h"

enum { NAME_COLUMN = 22, LINES_PER_ROW = 4, PUBLIC_ROW_SIZE = 19 };

typedef struct {
    Linker *lk;
    Buffer out;
    const File *file; /* of the latest line numbers */
    const Segment *segment;
    unsigned in_row;
    bool has_line_numbers; /* LINK never ends their last row, so everything later starts with one more line end */
} MapWriter;

static inline void copy_name(uint8_t *to, Bytes name)
{
    for (size_t i = 0; i < name.size; i++)
        to[i] = name.data[i] < ' ' ? '?' : name.data[i];
}

void put_map_name(Buffer *out, Bytes name)
{
    copy_name(buffer_extend(out, name.size), name);
}

void put_file_name(Buffer *out, const File *file)
{
    size_t start = out->size;

    put_map_name(out, bytes_of(file->typed));
    for (size_t i = 0; i < out->size - start; i++) {
        uint8_t *c = &out->data[start + i];
        bool is_folded = i < file->kept_from || i >= file->kept_to;
        *c = *c == '/' ? '\\' : is_folded ? ascii_upper(*c) : *c;
    }
}

void put_module_name(Buffer *out, const Module *module)
{
    put_file_name(out, module->file);
    put_byte(out, '(');
    put_map_name(out, name_bytes(module->name));
    put_byte(out, ')');
}

static void put_segment_row(Buffer *out, const Segment *segment)
{
    uint32_t columns[] = {segment->address, segment->address + MAX(segment->length, 1) - 1, segment->length};

    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        put_byte(out, ' ');
        put_hex(out, columns[i], 5);
        put_byte(out, 'H');
    }
    put_byte(out, ' ');
    put_map_name(out, name_bytes(segment->name));
    put_repeated(out, ' ', NAME_COLUMN - MIN(segment->name->size, NAME_COLUMN) + 1);
    put_map_name(out, name_bytes(&segment->class->name));
    put_string(out, "\r\n");
}

static void put_segments(const Linker *lk, Buffer *out)
{
    put_string(out, "\r\n Start  Stop   Length Name                   Class\r\n");
    for (unsigned overlay = 0; overlay <= lk->overlay_count; overlay++) {
        if (overlay)
            put_format(out, " Overlay %XH\r\n", overlay);
        else if (lk->overlay_count)
            put_string(out, " Resident\r\n");
        for (size_t i = 0; i < lk->segments.count; i++)
            if (lk->segments.items[i]->overlay == overlay)
                put_segment_row(out, lk->segments.items[i]);
    }
}

static void put_groups(const Linker *lk, Buffer *out)
{
    SymbolSpan names = {NEW_ARRAY(lk->arena, Symbol *, lk->groups.count), 0};

    for (uint32_t i = 0; i < lk->groups.count; i++) {
        const Group *group = names_entry(&lk->groups, i);
        if (group->first)
            names.items[names.count++] = names_find(&lk->symbols, name_bytes(&group->name));
    }
    if (names.count > 0)
        put_string(out, "\r\n Origin   Group\r\n");
    names = in_hash_order(lk, names);
    for (size_t i = 0; i < names.count; i++) {
        const Group *group = names_find(&lk->groups, name_bytes(&names.items[i]->name));
        put_byte(out, ' ');
        put_hex(out, (uint16_t)group->frame, 4);
        put_string(out, ":0   ");
        put_map_name(out, name_bytes(&group->name));
        put_string(out, "\r\n");
    }
}

int32_t map_frame(const Symbol *symbol)
{
    const Segment *segment = symbol->piece->segment;
    return segment->group && !segment->is_absolute ? segment->group->frame : segment->frame;
}

/* Writes "FFFF:OOOO". Both words' digits are worked out at once, since a large map has little else to do. */
static inline void write_address(uint8_t *to, uint16_t frame, uint16_t offset)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t digits = (uint64_t)frame << 32 | offset;

    digits = (digits | digits << 8) & UINT64_C(0x00FF00FF00FF00FF);
    digits = (digits | digits << 4) & ones * 0x0F;
    digits += ones * '0' + ((digits + ones * 6) >> 4 & ones) * ('A' - '9' - 1);
    for (unsigned i = 0; i < 4; i++) {
        to[i] = (uint8_t)(digits >> (56 - 8 * i));
        to[5 + i] = (uint8_t)(digits >> (24 - 8 * i));
    }
    to[4] = ':';
}

static void put_address(Buffer *out, int32_t frame, uint32_t address, const Segment *segment)
{
    uint32_t offset = address - (uint32_t)frame * MZ_PARAGRAPH;

    if (segment->length <= SEGMENT_LIMIT || offset < SEGMENT_LIMIT)
        write_address(buffer_extend(out, 9), (uint16_t)frame, (uint16_t)offset);
    else
        put_format(out, "%04X:%08X", (uint16_t)frame, offset);
}

static void put_public(const Linker *lk, Buffer *out, const Symbol *symbol)
{
    const Segment *segment = symbol->kind == SYMBOL_DEFINED ? symbol->piece->segment : NULL;
    const char *mark = !segment || segment->is_absolute ? "  Abs  "
                       : segment->overlay               ? "  Ovl  "
                       : lk->overlay_count              ? "  Res  "
                                                        : "       ";

    put_byte(out, ' ');
    if (segment)
        put_address(out, map_frame(symbol), symbol_address(symbol), segment);
    else
        write_address(buffer_extend(out, 9), shown_frame(symbol), (uint16_t)symbol->offset);
    memcpy(buffer_extend(out, 7), mark, 7);
    put_map_name(out, name_bytes(&symbol->name));
    if (segment && segment->overlay)
        put_format(out, " (%XH)", segment->overlay);
    put_string(out, "\r\n");
}

static void put_publics(const Linker *lk, Buffer *out, const char *order, SymbolSpan symbols)
{
    put_string(out, "\r\n  Address         Publics by ");
    put_string(out, order);
    put_string(out, "\r\n\r\n");
    for (size_t i = 0; i < symbols.count; i++)
        put_public(lk, out, symbols.items[i]);
}

/* Of local symbols, LINK lists only the communals. */
static bool is_listed(const Symbol *symbol)
{
    if (symbol->kind != SYMBOL_DEFINED)
        return symbol->kind == SYMBOL_ABSOLUTE && !symbol->is_local;
    const Piece *piece = symbol->piece;
    return piece->is_live && !piece->segment->is_debug && (!symbol->is_local || piece->kind == PIECE_COMMUNAL);
}

static void begin_section(MapWriter *map)
{
    put_string(&map->out, map->has_line_numbers ? "\r\n\r\n" : "\r\n");
}

static void put_line_numbers(MapWriter *map, const Module *module)
{
    Buffer *out = &map->out;

    /* LINK carries on under one heading through all the modules of an object file. */
    if (module->file != map->file || module->file->library_number)
        map->segment = NULL;
    map->file = module->file;
    for (size_t i = 0; i < module->lines.count; i++) {
        const Piece *piece = module->lines.items[i].piece;
        OmfCursor lines = module->lines.items[i].lines;
        if (!piece->is_live || !is_in_program(piece->segment))
            continue;
        const Segment *segment = piece->segment;
        if (segment != map->segment) {
            map->segment = segment;
            map->in_row = 0;
            begin_section(map);
            map->has_line_numbers = true;
            put_string(out, "Line numbers for ");
            put_module_name(out, module);
            put_string(out, " segment ");
            put_map_name(out, name_bytes(segment->name));
            put_string(out, "\r\n\r\n");
        }
        for (OmfLine line; omf_next_line(&lines, &line); map->in_row++) {
            put_string(out, map->in_row > 0 && map->in_row % LINES_PER_ROW == 0 ? "\r\n  " : "  ");
            put_decimal(out, (int16_t)line.number, 4);
            put_byte(out, ' ');
            put_address(out, segment->frame, (uint32_t)piece->data_address + line.offset, segment);
        }
    }
}

static void put_entry_point(MapWriter *map)
{
    begin_section(map);
    put_string(&map->out, "Program entry point at ");
    write_address(buffer_extend(&map->out, 9), map->lk->entry.segment, map->lk->entry.offset);
    put_string(&map->out, "\r\n");
}

static void put_unresolved(MapWriter *map)
{
    SymbolSpan symbols = in_hash_order(map->lk, unresolved_symbols(map->lk));

    if (symbols.count == 0)
        return;
    put_string(&map->out, "\r\nUnresolved externals:\r\n\r\n");
    for (size_t i = 0; i < symbols.count; i++) {
        References references = references_to(map->lk, symbols.items[i]);
        put_string(&map->out, "\r\n");
        put_map_name(&map->out, name_bytes(&symbols.items[i]->name));
        put_string(&map->out, " in file(s):\r\n");
        while (references.count-- > 0) {
            put_byte(&map->out, ' ');
            put_module_name(&map->out, references.items[references.count].module);
        }
    }
    put_string(&map->out, "\r\n");
}

static size_t expected_size(const Linker *lk, SymbolSpan publics)
{
    enum { HEADINGS = 512, SEGMENT_ROW_SIZE = 64 };
    size_t rows = 0;

    for (size_t i = 0; i < publics.count; i++)
        rows += PUBLIC_ROW_SIZE + publics.items[i]->name.size;
    return HEADINGS + SEGMENT_ROW_SIZE * lk->segments.count + rows * (lk->options->map_omits_names ? 1 : 2);
}

Bytes make_map(Linker *lk)
{
    const Options *options = lk->options;
    MapWriter map = {.lk = lk, .out = {.arena = lk->arena}};
    SymbolSpan publics = options->map_publics ? select_symbols(lk, is_listed) : (SymbolSpan){0};
    SymbolSpan by_name = !options->map_omits_names || options->map_details ? in_name_order(lk, publics) : publics;

    buffer_reserve(&map.out, expected_size(lk, publics));
    if (options->stack_size)
        put_format(&map.out, "Stack Allocation = %u bytes\r\n", (unsigned)round_up(options->stack_size, 2));
    else if (!lk->stack && !lk->is_flat)
        put_string(&map.out, "LINK : warning L4021: no stack segment\r\n");
    put_segments(lk, &map.out);
    put_groups(lk, &map.out);
    if (options->map_publics && !options->map_omits_names)
        put_publics(lk, &map.out, "Name", by_name);
    if (options->map_publics)
        put_publics(lk, &map.out, "Value", in_value_order(lk, publics));
    for (size_t i = 0; i < lk->modules.count; i++) {
        if (options->map_lines)
            put_line_numbers(&map, lk->modules.items[i]);
        if (lk->modules.items[i] == lk->entry_module && !lk->overlays)
            put_entry_point(&map);
    }
    put_unresolved(&map);
    show_totals(lk, &map.out);
    put_map_details(lk, &map.out, by_name);
    return buffer_bytes(&map.out);
}
