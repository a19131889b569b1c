/* The orders in which LINK lists symbols. They decide the addresses of communals and the rows of the map. */
#ifndef LINKER_ORDER_H
#define LINKER_ORDER_H

#include "linker/model.h"

/* In the order their names were first met. */
SymbolSpan select_symbols(const Linker *lk, bool (*is_wanted)(const Symbol *));

/* Each gives a new list. */
SymbolSpan in_hash_order(const Linker *lk, SymbolSpan symbols);
SymbolSpan in_name_order(const Linker *lk, SymbolSpan symbols);
SymbolSpan in_value_order(const Linker *lk, SymbolSpan symbols);

#endif
