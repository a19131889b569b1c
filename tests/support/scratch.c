/* An arena for a test's own needs, and small helpers on it. */
#include "tests/support/scratch.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    Arena arena;
    Host host;
} Scratch;

void abort_for(const char *what)
{
    perror(what);
    abort();
}

static void *reserve_or_abort(Host *host, size_t size)
{
    void *start = native_host().reserve(host, size);

    must(start != NULL, "scratch memory");
    return start;
}

Arena *new_scratch(void)
{
    Scratch *scratch = malloc(sizeof *scratch);

    must(scratch != NULL, "scratch memory");
    *scratch = (Scratch){.arena = {.host = &scratch->host}, .host = native_host()};
    scratch->host.reserve = reserve_or_abort;
    scratch->host.region_size = 256 << 10; /* under ASan, giving a region back costs time by its size */
    return &scratch->arena;
}

void free_scratch(Arena *arena)
{
    arena_release(arena);
    free(arena);
}

void split_words(Arena *arena, const char *text, Strings *words)
{
    while (*(text += strspn(text, " "))) {
        size_t size = strcspn(text, " ");
        PUSH(arena, *words, arena_copy(arena, text, size));
        text += size;
    }
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void sort_strings(Strings *strings)
{
    if (strings->count > 0)
        qsort(strings->items, strings->count, sizeof *strings->items, compare_strings);
}

char *join_words(Arena *arena, const Strings *words)
{
    Buffer text = {.arena = arena};

    for (size_t i = 0; i < words->count; i++)
        put_format(&text, "%s%s", i ? " " : "", words->items[i]);
    return buffer_string(&text);
}
