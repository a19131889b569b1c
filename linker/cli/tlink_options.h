/* TLINK's options, and what each sets. */
#ifndef CLI_TLINK_OPTIONS_H
#define CLI_TLINK_OPTIONS_H

#include "linker/cli/link_options.h"

typedef struct {
    LinkSettings link;
    bool no_map, wants_debug_data;
} TlinkSettings;

extern const DosOptionTable tlink_option_table;
extern const char tlink_help[];

/* Respells a word so that each '/' in it can only start an option or belong to a file's name. */
const char *respell_tlink_word(Context *cx, const char *word);

/* A faulty option is a fatal error. */
void apply_tlink_options(Context *cx, TlinkSettings *settings, Bytes options);

#endif
