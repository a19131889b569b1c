/* The map file. */
#ifndef LINKER_MAP_H
#define LINKER_MAP_H

#include "linker/model.h"

Bytes make_map(Linker *lk);

/* The sections that /MAP:FULL and dropped code add. */
void put_map_details(Linker *lk, Buffer *out, SymbolSpan by_name);

/* As LINK spells them: "SUB\A.OBJ", and "SUB\A.OBJ(a.asm)". */
void put_file_name(Buffer *out, const File *file);
void put_module_name(Buffer *out, const Module *module);

/* A line end in a name would forge a row, and other control characters would act on a terminal. They become '?'. */
void put_map_name(Buffer *out, Bytes name);

/* A defined symbol's frame in the map: its segment's group's, if there is one. */
int32_t map_frame(const Symbol *symbol);

#endif
