/* A library: its header, its modules, and the extended dictionary that lists which modules need which. */
#ifndef OMF_LIBRARY_H
#define OMF_LIBRARY_H

#include "omf/record.h"

enum { OMF_DICTIONARY_BLOCK_SIZE = 512 };

typedef struct {
    OmfBytes file;
    uint32_t page_size;
    bool case_sensitive;
    uint32_t dictionary_offset;
    uint16_t dictionary_blocks;
    OmfBytes extended; /* from its first (page, list) pair on; empty if there is none in Microsoft's form */
    uint16_t extended_modules;
} OmfLibrary;

bool omf_is_library(OmfBytes file);
OmfError omf_open_library(OmfBytes file, OmfLibrary *out);

/* The records from a page to the dictionary; none if the page lies outside the modules. The first module has page 1. */
OmfCursor omf_library_page(const OmfLibrary *library, uint32_t page);

/* The page that follows a module which ends at `module_end`. */
uint32_t omf_library_next_page(const OmfLibrary *library, const uint8_t *module_end);

/* False once the modules have ended. */
bool omf_library_has_module(const OmfLibrary *library, uint32_t page);

/* The extended dictionary numbers modules from 0, in the order of their pages. */
bool omf_extended_find(const OmfLibrary *library, uint16_t page, uint16_t *module);
uint16_t omf_extended_page(const OmfLibrary *library, uint16_t module);

/* The modules that `module` refers to directly. */
OmfCursor omf_extended_needs(const OmfLibrary *library, uint16_t module);
bool omf_next_extended_need(const OmfLibrary *library, OmfCursor *needs, uint16_t *module);

#endif
