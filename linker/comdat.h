/* COMDATs and Borland's VIRDEFs: named contents that many modules may bring, of which one copy is kept. */
#ifndef LINKER_COMDAT_H
#define LINKER_COMDAT_H

#include "linker/loading.h"

struct Comdat {
    Piece piece;   /* first, so that a piece of this kind is its Comdat */
    Segment *home; /* with OMF_ALLOCATE_EXPLICIT */
    Group *group;
    OmfSelection selection;
    OmfAllocation allocation;
    uint8_t *contents; /* with OMF_SELECT_EXACT, until they are hashed */
    uint64_t digest;
};

void read_comdat(Linker *lk, OmfCursor *c);
Piece *add_virdef(Linker *lk, Symbol *symbol, const OmfStorage *storage);

/* The module's latest COMDAT of that name. */
Piece *indexed_comdat(Linker *lk, uint16_t name_index);

/* The symbol that an entry of the name list stands for. */
Symbol *listed_symbol(Linker *lk, const ListedName *name, bool local);

/* Chooses between the module's copies and earlier ones. */
void finish_comdats(Linker *lk);

#endif
