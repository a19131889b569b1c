/* The librarian: changes, lists and takes apart OMF libraries, with the bytes of Microsoft LIB 3.10. */
#ifndef LIBRARIAN_LIBRARIAN_H
#define LIBRARIAN_LIBRARIAN_H

#include "linker/librarian/member.h"

/* Replacing is `remove` with `add`, and moving out is `remove` with `extract`. */
typedef struct {
    const char *name; /* as typed */
    bool remove, extract, add;
} Operation;

typedef enum { CASE_AS_MARKED, CASE_IGNORED, CASE_EXACT } CaseChoice;

typedef struct {
    VECTOR(Operation) operations;
    const char *listing_name, *output_name; /* NULL for none */
    uint32_t page_size;                     /* 0 keeps the library's */
    CaseChoice case_choice;
    bool no_extended_dictionary;
    bool agreed_to_create;
} LibrarianJob;

/* The library that a job works on. */
typedef struct {
    const char *name;
    bool exists;
    MemberFile file;
    size_t input_number;  /* in the context's inputs */
    NameTable members[2]; /* by name: in any case, and exactly */
} EditedLibrary;

/* The library as it is now, for understanding a command; another run may change it before the job has its turn.
 * One that does not exist comes back empty. One that cannot be read is a fatal error. */
EditedLibrary preview_library(Context *cx, const char *name);

/* The module that `-typed` or `*typed` means, or NULL. */
Member *find_member(const EditedLibrary *library, const char *typed, CaseChoice choice);

bool changes_library(const LibrarianJob *job);

/* Writes every file of the job, or after an error none. */
void run_librarian(Context *cx, const char *library_name, const LibrarianJob *job);

#endif
