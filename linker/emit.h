/* The program as mz/ wants it. */
#ifndef LINKER_EMIT_H
#define LINKER_EMIT_H

#include "linker/model.h"

MzImage root_image(const Linker *lk);

/* Where a flat file begins in the image. */
uint32_t flat_origin(const Linker *lk);

#endif
