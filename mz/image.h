/* A DOS program, apart from any file format. */
#ifndef MZ_IMAGE_H
#define MZ_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MZ_PARAGRAPH = 16, MZ_PAGE = 512, MZ_MAX_RELOCATIONS = 0xFFFF };

typedef struct {
    uint16_t offset, segment;
} MzAddress;

typedef struct {
    const uint8_t *bytes;
    uint32_t size;
    const MzAddress *relocations;
    uint32_t relocation_count;
    MzAddress entry, stack;
    uint16_t min_alloc, max_alloc; /* paragraphs beyond the bytes */
    uint16_t overlay;
} MzImage;

static inline uint32_t mz_linear(MzAddress address)
{
    return (uint32_t)address.segment * MZ_PARAGRAPH + address.offset;
}

static inline uint32_t mz_paragraphs(uint32_t bytes)
{
    return (bytes + MZ_PARAGRAPH - 1) / MZ_PARAGRAPH;
}

#endif
