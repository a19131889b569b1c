/* The nested, repeated blocks of an LIDATA or an iterated COMDAT. */
#ifndef OMF_ITERATED_H
#define OMF_ITERATED_H

#include "omf/fixup.h"

enum { OMF_MAX_ITERATED_DEPTH = 64 };

/* Checks the blocks and gives their expanded size, which stops growing at 2^32. */
OmfError omf_measure_iterated(OmfBytes blocks, bool wide, uint64_t *size);

/* Where each expanded byte came from, since a fixup names a position in the unexpanded blocks. */
typedef struct {
    uint16_t *positions;               /* one for each expanded byte */
    uint8_t room[OMF_FIXUP_POSITIONS]; /* content bytes from each position to the end of its block; start at 0 */
} OmfIteratedSources;

/* The blocks must have been measured, and `out` must hold that size. `sources` may be NULL. */
void omf_expand_iterated(OmfBytes blocks, bool wide, uint8_t *out, OmfIteratedSources *sources);

#endif
