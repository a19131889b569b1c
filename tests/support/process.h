/* Runs a real program and collects what it prints. Safe to call from several threads. */
#ifndef TESTS_PROCESS_H
#define TESTS_PROCESS_H

#include "tests/support/scratch.h"

typedef struct {
    Strings arguments; /* the program first: an absolute path, or a name on PATH */
    const char *folder;
    Strings variables; /* "NAME=value", on top of ours, less those that steer mzlink */
    Bytes input;       /* at most a few KB */
    bool input_is_terminal;
} Process;

typedef struct {
    int status;          /* 128 + N after signal N; one that hangs is killed after a minute */
    const char *printed; /* standard output and error together */
} ProcessResult;

ProcessResult run_process(Arena *arena, const Process *process);

/* The absolute path of a file in the build folder, such as "bin/link". */
const char *built_path(Arena *arena, const char *name);

#endif
