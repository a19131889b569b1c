/* `mzinspect dump`, on whole files and damaged ones. */
#include "tests/linker/inspect/inspecting.h"
#include "tests/support/object.h"

#include "linker/support/paths.h"

static Bytes sample_object(MemoryHost *m, const char *name, const char *own, const char *other)
{
    TestObject o = object_begin(m->arena, name);
    unsigned code = object_segment(&o, (TestSegment){"_TEXT", "CODE", 0x800, .combine = OMF_COMBINE_PUBLIC});
    unsigned group = object_group(&o, "CGROUP", code, 0);
    unsigned external = object_external(&o, other);

    object_segment(&o, (TestSegment){"STACK", "STACK", 0x80, .combine = OMF_COMBINE_STACK});
    object_comment(&o, 0x9F, "SLIBCE");
    object_public(&o, own, group, code, 3);
    object_data(&o, code, 0x10, LITERAL("\x9A\0\0\0\0A\x1B"));
    object_fixup(&o, (TestFixup){1, OMF_POINTER32, EXTERNAL(external), GROUP(group), .displacement = 2});
    object_repeated_data(&o, code, 0x20, 1000, LITERAL("xx"));
    return object_end_with_start(&o, code, 3);
}

static void resolves_indexes_to_names(void **state)
{
    memory_put(*state, "a.obj", sample_object(*state, "a.asm", "own", "other\x1B"));
    const char *text = answer(*state, 0, "dump a.obj");
    assert_contains(text, "00000 THEADR (10 bytes)\nname=a.asm\n");
    assert_contains(text, "index=1 name=_TEXT class=CODE length=2048 align=paragraph combine=public\n");
    assert_contains(text, "index=1 name=CGROUP\nsegment=_TEXT\n");
    assert_contains(text, "class=9Fh meaning=default_library text=SLIBCE\n");
    assert_contains(text, "name=own segment=_TEXT offset=0003h group=CGROUP\n");
    assert_contains(text, "0010 9A 00 00 00 00 41 1B |.....A.|\n");
    assert_contains(text, "offset=0011h location=pointer32 target=other\\x1B target_is=external displacement=0002h "
                          "frame=CGROUP frame_is=group\n");
    assert_contains(text, "segment=_TEXT offset=0020h length=2000\n");
    assert_contains(text, "main start target=_TEXT target_is=segment displacement=0003h");
    assert_contains(json_answer(*state, 0, "dump a.obj"), "{'offset':16,'bytes':'9A00000000411B'}],'damage':null}");
}

static void marks_damage_and_goes_on(void **state)
{
    MemoryHost *m = *state;
    TestObject o = object_begin(m->arena, "a");

    object_public(&o, "lost", 0, 7, 0);
    object_record(&o, 0x42, "s", "?");
    object_record(&o, OMF_LNAMES, "bs", 9, "cut");
    object_external(&o, "after");
    memory_put(m, "a.obj", object_end(&o));
    const char *text = answer(m, 2, "dump a.obj");
    assert_contains(text, "segment=#7? offset=0000h\n!! at offset 00006: an index refers to nothing");
    assert_contains(text, "the format defines no record of this type");
    assert_contains(text, "a field runs past the end of the record");
    assert_contains(text, "name=after\n");
    assert_contains(printed_errors(m), "a.obj: error L1945: at offset 00006h");
}

static void assert_every_cut_marked(MemoryHost *m, const char *path, size_t step, size_t spared)
{
    Bytes whole = memory_bytes(m, path);

    for (size_t size = 2; size < whole.size - spared; size += step) {
        memory_put(m, "cut", (Bytes){whole.data, size});
        assert_contains(answer(m, 2, "dump cut"), "!! at offset");
        assert_contains(json_answer(m, 2, "dump cut"), "'damage':'");
    }
}

static void marks_every_cut_of_an_object(void **state)
{
    memory_put(*state, "a.obj", sample_object(*state, "a.asm", "own", "other"));
    assert_every_cut_marked(*state, "a.obj", 1, 0);
}

static const char *dump_with_byte(MemoryHost *m, size_t offset, uint8_t value)
{
    Bytes whole = sample_object(m, "a.asm", "own", "other");
    uint8_t *copy = arena_copy(m->arena, whole.data, whole.size);

    copy[offset] = value;
    memory_put(m, "a.obj", (Bytes){copy, whole.size});
    return answer(m, 2, "dump a.obj");
}

