/* The orders in which LINK lists symbols. They decide the addresses of communals and the rows of the map. */
#ifndef LINKER_ORDER_H
#define LINKER_ORDER_H

#include "linker/model.h"

typedef bool SymbolFilter(const Symbol *symbol);

/* In the order their names were first met. */
SymbolSpan select_symbols(const Linker *lk, SymbolFilter *is_wanted);

SymbolSpan in_hash_order(const Linker *lk, SymbolSpan symbols);

typedef struct {
    SymbolSpan by_name, by_value;
} PublicLists;

PublicLists list_publics(const Linker *lk, SymbolFilter *is_wanted);

#endif
