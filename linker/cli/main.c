/* The mzlink program. */
#include "linker/cli/tools.h"

/* The process ends right after, and the system frees all its memory sooner than it does a part. */
static void leave_to_exit(Host *host, void *start, size_t size)
{
    (void)host;
    (void)start;
    (void)size;
}

int main(int argc, char **argv)
{
    Host host = native_host();

    host.release = leave_to_exit;
    return run_tool(&host, argc, argv, NULL);
}
