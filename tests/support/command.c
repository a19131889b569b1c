/* Runs mzlink's tools on the memory host. */
#include "tests/support/command.h"

#include <stdio.h>
#include <stdlib.h>

char **split_command(Arena *arena, const char *command, int *argc)
{
    char **argv = NEW_ARRAY(arena, char *, strlen(command) + 1);

    for (*argc = 0; *(command += strspn(command, " "));) {
        Buffer word = {.arena = arena};
        for (bool quoted = false; *command && (quoted || *command != ' '); command++) {
            if (*command == '\'')
                quoted = !quoted;
            else
                put_byte(&word, (uint8_t)*command);
        }
        argv[(*argc)++] = buffer_string(&word);
    }
    return argv;
}

int run_command_with_check(MemoryHost *m, const char *command, CheckPass *check)
{
    int argc = 0;
    char **argv = split_command(m->arena, command, &argc);

    memory_reset(m);
    int status = run_tool(&m->host, argc, argv, check);
    if (memory_leak(m)) {
        fprintf(stderr, "after \"%s\", %s\n", command, memory_leak(m));
        abort();
    }
    return status;
}

int run_command(MemoryHost *m, const char *command)
{
    return run_command_with_check(m, command, NULL);
}
