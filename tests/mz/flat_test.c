/* What a COM or BIN file can hold. */
#include "mz/flat.h"
#include "tests/support/unit.h"

static const uint8_t zeros[0x10001];

static MzImage com_image(uint32_t size)
{
    return (MzImage){.bytes = zeros, .size = size, .entry = {.offset = 0x100}};
}

static void assert_verdict(const MzImage *image, MzFlatFault fault, uint32_t address)
{
    MzFlatVerdict verdict = mz_check_flat(image, mz_flat_origin(image));

    assert_int_equal(verdict.fault, fault);
    assert_int_equal(verdict.address, address);
}

static void starts_at_100h_or_at_0(void **state)
{
    (void)state;
    assert_int_equal(mz_flat_origin(&(MzImage){.entry = {.offset = 0x100}}), 0x100);
    assert_int_equal(mz_flat_origin(&(MzImage){0}), 0);
    assert_verdict(&(MzImage){.entry = {.offset = 0x103}}, MZ_FLAT_WRONG_ENTRY, 0x103);
    assert_verdict(&(MzImage){.entry = {.segment = 0x10}}, MZ_FLAT_WRONG_ENTRY, 0x100);
}

static void has_no_stack_and_no_relocation(void **state)
{
    MzImage image = com_image(0x200);

    (void)state;
    image.relocations = &(MzAddress){.offset = 1, .segment = 0x11};
    image.relocation_count = 1;
    assert_verdict(&image, MZ_FLAT_HAS_RELOCATION, 0x111);
    image.stack.offset = 0x80;
    assert_verdict(&image, MZ_FLAT_HAS_STACK, 0x80);
}

static void loses_no_data_below_100h(void **state)
{
    uint8_t bytes[0x101] = {[0x100] = 0xC3};
    MzImage image = com_image(sizeof bytes);

    (void)state;
    image.bytes = bytes;
    assert_verdict(&image, MZ_FLAT_OK, 0);
    bytes[0xFF] = 1;
    assert_verdict(&image, MZ_FLAT_LOSES_DATA, 0xFF);
}

static void only_a_com_file_must_leave_room_for_the_word_that_dos_pushes(void **state)
{
    MzImage fits = com_image(0xFFFE);
    MzImage too_large = com_image(0xFFFF);

    (void)state;
    assert_verdict(&fits, MZ_FLAT_OK, 0);
    assert_verdict(&too_large, MZ_FLAT_TOO_LARGE, 0xFFFF);
    assert_verdict(&(MzImage){.bytes = zeros, .size = sizeof zeros}, MZ_FLAT_OK, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starts_at_100h_or_at_0),
        cmocka_unit_test(has_no_stack_and_no_relocation),
        cmocka_unit_test(loses_no_data_below_100h),
        cmocka_unit_test(only_a_com_file_must_leave_room_for_the_word_that_dos_pushes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
