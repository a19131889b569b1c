/* LINK's options, in both spellings, and what each sets. */
#ifndef CLI_LINK_OPTIONS_H
#define CLI_LINK_OPTIONS_H

#include "linker/cli/dos_options.h"
#include "linker/cli/unix_options.h"

typedef struct {
    Options options;
    bool wants_map, wants_help;
    const char *output, *map; /* from -o and --map, which override the fields */
    Strings libraries;        /* from -l and -L; they follow the field's */
    Strings paths;            /* all of these, since they show which folders the command uses */
} LinkSettings;

extern const DosOptionTable link_option_table;
extern const char link_help[];

/* A faulty option is a fatal error. */
void apply_link_options(Context *cx, LinkSettings *settings, Bytes options);

/* True if all the options are sound, and one is not LINK 3.65's. */
bool has_newer_option(Bytes options);

/* A UnixOptionHandler for LinkSettings. */
bool take_link_argument(Arguments *arguments, void *link_settings);

/* An item of the library field: a library, a folder, or nothing. */
void take_library(Context *cx, Options *options, const char *typed);

#endif
