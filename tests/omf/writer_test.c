/* The dictionary: its size is LIB's, and every name put in is found. */
#include "omf/writer.h"
#include "tests/support/random.h"
#include "tests/support/rig.h"

/* Each pair lies on both sides of a step that LIB 3.10 takes. */
static void sizes_the_dictionary_as_lib_does(void **state)
{
    static const size_t cases[][3] = {{0, 0, 1},    {36, 107, 1}, {37, 110, 2},  {110, 329, 3}, {111, 332, 5},
                                      {18, 359, 1}, {18, 360, 2}, {258, 773, 7}, {259, 776, 11}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(omf_dictionary_blocks_for(cases[i][0], cases[i][1]), cases[i][2]);
}

static OmfBytes random_name(Arena *arena, Random *random, uint32_t longest, size_t number)
{
    Buffer name = {.arena = arena};

    put_format(&name, "%zu.", number);
    for (uint32_t size = random_below(random, longest + 1); name.size < size;)
        put_byte(&name, (uint8_t)random_below(random, 256));
    return (OmfBytes){name.data, name.size};
}

static void finds_every_name_even_when_filled_to_the_brim(void **state)
{
    enum { MODULES_END = 1024, MOST_BLOCKS = 30 };
    static const uint32_t lengths[] = {4, 12, 40, 255};
    Arena *arena = ((MemoryHost *)*state)->arena;
    Random random = {1};

    for (size_t round = 0; round < 100; round++) {
        uint16_t blocks = (uint16_t)omf_usable_block_count(1 + random_below(&random, MOST_BLOCKS));
        OmfLibrary library = {.page_size = 16, .dictionary_blocks = blocks};
        library.dictionary_offset = (uint32_t)omf_dictionary_offset(MODULES_END);
        size_t size = library.dictionary_offset + (size_t)blocks * OMF_DICTIONARY_BLOCK_SIZE;
        uint8_t *file = NEW_ARRAY(arena, uint8_t, size);
        VECTOR(OmfDictionaryEntry) entries = {0};

        omf_write_library_frame(file, &library, MODULES_END, false);
        omf_start_dictionary(file + library.dictionary_offset, blocks);
        do
            PUSH(arena, entries,
                 (OmfDictionaryEntry){random_name(arena, &random, lengths[round % COUNT_OF(lengths)], entries.count),
                                      (uint16_t)(1 + random_below(&random, 63))});
        while (omf_dictionary_insert(file + library.dictionary_offset, blocks, entries.items[entries.count - 1]));

        assert_true(entries.count > blocks);
        assert_int_equal(omf_open_library((OmfBytes){file, size}, &library), OMF_OK);
        for (size_t i = 0; i < entries.count; i++) {
            OmfLookup found;
            assert_int_equal(omf_dictionary_find(&library, entries.items[i].name, true, &found), OMF_OK);
            assert_int_equal(found.page, i + 1 < entries.count ? entries.items[i].page : 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_the_dictionary_as_lib_does),
        host_test(finds_every_name_even_when_filled_to_the_brim),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
