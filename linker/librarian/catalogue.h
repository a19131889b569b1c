/* What a library holds: its modules in order, and which of them answers for each name. */
#ifndef LIBRARIAN_CATALOGUE_H
#define LIBRARIAN_CATALOGUE_H

#include "linker/librarian/member.h"
#include "linker/support/sort.h"

typedef struct {
    Name name;
    uint32_t member;
    const NameUse *definition; /* NULL for a module's own entry, which is its name and '!' */
    bool has_cancelled;        /* for the extended dictionary */
} CatalogueEntry;

typedef struct {
    Members members;
    NameTable entries;
    const SortEntry *by_name; /* the entries' numbers */
    bool sorted_by_case;
} Catalogue;

/* The first definition of a name counts, and a second is warned of. */
Catalogue make_catalogue(Context *cx, Members members, bool exact_case, bool sort_by_case);

static inline const CatalogueEntry *entry_by_name(const Catalogue *catalogue, size_t place)
{
    return names_entry(&catalogue->entries, catalogue->by_name[place].item);
}

typedef struct {
    uint32_t page_size; /* raised as far as the modules need */
    bool case_sensitive, no_extended_dictionary;
} LibraryForm;

/* The library's file. Sets each module's `offset`. More than the format can hold is a fatal error. */
Bytes build_library(Context *cx, const Catalogue *catalogue, LibraryForm form);

Bytes build_listing(Arena *arena, const Catalogue *catalogue);

#endif
