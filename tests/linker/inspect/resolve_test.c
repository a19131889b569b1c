/* What mzinspect works out where a map is silent or misleading, and what it admits that it cannot. */
#include "tests/linker/inspect/inspecting.h"
#include "tests/support/object.h"

static void put_member(MemoryHost *m, const char *name, uint32_t size)
{
    TestObject o = object_begin(m->arena, name);
    unsigned segment = object_segment(&o, (TestSegment){.name = name, .class_name = "DATA", .length = size});

    object_public(&o, join_strings(m->arena, name, "_low"), object_group(&o, "G", segment, 0), segment, 0x10);
    object_public(&o, join_strings(m->arena, name, "_high"), 1, segment, size - 0x10);
    memory_put(m, join_strings(m->arena, name, ".obj"), object_end(&o));
}

static void places_publics_past_64k_in_a_group(void **state)
{
    static const char *const commands[] = {"link a+b+c,a,a/MAP;", "link a+b+c,a,a/MAP:FULL;"};
    MemoryHost *m = *state;

    put_member(m, "a", 0xC000);
    put_member(m, "b", 0xC000);
    put_member(m, "c", 0xC000);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        run_command(m, commands[i]);
        const char *text = answer(m, 0, "where a.map b_high c_high 18020 7FF0 0:17FF0");
        assert_contains(text, "b_high 0C00:BFF0 17FF0 b_high b");
        assert_contains(text, "c_high 1800:BFF0 23FF0 c_high c");
        assert_contains(text, "18020 1800:0020 18020 c_low+0x10 c");
        assert_contains(text, "7FF0 0000:7FF0 07FF0 a_low+0x7FE0 a");
        assert_contains(text, "0:17FF0 0C00:BFF0 17FF0 b_high b");
        assert_lacks(printed_errors(m), "L4943");
    }
}

static void says_when_a_wrap_cannot_be_told(void **state)
{
    static const char map[] = " Start  Stop   Length Name                   Class\n"
                              " 00000H 0BFFFH 0C000H A                      DATA\n"
                              " 0C000H 17FFFH 0C000H B                      DATA\n"
                              " Origin   Group\n 0000:0   G\n"
                              "  Address         Publics by Value\n 0000:0010       one\n"
                              "Line numbers for B.OBJ(b.c) segment B\n     3 0000:1000\n";

    memory_put_text(*state, "a.map", map);
    assert_contains(answer(*state, 0, "where a.map b.c:3"), "0C00:5000 11000");
    assert_contains(printed_errors(*state), "L4943: 'one' may lie 64K higher");
}

static void takes_a_public_that_only_one_list_has(void **state)
{
    MemoryHost *m = *state;
    const char *map = use_map(m, "full.map");

    memory_put_text(m, "a.map",
                    replaced(m, map, "LIMIT\r\n 0009:0020       _buffer", "LIMIT\r\n 0009:0030       _other"));
    assert_contains(answer(m, 0, "map a.map"), "0009:0020 16 _buffer _BSS B.OBJ(b.c)\n0009:0030 240 _other");
}

static void cut_before(MemoryHost *m, const char *text)
{
    const char *map = use_map(m, "full.map");
    memory_put(m, "a.map", (Bytes){(const uint8_t *)map, (size_t)(strstr(map, text) - map)});
}

static void states_nothing_about_what_was_cut_off(void **state)
{
    MemoryHost *m = *state;

    cut_before(m, "Library modules");
    assert_string_equal(answer(m, 0, "why a.map puts"),
                        "_puts is defined in X.LIB(puts.asm)\n"
                        "and the map is cut short before it says why that is there\n"
                        "The map is cut short before it has listed what refers to _puts\n");
    assert_contains(json_answer(m, 0, "why a.map puts"), "'searched':null");
    cut_before(m, "   from X.LIB(puts.asm)\r\n _puts");
    assert_contains(answer(m, 0, "why a.map putc"), "named in the link command\nThe map is cut short");
    assert_contains(answer(m, 0, "why a.map main"), "No other module refers to _main");
    cut_before(m, " 0006:0020       _putc");
    answer(m, 0, "where a.map main");
    assert_contains(printed_errors(m), "cut short before it has said where each module lies");
    assert_lacks(printed_errors(m), "link with");
    assert_refused(m, "why a.map main", "cut short before any references");
}

