/* Runs a DOS program in headless DOSBox. A run takes about a second, most of it spent waiting. */
#ifndef TESTS_DOSBOX_H
#define TESTS_DOSBOX_H

#include "tests/support/scratch.h"

typedef struct {
    const char *name; /* such as "out.exe" */
    Bytes bytes;
    const char *command; /* NULL for just the name; else such as "loadfix -64 out.exe arguments" */
    const char *before;  /* NULL, or DOS commands to run first, one a line */
    const char *config;  /* NULL, or lines for DOSBox's configuration, such as "[dos]\numb=false" */
} DosProgram;

typedef struct {
    const char *printed; /* if the program did not end, what DOSBox said */
    int exit_code;       /* -1 if it did not end */
} DosResult;

DosResult run_in_dosbox(Arena *arena, DosProgram program);

#endif
