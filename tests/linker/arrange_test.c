/* The order of segments. */
#include "tests/linker/linking.h"

static unsigned add_letter(TestObject *o, const char *letter, const char *class_name)
{
    unsigned segment = add_segment(o, letter, class_name, 1);

    object_data(o, segment, 0, bytes_of(letter));
    return segment;
}

static void put_two_classes(MemoryHost *m, bool first_is_at)
{
    TestObject o = object_begin(m->arena, "main");

    object_segment(&o, (TestSegment){.name = "FIRST", .class_name = "EARLY", .at = first_is_at});
    unsigned late = add_letter(&o, "l", "LATE");
    unsigned early = add_letter(&o, "e", "EARLY");
    object_group(&o, "DGROUP", late, early, 0);
    save_with_start(m, &o);
}

static void only_an_at_segment_ranks_its_class_in_later_dosseg_rounds(void **state)
{
    MemoryHost *m = *state;

    put_two_classes(m, false);
    assert_silent(m, "link main" TO_O "/dosseg");
    assert_image(m, "le");
    put_two_classes(m, true);
    assert_silent(m, "link main" TO_O "/dosseg");
    assert_image(m, "el");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        host_test(only_an_at_segment_ranks_its_class_in_later_dosseg_rounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
