/* How the map spells names and addresses, and its long lists of publics. */
#ifndef LINKER_MAP_ROWS_H
#define LINKER_MAP_ROWS_H

#include "linker/model.h"

/* As LINK spells them: "SUB\A.OBJ", and "SUB\A.OBJ(a.asm)". */
void put_file_name(Buffer *out, const File *file);
void put_name_in_file(Buffer *out, const File *file, const Name *name);
void put_module_name(Buffer *out, const Module *module);

/* A line end in a name would forge a row, and other control characters would act on a terminal. They become '?'. */
void put_map_name(Buffer *out, Bytes name);

/* "FFFF:OOOO"; the offset takes eight digits where it lies past 64K in a segment that large. */
void put_map_address(Buffer *out, int32_t frame, uint32_t address, const Segment *segment);

/* Some text, then a row for each of some publics. */
typedef struct {
    Bytes text;
    SymbolSpan publics;
} MapPart;

enum { MAP_PARTS = 3 };

/* The rows are most of a map. They are made a buffer at a time while it is written, which spares memory and time. */
typedef struct {
    MapPart parts[MAP_PARTS];
    size_t part, run_size;
    bool has_overlays;
    Buffer buffer;
} MapStream;

/* Call it once the parts are filled in. */
void prepare_map_stream(const Linker *lk, MapStream *stream);

/* An OutputSource. */
Bytes read_map_stream(void *map_stream);

#endif
