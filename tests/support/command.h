/* Runs mzlink's tools on the memory host. */
#ifndef TESTS_COMMAND_H
#define TESTS_COMMAND_H

#include "linker/cli/tools.h"
#include "tests/support/memory_host.h"

/* Splits at blanks as a shell would: 'single quotes' keep blanks, and go. The result ends in NULL. */
char **split_command(Arena *arena, const char *command, int *argc);

/* Runs a command such as "link a+b,out;" after memory_reset, and gives its status. Aborts if it leaks. */
int run_command(MemoryHost *m, const char *command);
int run_command_with_check(MemoryHost *m, const char *command, CheckPass *check);

static inline const char *printed_output(MemoryHost *m)
{
    return buffer_string(&m->out);
}

static inline const char *printed_errors(MemoryHost *m)
{
    return buffer_string(&m->err);
}

#endif
