/* Builds OMF objects for tests. */
#include "tests/support/object.h"

#include <errno.h>

static void put_field(Buffer *out, char field, va_list *arguments)
{
    if (field == 'x') {
        put_bytes(out, va_arg(*arguments, Bytes));
    } else if (field == 'n' || field == 's') {
        const char *text = va_arg(*arguments, const char *);
        put_repeated(out, (uint8_t)strlen(text), field == 'n');
        put_string(out, text);
    } else if (field == 'w' || field == 'd') {
        (field == 'w' ? put_u16 : put_u32)(out, va_arg(*arguments, unsigned));
    } else {
        unsigned value = va_arg(*arguments, unsigned);
        errno = EINVAL;
        must(field == 'b' || field == 'i', "field of a record");
        put_repeated(out, (uint8_t)(0x80 | value >> 8), field == 'i' && value > 0x7F);
        put_byte(out, (uint8_t)value);
    }
}

static Bytes pack_list(Arena *arena, const char *fields, va_list *arguments)
{
    Buffer out = {.arena = arena};

    for (; *fields; fields++)
        put_field(&out, *fields, arguments);
    return buffer_bytes(&out);
}

static Bytes pack(const TestObject *object, const char *fields, ...)
{
    va_list arguments;

    va_start(arguments, fields);
    Bytes bytes = pack_list(object->file.arena, fields, &arguments);
    va_end(arguments);
    return bytes;
}

void object_record(TestObject *object, unsigned type, const char *fields, ...)
{
    Buffer *file = &object->file;
    size_t start = file->size;
    unsigned sum = 0;
    va_list arguments;

    va_start(arguments, fields);
    Bytes body = pack_list(file->arena, fields, &arguments);
    va_end(arguments);
    put_bytes(file, pack(object, "bwx", type, (unsigned)body.size + 1, body));
    for (size_t at = start; at < file->size; at++)
        sum += file->data[at];
    put_byte(file, (uint8_t)-sum);
}

TestObject object_begin(Arena *arena, const char *module_name)
{
    TestObject object = {.file = {.arena = arena}};

    object_record(&object, OMF_THEADR, "n", module_name);
    return object;
}

/* 1 if the value needs a record's 32-bit form, whose type is the next number. */
static unsigned is_wide(uint32_t value)
{
    return value > 0xFFFF;
}

static Bytes offset_field(const TestObject *object, uint32_t value)
{
    return pack(object, is_wide(value) ? "d" : "w", value);
}

unsigned object_name(TestObject *object, const char *name)
{
    object_record(object, OMF_LNAMES, "n", name);
    return ++object->names;
}

unsigned object_segment(TestObject *object, TestSegment segment)
{
    unsigned name = object_name(object, segment.name);
    unsigned class_name = object_name(object, segment.class_name ? segment.class_name : "");
    unsigned overlay = object_name(object, "");
    unsigned align = segment.at ? OMF_ALIGN_ABSOLUTE : segment.align ? segment.align : OMF_ALIGN_PARAGRAPH;
    unsigned big = segment.length == 0x10000;
    uint32_t length = big ? 0 : segment.length;

    object_record(object, OMF_SEGDEF + is_wide(length), "bxxiii",
                  align << 5 | (unsigned)segment.combine << 2 | big << 1 | segment.use32,
                  pack(object, segment.at ? "wb" : "", segment.frame, 0), offset_field(object, length), name,
                  class_name, overlay);
    return ++object->segments;
}

unsigned object_group(TestObject *object, const char *name, ...)
{
    Buffer members = {.arena = object->file.arena};
    va_list arguments;

    va_start(arguments, name);
    for (unsigned segment; (segment = va_arg(arguments, unsigned)) != 0;)
        put_bytes(&members, pack(object, "bi", 0xFF, segment));
    va_end(arguments);
    object_record(object, OMF_GRPDEF, "ix", object_name(object, name), buffer_bytes(&members));
    return ++object->groups;
}

unsigned object_external(TestObject *object, const char *name)
{
    object_record(object, OMF_EXTDEF, "ni", name, 0);
    return ++object->externals;
}

enum { FAR_COMMUNAL = 0x61, NEAR_COMMUNAL = 0x62, DWORD_FOLLOWS = 0x88 };

unsigned object_near_communal(TestObject *object, const char *name, uint32_t size)
{
    object_record(object, OMF_COMDEF, "nibbd", name, 0, NEAR_COMMUNAL, DWORD_FOLLOWS, size);
    return ++object->externals;
}

unsigned object_far_communal(TestObject *object, const char *name, uint32_t count, uint32_t element_size)
{
    object_record(object, OMF_COMDEF, "nibbdbd", name, 0, FAR_COMMUNAL, DWORD_FOLLOWS, count, DWORD_FOLLOWS,
                  element_size);
    return ++object->externals;
}

void object_public(TestObject *object, const char *name, unsigned group, unsigned segment, uint32_t offset)
{
    object_record(object, OMF_PUBDEF + is_wide(offset), "iixnxi", group, segment, pack(object, segment ? "" : "w", 0),
                  name, offset_field(object, offset), 0);
}

void object_data(TestObject *object, unsigned segment, uint32_t offset, Bytes bytes)
{
    object_record(object, OMF_LEDATA + is_wide(offset), "ixx", segment, offset_field(object, offset), bytes);
}

void object_repeated_data(TestObject *object, unsigned segment, uint32_t offset, unsigned repeats, Bytes bytes)
{
    unsigned wide = is_wide(offset | repeats);

    object_record(object, OMF_LIDATA + wide, wide ? "iddwbx" : "iwwwbx", segment, offset, repeats, 0,
                  (unsigned)bytes.size, bytes);
}

static Bytes reference(const TestObject *object, TestDatum frame, TestDatum target, uint32_t displacement)
{
    if (frame.method == OMF_BY_SEGMENT && frame.index == 0)
        frame.method = OMF_BY_TARGET;
    return pack(object, "bxix", (unsigned)frame.method << 4 | target.method,
                pack(object, frame.method <= OMF_BY_EXTERNAL ? "i" : "", frame.index), target.index,
                offset_field(object, displacement));
}

void object_fixup(TestObject *object, TestFixup fixup)
{
    unsigned first = (fixup.self_relative ? 0x80U : 0xC0U) | (unsigned)fixup.location << 2 | fixup.position >> 8;

    object_record(object, OMF_FIXUPP + is_wide(fixup.displacement), "bbx", first, fixup.position,
                  reference(object, fixup.frame, fixup.target, fixup.displacement));
}

void object_comment(TestObject *object, unsigned comment_class, const char *text)
{
    object_record(object, OMF_COMENT, "bbs", 0, comment_class, text);
}

Bytes object_end(TestObject *object)
{
    object_record(object, OMF_MODEND, "b", 0);
    return buffer_bytes(&object->file);
}

Bytes object_end_with_start(TestObject *object, unsigned segment, uint32_t offset)
{
    object_record(object, OMF_MODEND + is_wide(offset), "bx", 0xC1,
                  reference(object, SEGMENT(segment), SEGMENT(segment), offset));
    return buffer_bytes(&object->file);
}
