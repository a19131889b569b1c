/* Finds the parts of code that execution may run off the end of, into whatever follows. */
#ifndef LINKER_FALLS_THROUGH_H
#define LINKER_FALLS_THROUGH_H

#include "linker/model.h"

/* By piece number. A part counts as falling through unless its last instruction is surely a return or a jump. */
const bool *find_fall_throughs(Linker *lk);

#endif
