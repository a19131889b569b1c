/* Numbers, formats and escaping. */
#include "tests/support/rig.h"

#define assert_escaped(text, wanted) assert_string_equal(escaped_string(cx->arena, LITERAL(text)), wanted)

static void writes_numbers_as_printf_would(Context *cx)
{
    static const int64_t values[] = {0, 9, 10, -1, 0xFFFF, 0x10000, 0xFFFFFFFF, INT64_MAX, INT64_MIN};

    for (size_t i = 0; i < COUNT_OF(values); i++) {
        for (unsigned width = 1; width < 12; width++) {
            Buffer out = {.arena = cx->arena};
            put_hex(&out, (uint32_t)values[i], width);
            put_decimal(&out, values[i], width);
            assert_string_equal(buffer_string(&out),
                                format_string(cx->arena, "%0*X%*lld", (int)width, (unsigned)values[i], (int)width,
                                              (long long)values[i]));
        }
    }
}

static void writes_little_endian_words(Context *cx)
{
    Buffer out = {.arena = cx->arena};

    put_u16(&out, 0x1234);
    put_u32(&out, 0x89ABCDEF);
    assert_bytes(out, "\x34\x12\xEF\xCD\xAB\x89");
}

static void a_format_is_never_cut(Context *cx)
{
    for (int width = 1; width < 200; width++) {
        Buffer out = {.arena = cx->arena};
        put_string(&out, "<");
        put_format(&out, "%*s", width, ">");
        assert_int_equal(strlen(buffer_string(&out)), width + 1);
        assert_int_equal(out.data[width], '>');
    }
}

static void escapes_what_a_terminal_would_act_on(Context *cx)
{
    assert_escaped("\033[2J\0\r\n\x7F", "\\x1B[2J\\x00\\x0D\\x0A\\x7F");
    assert_escaped("\xC2\x9B", "\\xC2\\x9B");
    assert_escaped("\xE2\x80\xA8", "\\xE2\\x80\\xA8");
    assert_escaped("\xE2\x81\xA9", "\\xE2\\x81\\xA9");
}

static void keeps_utf8_and_escapes_other_encodings(Context *cx)
{
    assert_escaped("caf\xC3\xA9 \xE2\x82\xAC \xF0\x9F\x92\xBE", "caf\xC3\xA9 \xE2\x82\xAC \xF0\x9F\x92\xBE");
    assert_escaped("caf\x82.obj", "caf\\x82.obj");
    assert_escaped("\xE9t\xE9", "\\xE9t\\xE9");
    assert_escaped("\xC0\xAF", "\\xC0\\xAF");
    assert_escaped("\xED\xA0\x80", "\\xED\\xA0\\x80");
    assert_escaped("\xF4\x90\x80\x80", "\\xF4\\x90\\x80\\x80");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(writes_numbers_as_printf_would),
        context_test(writes_little_endian_words),
        context_test(a_format_is_never_cut),
        context_test(escapes_what_a_terminal_would_act_on),
        context_test(keeps_utf8_and_escapes_other_encodings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
