/* Libraries: one laid out from the specification, and those in fixtures/ that Microsoft's LIB wrote. */
#define _POSIX_C_SOURCE 200809L
#include "omf/dictionary.h"
#include "tests/omf/body.h"
#include "tests/support/disk.h"

#include <glob.h>

enum { DICTIONARY = 512, EXTENDED = 1024, ENTRY = DICTIONARY + 38 };

typedef struct {
    uint8_t bytes[EXTENDED + 23];
    OmfLibrary library;
} Sample;

static void place(Sample *sample, size_t at, Bytes bytes)
{
    memcpy(sample->bytes + at, bytes.data, bytes.size);
}

static OmfError reopen(Sample *sample, size_t size)
{
    return omf_open_library((OmfBytes){sample->bytes, size}, &sample->library);
}

/* Modules at pages 1 and 3; the first needs the second, which defines "Q". That name hashes to bucket 71h % 37. */
static void make_sample(Sample *sample)
{
    *sample = (Sample){.bytes = {[16] = OMF_THEADR, [48] = OMF_THEADR, [64] = OMF_LIBEND, [DICTIONARY + 2] = 19}};
    place(sample, 0, LITERAL("\xF0\x0D\0\0\x02\0\0\x01\0\x01"));
    place(sample, ENTRY, LITERAL("\x01Q\x03\0"));
    place(sample, EXTENDED, LITERAL("\xF2\x14\0\x02\0\x01\0\x0C\0\x03\0\x10\0\0\0\0\0\x01\0\x01\0\0\0"));
    assert_int_equal(reopen(sample, sizeof sample->bytes), OMF_OK);
}

static unsigned page_of(const OmfLibrary *library, OmfBytes name, bool exact_case, OmfError error)
{
    OmfLookup found;

    assert_int_equal(omf_dictionary_find(library, name, exact_case, &found), error);
    return found.page;
}

static void reads_the_header_and_walks_the_pages(void **state)
{
    Sample sample;
    const OmfLibrary *library = &sample.library;

    (void)state;
    make_sample(&sample);
    assert_true(omf_is_library(library->file) && library->case_sensitive);
    assert_int_equal(library->page_size, 16);
    assert_int_equal(library->dictionary_blocks, 1);
    assert_ptr_equal(omf_library_page(library, 3).at, sample.bytes + 48);
    assert_int_equal(omf_library_next_page(library, sample.bytes + 33), 3);
    assert_int_equal(omf_library_next_page(library, sample.bytes + 48), 3);
    assert_true(omf_library_has_module(library, 3));
    assert_false(omf_library_has_module(library, 0));
    assert_false(omf_library_has_module(library, 4));
    assert_false(omf_library_has_module(library, 0xFFFF));
}

static void refuses_a_cut_library_or_an_impossible_page_size(void **state)
{
    Sample sample;

    (void)state;
    make_sample(&sample);
    for (size_t size = 0; size < EXTENDED; size++)
        assert_int_equal(reopen(&sample, size), OMF_CUT_LIBRARY);
    sample.bytes[1] = 24 - 3;
    assert_int_equal(reopen(&sample, EXTENDED), OMF_BAD_LIBRARY_HEADER);
    sample.bytes[1] = 8 - 3;
    assert_int_equal(reopen(&sample, EXTENDED), OMF_BAD_LIBRARY_HEADER);
}

static void finds_a_name_in_either_case_or_only_its_own(void **state)
{
    Sample sample;

    (void)state;
    make_sample(&sample);
    assert_int_equal(page_of(&sample.library, OMF_LITERAL("Q"), true, OMF_OK), 3);
    assert_int_equal(page_of(&sample.library, OMF_LITERAL("q"), false, OMF_OK), 3);
    assert_int_equal(page_of(&sample.library, OMF_LITERAL("q"), true, OMF_OK), 0);
    assert_int_equal(page_of(&sample.library, OMF_LITERAL("R"), false, OMF_OK), 0);
}

static void a_damaged_dictionary_is_an_error_and_a_full_one_ends(void **state)
{
    Sample sample;

    (void)state;
    make_sample(&sample);
    memset(sample.bytes + DICTIONARY, 19, OMF_DICTIONARY_BUCKETS);
    assert_int_equal(page_of(&sample.library, OMF_LITERAL("R"), false, OMF_OK), 0);
    sample.bytes[ENTRY + 2] = 200;
    page_of(&sample.library, OMF_LITERAL("Q"), false, OMF_BAD_DICTIONARY);
    sample.bytes[DICTIONARY + 2] = 255;
    page_of(&sample.library, OMF_LITERAL("Q"), false, OMF_BAD_DICTIONARY);
}

