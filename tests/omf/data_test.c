/* LEDATA, COMDAT, back-patches and line numbers. */
#include "omf/data.h"
#include "tests/omf/body.h"

static OmfError comdat_error(OmfCursor c)
{
    omf_read_comdat(&c);
    return c.error;
}

static unsigned patch_size(OmfCursor c)
{
    OmfPatchHead head = omf_read_bakpat(&c);
    return c.error ? 0 : head.size;
}

static void data_fills_the_rest_of_its_record(void **state)
{
    OmfCursor c = WIDE_BODY("\x02\x04\x03\x02\x01Hi\0");
    OmfData data = omf_read_data(&c);

    (void)state;
    assert_int_equal(data.segment_index, 2);
    assert_int_equal(data.offset, 0x01020304);
    assert_bytes(data.bytes, "Hi\0");
}

static void an_explicit_comdat_has_a_base(void **state)
{
    OmfCursor c = BODY("\x05\x10\x02\x00\x04\x00\x01\x03\x09\xC3");
    OmfComdat comdat = omf_read_comdat(&c);

    (void)state;
    assert_all_read(c);
    assert_true(comdat.continued && comdat.local && !comdat.iterated && !comdat.data_in_code);
    assert_int_equal(comdat.selection, OMF_SELECT_ANY);
    assert_int_equal(comdat.align, OMF_ALIGN_WORD);
    assert_int_equal(comdat.offset, 0x400);
    assert_int_equal(comdat.base.group_index, 1);
    assert_int_equal(comdat.base.segment_index, 3);
    assert_int_equal(comdat.name_index, 9);
    assert_bytes(comdat.bytes, "\xC3");
}

static void a_far_comdat_has_none(void **state)
{
    OmfCursor c = BODY("\x00\x31\x00\x00\x00\x00\x09\xCB");
    OmfComdat comdat = omf_read_comdat(&c);

    (void)state;
    assert_int_equal(comdat.selection, OMF_SELECT_EXACT);
    assert_int_equal(comdat.allocation, OMF_ALLOCATE_FAR_CODE);
    assert_int_equal(comdat.name_index, 9);
    assert_bytes(comdat.bytes, "\xCB");
}

static void refuses_reserved_comdat_attributes(void **state)
{
    (void)state;
    assert_int_equal(comdat_error(BODY("\x00\x41\x00\x00\x00\x00\x09")), OMF_BAD_FIELD);
    assert_int_equal(comdat_error(BODY("\x00\x05\x00\x00\x00\x00\x09")), OMF_BAD_FIELD);
    assert_int_equal(comdat_error(BODY("\x00\x01\x08\x00\x00\x00\x09")), OMF_BAD_FIELD);
}

static void only_a_wide_record_patches_dwords(void **state)
{
    (void)state;
    assert_int_equal(patch_size(BODY("\x01\x00")), 1);
    assert_int_equal(patch_size(BODY("\x01\x01")), 2);
    assert_int_equal(patch_size(BODY("\x01\x02")), 0);
    assert_int_equal(patch_size(WIDE_BODY("\x01\x02")), 4);
    assert_int_equal(patch_size(WIDE_BODY("\x01\x09")), 4);
    assert_int_equal(patch_size(WIDE_BODY("\x01\x03")), 0);
}

static void a_named_patch_gives_its_size_first(void **state)
{
    OmfCursor c = BODY("\x01\x07\x02\x00\x21\x03");
    OmfPatchHead head = omf_read_nbkpat(&c);
    OmfPatch patch;

    (void)state;
    assert_int_equal(head.size, 2);
    assert_int_equal(head.index, 7);
    assert_true(omf_next_patch(&c, &patch));
    assert_int_equal(patch.offset, 2);
    assert_int_equal(patch.value, 0x321);
    assert_false(omf_next_patch(&c, &patch));
    assert_all_read(c);
}

static void a_line_number_stays_a_word_in_a_wide_record(void **state)
{
    OmfCursor c = WIDE_BODY("\x00\x05\x03\x00\x08\x00\x01\x00");
    OmfCursor named = BODY("\x01\x09");
    OmfLine line;

    (void)state;
    assert_int_equal(omf_read_linnum(&c), 5);
    assert_true(omf_next_line(&c, &line));
    assert_int_equal(line.number, 3);
    assert_int_equal(line.offset, 0x10008);
    assert_false(omf_next_line(&c, &line));
    assert_all_read(c);
    assert_int_equal(omf_read_linsym(&named), 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_fills_the_rest_of_its_record),
        cmocka_unit_test(an_explicit_comdat_has_a_base),
        cmocka_unit_test(a_far_comdat_has_none),
        cmocka_unit_test(refuses_reserved_comdat_attributes),
        cmocka_unit_test(only_a_wide_record_patches_dwords),
        cmocka_unit_test(a_named_patch_gives_its_size_first),
        cmocka_unit_test(a_line_number_stays_a_word_in_a_wide_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
