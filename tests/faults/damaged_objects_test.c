/* Objects that are framed rightly, but hold something wrong. Each is refused with its place and its fault. */
#include "tests/support/letters.h"
#include "tests/support/object.h"

/* x.obj has one segment of 8 bytes, then this record, after 4 bytes of data if `after_data`. */
static void put_with_record(MemoryHost *m, bool after_data, unsigned type, Bytes body)
{
    TestObject o = object_begin(m->arena, "x");

    object_segment(&o, (TestSegment){.name = "S", .class_name = "DATA", .length = 8});
    if (after_data)
        object_data(&o, 1, 0, bytes_of("data"));
    object_record(&o, type, "x", body);
    memory_put(m, "x.obj", object_end(&o));
}

static void a_wrong_record_is_refused_even_with_force(void **state)
{
    const struct {
        unsigned type;
        Bytes body;
        const char *fault;
    } records[] = {
        {OMF_FIXUPP, LITERAL("\xC4\0\x54\2"), "FIXUPP: a fixup names segment 2, which is not defined"},
        {OMF_FIXUPP, LITERAL("\xC4\0\x55\1"), "a fixup names group 1, which is not defined"},
        {OMF_FIXUPP, LITERAL("\xC4\0\x56\1"), "a fixup names external 1, which is not defined"},
        {OMF_FIXUPP, LITERAL("\xC4\3\x54\1"), "a fixup lies outside the data of its record"},
        {OMF_FIXUPP, LITERAL("\xC4\0\x5C"), "thread"},
        {OMF_MODEND, LITERAL("\xC1\0\1"), "record type 8Ah MODEND"},
        {OMF_LEDATA, LITERAL("\2\0\0x"), "LEDATA: segment 2 is not defined"},
        {OMF_LEDATA, LITERAL("\1\7\0xx"), "L1103: 2 bytes of data at offset 0007h lie outside segment 'S'"},
        {OMF_GRPDEF, LITERAL("\x70"), "GRPDEF: name 112 is not defined"},
        {OMF_PUBDEF, LITERAL("\0\1\5ab"), "record type 90h PUBDEF"},
        {OMF_LINNUM, LITERAL("\0\1\1\0\0"), "record type 94h LINNUM"},
        {OMF_BAKPAT, LITERAL("\1\1\0\0\0"), "record type B2h BAKPAT"},
        {OMF_COMENT, LITERAL("\0\xA8\1\2"), "a weak external or its default is not among the module's externals"},
        {OMF_COMENT, LITERAL("\0\xA6"), "the compiler marked this module as failed"},
        {OMF_LIBEND, LITERAL(""), "the module has no MODEND record"},
        {0x42, LITERAL(""), "record type 42h: the format has no record of this type"},
    };

    for (size_t i = 0; i < COUNT_OF(records); i++) {
        put_with_record(*state, true, records[i].type, records[i].body);
        assert_refused(*state, "link a+x --force", records[i].fault);
        assert_contains(printed_errors(*state), "x.obj(x): error L110");
    }
}

static void a_fixup_needs_data_and_a_known_type(void **state)
{
    put_with_record(*state, false, OMF_FIXUPP, LITERAL("\xC4\0\x54\1"));
    assert_refused(*state, "link a+x", "a fixup comes before any data record");
    put_with_record(*state, true, OMF_FIXUPP, LITERAL("\xDC\0\x54\1"));
    assert_refused(*state, "link a+x", "L2005: unknown fixup type 7 at S+0000h");
}

static void a_start_address_must_be_in_reach(void **state)
{
    MemoryHost *m = *state;
    TestObject o = object_begin(m->arena, "x");

    object_segment(&o, (TestSegment){.name = "LOW", .class_name = "CODE", .length = 0x10000});
    object_segment(&o, (TestSegment){.name = "HIGH", .class_name = "CODE", .length = 1});
    object_record(&o, OMF_MODEND, "bbiiw", 0xC1, 0, 1, 2, 0);
    memory_put(m, "x.obj", buffer_bytes(&o.file));
    assert_refused(m, "link x", "L2002: fixup overflow: the start address, in segment 'HIGH', is out of reach");

    assert_int_equal(run_command(m, "link a+x"), 0);
    assert_contains(printed_errors(m), "x.obj(x): warning L4910: this start address is ignored\n"
                                       "a.obj(a): note: the program starts here");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        letters_test(a_wrong_record_is_refused_even_with_force),
        letters_test(a_fixup_needs_data_and_a_known_type),
        letters_test(a_start_address_must_be_in_reach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
