/* A job as one file, which is what libFuzzer keeps. */
#define _GNU_SOURCE
#include "tests/fuzz/fuzz.h"

static const char separator[] = "\n==> ";

Bytes encode_job(Arena *arena, const Job *job)
{
    Buffer out = {.arena = arena};

    put_format(&out, "%s\n", job->command);
    put_bytes(&out, job->input);
    for (size_t i = 0; i < job->files.count; i++) {
        put_format(&out, "%s%s\n", separator, job->files.items[i].name);
        put_bytes(&out, job->files.items[i].bytes);
    }
    return buffer_bytes(&out);
}

static Bytes take_until(Bytes *rest, const char *end)
{
    const uint8_t *found = rest->size ? memmem(rest->data, rest->size, end, strlen(end)) : NULL;
    Bytes taken = {rest->data, found ? (size_t)(found - rest->data) : rest->size};

    *rest = bytes_after(*rest, found ? taken.size + strlen(end) : taken.size);
    return taken;
}

/* The memory host can be given only names that a folder could hold. */
static bool is_plain_name(const char *name)
{
    const char *dot = strchr(name, '.');
    size_t size = strlen(name);

    return size > 0 && size < 100 && name[0] != '/' && name[size - 1] != '/' && !strstr(name, "//") && dot != name &&
           !(dot && (dot[-1] == '/' || strchr(dot, '/')));
}

static bool lies_in(const char *path, const char *folder)
{
    return bytes_start_with(bytes_of(path), bytes_of(folder)) && path[strlen(folder)] == '/';
}

/* One name cannot be both a file and a folder. */
static bool clashes(const char *name, const JobFiles *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (lies_in(name, files->items[i].name) || lies_in(files->items[i].name, name))
            return true;
    return false;
}

Job decode_job(Arena *arena, Bytes bytes)
{
    Job job = {.command = string_of(arena, take_until(&bytes, "\n"))};

    job.input = take_until(&bytes, separator);
    while (bytes.size > 0) {
        JobFile file = {.name = string_of(arena, take_until(&bytes, "\n"))};
        file.bytes = take_until(&bytes, separator);
        if (is_plain_name(file.name) && !clashes(file.name, &job.files))
            PUSH(arena, job.files, file);
    }
    return job;
}
