/* Recognises and expands an EXEPACK container, without running its unpacker. */
#include "mz/exepack.h"
#include "mz/exepack_format.h"
#include "mz/word.h"

#include <string.h>

/* No field gives an unpacker's size. Each ends by leaving with status 255, and then has a message of 22 characters,
 * which is translated in some. Gives 0 if there is no such end. */
static uint32_t unpacker_size(const uint8_t *code, uint32_t room)
{
    static const uint8_t leave[] = {0xB8, 0xFF, 0x4C, 0xCD, 0x21}; /* mov ax, 4CFFh; int 21h */
    const uint32_t ending = sizeof leave + sizeof "Packed file is corrupt" - 1;

    for (uint32_t at = 0; at + ending <= room; at++)
        if (memcmp(code + at, leave, sizeof leave) == 0)
            return at + ending;
    return 0;
}

static bool count_relocations(const uint8_t *table, uint32_t size, uint32_t *count)
{
    uint32_t at = 0;

    for (int frame = 0; frame < PACK_FRAMES; frame++) {
        if (at + 2 > size)
            return false;
        *count += mz_word(table + at);
        at += 2 + 2U * mz_word(table + at);
    }
    return at <= size;
}

/* The original figures are not kept. These give the program the memory that it has when packed. */
static void recover_allocation(const MzImage *stored, MzImage *image)
{
    uint32_t total = mz_paragraphs(stored->size) + stored->min_alloc, own = mz_paragraphs(image->size);
    uint32_t beyond = total > own ? total - own : 0;

    image->min_alloc = beyond < UINT16_MAX ? (uint16_t)beyond : UINT16_MAX;
    image->max_alloc = stored->max_alloc > image->min_alloc ? stored->max_alloc : image->min_alloc;
}

MzPackError mz_read_packed(const MzImage *stored, MzPacked *out)
{
    uint16_t header_size = stored->entry.offset;
    uint32_t block_at = (uint32_t)stored->entry.segment * MZ_PARAGRAPH;

    *out = (MzPacked){0};
    if ((header_size != PACK_SHORT_HEADER && header_size != PACK_LONG_HEADER) || stored->relocation_count > 0 ||
        block_at + header_size > stored->size || mz_word(stored->bytes + block_at + header_size - 2) != PACK_SIGNATURE)
        return MZ_PACK_NOT_PACKED;

    const uint8_t *block = stored->bytes + block_at;
    uint32_t block_size = mz_word(block + PACK_BLOCK_SIZE);
    uint32_t size = (uint32_t)mz_word(block + PACK_PARAGRAPHS) * MZ_PARAGRAPH;
    uint32_t skipped = header_size == PACK_LONG_HEADER ? (mz_word(block + PACK_SKIP) - 1U) * MZ_PARAGRAPH : 0;
    if (block_size < header_size || block_size > stored->size - block_at || skipped > block_at || size < block_at)
        return MZ_PACK_BAD_HEADER;

    out->unpacker = (MzUnpacker){block + header_size, 0, header_size};
    out->unpacker.size = unpacker_size(out->unpacker.bytes, block_size - header_size);
    if (out->unpacker.size == 0)
        return MZ_PACK_BAD_HEADER;
    out->data = stored->bytes;
    out->data_size = block_at - skipped;
    out->relocation_table = out->unpacker.bytes + out->unpacker.size;
    out->image = (MzImage){.size = size - skipped,
                           .entry = {mz_word(block + PACK_IP), mz_word(block + PACK_CS)},
                           .stack = {mz_word(block + PACK_SP), mz_word(block + PACK_SS)},
                           .overlay = stored->overlay};
    recover_allocation(stored, &out->image);
    if (!count_relocations(out->relocation_table, block_size - header_size - out->unpacker.size,
                           &out->image.relocation_count))
        return MZ_PACK_BAD_RELOCATIONS;
    return MZ_PACK_OK;
}

/* Works in place, as the unpackers do, so that what no record covers is what it would be under DOS. */
static bool expand(uint8_t *bytes, uint32_t from, uint32_t to)
{
    while (from > 0 && bytes[from - 1] == PACK_PADDING)
        from--;
    for (uint8_t command = 0; !(command & PACK_FINAL);) {
        if (from < PACK_RECORD_TAIL)
            return false;
        from -= PACK_RECORD_TAIL;
        command = bytes[from + 2];

        int kind = command & ~PACK_FINAL;
        uint32_t count = mz_word(bytes + from), contents = kind == PACK_FILL ? 1 : count;
        if ((kind != PACK_FILL && kind != PACK_COPY) || contents > from || count > to || to - count < from - contents)
            return false;
        from -= contents;
        to -= count;
        if (kind == PACK_FILL)
            memset(bytes + to, bytes[from], count);
        else
            memmove(bytes + to, bytes + from, count);
    }
    return true;
}

MzPackError mz_unpack(MzPacked *packed, uint8_t *bytes, MzAddress *relocations)
{
    const uint8_t *table = packed->relocation_table;

    if (packed->data_size == 0)
        return MZ_PACK_BAD_DATA;
    memcpy(bytes, packed->data, packed->data_size);
    memset(bytes + packed->data_size, 0, packed->image.size - packed->data_size);
    if (!expand(bytes, packed->data_size, packed->image.size))
        return MZ_PACK_BAD_DATA;

    MzAddress *next = relocations;
    for (uint32_t frame = 0; frame < PACK_FRAMES; frame++) {
        uint32_t count = mz_word(table);
        for (table += 2; count > 0; count--, table += 2) {
            *next = (MzAddress){mz_word(table), (uint16_t)(frame * PACK_FRAME_PARAGRAPHS)};
            if (mz_linear(*next++) + 2 > packed->image.size)
                return MZ_PACK_BAD_RELOCATIONS;
        }
    }
    packed->image.bytes = bytes;
    packed->image.relocations = relocations;
    return MZ_PACK_OK;
}

const char *mz_pack_error_text(MzPackError error)
{
    switch (error) {
    case MZ_PACK_OK:
        break;
    case MZ_PACK_NOT_PACKED:
        return "it is not packed with EXEPACK";
    case MZ_PACK_BAD_HEADER:
        return "its EXEPACK header or unpacker is damaged";
    case MZ_PACK_BAD_DATA:
        return "its packed data is damaged";
    case MZ_PACK_BAD_RELOCATIONS:
        return "its packed relocation table is damaged";
    case MZ_PACK_NO_GAIN:
        return "it has too few repeated bytes";
    case MZ_PACK_TOO_LARGE:
        return "it leaves no room for the unpacker below 1 MB";
    case MZ_PACK_TOO_MANY_RELOCATIONS:
        return "its relocations and the unpacker exceed 64K";
    }
    return "no error";
}
