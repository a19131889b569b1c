/* Arguments that start with '-': those that every tool has, and a way for each to add its own. */
#ifndef CLI_UNIX_OPTIONS_H
#define CLI_UNIX_OPTIONS_H

#include "linker/cli/invocation.h"

typedef struct {
    Context *cx;
    const Invocation *call;
    size_t next;
    const char *current;
    const char *value; /* of the option that last matched */
} Arguments;

/* These test the current argument. A value may be attached ("-ofile", "--output=file") or be the next argument.
 * `short_name` may be NULL. */
bool is_flag(const Arguments *arguments, const char *name);
bool is_option_with_value(Arguments *arguments, const char *short_name, const char *long_name);

/* Gives false for an argument that it does not know. */
typedef bool UnixOptionHandler(Arguments *arguments, void *data);

/* Adds every other argument to `stream`. Gives false if --help, --version or --explain has answered, and the tool has
 * nothing more to do. `help` is printed before the lines on the common options. `handler` may be NULL. */
bool read_arguments(CommandStream *stream, const Invocation *call, const char *help, UnixOptionHandler *handler,
                    void *data);

void print_help(Context *cx, const char *help);

#endif