/* "Q" meets another name in its own block, which is full, and lies in the other block. */
static void finds_a_name_that_either_librarian_passed_to_the_next_block(void **state)
{
    uint8_t bytes[DICTIONARY + 2 * OMF_DICTIONARY_BLOCK_SIZE] = {
        OMF_LIBHDR, 13, 0, 0, DICTIONARY >> 8, 0, 0, 2, [16] = OMF_THEADR, [48] = OMF_THEADR, [64] = OMF_LIBEND};
    OmfProbe probe = omf_dictionary_probe(OMF_LITERAL("Q"), 2);
    uint8_t *own = bytes + DICTIONARY + (size_t)probe.block * OMF_DICTIONARY_BLOCK_SIZE;
    uint8_t *next = bytes + DICTIONARY + (size_t)!probe.block * OMF_DICTIONARY_BLOCK_SIZE;
    const int buckets[] = {probe.bucket, (probe.bucket + probe.bucket_step) % OMF_DICTIONARY_BUCKETS};
    OmfLibrary library;

    (void)state;
    own[probe.bucket] = 19;
    own[OMF_DICTIONARY_BUCKETS] = OMF_DICTIONARY_BLOCK_FULL;
    memcpy(own + 38, "\x01R\x01", 4);
    memcpy(next + 38, "\x01Q\x03", 4);
    assert_int_equal(omf_open_library((OmfBytes){bytes, sizeof bytes}, &library), OMF_OK);
    for (size_t i = 0; i < COUNT_OF(buckets); i++) {
        next[buckets[i]] = 19;
        assert_int_equal(page_of(&library, OMF_LITERAL("Q"), true, OMF_OK), 3);
        next[buckets[i]] = 0;
    }
}

static void the_extended_dictionary_lists_what_a_module_needs(void **state)
{
    Sample sample;
    const OmfLibrary *library = &sample.library;
    uint16_t module = 0;

    (void)state;
    make_sample(&sample);
    assert_false(omf_extended_find(library, 2, &module));
    assert_true(omf_extended_find(library, 1, &module));
    OmfCursor needs = omf_extended_needs(library, module);
    assert_true(omf_next_extended_need(library, &needs, &module));
    assert_int_equal(omf_extended_page(library, module), 3);
    assert_false(omf_next_extended_need(library, &needs, &module));
    assert_all_read(needs);

    sample.bytes[EXTENDED + 19] = 2;
    needs = omf_extended_needs(library, 0);
    assert_false(omf_next_extended_need(library, &needs, &module));
    assert_int_equal(needs.error, OMF_BAD_DICTIONARY);
    assert_int_equal(reopen(&sample, sizeof sample.bytes - 1), OMF_OK);
    assert_int_equal(library->extended_modules, 0);
}

static unsigned find_every_entry(Bytes file)
{
    OmfLibrary library;
    OmfDictionaryEntry entry;
    unsigned names = 0;

    if (omf_open_library((OmfBytes){file.data, file.size}, &library) != OMF_OK)
        return 0;
    for (uint16_t block = 0; block < library.dictionary_blocks; block++) {
        for (unsigned bucket = 0; bucket < OMF_DICTIONARY_BUCKETS; bucket++) {
            assert_int_equal(omf_dictionary_entry(&library, block, bucket, &entry), OMF_OK);
            if (entry.name.size > 0)
                assert_int_equal(page_of(&library, entry.name, true, OMF_OK), entry.page);
            names += entry.name.size > 0;
        }
    }
    return names;
}

static void the_hash_leads_to_every_name_that_lib_stored(void **state)
{
    Arena *arena = new_scratch();
    glob_t found;
    unsigned names = 0;

    (void)state;
    assert_int_equal(glob("fixtures/library/*/in/*.lib", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        names += find_every_entry(load_file(arena, found.gl_pathv[i]));
    assert_true(names > 100);
    globfree(&found);
    free_scratch(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_the_header_and_walks_the_pages),
        cmocka_unit_test(refuses_a_cut_library_or_an_impossible_page_size),
        cmocka_unit_test(finds_a_name_in_either_case_or_only_its_own),
        cmocka_unit_test(a_damaged_dictionary_is_an_error_and_a_full_one_ends),
        cmocka_unit_test(finds_a_name_that_either_librarian_passed_to_the_next_block),
        cmocka_unit_test(the_extended_dictionary_lists_what_a_module_needs),
        cmocka_unit_test(the_hash_leads_to_every_name_that_lib_stored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
