/* Runs a real program and collects what it prints. */
#define _GNU_SOURCE
#include "tests/support/process.h"

#include "tests/support/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

const char *built_path(Arena *arena, const char *name)
{
    const char *build = getenv("BUILD");
    char absolute[PATH_MAX];

    must(realpath(build ? build : "build", absolute) != NULL, "the build folder");
    return path_in(arena, absolute, name);
}

/* Gives the end that the program reads. A terminal's other end must stay open, and is left in `*master`. */
static int open_input(const Process *process, int *master)
{
    int ends[2];
    char name[PATH_MAX];

    if (process->input_is_terminal) {
        ends[1] = *master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
        must(ends[1] >= 0 && unlockpt(ends[1]) == 0 && ptsname_r(ends[1], name, sizeof name) == 0, "terminal");
        ends[0] = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC);
        must(ends[0] >= 0, name);
    } else {
        must(pipe2(ends, O_CLOEXEC) == 0, "pipe");
    }
    if (process->input.size > 0)
        must(write(ends[1], process->input.data, process->input.size) == (ssize_t)process->input.size, "input");
    if (!process->input_is_terminal)
        close(ends[1]);
    return ends[0];
}

/* env and timeout do the work of changing folder, setting variables and keeping watch. */
static char **whole_command(Arena *arena, const Process *process)
{
    Strings words = {0};

    split_words(arena, "timeout --foreground -s KILL 60 env -u LIB -u LINK -u TERM -C", &words);
    PUSH(arena, words, process->folder ? process->folder : ".");
    for (size_t i = 0; i < process->variables.count; i++)
        PUSH(arena, words, process->variables.items[i]);
    for (size_t i = 0; i < process->arguments.count; i++)
        PUSH(arena, words, process->arguments.items[i]);
    PUSH(arena, words, NULL);
    return arena_copy(arena, words.items, words.count * sizeof *words.items);
}

ProcessResult run_process(Arena *arena, const Process *process)
{
    char **command = whole_command(arena, process);
    posix_spawn_file_actions_t actions;
    int master = -1;
    int input = open_input(process, &master);
    int output[2];
    int status = 0;
    pid_t child = 0;

    must(pipe2(output, O_CLOEXEC) == 0, "pipe");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDERR_FILENO);
    errno = posix_spawnp(&child, command[0], &actions, NULL, command, environ);
    must(errno == 0, command[0]);
    posix_spawn_file_actions_destroy(&actions);
    close(input);
    close(output[1]);

    Bytes printed = load_descriptor(arena, output[0]);
    must(waitpid(child, &status, 0) == child, "waitpid");
    if (master >= 0)
        close(master);
    return (ProcessResult){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                           (const char *)printed.data};
}
