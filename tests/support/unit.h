/* cmocka, with the headers that it needs first, and assertions on Bytes and text. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include "linker/support/bytes.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A string literal as Bytes, with any NULs in it. */
#define LITERAL(text) ((Bytes){(const uint8_t *)(text), sizeof(text) - 1})

/* `actual` is anything with `data` and `size`; `literal` is a string literal. */
#define assert_bytes(actual, literal)                                                                                  \
    do {                                                                                                               \
        assert_int_equal((actual).size, sizeof(literal) - 1);                                                          \
        assert_memory_equal((actual).data, literal, sizeof(literal) - 1);                                              \
    } while (0)

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)

static inline void check_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if ((strstr(text, part) != NULL) == wanted)
        return;
    print_error("\"%s\" %s in:\n%s\n", part, wanted ? "is not" : "is", text);
    _fail(file, line);
}

#endif
