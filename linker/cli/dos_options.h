/* Options in Microsoft's style: "/NAME:value", where any unique start of the name will do. */
#ifndef CLI_DOS_OPTIONS_H
#define CLI_DOS_OPTIONS_H

#include "linker/support/context.h"

typedef enum { VALUE_ANY, VALUE_NUMBER, VALUE_OPTIONAL_NUMBER } ValueKind;

typedef struct {
    const char *name;
    int id;
    ValueKind value;
    uint32_t most;
    MessageId out_of_range;
} DosOption;

typedef struct {
    const DosOption *option;
    Bytes typed, value;
    uint32_t number;
    MessageId fault; /* MESSAGE_COUNT if there is none */
} ParsedOption;

typedef struct {
    const DosOption *options;
    size_t count;
    size_t first_newer;                 /* options from here on never take over an abbreviation of those before */
    ParsedOption (*parse)(Bytes typed); /* NULL, or how to read options that are spelt in another style */
} DosOptionTable;

/* Takes the next "/option" off `text`. False at its end; a final lone '/' counts as nothing. */
bool next_dos_option(const DosOptionTable *table, Bytes *text, ParsedOption *out);

/* `typed` has no '/'. */
ParsedOption parse_dos_option(const DosOptionTable *table, Bytes typed);

/* Decimal, 0x hexadecimal, or octal after a 0. False if it is none of these, or passes 32 bits. */
bool parse_dos_number(Bytes text, uint32_t *number);

/* What is wrong with it, as a sentence. */
const char *option_fault_text(Context *cx, const DosOptionTable *table, const ParsedOption *parsed);

#endif
