/* Writes the parts of a library as Microsoft LIB 3.10 does, into zeroed memory that the caller provides. */
#ifndef OMF_WRITER_H
#define OMF_WRITER_H

#include "omf/dictionary.h"

enum { OMF_MIN_PAGE_SIZE = 16, OMF_MAX_PAGE_SIZE = 32768, OMF_MAX_NAME = 255 };

/* The comment that follows a module's header in a library, and names it there. */
size_t omf_libmod_size(OmfBytes name);
void omf_write_libmod(uint8_t *out, OmfBytes name);

/* Where the dictionary begins, if the last module's page ends at `modules_end`. */
size_t omf_dictionary_offset(size_t modules_end);

/* Writes the header, and the record that pads from the modules to the dictionary.
 * LIB leaves in that record whether it sorted the names by case, which nothing reads. */
void omf_write_library_frame(uint8_t *file, const OmfLibrary *library, size_t modules_end, bool sorted_by_case);

/* The number of blocks that LIB gives to `count` names of `total_size` characters. They may not all fit. */
size_t omf_dictionary_blocks_for(size_t count, size_t total_size);

/* The first number of blocks, from `least` on, in which every search visits all blocks. */
size_t omf_usable_block_count(size_t least);

void omf_start_dictionary(uint8_t *dictionary, uint16_t blocks);

/* False if no block has room. */
bool omf_dictionary_insert(uint8_t *dictionary, uint16_t blocks, OmfDictionaryEntry entry);

typedef struct {
    uint16_t page;
    size_t need_count;
    const uint16_t *needs; /* module numbers */
} OmfExtendedEntry;

/* 0 if the table would not fit in one record. */
size_t omf_extended_size(const OmfExtendedEntry *modules, size_t count);
void omf_write_extended(uint8_t *out, const OmfExtendedEntry *modules, size_t count);

#endif
