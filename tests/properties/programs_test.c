/* Random programs whose modules call each other in a chain. Each prints a word that another module holds. */
#include "mz/header.h"
#include "mz/word.h"
#include "tests/properties/random.h"
#include "tests/support/command.h"
#include "tests/support/dosbox.h"
#include "tests/support/object.h"
#include "tests/support/rig.h"

#include <stdlib.h>

enum { MODULES = 12, WORD_SIZE = 8, GROUP_AT = 1, WORD_AT = 6, NEXT_AT = 13, CODE_SIZE = 17, EXIT_CODE = 7 };

static const char *named(MemoryHost *m, const char *role, unsigned module)
{
    return format_string(m->arena, "%s%02u", role, module % MODULES);
}

static unsigned any_segment(TestObject *o, uint64_t *seed, const char *class_name, uint32_t length)
{
    TestSegment segment = {.class_name = class_name, .length = length};

    segment.name = format_string(o->file.arena, "%s%u", class_name, random_below(seed, 3));
    segment.align = (OmfAlign)(OMF_ALIGN_BYTE + random_below(seed, 5));
    segment.combine = random_below(seed, 4) ? OMF_COMBINE_PUBLIC : OMF_COMBINE_PRIVATE;
    return object_segment(o, segment);
}

/* mov ax,DGROUP; mov ds,ax; mov dx,word; mov ah,9; int 21h; then a far call to the next module, or the exit. */
static void put_module(MemoryHost *m, unsigned i, uint64_t *seed)
{
    TestObject o = object_begin(m->arena, named(m, "m", i));
    uint32_t code_at = random_below(seed, 300);
    uint32_t word_at = random_below(seed, 300);
    unsigned code = any_segment(&o, seed, "CODE", code_at + CODE_SIZE);
    unsigned data = any_segment(&o, seed, "DATA", word_at + WORD_SIZE);
    unsigned group = object_group(&o, "DGROUP", data, 0);
    unsigned word = object_external(&o, named(m, "word", i + 5));
    unsigned next = object_external(&o, named(m, "code", i + 1));

    if (i == 0)
        object_segment(&o, (TestSegment){"STACK", "STACK", 512, .combine = OMF_COMBINE_STACK});
    object_public(&o, named(m, "code", i), 0, code, code_at);
    object_public(&o, named(m, "word", i), group, data, word_at);
    object_data(&o, data, word_at, bytes_of(join_strings(m->arena, named(m, "word", i), " $")));
    object_data(&o, code, code_at,
                i + 1 < MODULES ? LITERAL("\xB8\0\0\x8E\xD8\xBA\0\0\xB4\x09\xCD\x21\x9A\0\0\0\0")
                                : LITERAL("\xB8\0\0\x8E\xD8\xBA\0\0\xB4\x09\xCD\x21\xB8\x07\x4C\xCD\x21"));
    object_fixup(&o, (TestFixup){GROUP_AT, OMF_BASE, .target = GROUP(group)});
    object_fixup(&o, (TestFixup){WORD_AT, OMF_OFFSET16, .target = EXTERNAL(word), .frame = GROUP(group)});
    if (i + 1 < MODULES)
        object_fixup(&o, (TestFixup){NEXT_AT, OMF_POINTER32, .target = EXTERNAL(next)});
    memory_put(m, join_strings(m->arena, named(m, "m", i), ".obj"),
               i == 0 ? object_end_with_start(&o, code, code_at) : object_end(&o));
}

static void put_program(MemoryHost *m, uint64_t seed)
{
    for (unsigned i = 0; i < MODULES; i++)
        put_module(m, i, &seed);
}

/* Shuffles the modules, and puts some in a library. Gives the program. */
static Bytes link_shuffled(MemoryHost *m, uint64_t seed, const char *options)
{
    unsigned order[MODULES] = {0};
    Buffer objects = {.arena = m->arena}, members = {.arena = m->arena};
    unsigned in_library = 1 + random_below(&seed, MODULES - 1);

    for (unsigned i = 0; i < MODULES; i++) {
        unsigned other = random_below(&seed, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (unsigned i = 0; i < MODULES; i++)
        put_format(i < in_library ? &members : &objects, "+m%02u", order[i]);
    m->host.remove(&m->host, "x.lib");
    assert_int_equal(run_command(m, format_string(m->arena, "lib x %s", buffer_string(&members))), 0);
    assert_int_equal(run_command(m, format_string(m->arena, "link %s,x,x,x/m%s", buffer_string(&objects), options)), 0);
    assert_string_equal(printed_errors(m), "");
    return memory_bytes(m, "x.exe");
}

/* From a row such as " 0012:0034       name". */
static MzAddress address_in_map(MemoryHost *m, const char *name)
{
    const char *row = strstr(memory_text(m, "x.map"), format_string(m->arena, "       %s\r\n", name));

    assert_non_null(row);
    return (MzAddress){(uint16_t)strtoul(row - 4, NULL, 16), (uint16_t)strtoul(row - 9, NULL, 16)};
}

static void check_module(MemoryHost *m, const MzImage *image, unsigned i)
{
    MzAddress word = address_in_map(m, named(m, "word", i + 5));
    MzAddress next = address_in_map(m, named(m, "code", i + 1));
    uint32_t code_at = mz_linear(address_in_map(m, named(m, "code", i)));
    const uint8_t *code = image->bytes + code_at;

    assert_true(code_at + CODE_SIZE <= image->size && mz_linear(word) + WORD_SIZE <= image->size);
    assert_memory_equal(image->bytes + mz_linear(word), named(m, "word", i + 5), strlen("word00"));
    assert_int_equal(mz_word(code + GROUP_AT), word.segment);
    assert_int_equal(mz_word(code + WORD_AT), word.offset);
    MzAddress called = {mz_word(code + NEXT_AT), mz_word(code + NEXT_AT + 2)};
    assert_memory_equal(i + 1 < MODULES ? &called : &image->entry, &next, sizeof next);
}

static void the_map_agrees_with_the_image(void **state)
{
    static const char *const options[] = {"", "/DOSSEG", "/PACKCODE", "/HIGH", ":FULL"};

    (void)state;
    for (unsigned seed = 0; seed < 200; seed++) {
        MemoryHost *m = new_memory_host();
        MzFile exe;
        put_program(m, seed);
        Bytes file = link_shuffled(m, seed, options[seed % COUNT_OF(options)]);
        assert_int_equal(mz_read(file.data, file.size, &exe), MZ_OK);
        for (unsigned i = 0; i < MODULES; i++)
            check_module(m, &exe.image, i);
        free_memory_host(m);
    }
}

static void a_program_prints_the_same_in_any_order(void **state)
{
    static const char *const options[] = {"", "/DOSSEG", "/PACKCODE/FARCALL", "/EXEPACK"};
    MemoryHost *m = *state;

    put_program(m, 1);
    for (unsigned seed = 0; seed < COUNT_OF(options); seed++) {
        DosResult result =
            run_in_dosbox(m->arena, (DosProgram){.name = "x.exe", .bytes = link_shuffled(m, seed, options[seed])});
        assert_string_equal(result.printed,
                            "word05 word06 word07 word08 word09 word10 word11 word00 word01 word02 word03 word04 ");
        assert_int_equal(result.exit_code, EXIT_CODE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        host_test(the_map_agrees_with_the_image),
        host_test(a_program_prints_the_same_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
