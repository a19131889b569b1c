/* Bounds-checked reading of OMF's field types.
 * A failed read gives 0 and leaves its reason in `error`, so a parser checks once, at the end. */
#ifndef OMF_CURSOR_H
#define OMF_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    OMF_OK,
    OMF_TRUNCATED,
    OMF_CUT_RECORD,
    OMF_EMPTY_RECORD,
    OMF_BAD_NUMBER,
    OMF_BAD_FIELD,
    OMF_BAD_METHOD,
    OMF_UNDEFINED_THREAD,
    OMF_TOO_DEEP,
    OMF_BAD_LIBRARY_HEADER,
    OMF_CUT_LIBRARY,
    OMF_BAD_DICTIONARY,
} OmfError;

/* Borrowed from the file. Names are not NUL-terminated. */
typedef struct {
    const uint8_t *data;
    size_t size;
} OmfBytes;

typedef struct {
    const uint8_t *at, *end;
    bool wide; /* offsets take 4 bytes */
    OmfError error;
} OmfCursor;

const char *omf_error_text(OmfError error);

static inline OmfCursor omf_cursor(OmfBytes bytes)
{
    return (OmfCursor){.at = bytes.data, .end = bytes.data + bytes.size};
}

static inline size_t omf_left(const OmfCursor *c)
{
    return (size_t)(c->end - c->at);
}

static inline bool omf_more(const OmfCursor *c)
{
    return c->at < c->end;
}

/* Keeps the first reason, and ends all further reading. */
static inline void omf_fail(OmfCursor *c, OmfError error)
{
    if (c->error == OMF_OK)
        c->error = error;
    c->at = c->end;
}

static inline OmfBytes omf_bytes(OmfCursor *c, size_t size)
{
    if (omf_left(c) < size) {
        omf_fail(c, OMF_TRUNCATED);
        size = 0;
    }
    OmfBytes bytes = {c->at, size};
    c->at += size;
    return bytes;
}

static inline OmfBytes omf_rest(OmfCursor *c)
{
    return omf_bytes(c, omf_left(c));
}

static inline uint8_t omf_u8(OmfCursor *c)
{
    OmfBytes b = omf_bytes(c, 1);
    return b.size ? b.data[0] : 0;
}

static inline uint16_t omf_u16(OmfCursor *c)
{
    OmfBytes b = omf_bytes(c, 2);
    return (uint16_t)(b.size ? b.data[0] | b.data[1] << 8 : 0);
}

static inline uint32_t omf_u32(OmfCursor *c)
{
    uint32_t low = omf_u16(c);
    return low | (uint32_t)omf_u16(c) << 16;
}

static inline uint32_t omf_offset(OmfCursor *c)
{
    return c->wide ? omf_u32(c) : omf_u16(c);
}

static inline uint16_t omf_index(OmfCursor *c)
{
    uint8_t first = omf_u8(c);
    return (uint16_t)(first & 0x80 ? (first & 0x7F) << 8 | omf_u8(c) : first);
}

static inline OmfBytes omf_name(OmfCursor *c)
{
    return omf_bytes(c, omf_u8(c));
}

#endif
