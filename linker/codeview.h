/* /CODEVIEW: the NB00 debug data that LINK appends to a program. */
#ifndef LINKER_CODEVIEW_H
#define LINKER_CODEVIEW_H

#include "linker/model.h"

void put_codeview(Linker *lk, Buffer *out);

#endif
