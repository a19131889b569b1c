/* Runs a link, or hands one with --check over to mzinspect. */
#include "linker/cli/invocation.h"

static char *modifiable(Context *cx, const char *text)
{
    return string_of(cx->arena, bytes_of(text));
}

void run_link(Context *cx, Invocation *call, const Options *options)
{
    if (!options->check || call->check) {
        link_program(cx, options, options->check ? call->check : NULL);
        return;
    }
    const char *first[] = {"mzinspect", HAND_OVER_ARGUMENT, call->tool, buffer_string(&call->console.answers)};
    char **arguments = NEW_ARRAY(cx->arena, char *, COUNT_OF(first) + call->argc + 1);

    for (size_t i = 0; i < COUNT_OF(first) + call->argc; i++)
        arguments[i] = i < COUNT_OF(first) ? modifiable(cx, first[i]) : call->argv[i - COUNT_OF(first)];
    FATAL(cx, MSG_NO_CHECKER, NULL, "--check needs the program mzinspect, beside mzlink or on the PATH: %s",
          strerror(cx->host->hand_over(cx->host, "mzinspect", arguments)));
}
