/* Writes an ELF file of symbols alone: a section without contents for each segment, a symbol table, and DWARF.
 * libelf encodes the structures; it is not given the file, since every output goes through write_outputs. */
#include "linker/inspect/debug_file.h"

#include <libelf.h>

enum { MOST_SECTIONS = 65000, TABLE_ALIGNMENT = 4 };

typedef struct {
    const LoadedMap *loaded;
    Context *cx;
    Buffer file, strings;
    VECTOR(Elf32_Shdr) sections;
    uint16_t *section_numbers; /* by the index of a placed segment */
} ElfWriter;

/* These structures have the same size in a file as in memory. */
static void encode(const ElfWriter *w, Elf_Type type, void *from, size_t size, void *to)
{
    Elf_Data source = {.d_buf = from, .d_type = type, .d_size = size, .d_version = EV_CURRENT};
    Elf_Data target = {.d_buf = to, .d_size = size, .d_version = EV_CURRENT};

    if (elf_version(EV_CURRENT) == EV_NONE || !elf32_xlatetof(&target, &source, ELFDATA2LSB))
        FATAL(w->cx, MSG_CANNOT_WRITE, NULL, "libelf cannot encode the symbols: %s", elf_errmsg(-1));
}

/* Gives its offset in the file. */
static uint32_t put_table(ElfWriter *w, Elf_Type type, void *items, size_t size)
{
    put_repeated(&w->file, 0, (size_t)round_up(w->file.size, TABLE_ALIGNMENT) - w->file.size);
    encode(w, type, items, size, buffer_extend(&w->file, size));
    return (uint32_t)(w->file.size - size);
}

static uint32_t add_string(ElfWriter *w, Bytes text)
{
    uint32_t offset = (uint32_t)w->strings.size;

    put_bytes(&w->strings, text);
    put_byte(&w->strings, 0);
    return offset;
}

static void add_section(ElfWriter *w, Bytes name, Elf32_Shdr section)
{
    section.sh_name = add_string(w, name);
    PUSH(w->cx->arena, w->sections, section);
}

static void add_contents(ElfWriter *w, const char *name, uint32_t type, const Buffer *contents)
{
    add_section(w, bytes_of(name),
                (Elf32_Shdr){.sh_type = type, .sh_offset = (uint32_t)w->file.size, .sh_addralign = 1});
    w->sections.items[w->sections.count - 1].sh_size = (uint32_t)contents->size;
    put_bytes(&w->file, buffer_bytes(contents));
}

static void add_segments(ElfWriter *w)
{
    const Spans *segments = &w->loaded->map->placed_segments;

    w->section_numbers = NEW_ARRAY(w->cx->arena, uint16_t, segments->count);
    for (size_t i = 0; i < segments->count; i++) {
        const MapSegment *segment = (const MapSegment *)segments->items[i];
        if (segment->span.size == 0 || !is_loaded(w->loaded, segment->span.place))
            continue;
        if (w->sections.count > MOST_SECTIONS)
            FATAL(w->cx, MSG_TOO_MANY_SECTIONS, w->loaded->map->path, "more segments than the limit of %d for ELF",
                  MOST_SECTIONS);
        w->section_numbers[i] = (uint16_t)w->sections.count;
        add_section(w, segment->name,
                    (Elf32_Shdr){.sh_type = SHT_NOBITS,
                                 .sh_flags = SHF_ALLOC | (segment->holds_code ? SHF_EXECINSTR : SHF_WRITE),
                                 .sh_addr = loaded_address(w->loaded, segment->span.place),
                                 .sh_offset = sizeof(Elf32_Ehdr),
                                 .sh_size = segment->span.size,
                                 .sh_addralign = 1});
    }
}

static uint16_t section_of(const ElfWriter *w, const MapSymbol *symbol)
{
    size_t count = symbol->segment ? spans_up_to(&w->loaded->map->placed_segments, symbol->segment->span.place) : 0;
    return count && w->section_numbers[count - 1] ? w->section_numbers[count - 1] : SHN_ABS;
}

/* The string table is the section after this one. */
static void add_symbols(ElfWriter *w)
{
    const Map *map = w->loaded->map;
    Elf32_Sym *symbols = NEW_ARRAY(w->cx->arena, Elf32_Sym, map->symbols.count + 1);
    size_t count = 1;

    for (size_t i = 0; i < map->symbols.count; i++) {
        const MapSymbol *symbol = map->symbols.items[i];
        if (symbol->kind == MAP_UNRESOLVED || !is_loaded(w->loaded, symbol->span.place))
            continue;
        unsigned type = is_procedure(symbol) ? STT_FUNC : symbol->segment ? STT_OBJECT : STT_NOTYPE;
        symbols[count++] = (Elf32_Sym){.st_name = add_string(w, symbol->name),
                                       .st_value = symbol_value(w->loaded, symbol),
                                       .st_size = symbol->span.size,
                                       .st_info = (uint8_t)ELF32_ST_INFO(STB_GLOBAL, type),
                                       .st_shndx = section_of(w, symbol)};
    }
    add_section(w, bytes_of(".symtab"),
                (Elf32_Shdr){.sh_type = SHT_SYMTAB,
                             .sh_offset = put_table(w, ELF_T_SYM, symbols, count * sizeof *symbols),
                             .sh_size = (uint32_t)(count * sizeof *symbols),
                             .sh_link = (uint32_t)w->sections.count + 1,
                             .sh_info = 1,
                             .sh_addralign = TABLE_ALIGNMENT,
                             .sh_entsize = sizeof *symbols});
}

Bytes make_elf(const LoadedMap *loaded)
{
    Context *cx = loaded->map->cx;
    ElfWriter w = {.loaded = loaded, .cx = cx, .file.arena = cx->arena, .strings.arena = cx->arena};
    Dwarf dwarf = make_dwarf(loaded);

    buffer_extend(&w.file, sizeof(Elf32_Ehdr));
    add_section(&w, bytes_of(""), (Elf32_Shdr){0});
    add_segments(&w);
    if (dwarf.units.size) {
        add_contents(&w, ".debug_abbrev", SHT_PROGBITS, &dwarf.abbreviations);
        add_contents(&w, ".debug_info", SHT_PROGBITS, &dwarf.units);
        add_contents(&w, ".debug_line", SHT_PROGBITS, &dwarf.lines);
    }
    add_symbols(&w);
    add_contents(&w, ".strtab", SHT_STRTAB, &w.strings);

    Elf32_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                         .e_type = ET_EXEC,
                         .e_machine = EM_386,
                         .e_version = EV_CURRENT,
                         .e_entry = loaded->base + address_linear(loaded->map->entry),
                         .e_shoff = put_table(&w, ELF_T_SHDR, w.sections.items, w.sections.count * sizeof(Elf32_Shdr)),
                         .e_ehsize = sizeof(Elf32_Ehdr),
                         .e_shentsize = sizeof(Elf32_Shdr),
                         .e_shnum = (uint16_t)w.sections.count,
                         .e_shstrndx = (uint16_t)(w.sections.count - 1)};
    encode(&w, ELF_T_EHDR, &header, sizeof header, w.file.data);
    return buffer_bytes(&w.file);
}
