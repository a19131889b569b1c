/* A file that has lost its end is never taken for a whole one. */
#include "omf/library.h"
#include "omf/record.h"
#include "tests/support/job.h"
#include "tests/support/letters.h"

/* Up to the end of its first module; padding may follow. */
static size_t module_size(Bytes object)
{
    OmfCursor records = omf_cursor((OmfBytes){object.data, object.size});

    for (OmfRecord record; omf_next_record(&records, &record) && record.type != OMF_MODEND;)
        continue;
    return (size_t)(records.at - object.data);
}

static void every_truncation_of_an_object_is_refused(void **state)
{
    Arena *arena = ((MemoryHost *)*state)->arena;
    Jobs jobs = fixture_jobs(arena, "producers/");
    size_t cuts = 0;

    for (size_t i = 0; i < jobs.count; i += 6) {
        Bytes object = jobs.items[i].files.items[0].bytes;
        for (size_t size = 0; object.data[0] == OMF_THEADR && size < module_size(object); size++, cuts++) {
            MemoryHost *m = host_for_job(&(Job){0});
            memory_put(m, "cut.obj", (Bytes){object.data, size});
            assert_refused(m, "link cut --force", "error L1101");
            assert_refused(m, "lib new +cut", "error U2159");
            free_memory_host(m);
        }
    }
    assert_true(cuts > 3000);
}

static void every_truncation_of_a_library_is_refused(void **state)
{
    MemoryHost *m = *state;
    OmfLibrary library;

    put_letter(m, "a.obj", 'a', "b");
    put_letter(m, "b.obj", 'b', "c");
    assert_int_equal(run_command(m, "lib x +b +c"), 0);
    Bytes whole = memory_bytes(m, "x.lib");
    assert_int_equal(omf_open_library((OmfBytes){whole.data, whole.size}, &library), OMF_OK);

    /* The extended dictionary, which comes last, is optional. */
    for (size_t size = 0; size < library.dictionary_offset + (size_t)library.dictionary_blocks * 512; size++) {
        memory_put(m, "x.lib", (Bytes){whole.data, size});
        assert_refused(m, "link a,,,x --force", "error L1104");
        assert_refused(m, "lib x -c", "error U1200");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        letters_test(every_truncation_of_an_object_is_refused),
        letters_test(every_truncation_of_a_library_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
