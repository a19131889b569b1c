/* Communal variables: uninitialised data that any number of modules declare, and the linker allocates. */
#ifndef LINKER_COMMUNAL_H
#define LINKER_COMMUNAL_H

#include "linker/model.h"

void declare_communal(Linker *lk, Symbol *symbol, const OmfStorage *storage);

#endif
