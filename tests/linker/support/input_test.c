/* Reading whole files, and text as people save it. */
#include "linker/support/input.h"
#include "tests/support/rig.h"

#include <errno.h>

static const char *lines_of(Context *cx, Bytes saved)
{
    Bytes text = text_of_input(cx, &(Input){"a.rsp", saved});
    Buffer out = {.arena = cx->arena};

    for (Bytes line; next_line(&text, &line);)
        put_format(&out, "[%s]", string_of(cx->arena, line));
    return buffer_string(&out);
}

static void reads_a_file_in_any_case_however_little_each_read_gives(Context *cx)
{
    Input input;

    memory_put_text(host_of(cx), "obj/A.OBJ", "contents");
    host_of(cx)->most_per_call = 3;
    host_of(cx)->fault = (HostFault){.call = CALL_READ, .nth = 2, .error = EINTR};
    assert_int_equal(read_input(cx, "OBJ\\a.obj", &input), 0);
    assert_bytes(input.bytes, "contents");
    assert_string_equal(input.path, "obj/A.OBJ");
    assert_int_equal(cx->inputs.count, 1);
}

static void reads_large_files_and_pipes_whole(Context *cx)
{
    MemoryHost *m = host_of(cx);
    Buffer large = {.arena = m->arena};
    Input input;

    for (uint32_t i = 0; i < 50000; i++)
        put_u32(&large, i);
    memory_put(m, "large", buffer_bytes(&large));
    memory_put(m, "pipe", buffer_bytes(&large))->kind = HOST_STREAM;
    assert_int_equal(read_input(cx, "large", &input), 0);
    assert_true(bytes_equal(input.bytes, buffer_bytes(&large)));
    assert_int_equal(read_input(cx, "pipe", &input), 0);
    assert_true(bytes_equal(input.bytes, buffer_bytes(&large)));
    assert_int_equal(m->calls[CALL_MAP], 1);
}

static void gives_the_reason_for_a_failure(Context *cx)
{
    MemoryHost *m = host_of(cx);
    Input input;

    memory_put_text(m, "folder/secret", "x")->permissions = 0;
    memory_put_text(m, "plain", "x");
    assert_true(is_missing(read_input(cx, "none", &input)));
    assert_true(is_missing(read_input(cx, "plain/below", &input)));
    assert_int_equal(read_input(cx, "folder", &input), EISDIR);
    assert_int_equal(read_input(cx, "folder/secret", &input), EACCES);
    for (unsigned nth = 1; nth <= 4; nth++) {
        memory_reset(m);
        m->fault = (HostFault){.nth = nth, .error = EIO};
        assert_int_equal(read_input(cx, "plain", &input), EIO);
    }
}

static void refuses_a_file_at_the_size_limit_without_reading_it(Context *cx)
{
    Input input;

    memory_put_text(host_of(cx), "huge", "")->contents.size = 64 << 20;
    assert_fatal(cx, read_input(cx, "huge", &input), "huge: error L1903: the file reaches the size limit of 64 MB\n");
    assert_int_equal(host_of(cx)->calls[CALL_READ] + host_of(cx)->calls[CALL_MAP], 0);
}

static void text_reads_the_same_however_it_is_saved(Context *cx)
{
    assert_string_equal(lines_of(cx, LITERAL("one\n\ntwo\n")), "[one][][two]");
    assert_string_equal(lines_of(cx, LITERAL("one\r\n\r\ntwo")), "[one][][two]");
    assert_string_equal(lines_of(cx, LITERAL("one\r\rtwo\r")), "[one][][two]");
    assert_string_equal(lines_of(cx, LITERAL("one\r\r\n\r\r\ntwo\r\r\n")), "[one][][two]");
    assert_string_equal(lines_of(cx, LITERAL("\xEF\xBB\xBFone\n\ntwo\n\x1Ajunk")), "[one][][two]");
    assert_string_equal(lines_of(cx, LITERAL("")), "");
}

static void utf16_is_named_with_or_without_its_mark(Context *cx)
{
    static const char refusal[] = "a.rsp: error L1906: the file is saved as UTF-16; save it as UTF-8 or ANSI text\n";

    assert_fatal(cx, lines_of(cx, LITERAL("\xFF\xFEx\0")), refusal);
    assert_fatal(cx, lines_of(cx, LITERAL("\xFE\xFF\0x")), refusal);
    assert_fatal(cx, lines_of(cx, LITERAL("x\0;\0")), refusal);
    assert_fatal(cx, lines_of(cx, LITERAL("\0x\0;")), refusal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(reads_a_file_in_any_case_however_little_each_read_gives),
        context_test(reads_large_files_and_pipes_whole),
        context_test(gives_the_reason_for_a_failure),
        context_test(refuses_a_file_at_the_size_limit_without_reading_it),
        context_test(text_reads_the_same_however_it_is_saved),
        context_test(utf16_is_named_with_or_without_its_mark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
