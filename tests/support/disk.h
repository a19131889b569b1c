/* Real files and folders, for tests that run programs. A failure aborts. */
#ifndef TESTS_DISK_H
#define TESTS_DISK_H

#include "tests/support/scratch.h"

char *path_in(Arena *arena, const char *folder, const char *name);

const char *make_temporary_folder(Arena *arena);
/* With the folders on the way. */
void make_folder(Arena *arena, const char *path);
void remove_folder(const char *path);

/* `data` is NULL if there is no such file; else a NUL follows the bytes. */
Bytes load_file(Arena *arena, const char *path);
/* Reads a descriptor to its end, and closes it. */
Bytes load_descriptor(Arena *arena, int descriptor);
/* Makes the folders on the way. */
void save_file(Arena *arena, const char *path, Bytes bytes);

/* The files below a folder, relative to it and sorted; none if it does not exist. */
Strings files_below(Arena *arena, const char *folder);

#endif
