/* How messages are printed, cut and counted, and how a run ends. */
#include "tests/support/rig.h"

#include <errno.h>

static MessageId some_warning(void)
{
    return find_message("L4021");
}

static void report_many(Context *cx, unsigned count)
{
    for (unsigned i = 1; i <= count; i++)
        add_note(cx, report(cx, MSG_CANNOT_READ, "a.obj", "fault %u", i), NULL, "note %u", i);
}

static void a_message_has_a_place_a_number_and_notes(Context *cx)
{
    Diagnostic *first = report(cx, MSG_CANNOT_READ, "a.obj(a)", "fault %d", 1);

    report(cx, some_warning(), NULL, "careful");
    add_note(cx, first, "b.obj", "see here");
    assert_int_equal(cx->errors, 1);
    assert_string_equal(take_messages(cx), "a.obj(a): error L1901: fault 1\n"
                                           "b.obj: note: see here\n"
                                           "link: warning L4021: careful\n");
    assert_string_equal(take_messages(cx), "");
}

static void names_cannot_steer_the_terminal_or_forge_a_line(Context *cx)
{
    report(cx, MSG_CANNOT_READ, "\033[2J", "'%s'", "x\nlink: fine");
    assert_string_equal(take_messages(cx), "\\x1B[2J: error L1901: 'x\\x0Alink: fine'\n");
}

static void a_long_list_is_cut_unless_all_is_asked_for(Context *cx)
{
    report_many(cx, 20);
    assert_lacks(take_messages(cx), "not shown");
    report_many(cx, 23);
    assert_int_equal(cx->errors, 23);
    assert_contains(take_messages(cx),
                    "link: note: note 20\nlink: note: 3 more of L1901 (cannot read a file) not shown; "
                    "--all-messages shows them\n");
    cx->show_all_messages = true;
    report_many(cx, 23);
    const char *all = take_messages(cx);
    assert_contains(all, "fault 23\n");
    assert_lacks(all, "not shown");
}

static void a_warning_can_be_made_fatal_or_silenced(Context *cx)
{
    cx->fatal_warnings = true;
    report(cx, some_warning(), NULL, "careful");
    assert_int_equal(cx->errors, 1);
    assert_string_equal(take_messages(cx), "link: error L4021: careful\n");
    cx->silenced[some_warning()] = true;
    assert_null(report(cx, some_warning(), NULL, "careful"));
    assert_int_equal(cx->errors, 0);
}

static void colour_needs_a_terminal_that_takes_it(Context *cx)
{
    MemoryHost *m = host_of(cx);

    memory_set_variable(m, "TERM", "xterm");
    assert_false(wants_colour(cx, HOST_STDERR));
    m->is_terminal[HOST_STDERR] = true;
    report(cx, MSG_CANNOT_READ, "a", "b");
    assert_string_equal(take_messages(cx), "\033[1ma: \033[31merror L1901:\033[0m b\n");
    memory_set_variable(m, "NO_COLOR", "1");
    assert_false(wants_colour(cx, HOST_STDERR));
    memory_set_variable(m, "NO_COLOR", "");
    assert_true(wants_colour(cx, HOST_STDERR));
    memory_set_variable(m, "TERM", "dumb");
    assert_false(wants_colour(cx, HOST_STDERR));
}

static void output_that_cannot_be_printed_is_an_error(Context *cx)
{
    host_of(cx)->fault = (HostFault){.call = CALL_WRITE, .nth = 1, .error = EPIPE};
    assert_fatal(cx, print(cx, LITERAL("text")), "link: error L1902: cannot write to standard output: Broken pipe\n");
}

static int allocate(Context *cx, void *count)
{
    NEW_ARRAY(cx->arena, uint64_t, *(size_t *)count);
    return STATUS_OK;
}

static void lack_of_memory_ends_the_run_with_a_message(Context *cx)
{
    size_t counts[] = {1 << 20, SIZE_MAX / 8 + 2};
    MemoryHost *m = host_of(cx);

    m->memory_limit = 5 << 20;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        memory_reset(m);
        assert_int_equal(run_in_context(&m->host, "lib", allocate, &counts[i]), STATUS_ERROR);
        assert_string_equal(buffer_string(&m->err), "lib: error L1900: Cannot allocate memory\n");
    }
}

static void every_message_is_found_by_its_own_number(Context *cx)
{
    for (MessageId id = 0; id < MESSAGE_COUNT; id++)
        assert_int_equal(find_message(message(id)->code), id);
    assert_int_equal(find_message("l1900"), MSG_OUT_OF_MEMORY);
    assert_int_equal(find_message("1900"), MSG_OUT_OF_MEMORY);
    assert_int_equal(find_message("190"), MESSAGE_COUNT);

    Buffer text = {.arena = cx->arena};
    put_explanation(&text, MSG_OUT_OF_MEMORY);
    assert_contains(buffer_string(&text), "## L1900: out of memory (error)\n\nThe system refused");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(a_message_has_a_place_a_number_and_notes),
        context_test(names_cannot_steer_the_terminal_or_forge_a_line),
        context_test(a_long_list_is_cut_unless_all_is_asked_for),
        context_test(a_warning_can_be_made_fatal_or_silenced),
        context_test(colour_needs_a_terminal_that_takes_it),
        context_test(output_that_cannot_be_printed_is_an_error),
        context_test(lack_of_memory_ends_the_run_with_a_message),
        context_test(every_message_is_found_by_its_own_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
