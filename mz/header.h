/* The MZ header: written as LINK writes it, and read from any EXE. */
#ifndef MZ_HEADER_H
#define MZ_HEADER_H

#include "mz/image.h"

typedef enum { MZ_OK, MZ_NOT_AN_EXE, MZ_BAD_HEADER, MZ_CUT_SHORT, MZ_BAD_RELOCATION } MzError;

/* An EXE as stored. `image.relocations` is NULL until mz_read_relocations is given room for them. */
typedef struct {
    MzImage image;
    uint32_t header_size, relocation_offset;
    uint16_t checksum;
    size_t trailer_size; /* overlays or debug data, after the image */
} MzFile;

size_t mz_header_size(const MzImage *image);

/* Fills mz_header_size zeroed bytes, and leaves the checksum 0. The file is this header, then the image's bytes. */
void mz_write_header(const MzImage *image, uint8_t *header);
void mz_write_checksum(const MzImage *image, uint8_t *header);

MzError mz_read(const uint8_t *file, size_t size, MzFile *out);
MzError mz_read_relocations(const uint8_t *file, MzFile *exe, MzAddress *room);

const char *mz_error_text(MzError error);

#endif
