/* The calling-convention check of --check, which docs/mixing-languages.md describes. */
#ifndef LINKER_INSPECT_CHECK_CHECK_H
#define LINKER_INSPECT_CHECK_CHECK_H

#include "linker/model.h"

/* A CheckPass: warns of each mismatch that it is sure of, then says how much it could judge. */
void check_conventions(Linker *lk);

#endif
