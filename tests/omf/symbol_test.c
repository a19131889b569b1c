/* The records that name symbols, and the comments that bear on them. */
#include "omf/comment.h"
#include "omf/symbol.h"
#include "tests/omf/body.h"

static OmfStorage storage_of(OmfCursor c, OmfError error)
{
    OmfCommunal communal = {0};

    assert_int_equal(omf_next_communal(&c, &communal), error == OMF_OK);
    assert_int_equal(c.error, error);
    assert_false(omf_next_communal(&c, &communal));
    return communal.storage;
}

static void reads_publics_in_a_segment(void **state)
{
    OmfCursor c = BODY("\x02\x01\x05GAMMA\x02\x00\x00\x03xy");
    OmfBase base = omf_read_base(&c);
    OmfPublic symbol;

    (void)state;
    assert_int_equal(base.group_index, 2);
    assert_int_equal(base.segment_index, 1);
    assert_true(omf_next_public(&c, &symbol));
    assert_bytes(symbol.name, "GAMMA");
    assert_int_equal(symbol.offset, 2);
    assert_false(omf_next_public(&c, &symbol));
    assert_int_equal(c.error, OMF_TRUNCATED);
}

static void an_absolute_public_has_a_frame(void **state)
{
    OmfCursor c = WIDE_BODY("\0\0\x00\xF0\x01x\x78\x56\x34\x12\x00");
    OmfPublic symbol;

    (void)state;
    assert_int_equal(omf_read_base(&c).frame, 0xF000);
    assert_true(omf_next_public(&c, &symbol));
    assert_int_equal(symbol.offset, 0x12345678);
    assert_false(omf_next_public(&c, &symbol));
    assert_all_read(c);
}

static void reads_externals_and_aliases(void **state)
{
    OmfCursor externals = BODY("\x05_main\x81\x01");
    OmfCursor by_index = BODY("\x81\x02\x00");
    OmfCursor aliases = BODY("\x03old\x03new");
    OmfExternal external;
    OmfAlias alias;
    uint16_t index = 0;

    (void)state;
    assert_true(omf_next_external(&externals, &external));
    assert_bytes(external.name, "_main");
    assert_int_equal(external.type_index, 0x101);
    assert_true(omf_next_cextdef(&by_index, &index));
    assert_int_equal(index, 0x102);
    assert_false(omf_next_cextdef(&by_index, &index));
    assert_true(omf_next_alias(&aliases, &alias));
    assert_bytes(alias.name, "old");
    assert_bytes(alias.substitute, "new");
    assert_false(omf_next_alias(&aliases, &alias));
    assert_all_read(aliases);
}

static void a_communal_length_has_four_forms(void **state)
{
    (void)state;
    assert_int_equal(storage_of(BODY("\x01x\0\x62\x80"), OMF_OK).element_size, 0x80);
    assert_int_equal(storage_of(BODY("\x01x\0\x62\x81\x00\x80"), OMF_OK).element_size, 0x8000);
    assert_int_equal(storage_of(BODY("\x01x\0\x62\x84\x01\x02\x03"), OMF_OK).element_size, 0x030201);
    assert_int_equal(storage_of(BODY("\x01x\0\x62\x88\x01\x02\x03\x04"), OMF_OK).element_size, 0x04030201);
    storage_of(BODY("\x01x\0\x62\x82\0\0"), OMF_BAD_NUMBER);
}

static void a_communal_is_near_far_or_a_virdef(void **state)
{
    OmfStorage array = storage_of(BODY("\x01x\0\x61\x81\x90\x01\x02"), OMF_OK);
    OmfStorage virdef = storage_of(BODY("\x01x\0\x03\x10"), OMF_OK);

    (void)state;
    assert_int_equal(array.kind, OMF_STORAGE_FAR);
    assert_int_equal(array.count, 400);
    assert_int_equal(array.element_size, 2);
    assert_int_equal(virdef.kind, OMF_STORAGE_VIRDEF);
    assert_int_equal(virdef.segment_index, 3);
    assert_int_equal(storage_of(BODY("\x01x\0\x62\x02"), OMF_OK).kind, OMF_STORAGE_NEAR);
    storage_of(BODY("\x01x\0\x63\x02"), OMF_BAD_FIELD);
}

static void a_typdef_counts_near_storage_in_bits(void **state)
{
    OmfStorage scalar = omf_read_typdef(BODY("\0\0\x62\x7B\x84\x00\x00\x04"));
    OmfStorage array = omf_read_typdef(BODY("\0\0\x61\x77\x81\x90\x01\x01"));

    (void)state;
    assert_int_equal(scalar.kind, OMF_STORAGE_NEAR);
    assert_int_equal(scalar.element_size, 32768);
    assert_int_equal(array.kind, OMF_STORAGE_FAR);
    assert_int_equal(array.count, 400);
    assert_int_equal(array.element_type_index, 1);
    assert_int_equal(omf_read_typdef(BODY("\0\0\x62\x7B\x81")).kind, OMF_STORAGE_NONE);
}

static void reads_weak_externals(void **state)
{
    OmfCursor c = BODY("\x80\xA8\x01\x81\x02");
    OmfWeakExternal weak;

    (void)state;
    assert_int_equal(omf_read_comment_class(&c), OMF_COMMENT_WEAK_EXTERNAL);
    assert_true(omf_next_weak_external(&c, &weak));
    assert_int_equal(weak.external_index, 1);
    assert_int_equal(weak.default_index, 0x102);
    assert_false(omf_next_weak_external(&c, &weak));
    assert_all_read(c);
}

static void reads_imports_and_source_files(void **state)
{
    OmfCursor impdef = BODY("\x01\x04Sign\x04USER\x10\x00");
    OmfCursor named = BODY("\x02\x03x.c\0\0\0\0");
    OmfCursor again = BODY("\x02");
    OmfImport import = omf_read_impdef(&impdef);
    OmfSourceFile file = omf_read_source_file(&named);

    (void)state;
    assert_bytes(import.name, "Sign");
    assert_bytes(import.library, "USER");
    assert_int_equal(file.number, 2);
    assert_bytes(file.name, "x.c");
    assert_int_equal(omf_read_source_file(&again).name.size, 0);
    assert_all_read(again);
}

static void reads_ranges_of_data_in_code(void **state)
{
    OmfCursor narrow = BODY("s\x02\x10\x00\x18\x00");
    OmfCursor wide = BODY("S\x02\x00\x00\x01\x00\x08\x00\x01\x00");
    OmfCursor other = BODY("x\x02\x10\x00\x18\x00");
    OmfDataInCode range;

    (void)state;
    assert_true(omf_read_data_in_code(&narrow, &range));
    assert_int_equal(range.segment_index, 2);
    assert_int_equal(range.start, 0x10);
    assert_true(omf_read_data_in_code(&wide, &range));
    assert_int_equal(range.end, 0x10008);
    assert_false(omf_read_data_in_code(&other, &range));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_publics_in_a_segment),
        cmocka_unit_test(an_absolute_public_has_a_frame),
        cmocka_unit_test(reads_externals_and_aliases),
        cmocka_unit_test(a_communal_length_has_four_forms),
        cmocka_unit_test(a_communal_is_near_far_or_a_virdef),
        cmocka_unit_test(a_typdef_counts_near_storage_in_bits),
        cmocka_unit_test(reads_weak_externals),
        cmocka_unit_test(reads_imports_and_source_files),
        cmocka_unit_test(reads_ranges_of_data_in_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
