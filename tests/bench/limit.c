/* The least that a linker must do: read its inputs, and safely replace its outputs with files of the right size.
 *
 *     limit INPUT... -- {OUTPUT SIZE}...
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LARGEST_READ = 128 * 1024, /* a larger input is cheaper to map */
    PAGE_BYTES = 4096,
    EXCHANGE = 2, /* RENAME_EXCHANGE, for which musl has no wrapper */
};

static bool touch_mapped(int file, size_t size)
{
    const volatile char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);

    if (bytes == MAP_FAILED)
        return false;
    for (size_t at = 0; at < size; at += PAGE_BYTES)
        (void)bytes[at];
    return true;
}

/* Each input gets fresh memory, since a linker needs all of them until it ends. */
static bool read_input(const char *path, char **room)
{
    struct stat status;
    int file = open(path, O_RDONLY);

    if (file < 0 || fstat(file, &status) != 0)
        return false;
    size_t size = (size_t)status.st_size;
    if (size > LARGEST_READ)
        return touch_mapped(file, size) && close(file) == 0;
    bool whole = read(file, *room, size) == status.st_size;
    *room += size;
    return whole && close(file) == 0;
}

static char *reserve(size_t size)
{
    char *start = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

/* An exchange, because ext4 waits for the disk when a rename replaces a file. */
static bool write_output(const char *path, size_t size)
{
    static const char temporary[] = ".limit-output";
    const char *zeros = reserve(size);
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL, 0666);

    if (!zeros || file < 0 || write(file, zeros, size) != (ssize_t)size || close(file) != 0)
        return false;
    if (syscall(SYS_renameat2, AT_FDCWD, temporary, AT_FDCWD, path, EXCHANGE) == 0)
        return unlink(temporary) == 0;
    return rename(temporary, path) == 0;
}

static int fail(const char *path)
{
    perror(path);
    return 2;
}

int main(int argc, char **argv)
{
    char *room = reserve((size_t)argc * LARGEST_READ);
    int at = 1;

    if (!room)
        return fail("limit");
    for (; at < argc && strcmp(argv[at], "--") != 0; at++)
        if (!read_input(argv[at], &room))
            return fail(argv[at]);
    for (at++; at + 1 < argc; at += 2)
        if (!write_output(argv[at], strtoul(argv[at + 1], NULL, 10)))
            return fail(argv[at]);
    return 0;
}
