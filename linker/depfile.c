/* --dependency-file: a rule for make that lists every file the link read. */
#include "linker/depfile.h"

#include "linker/support/paths.h"

/* Make has no way to quote some characters, and would read them as syntax or even as a command. */
static void put_path(Linker *lk, Buffer *out, const char *path, bool is_target)
{
    size_t length = strlen(path);

    if (strpbrk(path, "\n\r\t;=|") || path[length - 1] == ')')
        FATAL(lk->cx, MSG_CANNOT_WRITE, lk->options->dependency_file, "make cannot express the file name '%s'", path);
    for (; *path; path++) {
        if (strchr(" #:*?[", *path) || (*path == '%' && is_target))
            put_byte(out, '\\');
        else if (*path == '$')
            put_byte(out, '$');
        put_byte(out, (uint8_t)*path);
    }
}

/* Each input also gets an empty rule, so that make carries on when one is deleted. */
Bytes make_depfile(Linker *lk)
{
    const Context *cx = lk->cx;
    Buffer out = {.arena = lk->arena};

    put_path(lk, &out, host_spelling(lk->cx, lk->options->program_name), true);
    put_byte(&out, ':');
    for (size_t i = 0; i < cx->inputs.count; i++) {
        put_string(&out, " \\\n  ");
        put_path(lk, &out, cx->inputs.items[i].path, false);
    }
    put_byte(&out, '\n');
    for (size_t i = 0; i < cx->inputs.count; i++) {
        put_byte(&out, '\n');
        put_path(lk, &out, cx->inputs.items[i].path, true);
        put_string(&out, ":\n");
    }
    return buffer_bytes(&out);
}
