/* Field types and record framing. */
#include "omf/record.h"
#include "tests/omf/body.h"

static void reads_little_endian_numbers_and_names(void **state)
{
    OmfCursor c = BODY("\x01\x34\x12\x78\x56\x34\xF2\x02hi\x00");

    (void)state;
    assert_int_equal(omf_u8(&c), 1);
    assert_int_equal(omf_offset(&c), 0x1234);
    c.wide = true;
    assert_int_equal(omf_offset(&c), 0xF2345678);
    OmfBytes name = omf_name(&c);
    assert_bytes(name, "hi");
    assert_int_equal(omf_name(&c).size, 0);
    assert_all_read(c);
}

static void an_index_takes_two_bytes_from_80h_on(void **state)
{
    OmfCursor c = BODY("\x7F\x80\x80\x81\x02\xFF\xFF");

    (void)state;
    assert_int_equal(omf_index(&c), 0x7F);
    assert_int_equal(omf_index(&c), 0x80);
    assert_int_equal(omf_index(&c), 0x102);
    assert_int_equal(omf_index(&c), 0x7FFF);
    assert_all_read(c);
}

static void a_failed_read_ends_reading_and_keeps_its_reason(void **state)
{
    OmfCursor c = BODY("\x03xy");

    (void)state;
    assert_int_equal(omf_name(&c).size, 0);
    assert_int_equal(omf_u8(&c), 0);
    omf_fail(&c, OMF_BAD_FIELD);
    assert_int_equal(c.error, OMF_TRUNCATED);
}

static void splits_a_file_into_records_without_their_checksums(void **state)
{
    OmfCursor file = BODY("\x80\x03\x00\x01x\x55\x8B\x02\x00\x00\x73");
    OmfRecord record;

    (void)state;
    assert_true(omf_next_record(&file, &record));
    assert_int_equal(record.type, OMF_THEADR);
    assert_false(record.body.wide);
    OmfBytes body = omf_rest(&record.body);
    assert_bytes(body, "\x01x");
    assert_true(omf_next_record(&file, &record));
    assert_int_equal(record.type, OMF_MODEND);
    assert_true(record.body.wide);
    assert_int_equal(*record.start, 0x8B);
    assert_false(omf_next_record(&file, &record));
    assert_all_read(file);
}

static void refuses_a_cut_or_empty_record(void **state)
{
    OmfBytes whole = OMF_LITERAL("\x80\x03\x00\x01x\x04");
    OmfCursor file = BODY("\x80\x00\x00\x80");
    OmfRecord record;

    (void)state;
    assert_false(omf_next_record(&file, &record));
    assert_int_equal(file.error, OMF_EMPTY_RECORD);
    for (size_t size = 1; size < whole.size; size++) {
        file = omf_cursor((OmfBytes){whole.data, size});
        assert_false(omf_next_record(&file, &record));
        assert_int_equal(file.error, OMF_CUT_RECORD);
        assert_ptr_equal(record.start, whole.data);
    }
}

static void only_some_records_have_a_wide_form(void **state)
{
    (void)state;
    assert_string_equal(omf_record_name(0xA0), "LEDATA");
    assert_string_equal(omf_record_name(0xA1), "LEDATA");
    assert_string_equal(omf_record_name(0xF1), "LIBEND");
    assert_null(omf_record_name(0x81));
    assert_null(omf_record_name(0x97));
    assert_null(omf_record_name(0x4D));
    assert_null(omf_record_name(0xFF));
}

static void finds_a_module_behind_padding(void **state)
{
    OmfCursor padded = BODY("\0\0\x1A\x82");
    OmfCursor other = BODY("\0\x96");
    OmfCursor ended = BODY("\0\x1A");

    (void)state;
    assert_true(omf_seek_module(&padded));
    assert_int_equal(omf_left(&padded), 1);
    assert_false(omf_seek_module(&other));
    assert_int_equal(omf_left(&other), 1);
    assert_false(omf_seek_module(&ended));
    assert_all_read(ended);
}

static void every_error_has_words_of_its_own(void **state)
{
    (void)state;
    for (OmfError a = OMF_OK; a <= OMF_BAD_DICTIONARY; a++)
        for (OmfError b = OMF_OK; b < a; b++)
            assert_string_not_equal(omf_error_text(a), omf_error_text(b));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_little_endian_numbers_and_names),
        cmocka_unit_test(an_index_takes_two_bytes_from_80h_on),
        cmocka_unit_test(a_failed_read_ends_reading_and_keeps_its_reason),
        cmocka_unit_test(splits_a_file_into_records_without_their_checksums),
        cmocka_unit_test(refuses_a_cut_or_empty_record),
        cmocka_unit_test(only_some_records_have_a_wide_form),
        cmocka_unit_test(finds_a_module_behind_padding),
        cmocka_unit_test(every_error_has_words_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
