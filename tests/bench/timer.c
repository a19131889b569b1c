/* Times whole processes, taking turns, so that a slow spell of the machine falls on all of them alike.
 *
 *     timer ROUNDS {FOLDER STALE COUNT ARGUMENT...}...
 *
 * Each command runs in its FOLDER, after the file STALE (if not empty) is removed. Each run prints a line:
 * the command's number, nanoseconds, peak KiB, and the exit status or the negated signal.
 *
 * Linux counts the memory of the process that calls exec into the child's peak. This program is tiny and keeps no
 * results, so the peak is the command's own; from Python it would be Python's. */
#define _GNU_SOURCE
#include "tests/support/random.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_COMMANDS = 32, FIELDS_BEFORE_ARGUMENTS = 3 };

typedef struct {
    const char *folder;
    const char *stale;
    char **arguments;
} Command;

static _Noreturn void fail(const char *what)
{
    perror(what);
    exit(2);
}

static long long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* Returns how many commands there are, or 0 if the words are malformed. */
static int parse_commands(char **words, char **end, Command *commands)
{
    int count = 0;

    while (words < end) {
        long left = end - words - FIELDS_BEFORE_ARGUMENTS;
        long size = left > 0 ? strtol(words[2], NULL, 10) : 0;
        if (size < 1 || size > left || count == MAX_COMMANDS)
            return 0;
        commands[count++] = (Command){words[0], words[1], words + FIELDS_BEFORE_ARGUMENTS};
        words[0] = NULL; /* ends the arguments of the command before */
        words += FIELDS_BEFORE_ARGUMENTS + size;
    }
    return count;
}

/* Points the standard streams, which the commands inherit, at nothing, and returns the real output. */
static FILE *silence_commands(void)
{
    FILE *results = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

    if (!results || nothing < 0)
        fail("timer");
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
    return results;
}

static bool time_command(const Command *command, int number, FILE *results)
{
    pid_t child = 0;
    int status = 0;
    struct rusage usage;

    if (chdir(command->folder) != 0 || (*command->stale && unlink(command->stale) != 0 && errno != ENOENT))
        return false;
    long long start = now();
    if (posix_spawn(&child, command->arguments[0], NULL, NULL, command->arguments, environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0)
        return false;
    long long elapsed = now() - start;
    fprintf(results, "%d %lld %ld %d\n", number, elapsed, usage.ru_maxrss,
            WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
    return true;
}

int main(int argc, char **argv)
{
    Command commands[MAX_COMMANDS];
    int count = argc > 2 ? parse_commands(argv + 2, argv + argc, commands) : 0;

    if (count == 0) {
        fputs("usage: timer ROUNDS {FOLDER STALE COUNT ARGUMENT...}...\n", stderr);
        return 2;
    }
    long rounds = strtol(argv[1], NULL, 10);
    FILE *results = silence_commands();
    /* A command inherits the caches of the one before it, so each round has an order of its own. */
    Random random = {1};
    int order[MAX_COMMANDS] = {0};
    for (long round = 0; round < rounds; round++) {
        for (int number = 0; number < count; number++) {
            uint32_t place = random_below(&random, (uint32_t)number + 1);
            order[number] = order[place];
            order[place] = number;
        }
        for (int turn = 0; turn < count; turn++)
            if (!time_command(&commands[order[turn]], order[turn], results))
                return 2;
    }
    return fclose(results) == 0 ? 0 : 2;
}
