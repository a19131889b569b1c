/* What the tests of limits and of growth share. Each runs with the memory that docs/limits.md promises to do with. */
#ifndef TESTS_LIMITS_H
#define TESTS_LIMITS_H

#include "tests/support/letters.h"
#include "tests/support/object.h"

#define capped_test(function) cmocka_unit_test_setup_teardown(function, set_up_capped, tear_down_host)

static inline int set_up_capped(void **state)
{
    set_up_letters(state);
    ((MemoryHost *)*state)->memory_limit = 256 << 20;
    return 0;
}

static inline const char *repeated(MemoryHost *m, const char *first, const char *text, size_t count, const char *last)
{
    Buffer out = {.arena = m->arena};

    put_string(&out, first);
    for (size_t i = 0; i < count; i++)
        put_string(&out, text);
    put_string(&out, last);
    return buffer_string(&out);
}

static inline const char *numbered(MemoryHost *m, unsigned number)
{
    return format_string(m->arena, "s%u", number);
}

/* Begins x.obj, with private code segments of that length. */
static inline TestObject with_segments(MemoryHost *m, unsigned count, uint32_t length)
{
    TestObject o = object_begin(m->arena, "x");

    for (unsigned i = 0; i < count; i++)
        object_segment(&o, (TestSegment){.name = "X", .class_name = "CODE", .length = length});
    return o;
}

static inline void save(MemoryHost *m, TestObject *o)
{
    memory_put(m, "x.obj", object_end(o));
}

#endif
