/* Who refers to a symbol, and where. Built only when a message or a full map asks. */
#ifndef LINKER_REFERENCES_H
#define LINKER_REFERENCES_H

#include "linker/model.h"

typedef struct {
    const Module *module;
    const Piece *piece; /* that holds the module's first fixup to the symbol, after locate_reference; may stay NULL */
    uint32_t offset;
} Reference;

typedef SPAN(Reference) References;

/* One for each module, in link order. */
References references_to(Linker *lk, const Symbol *symbol);
void locate_reference(Linker *lk, const Reference *reference);

/* In the order they were first needed. */
SymbolSpan unresolved_symbols(const Linker *lk);

#endif
