/* Flat files (COM, BIN, SYS): an image with no header, and the rules for what one can hold. */
#ifndef MZ_FLAT_H
#define MZ_FLAT_H

#include "mz/image.h"

/* DOS loads a COM file at 100h, and pushes a word at the top of its 64K. */
enum { MZ_COM_ORIGIN = 0x100, MZ_COM_MAX_END = 0xFFFE };

typedef enum {
    MZ_FLAT_OK,
    MZ_FLAT_HAS_STACK,
    MZ_FLAT_WRONG_ENTRY,
    MZ_FLAT_HAS_RELOCATION,
    MZ_FLAT_LOSES_DATA,
    MZ_FLAT_TOO_LARGE,
} MzFlatFault;

typedef struct {
    MzFlatFault fault;
    uint32_t address; /* of the first relocation, or the first byte that would be lost */
} MzFlatVerdict;

/* Where the flat file begins in the image: 100h if the program starts there, else 0. */
uint32_t mz_flat_origin(const MzImage *image);

/* The file is the image's bytes from `origin` on, which is 0 or MZ_COM_ORIGIN. */
MzFlatVerdict mz_check_flat(const MzImage *image, uint32_t origin);

#endif
