/* The programs in the mzlink binary, chosen by the name it is called by or by its first argument. */
#ifndef CLI_TOOLS_H
#define CLI_TOOLS_H

#include "linker/cli/invocation.h"

/* Gives the exit status. */
int run_tool(Host *host, int argc, char **argv, CheckPass *check);

#endif
