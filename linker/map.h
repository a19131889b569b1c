/* The map file. */
#ifndef LINKER_MAP_H
#define LINKER_MAP_H

#include "linker/model.h"
#include "linker/support/output.h"

Output make_map(Linker *lk);

/* The sections that /MAP:FULL and dropped code add. */
void put_map_details(Linker *lk, Buffer *out, SymbolSpan by_name);

#endif
