/* A library's dictionary: the hash table from a name to the page of the module that defines it. */
#ifndef OMF_DICTIONARY_H
#define OMF_DICTIONARY_H

#include "omf/library.h"

/* A block starts with its buckets; the byte after them is half the offset of its free space. */
enum { OMF_DICTIONARY_BUCKETS = 37, OMF_DICTIONARY_BLOCK_FULL = 0xFF };

/* Where the search for a name begins, and how it steps. */
typedef struct {
    uint16_t block, block_step, bucket, bucket_step;
} OmfProbe;

typedef struct {
    OmfBytes name; /* empty for an empty bucket */
    uint16_t page;
} OmfDictionaryEntry;

typedef struct {
    uint16_t page; /* 0 if the name is not there */
    uint32_t probes;
} OmfLookup;

/* `blocks` must not be 0. */
OmfProbe omf_dictionary_probe(OmfBytes name, uint16_t blocks);

OmfError omf_dictionary_entry(const OmfLibrary *library, uint16_t block, unsigned bucket, OmfDictionaryEntry *out);

/* Goes through the symbols, passing over module names and damaged entries. `*place` starts at 0. */
bool omf_next_dictionary_symbol(const OmfLibrary *library, uint32_t *place, OmfBytes *name);

OmfError omf_dictionary_find(const OmfLibrary *library, OmfBytes name, bool exact_case, OmfLookup *out);

#endif
