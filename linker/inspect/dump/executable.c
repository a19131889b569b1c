/* Shows an EXE: its header, its relocations, what EXEPACK hides, and the overlays or other data that follow. */
#include "linker/inspect/dump/dump.h"
#include "mz/word.h"

enum { FIXED_HEADER_SIZE = 28 };

/* An overlay's relocations count from the start of the root, and its file does not say where it lies. */
static void dump_relocations(Dump *d, const MzImage *image, size_t offset, size_t size)
{
    if (!image->relocations || image->relocation_count == 0)
        return;
    start_dump_record(d, offset, "RELOCATIONS", size);
    for (size_t i = 0; i < image->relocation_count; i++) {
        uint32_t linear = mz_linear(image->relocations[i]);
        bool is_inside = !image->overlay && linear + 2 <= image->size;
        ITEM(d, F("address", mz_address_cell(image->relocations[i])), F("linear", hex_cell(linear, 5)),
             F("value", is_inside ? hex_cell(mz_word(image->bytes + linear), 4) : no_cell()),
             F("outside", flag_cell(!is_inside && !image->overlay)));
    }
}

/* What the header says, also in a cut file. */
static Cell image_size_cell(const ProgramFile *program)
{
    enum { LAST_PAGE_BYTES = 2, PAGES = 4 };

    int unused = (MZ_PAGE - mz_word(program->file.data + LAST_PAGE_BYTES) % MZ_PAGE) % MZ_PAGE;
    int64_t size = (int64_t)mz_word(program->file.data + PAGES) * MZ_PAGE - unused - program->stored.header_size;
    return size < 0 ? no_cell() : count_cell(size);
}

static void dump_start(Dump *d, const MzImage *image, Cell size)
{
    ITEM(d, F("entry", mz_address_cell(image->entry)), F("stack", mz_address_cell(image->stack)), F("image_size", size),
         F("relocations", count_cell(image->relocation_count)));
}

static void dump_packing(Dump *d, const ProgramFile *program)
{
    const MzPacked *packed = &program->packed;
    const uint8_t *block = packed->unpacker.bytes - packed->unpacker.header_size;
    const uint8_t *end = program->stored.image.bytes + program->stored.image.size;

    start_dump_record(d, offset_in(d, block), "EXEPACK", packed->unpacker.header_size + packed->unpacker.size);
    dump_start(d, &packed->image, count_cell(packed->image.size));
    dump_relocations(d, &packed->image, offset_in(d, packed->relocation_table),
                     (size_t)(end - packed->relocation_table));
}

/* Gives the size of what follows it. */
static size_t dump_executable(Dump *d, size_t base)
{
    ProgramFile program = open_program(d->arena, bytes_after(d->input->bytes, base));
    const MzFile *exe = &program.stored;

    start_dump_record(d, base, "HEADER", exe->header_size);
    if (program.file.size < FIXED_HEADER_SIZE) {
        mark_damage(d, base + program.fault_offset, program.fault);
        return 0;
    }
    dump_start(d, &exe->image, image_size_cell(&program));
    ITEM(d, F("min_alloc", hex_cell(exe->image.min_alloc, 4)), F("max_alloc", hex_cell(exe->image.max_alloc, 4)),
         F("relocation_offset", hex_cell(exe->relocation_offset, 4)), F("checksum", hex_cell(exe->checksum, 4)),
         F("overlay", count_cell(exe->image.overlay)));
    dump_relocations(d, &exe->image, base + exe->relocation_offset, (size_t)exe->image.relocation_count * 4);
    if (program.has_stray_relocation && !exe->image.overlay)
        mark_damage(d, base + exe->relocation_offset, mz_error_text(MZ_BAD_RELOCATION));
    if (program.fault)
        mark_damage(d, base + program.fault_offset, program.fault);
    if (exe->image.bytes)
        start_dump_record(d, base + exe->header_size, "IMAGE", exe->image.size);
    if (program.is_packed)
        dump_packing(d, &program);
    return exe->trailer_size;
}

void dump_program(Dump *d)
{
    Bytes file = d->input->bytes;
    size_t left = dump_executable(d, 0);

    while (left > 0) {
        size_t end = file.size - left;
        size_t next = next_overlay_offset(file, left);
        if (!next) {
            start_dump_record(d, end, "TRAILER", left);
            add_dump_bytes(d, 0, (Bytes){file.data + end, MIN(left, 16)});
            return;
        }
        left = dump_executable(d, next);
    }
}
