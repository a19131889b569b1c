/* The mzlink program. */
#include "linker/cli/tools.h"

int main(int argc, char **argv)
{
    Host host = native_host();
    return run_tool(&host, argc, argv, NULL);
}
