/* Objects that hold one letter each, so that a program's bytes spell out what was linked, and in which order. */
#ifndef TESTS_LETTERS_H
#define TESTS_LETTERS_H

#include "tests/support/command.h"
#include "tests/support/rig.h"

/* It defines the letter as a public, and refers to each letter of `needs`. 'a' also has the stack and the start. */
void put_letter(MemoryHost *m, const char *path, char letter, const char *needs);

/* `*state` is a MemoryHost that holds a.obj, b.obj and c.obj. */
#define letters_test(function) cmocka_unit_test_setup_teardown(function, set_up_letters, tear_down_host)
int set_up_letters(void **state);

/* The command must succeed in silence. `files` are all those that it writes, in sorted order, and they are then
 * removed. The first EXE among them must spell `letters`. */
#define assert_links(m, command, files, letters) check_link(m, command, files, letters, __FILE__, __LINE__)
void check_link(MemoryHost *m, const char *command, const char *files, const char *letters, const char *file, int line);

/* The command must end with status 2, change no file, and print `message` among its errors. */
#define assert_refused(m, command, message) check_refusal(m, command, message, __FILE__, __LINE__)
void check_refusal(MemoryHost *m, const char *command, const char *message, const char *file, int line);

#endif