static void tells_the_constants_of_wlink_from_labels(void **state)
{
    MemoryHost *m = *state;
    const char *map = use_map(m, "wlink.map");

    map = replaced(m, map, "HELPER", "HELPER\n0000:0020 EARLY\n0000:0068 IN_DATA\n0004:0004 BIOS\n0000:0050 LAST");
    map = replaced(m, map, "MAIN", "MAIN\n0000:0030 SECOND\n0000:0038 THIRD");
    const char *const maps[] = {map, replaced(m, map, "Module Segments", "Other")};
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        memory_put_text(m, "a.map", maps[i]);
        const char *text = answer(m, 0, "map a.map");
        assert_contains(text, "0000:0000 48 MAIN _TEXT");
        assert_contains(text, "- EARLY (abs)");
        assert_contains(text, "- IN_DATA (abs)");
        assert_contains(text, "- BIOS (abs)");
        assert_contains(text, "0000:0050 16 LAST _TEXT");
    }
}

static void charges_near_communals_to_no_module(void **state)
{
    MemoryHost *m = *state;
    const char *map = replaced(m, use_map(m, "tlink.map"), "_DATA   ", "_COMDEF_");

    memory_put_text(m, "a.map", map);
    assert_contains(answer(m, 0, "where a.map COUNT"), "COUNT _COMDEF_ (communals)");
}

static void finds_code_by_entry_point_and_line_numbers(void **state)
{
    MemoryHost *m = *state;
    const char *map = replaced(m, use_map(m, "full.map"), " CODE", " PROG");

    memory_put_text(m, "a.map", map);
    answer(m, 0, "symbols a.map --format ghidra -o list");
    assert_contains(string_of(m->arena, memory_bytes(m, "list")), "_helper 0x00040 f\n_puts 0x00060 l\n");
    memory_put_text(m, "a.map", replaced(m, map, "8 0000:0030", "8 0006:0000 9 0009:0000"));
    answer(m, 0, "symbols a.map --format ghidra -o list");
    assert_contains(string_of(m->arena, memory_bytes(m, "list")), "_putc 0x00080 f\n_greeting 0x00090 l\n");
}

static void bounds_a_segment_by_its_group(void **state)
{
    use_map(*state, "full.map");
    assert_contains(json_answer(*state, 0, "size a.map"), "'size':32,'free':64736,'name':'_DATA'");
}

static void reads_registers_and_keeps_prose_whole(void **state)
{
    MemoryHost *m = *state;

    use_map(m, "full.map");
    assert_contains(answer(m, 0, "where a.map --load 1000 CS=1000 IP=0044"), "1000:0044 1000:0044 10044 _helper+0x4");
    assert_contains(answer(m, 0, "where a.map 'DS=0FF0  CS=0006  IP=0020   NV UP'"), "00080 _putc");
    assert_string_equal(answer(m, 1, "where a.map 'Not a valid call'"),
                        "Query Symbol\nNot a valid call (no such symbol, line or address)\n");
    assert_contains(answer(m, 1, "where a.map CS=1000"), "CS=1000 (no such");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        host_test(takes_a_public_that_only_one_list_has),
        host_test(places_publics_past_64k_in_a_group),
        host_test(says_when_a_wrap_cannot_be_told),
        host_test(states_nothing_about_what_was_cut_off),
        host_test(tells_the_constants_of_wlink_from_labels),
        host_test(charges_near_communals_to_no_module),
        host_test(finds_code_by_entry_point_and_line_numbers),
        host_test(bounds_a_segment_by_its_group),
        host_test(reads_registers_and_keeps_prose_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
