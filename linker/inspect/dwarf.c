/* Writes the map's line numbers as DWARF 3: one unit for each unbroken run of lines from one file. */
#include "linker/inspect/debug_file.h"
#include "linker/support/paths.h"
#include "mz/word.h"

/* The numbers of the DWARF 3 specification, section 7. */
enum { DWARF_VERSION = 3, ADDRESS_SIZE = 4, DW_LANG_C89 = 0x01 };
enum { DW_TAG_compile_unit = 0x11, DW_TAG_subprogram = 0x2E };
enum { DW_AT_name = 0x03, DW_AT_stmt_list = 0x10, DW_AT_low_pc = 0x11, DW_AT_high_pc = 0x12 };
enum { DW_AT_language = 0x13, DW_AT_external = 0x3F };
enum { DW_FORM_addr = 0x01, DW_FORM_data4 = 0x06, DW_FORM_string = 0x08, DW_FORM_data1 = 0x0B, DW_FORM_flag = 0x0C };
enum { DW_LNS_copy = 1, DW_LNS_advance_pc = 2, DW_LNS_advance_line = 3 };
enum { DW_LNE_end_sequence = 1, DW_LNE_set_address = 2 };

enum { UNIT_ENTRY = 1, PROCEDURE_ENTRY };

typedef struct {
    Name name;
    const char *path;
} SourcePath;

typedef struct {
    const LoadedMap *loaded;
    Dwarf dwarf;
    NameTable paths;
} DwarfWriter;

/* Signed LEB128, which also reads rightly as unsigned for what is not negative. */
static void put_leb128(Buffer *out, int32_t value)
{
    while (value < -64 || value > 63) {
        uint8_t low = (uint8_t)((uint32_t)value & 0x7F);
        put_byte(out, low | 0x80);
        value = (value - low) / 128;
    }
    put_byte(out, (uint8_t)((uint32_t)value & 0x7F));
}

static void put_terminated(Buffer *out, Bytes text)
{
    put_bytes(out, text);
    put_byte(out, 0);
}

static size_t start_length(Buffer *out)
{
    put_u32(out, 0);
    return out->size;
}

static void end_length(Buffer *out, size_t start)
{
    mz_set_dword(out->data + start - 4, (uint32_t)(out->size - start));
}

/* DOS tools keep neither slashes nor case, so the name is spelled as the file is, if it is to be found from here. */
static Bytes source_path(DwarfWriter *w, const MapLine *line)
{
    const Map *map = w->loaded->map;
    const MapSegment *segment = span_at(&map->placed_segments, line->span.place);
    Bytes name = line->file.size || !segment ? line->file : segment->name;
    SourcePath *known = names_intern(&w->paths, name);

    if (!known->path) {
        char *path = string_of(map->cx->arena, name.size ? name : bytes_of("unknown"));
        for (char *slash = path; (slash = strchr(slash, '\\')) != NULL;)
            *slash = '/';
        known->path = match_case(map->cx, path);
    }
    return bytes_of(known->path);
}

static void put_line_program(DwarfWriter *w, Span *const *lines, size_t count, Bytes path)
{
    static const uint8_t settings[] = {1,
                                       1,
                                       0,
                                       1,
                                       DW_LNS_advance_line + 1,
                                       /* operands of each opcode: */ 0,
                                       1,
                                       1,
                                       /* no folders: */ 0};
    static const uint8_t file_end[] = {0, 0, 0, 0};
    static const uint8_t set_address[] = {0, 1 + ADDRESS_SIZE, DW_LNE_set_address};
    static const uint8_t end_sequence[] = {0, 1, DW_LNE_end_sequence};
    Buffer *out = &w->dwarf.lines;
    size_t unit = start_length(out);
    uint32_t number = 1;

    put_u16(out, DWARF_VERSION);
    size_t header = start_length(out);
    put_bytes(out, (Bytes){settings, sizeof settings});
    put_terminated(out, path);
    put_bytes(out, (Bytes){file_end, sizeof file_end});
    end_length(out, header);
    put_bytes(out, (Bytes){set_address, sizeof set_address});
    put_u32(out, loaded_address(w->loaded, lines[0]->place));
    for (size_t i = 0; i < count; i++) {
        const MapLine *line = (const MapLine *)lines[i];
        put_byte(out, DW_LNS_advance_line);
        put_leb128(out, (int32_t)line->number - (int32_t)number);
        put_byte(out, DW_LNS_copy);
        put_byte(out, DW_LNS_advance_pc);
        put_leb128(out, (int32_t)line->span.size);
        number = line->number;
    }
    put_bytes(out, (Bytes){end_sequence, sizeof end_sequence});
    end_length(out, unit);
}

