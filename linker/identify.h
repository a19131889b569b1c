/* Recognises files that people hand to a DOS linker by mistake. */
#ifndef LINKER_IDENTIFY_H
#define LINKER_IDENTIFY_H

#include "linker/support/bytes.h"

/* What the file is and what to do about it, or NULL if it begins as an OMF object does. */
const char *why_not_an_object(Bytes file);

#endif
