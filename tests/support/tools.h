/* What the tests of lib, exe2bin and tlink share. */
#ifndef TESTS_TOOLS_H
#define TESTS_TOOLS_H

#include "omf/dictionary.h"
#include "tests/support/command.h"
#include "tests/support/object.h"
#include "tests/support/rig.h"

/* Both show what was printed when they fail. */
#define assert_silent(m, command)                                                                                      \
    do {                                                                                                               \
        int status_ = run_command(m, command);                                                                         \
        assert_string_equal(printed_errors(m), "");                                                                    \
        assert_int_equal(status_, 0);                                                                                  \
    } while (0)

#define assert_says(m, command, status, part)                                                                          \
    do {                                                                                                               \
        int status_ = run_command(m, command);                                                                         \
        assert_contains(printed_errors(m), part);                                                                      \
        assert_int_equal(status_, status);                                                                             \
    } while (0)

#define assert_same_bytes(a, b) assert_true((a).size > 0 && bytes_equal(a, b))

/* A module with one segment, and the publics and externals in two lists of words. */
TestObject begin_module(MemoryHost *m, const char *name, const char *publics, const char *externals);
Bytes put_module(MemoryHost *m, const char *path, const char *publics, const char *externals);

/* A copy, which later runs leave alone. */
Bytes keep_file(MemoryHost *m, const char *path);

OmfLibrary library_at(MemoryHost *m, const char *path);

/* 0 if the dictionary lacks the name. */
uint16_t page_in(const OmfLibrary *library, const char *name);

/* The modules in the library's listing, in order, with a blank after each. */
const char *modules_of(MemoryHost *m, const char *library);

#endif
