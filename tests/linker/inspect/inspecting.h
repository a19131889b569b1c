/* Runs mzinspect on the memory host, and reads its answers. */
#ifndef TESTS_INSPECTING_H
#define TESTS_INSPECTING_H

#include "linker/inspect/inspect.h"
#include "tests/support/command.h"
#include "tests/support/disk.h"
#include "tests/support/rig.h"
#include "tests/support/unit.h"

#include <jansson.h>

/* Takes the arguments alone, and gives the status. */
static inline int inspect(MemoryHost *m, const char *arguments)
{
    int argc = 0;
    char **argv = split_command(m->arena, join_strings(m->arena, "mzinspect ", arguments), &argc);

    memory_reset(m);
    int status = run_inspect(&m->host, argc, argv);
    assert_null(memory_leak(m));
    return status;
}

/* What it prints, with each run of blanks made one. It must give that status. */
static inline const char *answer(MemoryHost *m, int status, const char *arguments)
{
    Buffer squeezed = {.arena = m->arena};

    assert_int_equal(inspect(m, arguments), status);
    for (const char *at = printed_output(m); *at; at++)
        if (*at != ' ' || (at[1] != ' ' && squeezed.size && squeezed.data[squeezed.size - 1] != '\n'))
            put_byte(&squeezed, (uint8_t)*at);
    return buffer_string(&squeezed);
}

/* The last output as Jansson reads it, which checks that it is JSON. The caller frees it. */
static inline json_t *printed_json(MemoryHost *m)
{
    json_error_t error;
    json_t *json = json_loads(printed_output(m), JSON_REJECT_DUPLICATES, &error);

    if (!json)
        fail_msg("%s in:\n%s", error.text, printed_output(m));
    assert_int_equal(json_integer_value(json_object_get(json, "version")), 1);
    return json;
}

/* The answer with --json, on one line and with ' for ". */
static inline const char *json_answer(MemoryHost *m, int status, const char *arguments)
{
    assert_int_equal(inspect(m, join_strings(m->arena, arguments, " --json")), status);
    json_decref(printed_json(m));
    char *text = string_of(m->arena, buffer_bytes(&m->out));
    for (char *at = text; *at; at++)
        *at = (char)(*at == '"' ? '\'' : *at == '\n' ? ' ' : *at);
    return text;
}

/* Copies one of maps/ to the memory host as a.map, and gives its text. */
static inline const char *use_map(MemoryHost *m, const char *name)
{
    Bytes text = load_file(m->arena, path_in(m->arena, "tests/linker/inspect/maps", name));

    memory_put(m, "a.map", text);
    return (const char *)text.data;
}

static inline const char *replaced(MemoryHost *m, const char *text, const char *old, const char *new)
{
    Buffer out = {.arena = m->arena};

    assert_contains(text, old);
    for (const char *found; (found = strstr(text, old)) != NULL; text = found + strlen(old))
        put_format(&out, "%.*s%s", (int)(found - text), text, new);
    put_string(&out, text);
    return buffer_string(&out);
}

static inline void assert_refused(MemoryHost *m, const char *arguments, const char *reason)
{
    assert_int_equal(inspect(m, arguments), 2);
    assert_contains(printed_errors(m), reason);
    assert_string_equal(printed_output(m), "");
}

#endif
