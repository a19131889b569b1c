/* Large jobs within the limits. If the work grew by the square, each would run out of memory or take minutes. */
#include "mz/header.h"
#include "omf/comment.h"
#include "tests/limits/limits.h"

enum { MANY = 100000 };

static void response_files_in_one_answer(void **state)
{
    MemoryHost *m = *state;

    memory_put_text(m, "e", "");
    m->input = bytes_of(repeated(m, "", "@e ", MANY / 4, "a;"));
    assert_links(m, "link", "a.exe", "a");
    m->input = bytes_of(repeated(m, "@", "f/", MANY, ";"));
    assert_refused(m, "link", "L1089");
}

static void answers_that_end_in_cr(void **state)
{
    MemoryHost *m = *state;

    m->input = bytes_of(repeated(m, "a", "+\r", (size_t)5 * MANY, "b;"));
    assert_links(m, "link", "a.exe", "ab");
}

static void items_with_two_readings(void **state)
{
    MemoryHost *m = *state;
    TestObject o = with_segments(m, 0, 0);
    Bytes empty = object_end(&o);

    memory_put(m, "bin.obj", empty);
    memory_put(m, "bin/map.obj", empty);
    memory_put(m, "sub/x.obj", empty);
    memory_put_text(m, "r", repeated(m, "a+", "sub\\x+bin/map+", 10000, "bin\\map;"));
    assert_links(m, "link @r", "a.exe", "a");
}

static void options_glued_to_a_name(void **state)
{
    MemoryHost *m = *state;

    assert_links(m, repeated(m, "link a", "/noi", 60, ""), "a.exe", "a");
    assert_in_range(m->calls[CALL_LOOK_UP], 1, 20);
}

static void ignored_libraries(void **state)
{
    TestObject o = with_segments(*state, 0, 0);

    for (unsigned i = 0; i < MANY; i++)
        object_comment(&o, OMF_COMMENT_LIBRARY, "ZZ");
    save(*state, &o);
    memory_put_text(*state, "r", repeated(*state, "a+x", " /nod:y", MANY, " /nod:zz"));
    assert_links(*state, "link @r", "a.exe", "a");
}

static void many_outputs_of_which_two_clash(void **state)
{
    MemoryHost *m = *state;
    Buffer names = {.arena = m->arena};

    for (unsigned i = 0; i < 300; i++) {
        TestObject o = with_segments(m, 0, 0);
        memory_put(m, format_string(m->arena, "s%u.obj", i), object_end(&o));
        put_format(&names, "+s%u", i);
    }
    assert_int_equal(run_command(m, join_strings(m->arena, "lib x ", buffer_string(&names))), 0);
    for (char *plus = buffer_string(&names); (plus = strchr(plus, '+'));)
        *plus = '*';
    const char *command = join_strings(m->arena, "lib x ", buffer_string(&names));
    assert_int_equal(run_command(m, command), 0);
    assert_refused(m, join_strings(m->arena, command, ",S123.OBJ"),
                   "the listing and the object file 's123.obj' are one");
}

static void a_chain_of_aliases(void **state)
{
    TestObject o = with_segments(*state, 0, 0);

    for (unsigned i = 0; i < MANY; i++)
        object_record(&o, OMF_ALIAS, "nn", numbered(*state, i + 1), i ? numbered(*state, i) : "b");
    for (unsigned i = MANY; i > MANY - 30000; i--)
        object_external(&o, numbered(*state, i));
    save(*state, &o);
    assert_links(*state, "link a+x+b", "a.exe", "ab");
}

static void messages_with_source_lines(void **state)
{
    enum { COUNT = 30000 };
    TestObject o = with_segments(*state, 2, 2 * COUNT);

    for (unsigned i = COUNT; i-- > 0;) {
        object_record(&o, OMF_LINNUM, "iiww", 0, 1, i + 1, 2 * i);
        object_record(&o, OMF_LINNUM, "iiww", 0, 2, 7, 2 * i);
        object_data(&o, 1, 2 * i, LITERAL("\0\0"));
        object_fixup(&o, (TestFixup){0, OMF_OFFSET16, .target = EXTERNAL(object_external(&o, numbered(*state, i)))});
    }
    save(*state, &o);
    assert_refused(*state, "link a+x --all-messages", "'s12345'\nx:12346: note: referred to at x+6072h");
    assert_contains(printed_errors(*state), "'s0'\nx:1: note");
}

/* The ranges come backwards, and a long one hides behind a short one that starts later. */
static void data_in_code(void **state)
{
    enum { CALLS = 12000, SIZE = 5 };
    TestObject o = with_segments(*state, 2, CALLS * SIZE);
    MzFile exe;

    for (unsigned i = CALLS; i-- > 0;) {
        for (unsigned copy = 0; copy < 8; copy++)
            object_record(&o, OMF_COMENT, "bbbiww", 0, OMF_COMMENT_DISASSEMBLER, 's', 1 + i % 2, i * SIZE,
                          i * SIZE + (copy == 0 ? SIZE : 1));
        object_data(&o, 1, i * SIZE, LITERAL("\x9A\0\0\0\0"));
        object_fixup(&o, (TestFixup){1, OMF_POINTER32, .target = SEGMENT(1)});
    }
    save(*state, &o);
    assert_int_equal(run_command(*state, "link x+a/f"), 0);
    Bytes file = memory_bytes(*state, "x.exe");
    assert_int_equal(mz_read(file.data, file.size, &exe), MZ_OK);
    for (size_t i = 0; i < CALLS; i++)
        assert_int_equal(exe.image.bytes[i * SIZE], i % 2 ? 0x90 : 0x9A);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        capped_test(response_files_in_one_answer),
        capped_test(answers_that_end_in_cr),
        capped_test(items_with_two_readings),
        capped_test(options_glued_to_a_name),
        capped_test(ignored_libraries),
        capped_test(many_outputs_of_which_two_clash),
        capped_test(a_chain_of_aliases),
        capped_test(messages_with_source_lines),
        capped_test(data_in_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
