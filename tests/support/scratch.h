/* An arena for a test's own needs, apart from the one of the program under test. */
#ifndef TESTS_SCRATCH_H
#define TESTS_SCRATCH_H

#include "linker/support/buffer.h"

Arena *new_scratch(void);
void free_scratch(Arena *arena);

/* For what a test cannot go on without: aborts with the system's reason. */
#define must(succeeded, what) ((succeeded) ? (void)0 : abort_for(what))
_Noreturn void abort_for(const char *what);

/* Appends the words of `text`, which blanks separate. */
void split_words(Arena *arena, const char *text, Strings *words);

char *join_words(Arena *arena, const Strings *words);

void sort_strings(Strings *strings);

#endif
