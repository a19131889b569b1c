/* Reads a module's fixups, and works out what each refers to. */
#ifndef LINKER_FIXUP_H
#define LINKER_FIXUP_H

#include "linker/model.h"

/* Fixups are decoded from the file when needed, which costs less than the memory to keep them would. */
typedef struct {
    Linker *lk;
    const Module *module;
    OmfCursor records, fixups;
    const uint8_t *record; /* the FIXUPP being read */
    OmfThreads threads;
} FixupReader;

typedef enum {
    TARGET_IN_SEGMENT,
    TARGET_ABSOLUTE,
    TARGET_UNDEFINED,
    TARGET_EMPTY_GROUP,
} TargetKind;

typedef struct {
    TargetKind kind;
    Symbol *symbol;         /* if an external is named */
    const Group *group;     /* if a group is named */
    const Piece *piece;     /* unless a group is named, or there is no segment */
    const Segment *segment; /* TARGET_IN_SEGMENT only */
    int32_t address;        /* without the displacement; for TARGET_ABSOLUTE, the offset in `frame` */
    uint32_t displacement;

    int32_t frame;
    const Name *frame_name; /* the segment or group that gave the frame; NULL for an absolute or undefined target */
    bool frame_is_fixed;    /* so that it needs no relocation */
} Target;

FixupReader read_fixups(Linker *lk, const Module *module);

/* The next fixup of `block`. Blocks must be taken in their order, but any may be skipped. A damaged record is fatal. */
bool next_fixup(FixupReader *reader, const Block *block, OmfFixup *out);

/* The module's start address, once no more fixups are wanted from the reader. False if it has none. */
bool read_start_address(FixupReader *reader, OmfReference *out);

/* What a frame or target names: NULL unless it is of that kind. These two do not need addresses. */
Symbol *datum_symbol(const FixupReader *reader, OmfDatum datum);
Piece *datum_piece(const FixupReader *reader, OmfDatum datum);

/* `home` is the segment that holds the fixup, or NULL for a start address. */
Target resolve_target(const FixupReader *reader, const OmfReference *reference, const Segment *home);

#endif
