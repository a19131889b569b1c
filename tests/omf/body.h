/* Cursors over record bodies that are written as string literals. */
#ifndef TESTS_OMF_BODY_H
#define TESTS_OMF_BODY_H

#include "omf/cursor.h"
#include "tests/support/unit.h"

#define OMF_LITERAL(text) ((OmfBytes){(const uint8_t *)(text), sizeof(text) - 1})
#define BODY(text) omf_cursor(OMF_LITERAL(text))
#define WIDE_BODY(text) widened(BODY(text))

static inline OmfCursor widened(OmfCursor c)
{
    c.wide = true;
    return c;
}

#define assert_all_read(cursor)                                                                                        \
    do {                                                                                                               \
        assert_int_equal((cursor).error, OMF_OK);                                                                      \
        assert_int_equal(omf_left(&(cursor)), 0);                                                                      \
    } while (0)

#endif
