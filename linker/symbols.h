/* The symbol table, and the rules by which definitions and references meet. */
#ifndef LINKER_SYMBOLS_H
#define LINKER_SYMBOLS_H

#include "linker/model.h"

static inline Symbol *intern(Linker *lk, Bytes text)
{
    return names_intern(&lk->symbols, text);
}

void enter_standard_names(Linker *lk);
void turn_on_dosseg(Linker *lk);

Symbol *local_symbol(Linker *lk, const Module *module, Bytes name);

/* `definition` gives the kind, module, piece, group, offset and frame. A second definition is judged later. */
void define_symbol(Linker *lk, Symbol *symbol, const Symbol *definition);

/* Takes the place of whatever the symbol was. */
void set_definition(Symbol *symbol, const Symbol *definition);

/* Notes for /CODEVIEW that the module being read defines the symbol. */
void list_for_debugger(Linker *lk, const Symbol *symbol, uint16_t type_index);

/* An ordinary reference: something must define the symbol. `referrer` is NULL for the linker. */
void want_symbol(Linker *lk, Symbol *symbol, Module *referrer);

void declare_weak(Linker *lk, Symbol *symbol, Symbol *fallback, bool lazy);
void declare_alias(Linker *lk, Symbol *symbol, Symbol *substitute);

/* Reports L2025, or `message`, naming both definitions. */
void report_duplicate(Linker *lk, MessageId message, const Symbol *first, const Module *again);

/* Data may stand for a communal of its name, but code may not. */
void check_communal_definition(Linker *lk, const Symbol *symbol, const Symbol *definition, const Module *declarer);

#endif
