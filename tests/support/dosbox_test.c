/* The DOSBox helper reports what a program did, so that a wrong program cannot pass. */
#include "tests/support/dosbox.h"
#include "tests/support/rig.h"

static void gives_the_output_and_exit_code(void **state)
{
    /* mov ah,9; mov dx,10Ch; int 21h; mov ax,4CC8h; int 21h */
    Bytes code = LITERAL("\xB4\x09\xBA\x0C\x01\xCD\x21\xB8\xC8\x4C\xCD\x21hi\r\n$");
    DosResult result = run_in_dosbox(((MemoryHost *)*state)->arena, (DosProgram){.name = "hi.com", .bytes = code});

    assert_string_equal(result.printed, "hi\r\n");
    assert_int_equal(result.exit_code, 200);
}

static void runs_other_commands_first(void **state)
{
    /* mov ax,cs; mov al,ah; mov ah,4Ch; int 21h: the exit code is the load address in units of 4K */
    DosProgram program = {.name = "where.com", .bytes = LITERAL("\x8C\xC8\x88\xE0\xB4\x4C\xCD\x21")};

    program.before = "loadfix -128";
    assert_in_range(run_in_dosbox(((MemoryHost *)*state)->arena, program).exit_code, 32, 35);
}

int main(void)
{
    const struct CMUnitTest tests[] = {host_test(gives_the_output_and_exit_code), host_test(runs_other_commands_first)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
