/* What the tests' own writer puts in a record, the product's readers take out of it. */
#include "omf/data.h"
#include "omf/symbol.h"
#include "tests/properties/random.h"
#include "tests/support/object.h"
#include "tests/support/rig.h"

enum { ROUNDS = 2000 };

typedef struct {
    TestObject object;
    uint64_t seed;
} Round;

static Round new_round(void **state, unsigned seed)
{
    return (Round){object_begin(((MemoryHost *)*state)->arena, "m"), seed};
}

/* Of any magnitude, since the encodings change with it. */
static uint32_t number(Round *r, unsigned most_bits)
{
    return random_below(&r->seed, 1U << (1 + random_below(&r->seed, most_bits)));
}

static unsigned any_index(Round *r)
{
    return 1 + number(r, 15) % 0x7FFF;
}

static const char *any_name(Round *r)
{
    size_t size = 1 + number(r, 8) % 255;
    char *name = NEW_ARRAY(r->object.file.arena, char, size + 1);

    while (size-- > 0)
        name[size] = (char)(1 + random_below(&r->seed, 255));
    return name;
}

static OmfCursor last_record(const Round *r, OmfRecordType type)
{
    OmfCursor file = omf_cursor((OmfBytes){r->object.file.data, r->object.file.size});
    OmfRecord record = {0};

    while (omf_more(&file))
        assert_true(omf_next_record(&file, &record));
    assert_int_equal(record.type, type);
    return record.body;
}

static void assert_name(OmfBytes read, const char *written)
{
    assert_true(bytes_equal((Bytes){read.data, read.size}, bytes_of(written)));
}

static void segments(void **state)
{
    static const OmfCombine combines[] = {OMF_COMBINE_PRIVATE, OMF_COMBINE_PUBLIC, OMF_COMBINE_STACK,
                                          OMF_COMBINE_COMMON};

    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        Round r = new_round(state, seed);
        TestSegment written = {.name = "S", .class_name = "C", .use32 = seed % 3 == 0, .combine = combines[seed % 4]};
        written.length = seed < 3 ? 0xFFFF + seed : number(&r, 31);
        written.align = (OmfAlign)(OMF_ALIGN_BYTE + random_below(&r.seed, 5));
        object_segment(&r.object, written);

        OmfCursor c = last_record(&r, OMF_SEGDEF);
        OmfSegdef read = omf_read_segdef(&c);
        assert_true(!c.error && read.length == written.length && read.align == written.align &&
                    read.combine == written.combine && read.use32 == written.use32);
    }
}

static void publics(void **state)
{
    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        Round r = new_round(state, seed);
        const char *name = any_name(&r);
        unsigned group = number(&r, 15);
        unsigned segment = any_index(&r);
        uint32_t offset = number(&r, 31);
        object_public(&r.object, name, group, segment, offset);

        OmfCursor c = last_record(&r, OMF_PUBDEF);
        OmfBase base = omf_read_base(&c);
        OmfPublic read;
        assert_true(omf_next_public(&c, &read) && !omf_more(&c));
        assert_true(base.group_index == group && base.segment_index == segment && read.offset == offset);
        assert_name(read.name, name);
    }
}

static void communals(void **state)
{
    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        Round r = new_round(state, seed);
        const char *name = any_name(&r);
        uint32_t count = number(&r, 31);
        uint32_t size = number(&r, 31);
        object_far_communal(&r.object, name, count, size);

        OmfCursor c = last_record(&r, OMF_COMDEF);
        OmfCommunal read;
        assert_true(omf_next_communal(&c, &read) && !omf_more(&c));
        assert_true(read.storage.kind == OMF_STORAGE_FAR && read.storage.count == count &&
                    read.storage.element_size == size);
        assert_name(read.external.name, name);
    }
}

static void data(void **state)
{
    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        Round r = new_round(state, seed);
        const char *bytes = any_name(&r);
        unsigned segment = any_index(&r);
        uint32_t offset = number(&r, 31);
        object_data(&r.object, segment, offset, bytes_of(bytes));

        OmfCursor c = last_record(&r, OMF_LEDATA);
        OmfData read = omf_read_data(&c);
        assert_true(!c.error && read.segment_index == segment && read.offset == offset);
        assert_name(read.bytes, bytes);
    }
}

static void fixups(void **state)
{
    static const OmfMethod methods[] = {OMF_BY_SEGMENT, OMF_BY_GROUP, OMF_BY_EXTERNAL};

    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        Round r = new_round(state, seed);
        TestFixup written = {.location = (OmfLocation)(seed % 5), .self_relative = seed % 2};
        written.position = number(&r, 10);
        written.target = (TestDatum){methods[seed % 3], any_index(&r)};
        written.frame = (TestDatum){methods[seed / 3 % 3], any_index(&r)};
        written.displacement = number(&r, 31);
        object_fixup(&r.object, written);

        OmfCursor c = last_record(&r, OMF_FIXUPP);
        OmfThreads threads = {0};
        OmfFixup read;
        assert_true(omf_next_fixup(&c, &threads, &read) && !omf_more(&c));
        const OmfReference *to = &read.reference;
        assert_true(read.position == written.position && read.location == written.location &&
                    read.self_relative == written.self_relative && to->displacement == written.displacement);
        assert_true(to->target.method == written.target.method && to->target.index == written.target.index);
        assert_true(to->frame.method == written.frame.method && to->frame.index == written.frame.index);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        host_test(segments), host_test(publics), host_test(communals), host_test(data), host_test(fixups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
