/* Turns a data record into bytes, with or without its fixups. */
#ifndef LINKER_CONTENTS_H
#define LINKER_CONTENTS_H

#include "linker/fixup.h"

/* Fills the block's `size` bytes. */
void copy_block(const Block *block, uint8_t *into);

/* As copy_block, then applies the fixups. `into` lies in `image`, or that is NULL and nothing is relocated. */
void write_block(FixupReader *reader, const Block *block, uint8_t *into, Image *image);

#endif
