/* Real files and folders, for tests that run programs. */
#define _GNU_SOURCE
#include "tests/support/disk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

char *path_in(Arena *arena, const char *folder, const char *name)
{
    return format_string(arena, "%s/%s", folder, name);
}

const char *make_temporary_folder(Arena *arena)
{
    const char *base = getenv("TMPDIR");
    char *path = path_in(arena, base && *base ? base : "/tmp", "mzlink-test-XXXXXX");

    must(mkdtemp(path) != NULL, path);
    return path;
}

static void make_parent(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');

    if (slash && slash != path)
        make_folder(arena, arena_copy(arena, path, (size_t)(slash - path)));
}

void make_folder(Arena *arena, const char *path)
{
    if (access(path, F_OK) == 0)
        return;
    make_parent(arena, path);
    must(mkdir(path, 0777) == 0 || errno == EEXIST, path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void remove_folder(const char *path)
{
    must(nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0, path);
}

Bytes load_descriptor(Arena *arena, int descriptor)
{
    Buffer all = {.arena = arena};
    uint8_t part[4096];

    for (ssize_t size; (size = read(descriptor, part, sizeof part)) != 0;) {
        must(size > 0, "read");
        put_bytes(&all, (Bytes){part, (size_t)size});
    }
    close(descriptor);
    return (Bytes){(const uint8_t *)buffer_string(&all), all.size};
}

Bytes load_file(Arena *arena, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    must(descriptor >= 0 || errno == ENOENT, path);
    return descriptor < 0 ? (Bytes){0} : load_descriptor(arena, descriptor);
}

void save_file(Arena *arena, const char *path, Bytes bytes)
{
    make_parent(arena, path);
    FILE *file = fopen(path, "wbe");

    must(file != NULL, path);
    must((bytes.size == 0 || fwrite(bytes.data, bytes.size, 1, file) == 1) && fclose(file) == 0, path);
}

static void add_files(Arena *arena, const char *folder, const char *prefix, Strings *files)
{
    DIR *entries = opendir(folder);

    must(entries != NULL || errno == ENOENT, folder);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries)) != NULL;) {
        const char *path = path_in(arena, folder, entry->d_name);
        const char *name = join_strings(arena, prefix, entry->d_name);
        struct stat status;
        must(lstat(path, &status) == 0, path);
        if (!S_ISDIR(status.st_mode))
            PUSH(arena, *files, name);
        else if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            add_files(arena, path, path_in(arena, name, ""), files);
    }
    closedir(entries);
}

Strings files_below(Arena *arena, const char *folder)
{
    Strings files = {0};

    add_files(arena, folder, "", &files);
    sort_strings(&files);
    return files;
}
