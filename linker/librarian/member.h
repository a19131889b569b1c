/* The modules of an object file or library, as the librarian sees them: bytes to copy, and the names within. */
#ifndef LIBRARIAN_MEMBER_H
#define LIBRARIAN_MEMBER_H

#include "linker/support/input.h"

typedef enum {
    USE_DEFINES,
    USE_SHARES, /* defines it in a way that other modules may repeat, as a COMDAT does */
    USE_NEEDS,
    USE_NOTHING,
} UseKind;

typedef struct {
    Bytes name;
    UseKind kind;
} NameUse;

typedef struct {
    Bytes name;
    const char *path;
    Bytes header, label, body; /* its first record; the LIBMOD comment, if it has one; the rest */
    const NameUse *uses;       /* in the order of the records */
    size_t use_count;
    uint64_t segment_bytes;
    size_t offset; /* in its library */
    bool removed;
} Member;

typedef VECTOR(Member *) Members;

typedef struct {
    Input input;
    Members members;
    uint32_t page_size; /* 0 for an object file */
    bool case_sensitive;
} MemberFile;

/* An object file's first module is named after the file, as `typed`. Gives false after reporting what is wrong. */
bool read_members(Context *cx, const char *typed, const Input *input, MemberFile *out);

#endif
