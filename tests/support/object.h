/* Builds OMF objects for tests. It shares no code with the product's readers and writers, so that it can check them.
 * Indices count from 1, as in the format. */
#ifndef TESTS_OBJECT_H
#define TESTS_OBJECT_H

#include "omf/fixup.h"
#include "omf/record.h"
#include "omf/segment.h"
#include "tests/support/scratch.h"

typedef struct {
    Buffer file;
    unsigned names, segments, groups, externals;
} TestObject;

typedef struct {
    const char *name, *class_name;
    uint32_t length;    /* past 10000h the 32-bit record is written */
    OmfAlign align;     /* paragraph, unless given or `at` is set */
    OmfCombine combine; /* private, unless given */
    bool use32, at;
    uint16_t frame; /* with `at` */
} TestSegment;

typedef struct {
    OmfMethod method;
    unsigned index;
} TestDatum;

#define SEGMENT(index) ((TestDatum){OMF_BY_SEGMENT, index})
#define GROUP(index) ((TestDatum){OMF_BY_GROUP, index})
#define EXTERNAL(index) ((TestDatum){OMF_BY_EXTERNAL, index})
#define OWN_FRAME ((TestDatum){OMF_BY_LOCATION, 0})

typedef struct {
    unsigned position;
    OmfLocation location;
    TestDatum target;
    TestDatum frame; /* the target's, unless given */
    uint32_t displacement;
    bool self_relative;
} TestFixup;

/* Writes the THEADR. */
TestObject object_begin(Arena *arena, const char *module_name);

/* Any record, with its length and checksum. Each letter of `fields` takes one argument:
 * b, w, d: an unsigned as a byte, word or dword; i: as an index; n: a string as a name; s: a bare string; x: Bytes. */
void object_record(TestObject *object, unsigned type, const char *fields, ...);

/* These give the new index. */
unsigned object_name(TestObject *object, const char *name);
unsigned object_segment(TestObject *object, TestSegment segment);
/* The members are segment indices, ended by 0. */
unsigned object_group(TestObject *object, const char *name, ...);
unsigned object_external(TestObject *object, const char *name);
unsigned object_near_communal(TestObject *object, const char *name, uint32_t size);
unsigned object_far_communal(TestObject *object, const char *name, uint32_t count, uint32_t element_size);

/* With segment 0 the symbol is absolute, in frame 0. */
void object_public(TestObject *object, const char *name, unsigned group, unsigned segment, uint32_t offset);
void object_data(TestObject *object, unsigned segment, uint32_t offset, Bytes bytes);
void object_repeated_data(TestObject *object, unsigned segment, uint32_t offset, unsigned repeats, Bytes bytes);
/* For the last data record. */
void object_fixup(TestObject *object, TestFixup fixup);
void object_comment(TestObject *object, unsigned comment_class, const char *text);

/* These write the MODEND, and give the file. */
Bytes object_end(TestObject *object);
Bytes object_end_with_start(TestObject *object, unsigned segment, uint32_t offset);

#endif
