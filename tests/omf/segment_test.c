/* SEGDEF and GRPDEF. */
#include "omf/segment.h"
#include "tests/omf/body.h"

static OmfSegdef with_attributes(unsigned acbp, OmfError error)
{
    const uint8_t body[] = {(uint8_t)acbp, 0, 0, 1, 1, 1};
    OmfCursor c = omf_cursor((OmfBytes){body, sizeof body});
    OmfSegdef segment = omf_read_segdef(&c);

    assert_int_equal(c.error, error);
    return segment;
}

static void reads_a_byte_aligned_public_segment(void **state)
{
    OmfCursor c = BODY("\x28\x11\x00\x07\x02\x01");
    OmfSegdef segment = omf_read_segdef(&c);

    (void)state;
    assert_all_read(c);
    assert_int_equal(segment.align, OMF_ALIGN_BYTE);
    assert_int_equal(segment.combine, OMF_COMBINE_PUBLIC);
    assert_false(segment.use32);
    assert_int_equal(segment.length, 0x11);
    assert_int_equal(segment.name_index, 7);
    assert_int_equal(segment.class_index, 2);
    assert_int_equal(segment.overlay_index, 1);
}

static void an_absolute_segment_has_a_frame(void **state)
{
    OmfCursor c = BODY("\x00\x00\xB8\x05\xA0\x0F\x02\x03\x01");
    OmfSegdef segment = omf_read_segdef(&c);

    (void)state;
    assert_all_read(c);
    assert_int_equal(segment.frame, 0xB800);
    assert_int_equal(segment.length, 4000);
}

static void the_big_bit_means_the_full_size(void **state)
{
    OmfCursor c = WIDE_BODY("\x6B\0\0\0\0\x02\x03\x01");
    OmfSegdef segment = omf_read_segdef(&c);

    (void)state;
    assert_all_read(c);
    assert_true(segment.use32);
    assert_int_equal(segment.length, UINT64_C(0x100000000));
    assert_int_equal(with_attributes(0x6A, OMF_OK).length, 0x10000);
}

static void knows_each_alignment_and_combination(void **state)
{
    static const unsigned alignments[] = {0, 1, 2, 16, 256, 4, 4096};

    (void)state;
    for (unsigned code = 1; code < COUNT_OF(alignments); code++)
        assert_int_equal(omf_alignment_bytes(with_attributes(code << 5, OMF_OK).align), alignments[code]);
    with_attributes(7 << 5, OMF_BAD_FIELD);
    assert_int_equal(with_attributes(0x20 | 0 << 2, OMF_OK).combine, OMF_COMBINE_PRIVATE);
    assert_int_equal(with_attributes(0x20 | 4 << 2, OMF_OK).combine, OMF_COMBINE_PUBLIC);
    assert_int_equal(with_attributes(0x20 | 5 << 2, OMF_OK).combine, OMF_COMBINE_STACK);
    assert_int_equal(with_attributes(0x20 | 6 << 2, OMF_OK).combine, OMF_COMBINE_COMMON);
    assert_int_equal(with_attributes(0x20 | 7 << 2, OMF_OK).combine, OMF_COMBINE_PUBLIC);
}

static void a_group_member_must_be_a_segment_index(void **state)
{
    OmfCursor c = BODY("\xFF\x03\xFF\x81\x00\xFE\x01");
    uint16_t index = 0;

    (void)state;
    assert_true(omf_next_group_member(&c, &index));
    assert_int_equal(index, 3);
    assert_true(omf_next_group_member(&c, &index));
    assert_int_equal(index, 0x100);
    assert_false(omf_next_group_member(&c, &index));
    assert_int_equal(c.error, OMF_BAD_FIELD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_byte_aligned_public_segment),
        cmocka_unit_test(an_absolute_segment_has_a_frame),
        cmocka_unit_test(the_big_bit_means_the_full_size),
        cmocka_unit_test(knows_each_alignment_and_combination),
        cmocka_unit_test(a_group_member_must_be_a_segment_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
