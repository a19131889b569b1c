/* One call of a tool, and the commands that carry it out. */
#ifndef CLI_INVOCATION_H
#define CLI_INVOCATION_H

#include "linker/cli/stream.h"
#include "linker/linker.h"

/* The first argument of mzinspect when mzlink hands a link over to it. Its main passes such a call to run_tool. */
#define HAND_OVER_ARGUMENT "--link-and-check"

typedef struct {
    const char *tool;
    size_t argc; /* the tool's own arguments, without the program's name */
    char **argv;
    Console console;
    CheckPass *check; /* NULL in mzlink, which does not hold the decoder */
} Invocation;

/* What every front end of the linker ends with. Hands over to mzinspect if the options ask for a check. */
void run_link(Context *cx, Invocation *call, const Options *options);

/* Each gives the exit status that applies if it has reported no error. */
int link_command(Context *cx, Invocation *call);
int lib_command(Context *cx, Invocation *call);
int exe2bin_command(Context *cx, Invocation *call);
int tlink_command(Context *cx, Invocation *call);

#endif