static void marks_a_wrong_length_or_first_byte_and_goes_on(void **state)
{
    static const uint8_t lengths[][2] = {{11, 0}, {11, 2}, {11, 0x70}, {12, 0x7F}}; /* of the second record */

    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const char *text = dump_with_byte(*state, lengths[i][0], lengths[i][1]);
        assert_contains(text, "!! at offset 0000A: the record's length is wrong");
        assert_contains(text, "name=own segment=_TEXT");
        assert_lacks(strstr(text, "!!") + 2, "!!");
    }
    assert_contains(dump_with_byte(*state, 0, 0), "!! at offset 00000: an object file starts with");
    assert_contains(dump_with_byte(*state, 0, 0), "name=own segment=_TEXT");
}

static void shows_a_library(void **state)
{
    MemoryHost *m = *state;

    memory_put(m, "a.obj", sample_object(m, "a.asm", "first", "second"));
    memory_put(m, "b.obj", sample_object(m, "b.asm", "second", "first"));
    assert_int_equal(run_command(m, "lib x.lib +a+b;"), 0);
    const char *text = answer(m, 0, "dump x.lib");
    assert_contains(text, "page_size=16 dictionary=");
    assert_contains(text, "name=first page=1 module=a.asm\n");
    assert_contains(text, "module=a.asm needs=b.asm\n");
    assert_every_cut_marked(m, "x.lib", 7, 64);

    Bytes whole = memory_bytes(m, "x.lib");
    uint8_t *copy = arena_copy(m->arena, whole.data, whole.size);
    copy[16 + 10 + 2] = 0x7F; /* the length of the first module's second record */
    memory_put(m, "y.lib", (Bytes){copy, whole.size});
    text = answer(m, 2, "dump y.lib");
    assert_contains(strstr(text, "!! at offset 0001A"), "name=second segment=_TEXT");
}

static void shows_a_program_and_what_is_packed_in_it(void **state)
{
    MemoryHost *m = *state;

    memory_put(m, "a.obj", sample_object(m, "a.asm", "own", "own"));
    assert_int_equal(run_command(m, "link a,a/NOD;"), 0);
    assert_int_equal(run_command(m, "link a,p/NOD/EXEPACK;"), 0);
    assert_contains(answer(m, 0, "dump a.exe"), "entry=0000:0003 stack=0080:0080 image_size=2048 relocations=1\n");
    assert_contains(answer(m, 0, "dump a.exe"), "address=0000:0013 linear=00013h value=0000h\n");
    assert_contains(strstr(answer(m, 0, "dump p.exe"), "EXEPACK"), "address=0000:0013 linear=00013h value=0000h\n");
    assert_every_cut_marked(m, "a.exe", 97, 0);
    assert_contains(answer(m, 2, "dump cut"), "image_size=2048 ");
    memory_put_text(m, "a.txt", "text");
    assert_refused(m, "dump a.txt", "not an OMF object");
}

/* The fixtures come from many compilers, and between them use these records. */
static void finds_no_damage_in_the_fixtures_of_real_tools(void **state)
{
    static const char *const types[] = {"COMDAT", "CEXTDEF", "COMDEF", "LINNUM",  "LINSYM",  "BAKPAT",
                                        "ALIAS",  "TYPDEF",  "NBKPAT", "LLNAMES", "EXTDICT", "'overlay':2"};
    MemoryHost *m = *state;
    Strings files = files_below(m->arena, "fixtures");
    bool is_seen[COUNT_OF(types)] = {0};

    for (size_t i = 0; i < files.count; i++) {
        const char *name = files.items[i];
        bool is_sound = strstr(name, "producers/") || strstr(name, "/communal-") || strstr(name, "/overlays-two/") ||
                        strstr(name, "/extended-dictionary-");
        if (!is_sound || !(has_extension(name, ".obj") || has_extension(name, ".lib") || has_extension(name, ".exe")))
            continue;
        memory_put(m, "file", load_file(m->arena, path_in(m->arena, "fixtures", name)));
        const char *json = json_answer(m, 0, "dump file");
        for (size_t k = 0; k < COUNT_OF(types); k++)
            is_seen[k] |= strstr(json, types[k]) != NULL;
    }
    for (size_t k = 0; k < COUNT_OF(types); k++)
        if (!is_seen[k])
            fail_msg("no %s", types[k]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        host_test(resolves_indexes_to_names),
        host_test(marks_damage_and_goes_on),
        host_test(marks_every_cut_of_an_object),
        host_test(marks_a_wrong_length_or_first_byte_and_goes_on),
        host_test(shows_a_library),
        host_test(shows_a_program_and_what_is_packed_in_it),
        host_test(finds_no_damage_in_the_fixtures_of_real_tools),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
