/* What the tests of the linker's features share. Their links write o.exe and o.map. */
#ifndef TESTS_LINKING_H
#define TESTS_LINKING_H

#include "mz/word.h"
#include "omf/comment.h"
#include "tests/support/tools.h"

/* The rest of a command after its objects. Libraries may follow, after a comma. */
#define TO_O ",o,o/map/stack:16"

#define assert_image(m, literal) assert_bytes(linked_image(m), literal)
#define assert_in_map(m, part) assert_contains(memory_text(m, "o.map"), part)
#define assert_not_in_map(m, part) assert_lacks(memory_text(m, "o.map"), part)

enum { TEXT = 1 }; /* the segment of begin_code */

static inline Bytes linked_image(MemoryHost *m)
{
    Bytes exe = memory_bytes(m, "o.exe");

    assert_true(exe.size >= 0x1C);
    return bytes_after(exe, (size_t)mz_word(exe.data + 8) * 16);
}

static inline unsigned add_segment(TestObject *o, const char *name, const char *class_name, uint32_t length)
{
    return object_segment(o, (TestSegment){.name = name,
                                           .class_name = class_name,
                                           .length = length,
                                           .align = OMF_ALIGN_BYTE,
                                           .combine = OMF_COMBINE_PUBLIC});
}

/* A module whose part of _TEXT holds `code`, with `public` at its start unless that is NULL. */
static inline TestObject begin_code(MemoryHost *m, const char *name, const char *public, Bytes code)
{
    TestObject o = object_begin(m->arena, name);

    add_segment(&o, "_TEXT", "CODE", (uint32_t)code.size);
    if (public)
        object_public(&o, public, 0, TEXT, 0);
    if (code.size > 0)
        object_data(&o, TEXT, 0, code);
    return o;
}

static inline const char *object_path(const TestObject *o)
{
    return format_string(o->file.arena, "%.*s.obj", o->file.data[3], (const char *)o->file.data + 4);
}

/* The file takes the module's name. */
static inline void save(MemoryHost *m, TestObject *o)
{
    const char *path = object_path(o);
    memory_put(m, path, object_end(o));
}

static inline void save_with_start(MemoryHost *m, TestObject *o)
{
    const char *path = object_path(o);
    memory_put(m, path, object_end_with_start(o, TEXT, 0));
}

static inline void put_code(MemoryHost *m, const char *name, const char *public, Bytes code)
{
    TestObject o = begin_code(m, name, public, code);
    save(m, &o);
}

/* An offset in the last data record. */
static inline void refer_to(TestObject *o, unsigned position, const char *external)
{
    unsigned index = object_external(o, external);
    object_fixup(o, (TestFixup){.position = position, .location = OMF_OFFSET16, .target = EXTERNAL(index)});
}

/* A part of _TEXT that holds the offset of each external in a list of words, and then a RET. */
static inline TestObject begin_user(MemoryHost *m, const char *name, const char *externals)
{
    Strings names = {0};
    Buffer code = {.arena = m->arena};

    split_words(m->arena, externals, &names);
    put_repeated(&code, 0, 2 * names.count);
    put_byte(&code, 0xC3);
    TestObject o = begin_code(m, name, NULL, buffer_bytes(&code));
    for (unsigned i = 0; i < names.count; i++)
        refer_to(&o, 2 * i, names.items[i]);
    return o;
}

/* main.obj: such a part, where the program starts. */
static inline void put_main(MemoryHost *m, const char *externals)
{
    TestObject o = begin_user(m, "main", externals);
    save_with_start(m, &o);
}

#endif
