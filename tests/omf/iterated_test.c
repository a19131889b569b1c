/* Nested, repeated data. */
#include "omf/iterated.h"
#include "tests/omf/body.h"

/* The specification's example: 2 dup (3 dup (40h, 41h), 2 dup (50h, 51h)). */
#define EXAMPLE OMF_LITERAL("\x02\0\x02\0\x03\0\0\0\x02\x40\x41\x02\0\0\0\x02\x50\x51")

static uint64_t size_of(OmfBytes blocks, bool wide, OmfError error)
{
    uint64_t size = 0;

    assert_int_equal(omf_measure_iterated(blocks, wide, &size), error);
    return size;
}

static void expands_nested_blocks(void **state)
{
    uint8_t out[20];

    (void)state;
    assert_int_equal(size_of(EXAMPLE, false, OMF_OK), sizeof out);
    omf_expand_iterated(EXAMPLE, false, out, NULL);
    assert_memory_equal(out, "@A@A@APQPQ@A@A@APQPQ", sizeof out);
}

static void tells_where_each_byte_came_from(void **state)
{
    static const uint16_t half[10] = {9, 10, 9, 10, 9, 10, 16, 17, 16, 17};
    uint8_t out[20];
    uint16_t positions[20];
    OmfIteratedSources sources = {.positions = positions};

    (void)state;
    omf_expand_iterated(EXAMPLE, false, out, &sources);
    assert_memory_equal(positions, half, sizeof half);
    assert_memory_equal(positions + 10, half, sizeof half);
    assert_memory_equal(sources.room + 8, "\0\x02\x01\0", 4);
}

static void a_block_repeated_no_times_writes_nothing(void **state)
{
    OmfBytes blocks = OMF_LITERAL("\x01\0\0\0\x01x\0\0\x01\0\xFF\xFF\0\0\x02yz");
    uint8_t out[1];

    (void)state;
    assert_int_equal(size_of(blocks, false, OMF_OK), sizeof out);
    omf_expand_iterated(blocks, false, out, NULL);
    assert_int_equal(out[0], 'x');
}

static void a_huge_size_does_not_wrap(void **state)
{
    (void)state;
    assert_int_equal(size_of(OMF_LITERAL("\0\0\x01\0\0\0\x02xy"), true, OMF_OK), 0x20000);
    assert_int_equal(size_of(OMF_LITERAL("\0\0\0\x80\x01\0\0\0\0\x80\x01\0\0\0\0\x80\0\0\x04wxyz"), true, OMF_OK),
                     UINT64_C(1) << 32);
}

static void refuses_cut_blocks(void **state)
{
    (void)state;
    for (size_t size = 1; size < EXAMPLE.size; size++)
        size_of((OmfBytes){EXAMPLE.data, size}, false, OMF_TRUNCATED);
}

static void nesting_stops_at_64_levels(void **state)
{
    uint8_t blocks[65 * 4 + 2] = {[64 * 4] = 1, [65 * 4] = 1};

    (void)state;
    for (size_t level = 0; level < 64; level++)
        blocks[level * 4] = blocks[level * 4 + 2] = 1;
    assert_int_equal(size_of((OmfBytes){blocks + 4, sizeof blocks - 4}, false, OMF_OK), 1);
    size_of((OmfBytes){blocks, sizeof blocks}, false, OMF_TOO_DEEP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expands_nested_blocks),
        cmocka_unit_test(tells_where_each_byte_came_from),
        cmocka_unit_test(a_block_repeated_no_times_writes_nothing),
        cmocka_unit_test(a_huge_size_does_not_wrap),
        cmocka_unit_test(refuses_cut_blocks),
        cmocka_unit_test(nesting_stops_at_64_levels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
