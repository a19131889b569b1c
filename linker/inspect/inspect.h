/* The whole of mzinspect, on any host. */
#ifndef INSPECT_INSPECT_H
#define INSPECT_INSPECT_H

#include "linker/support/host.h"

/* `argv[0]` is the program's name. Gives the exit status. */
int run_inspect(Host *host, int argc, char **argv);

#endif
