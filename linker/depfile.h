/* --dependency-file: a rule for make that lists every file the link read. */
#ifndef LINKER_DEPFILE_H
#define LINKER_DEPFILE_H

#include "linker/model.h"

Bytes make_depfile(Linker *lk);

#endif
