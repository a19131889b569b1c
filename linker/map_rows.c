/* How the map spells names and addresses, and its long lists of publics. */
#include "linker/map_rows.h"

#include "linker/order.h"

enum { TYPICAL_ROW = 32, LONGEST_ROW = 320 };

/* A file system can cache aligned runs of these sizes in large units, which makes writing them a third cheaper. */
enum { SMALL_RUN = 32 << 10, LARGE_RUN = 128 << 10 };

static const uint64_t ones = UINT64_C(0x0101010101010101);

static inline uint8_t *write_name(uint8_t *to, Bytes name)
{
    if (name.size >= WINDOW_MIN && name.size <= WINDOW_MAX) {
        Window w = load_window(name.data, name.size);
        uint64_t controls = ((w.first - ones * ' ') & ~w.first) | ((w.last - ones * ' ') & ~w.last);
        store_window(to, name.size, w);
        if (!(controls & ones * 0x80))
            return to + name.size;
    }
    for (size_t i = 0; i < name.size; i++)
        to[i] = name.data[i] < ' ' ? '?' : name.data[i];
    return to + name.size;
}

void put_map_name(Buffer *out, Bytes name)
{
    write_name(buffer_extend(out, name.size), name);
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

void put_name_in_file(Buffer *out, const File *file, const Name *name)
{
    put_file_name(out, file);
    put_byte(out, '(');
    put_map_name(out, name_bytes(name));
    put_byte(out, ')');
}

void put_module_name(Buffer *out, const Module *module)
{
    put_name_in_file(out, module->file, module->name);
}

static inline uint8_t *write_text(uint8_t *to, const char *text, size_t size)
{
    return (uint8_t *)memcpy(to, text, size) + size;
}

static inline uint8_t *write_word(uint8_t *to, uint32_t word)
{
#define HEX_ROW(high)                                                                                                  \
    high "0" high "1" high "2" high "3" high "4" high "5" high "6" high "7" high "8" high "9" high "A" high "B" high   \
         "C" high "D" high "E" high "F"
    static const char pairs[] =
        HEX_ROW("0") HEX_ROW("1") HEX_ROW("2") HEX_ROW("3") HEX_ROW("4") HEX_ROW("5") HEX_ROW("6") HEX_ROW("7")
            HEX_ROW("8") HEX_ROW("9") HEX_ROW("A") HEX_ROW("B") HEX_ROW("C") HEX_ROW("D") HEX_ROW("E") HEX_ROW("F");
#undef HEX_ROW
    return write_text(write_text(to, pairs + (size_t)2 * (word >> 8 & 0xFF), 2), pairs + (size_t)2 * (word & 0xFF), 2);
}

static inline uint8_t *write_address(uint8_t *to, int32_t frame, uint32_t address, const Segment *segment)
{
    uint32_t offset = address - (uint32_t)frame * MZ_PARAGRAPH;

    to = write_word(to, (uint32_t)frame);
    *to++ = ':';
    if (offset >= SEGMENT_LIMIT && segment && segment->length > SEGMENT_LIMIT)
        to = write_word(to, offset >> 16);
    return write_word(to, offset);
}

void put_map_address(Buffer *out, int32_t frame, uint32_t address, const Segment *segment)
{
    buffer_reserve(out, sizeof "FFFF:OOOOOOOO");
    out->size = (size_t)(write_address(out->data + out->size, frame, address, segment) - out->data);
}

static uint8_t *write_overlay(uint8_t *to, unsigned overlay)
{
    uint8_t digits[4];
    size_t count = overlay > 0xF ? 2 : 1;

    write_word(digits, overlay);
    to = write_text(write_text(to, " (", 2), (const char *)digits + sizeof digits - count, count);
    return write_text(to, "H)", 2);
}

/* A symbol is shown in the frame of its segment's group, whatever its PUBDEF says. */
static inline uint8_t *write_public(uint8_t *to, const Symbol *symbol, bool has_overlays)
{
    enum { MARK_SIZE = 7 };
    const Segment *segment = symbol->kind == SYMBOL_DEFINED ? symbol->piece->segment : NULL;

    *to++ = ' ';
    if (!segment) {
        to =
            write_address(to, shown_frame(symbol), (uint32_t)shown_frame(symbol) * MZ_PARAGRAPH + symbol->offset, NULL);
        to = write_text(to, "  Abs  ", MARK_SIZE);
    } else {
        to = write_address(to, segment->shown_frame, symbol_address(symbol), segment);
        to = write_text(to,
                        segment->is_absolute ? "  Abs  "
                        : segment->overlay   ? "  Ovl  "
                        : has_overlays       ? "  Res  "
                                             : "       ",
                        MARK_SIZE);
    }
    to = write_name(to, name_bytes(&symbol->name));
    if (segment && segment->overlay)
        to = write_overlay(to, segment->overlay);
    return write_text(to, "\r\n", 2);
}

static void write_publics(MapStream *stream, SymbolSpan *publics)
{
    uint8_t *to = stream->buffer.data + stream->buffer.size;
    const uint8_t *run_end = stream->buffer.data + stream->run_size;
    bool has_overlays = stream->has_overlays;
    SymbolSpan rest = *publics;

    for (; rest.count > 0 && to < run_end; rest.items++, rest.count--) {
        prefetch_after(rest, 0);
        to = write_public(to, *rest.items, has_overlays);
    }
    *publics = rest;
    stream->buffer.size = (size_t)(to - stream->buffer.data);
}

void prepare_map_stream(const Linker *lk, MapStream *stream)
{
    size_t size = 0;

    for (size_t i = 0; i < MAP_PARTS; i++)
        size += stream->parts[i].text.size + stream->parts[i].publics.count * TYPICAL_ROW;
    stream->has_overlays = lk->overlay_count > 0;
    stream->buffer = (Buffer){.arena = lk->arena};
    stream->run_size = lk->arena->has_huge_pages && size > LARGE_RUN ? LARGE_RUN : MIN(size + 1, SMALL_RUN);
    buffer_reserve(&stream->buffer, stream->run_size + LONGEST_ROW);
}

Bytes read_map_stream(void *map_stream)
{
    MapStream *stream = map_stream;
    Buffer *buffer = &stream->buffer;

    /* The row that passed the end of the last run begins this one. */
    buffer->size -= MIN(buffer->size, stream->run_size);
    memmove(buffer->data, buffer->data + stream->run_size, buffer->size);
    while (stream->part < MAP_PARTS && buffer->size < stream->run_size) {
        MapPart *part = &stream->parts[stream->part];
        size_t taken = MIN(part->text.size, stream->run_size - buffer->size);

        if (taken > 0) {
            put_bytes(buffer, (Bytes){part->text.data, taken});
            part->text = bytes_after(part->text, taken);
        }
        write_publics(stream, &part->publics);
        stream->part += part->text.size == 0 && part->publics.count == 0;
    }
    return (Bytes){buffer->data, MIN(buffer->size, stream->run_size)};
}
