/* Runs a link. pipeline.c has the order of the passes, and model.h what they work on. */
#ifndef LINKER_LINKER_H
#define LINKER_LINKER_H

#include "linker/model.h"

/* Runs on the finished image, even after errors, and before anything is written. */
typedef void CheckPass(Linker *lk);

/* `check` may be NULL. Errors are reported in `cx`. */
void link_program(Context *cx, const Options *options, CheckPass *check);

#endif
