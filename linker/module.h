/* Reads one module's records into the model. */
#ifndef LINKER_MODULE_H
#define LINKER_MODULE_H

#include "linker/model.h"

/* Reads one module from `records`, which it leaves after the MODEND. */
Module *load_module(Linker *lk, const File *file, OmfCursor *records, uint8_t overlay);

#endif
