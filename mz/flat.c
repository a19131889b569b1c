/* The rules for what a flat file can hold. */
#include "mz/flat.h"

uint32_t mz_flat_origin(const MzImage *image)
{
    return image->entry.segment == 0 && image->entry.offset == MZ_COM_ORIGIN ? MZ_COM_ORIGIN : 0;
}

MzFlatVerdict mz_check_flat(const MzImage *image, uint32_t origin)
{
    if (image->stack.segment != 0 || image->stack.offset != 0)
        return (MzFlatVerdict){MZ_FLAT_HAS_STACK, mz_linear(image->stack)};
    if (image->entry.segment != 0 || image->entry.offset != origin)
        return (MzFlatVerdict){MZ_FLAT_WRONG_ENTRY, mz_linear(image->entry)};
    if (image->relocation_count > 0)
        return (MzFlatVerdict){MZ_FLAT_HAS_RELOCATION, mz_linear(image->relocations[0])};
    for (uint32_t at = 0; at < origin && at < image->size; at++)
        if (image->bytes[at] != 0)
            return (MzFlatVerdict){MZ_FLAT_LOSES_DATA, at};
    if (origin == MZ_COM_ORIGIN && image->size > MZ_COM_MAX_END)
        return (MzFlatVerdict){MZ_FLAT_TOO_LARGE, image->size};
    return (MzFlatVerdict){MZ_FLAT_OK, 0};
}
