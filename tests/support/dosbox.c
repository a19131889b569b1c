/* Runs a DOS program in headless DOSBox, through dosbox.sh. */
#define _GNU_SOURCE
#include "tests/support/dosbox.h"

#include "tests/support/disk.h"
#include "tests/support/process.h"

#include <limits.h>
#include <stdlib.h>

DosResult run_in_dosbox(Arena *arena, DosProgram program)
{
    Process process = {.folder = make_temporary_folder(arena)};
    char script[PATH_MAX];

    must(realpath("tests/support/dosbox.sh", script) != NULL, "tests/support/dosbox.sh");
    save_file(arena, path_in(arena, process.folder, upper_string(arena, program.name)), program.bytes);
    const char *arguments[] = {script, program.command ? program.command : program.name,
                               program.before ? program.before : "", program.config ? program.config : ""};
    process.arguments = (Strings){.items = arguments, .count = COUNT_OF(arguments)};

    DosResult result = {run_process(arena, &process).printed, -1};
    Bytes printed = load_file(arena, path_in(arena, process.folder, "PRINTED"));
    Bytes status = load_file(arena, path_in(arena, process.folder, "STATUS"));
    if (printed.data && status.size > 0)
        result = (DosResult){(const char *)printed.data, (int)strtol((const char *)status.data, NULL, 10)};
    remove_folder(process.folder);
    return result;
}
