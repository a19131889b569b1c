/* The check as a whole: what it prints, links that rewrite calls, and programs made to be hard on it. */
#include "tests/linker/inspect/check/programs.h"

static void a_finding_gives_the_evidence_and_the_fix(void **state)
{
    MemoryHost *m = *state;
    const Program program = {.caller = MICROSOFT("s") "push ax|call _f|add sp,2|call bx|ret",
                             .callee = "_f: mov si,ax|ret 2"};
    assert_string_equal(check_program(m, m->arena, &program),
                        "a.obj(m.asm): warning L4951: [stack-cleanup] '_f' removes 2 bytes of arguments, and its "
                        "caller '_main' removes them too\n"
                        "a.obj(m.asm): note: the call is at _TEXT+0001h (_main+01h): call _f\n"
                        "a.obj(m.asm): note: the caller removes them at _TEXT+0004h (_main+04h): add sp, 0x02\n"
                        "b.obj(m.asm): note: the return is at _TEXT+0002h (_f+02h): ret 2\n"
                        "link: note: fix: return with a plain RET, or correct the caller\n"
                        "b.obj(m.asm): warning L4952: [clobbered-register] '_f' changes SI, which its Microsoft C "
                        "caller '_main' expects kept\n"
                        "a.obj(m.asm): note: the call is at _TEXT+0001h (_main+01h): call _f\n"
                        "b.obj(m.asm): note: SI is last set at _TEXT+0000h (_f): mov si, ax\n"
                        "link: note: fix: push SI on entry, and pop it before every return\n"
                        "link: check: judged 2 of 2 procedures and 2 of 3 calls\n");
}

static void findings_can_be_fatal_or_silenced(void **state)
{
    MemoryHost *m = *state;
    const Program program = {
        .caller = "call _f|ret", .callee = "_f: retf", .command = "link --check --no-warn=4950 s+a+b;"};
    assert_lacks(check_program(m, m->arena, &program), "warning");
    assert_int_equal(run_command_with_check(m, "link --check --fatal-warnings s+a+b,fatal;", check_conventions),
                     STATUS_ERROR);
    assert_null(memory_find(m, "fatal.exe"));
}

#define OVERLAID "segment OVERLAID class=CODE|"

static void rewritten_calls_are_still_far(void **state)
{
    MemoryHost *m = *state;
    /* NASM makes two fixups of a far call, and the linker rewrites only calls with one, so the caller is built here. */
    TestObject caller = object_begin(m->arena, "c");
    unsigned text = object_segment(&caller, (TestSegment){"_TEXT", "CODE", 8, .combine = OMF_COMBINE_PUBLIC});
    unsigned callee = object_external(&caller, "_f");
    object_public(&caller, "_g", 0, text, 0);
    object_public(&caller, "$$OVLINIT", 0, text, 6);
    object_data(&caller, text, 0, LITERAL("\x9A\0\0\0\0\xC3\xCD\x20"));
    object_fixup(&caller, (TestFixup){.position = 1, .location = OMF_POINTER32, .target = EXTERNAL(callee)});
    memory_put(m, "c.obj", object_end(&caller));

    static const Program programs[] = {
        {"translated", "", "call _g|ret", "_f: retf", "link --check /FARCALL s+a+c+b;"},
        {"translated, to near code", "[call-distance] '_f'", "call _g|ret", "_f: ret",
         "link --check /FARCALL s+a+c+b;"},
        {"overlaid", "", "call _g|ret", OVERLAID "_f: retf", "link --check s+a+c+(b);"},
        {"overlaid near code", "[call-distance] '_f'", "call _g|ret", OVERLAID "_f: ret", "link --check s+a+c+(b);"},
    };
    assert_programs(m, programs, COUNT_OF(programs));
}

static void a_deep_chain_of_calls_is_followed(void **state)
{
    MemoryHost *m = *state;
    const Program program = {.caller = MICROSOFT("s") "call _f|ret",
                             .callee = "_f:|%rep 15000|call $+4|ret|%endrep|mov di,1|ret"};
    const char *printed = check_program(m, m->arena, &program);
    assert_contains(printed, "'_f' changes DI");
    assert_contains(printed, "judged 15002 of 15002 procedures");
}

static void much_shared_code_is_left_unjudged(void **state)
{
    MemoryHost *m = *state;
    const Program program = {.caller = "%assign i 0|%rep 9000|call _f+i|%assign i i+1|%endrep|ret",
                             .callee = "_f: times 30000 nop|ret"};
    const char *printed = check_program(m, m->arena, &program);
    assert_lacks(printed, "warning");
    assert_lacks(printed, "judged 9001 of");
}

static void any_bytes_can_be_checked(void **state)
{
    enum { PROGRAMS = 200, SIZE = 1000 };
    static const uint8_t common[] = {0xE8, 0xC3, 0xCB, 0xC2, 0x50, 0x58, 0x55, 0x5D,
                                     0x74, 0xEB, 0x00, 0x02, 0x8B, 0xEC, 0xCD};
    MemoryHost *m = *state;
    uint32_t random = 1;
    for (unsigned n = 0; n < PROGRAMS; n++) {
        uint8_t code[SIZE];
        for (size_t i = 0; i < SIZE; i++) {
            random = random * 1664525 + 1013904223;
            code[i] = random >> 31 ? common[(random >> 16) % sizeof common] : (uint8_t)(random >> 20);
        }
        TestObject object = object_begin(m->arena, "random");
        object_comment(&object, n % 2 ? OMF_COMMENT_MODEL : OMF_COMMENT_WATCOM_MODEL, "0sO");
        object_external(&object, "__acrtused");
        object_public(&object, "__acrtused", 0, 0, 1);
        unsigned text = object_segment(&object, (TestSegment){"_TEXT", "CODE", SIZE, .use32 = n % 5 == 0});
        for (unsigned offset = 0; offset < SIZE; offset += 10)
            object_public(&object, format_string(m->arena, "p%u_", offset), 0, text, offset);
        object_data(&object, text, 0, (Bytes){code, SIZE});
        memory_put(m, "r.obj", object_end_with_start(&object, text, 0));
        assert_int_equal(run_command_with_check(m, "link --check r;", check_conventions), STATUS_OK);
        assert_contains(printed_errors(m), "judged");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        host_test(a_finding_gives_the_evidence_and_the_fix),
        host_test(findings_can_be_fatal_or_silenced),
        host_test(rewritten_calls_are_still_far),
        host_test(a_deep_chain_of_calls_is_followed),
        host_test(much_shared_code_is_left_unjudged),
        host_test(any_bytes_can_be_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
