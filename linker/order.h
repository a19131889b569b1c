/* The orders in which LINK lists symbols. They decide the addresses of communals and the rows of the map. */
#ifndef LINKER_ORDER_H
#define LINKER_ORDER_H

#include "linker/model.h"

typedef bool SymbolFilter(const Symbol *symbol);

/* In the order their names were first met. */
SymbolSpan select_symbols(const Linker *lk, SymbolFilter *is_wanted);

SymbolSpan in_hash_order(const Linker *lk, SymbolSpan symbols);

/* In a sorted list the symbols and their names lie all over memory, so a loop asks for those that it will soon need.
 * GCC deletes a call to a function that only prefetches, unless it is inlined first. */
__attribute__((always_inline)) static inline void prefetch_symbol_after(SymbolSpan symbols, size_t at)
{
    enum { AHEAD = 40 };

    if (at + AHEAD < symbols.count) {
        __builtin_prefetch(symbols.items[at + AHEAD]);
        __builtin_prefetch(&symbols.items[at + AHEAD]->kind);
    }
}

__attribute__((always_inline)) static inline void prefetch_after(SymbolSpan symbols, size_t at)
{
    enum { NAMES_AHEAD = 16 };

    prefetch_symbol_after(symbols, at);
    if (at + NAMES_AHEAD < symbols.count)
        __builtin_prefetch(symbols.items[at + NAMES_AHEAD]->name.text);
}

typedef struct {
    SymbolSpan by_name, by_value;
} PublicLists;

PublicLists list_publics(const Linker *lk, SymbolFilter *is_wanted);

#endif