static void put_range(DwarfWriter *w, uint32_t start, uint32_t end)
{
    put_u32(&w->dwarf.units, loaded_address(w->loaded, start));
    put_u32(&w->dwarf.units, loaded_address(w->loaded, end));
}

static void put_unit(DwarfWriter *w, Span *const *lines, size_t count)
{
    const Spans *symbols = &w->loaded->map->placed_symbols;
    Buffer *out = &w->dwarf.units;
    Bytes path = source_path(w, (const MapLine *)lines[0]);
    uint32_t start = lines[0]->place;
    uint32_t end = span_end(lines[count - 1]);
    size_t unit = start_length(out);

    put_u16(out, DWARF_VERSION);
    put_u32(out, 0);
    put_byte(out, ADDRESS_SIZE);
    put_byte(out, UNIT_ENTRY);
    put_terminated(out, path);
    put_byte(out, DW_LANG_C89);
    put_u32(out, (uint32_t)w->dwarf.lines.size);
    put_range(w, start, end);
    for (size_t i = start ? spans_up_to(symbols, start - 1) : 0; i < symbols->count && symbols->items[i]->place < end;
         i++) {
        const MapSymbol *symbol = (const MapSymbol *)symbols->items[i];
        if (!is_procedure(symbol) || symbol->span.size == 0)
            continue;
        put_byte(out, PROCEDURE_ENTRY);
        put_terminated(out, symbol->name);
        put_byte(out, true);
        put_range(w, symbol->span.place, MIN(span_end(&symbol->span), end));
    }
    put_byte(out, 0);
    end_length(out, unit);
    put_line_program(w, lines, count, path);
}

static bool continues(const Span *before, const Span *line)
{
    return span_end(before) == line->place &&
           bytes_equal(((const MapLine *)before)->file, ((const MapLine *)line)->file);
}

Dwarf make_dwarf(const LoadedMap *loaded)
{
    /* clang-format off */
    static const uint8_t abbreviations[] = {
        UNIT_ENTRY, DW_TAG_compile_unit, true,
        DW_AT_name, DW_FORM_string, DW_AT_language, DW_FORM_data1, DW_AT_stmt_list, DW_FORM_data4,
        DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_addr, 0, 0,
        PROCEDURE_ENTRY, DW_TAG_subprogram, false,
        DW_AT_name, DW_FORM_string, DW_AT_external, DW_FORM_flag,
        DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_addr, 0, 0,
        0};
    /* clang-format on */
    Arena *arena = loaded->map->cx->arena;
    Buffer empty = {.arena = arena};
    DwarfWriter w = {loaded, {empty, empty, empty}, NAME_TABLE(arena, SourcePath, false)};
    Spans lines = {0};

    for (size_t i = 0; i < loaded->map->lines.count; i++) {
        Span *line = loaded->map->lines.items[i];
        if (line->size && is_loaded(loaded, line->place))
            PUSH(arena, lines, line);
    }
    for (size_t start = 0, end = 1; start < lines.count; start = end++) {
        while (end < lines.count && continues(lines.items[end - 1], lines.items[end]))
            end++;
        put_unit(&w, lines.items + start, end - start);
    }
    put_bytes(&w.dwarf.abbreviations, (Bytes){abbreviations, sizeof abbreviations});
    return w.dwarf;
}
