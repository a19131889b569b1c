/* TLINK's options: a letter or a few, in which case matters, and a final '-' to turn one off. */
#include "linker/cli/tlink_options.h"

#include "linker/support/paths.h"

const char tlink_help[] = "Links OMF objects and libraries into a DOS program, with Borland TLINK's command.\n"
                          "\n"
                          "  tlink [options] objects[,program[,map[,libraries]]]      tlink /m a b,out\n"
                          "  tlink @response-file\n"
                          "\n"
                          "Options start with / or -, and a final - turns one off.\n"
                          "TLINK.CFG, here or beside tlink, is read first; --config=FILE names another.\n"
                          "  /x                    write no map\n"
                          "  /m, /l, /s            list publics, source lines, or publics and modules in the map\n"
                          "  /t, /Tdc              write a COM or binary file\n"
                          "  /c                    make letter case matter in names\n"
                          "  /n                    ignore libraries that objects ask for\n"
                          "  /LFOLDER[;FOLDER]     look there for libraries and objects\n"
                          "  /e, /E                ignore, or use, extended dictionaries\n"
                          "  /i                    write uninitialised segments too\n"
                          "  /P[=N]                let neighbouring code segments share a frame\n"
                          "  /d                    warn of symbols that a library defines again\n"
                          "  /k                    do not warn of a missing stack\n"
                          "\n"
                          "The options of 'link --help' that start with -- work too.\n";

enum {
    NO_EFFECT,
    HELP,
    EXACT_CASE,
    DUPLICATES,
    NO_EXTENDED,
    EXTENDED,
    UNINITIALISED,
    NO_STACK_WARNING,
    LINES,
    FOLDERS,
    PUBLICS,
    NO_DEFAULT_LIBRARIES,
    OVERLAYS,
    PACK_CODE,
    DETAILS,
    COM,
    EXE,
    OTHER_TARGET,
    DEBUG_DATA,
    NO_MAP,
};

/* A name that ends in '*' is followed by a value. The first that fits counts. */
static const struct {
    const char *name;
    int id;
} spellings[] = {
    {"?", HELP},
    {"3", NO_EFFECT},
    {"c", EXACT_CASE},
    {"d", DUPLICATES},
    {"e", NO_EXTENDED},
    {"E", EXTENDED},
    {"i", UNINITIALISED},
    {"k", NO_STACK_WARNING},
    {"l", LINES},
    {"L*", FOLDERS},
    {"m", PUBLICS},
    {"n", NO_DEFAULT_LIBRARIES},
    {"o", OVERLAYS},
    {"o#*", OVERLAYS},
    {"oOVY", OVERLAYS},
    {"P", PACK_CODE},
    {"P=*", PACK_CODE},
    {"s", DETAILS},
    {"t", COM},
    {"Tdc", COM},
    {"Td", EXE},
    {"Tde", EXE},
    {"Tw*", OTHER_TARGET},
    {"Tp*", OTHER_TARGET},
    {"To*", OTHER_TARGET},
    {"Tx*", OTHER_TARGET},
    {"v", DEBUG_DATA},
    {"x", NO_MAP},
    {"y", NO_EFFECT},
    {"ye", NO_EFFECT},
    {"yx", NO_EFFECT},
};

static bool is_turned_off(Bytes typed)
{
    return typed.size > 0 && typed.data[typed.size - 1] == '-';
}

static bool spells(Bytes typed, const char *spelling, bool any_case, Bytes *value)
{
    Bytes name = bytes_of(spelling);

    if (name.data[name.size - 1] == '*') {
        name.size--;
        if (typed.size == 1 || !bytes_start_with(typed, name)) /* a lone L is the old spelling of /l */
            return false;
        *value = bytes_after(typed, name.size);
        return true;
    }
    if (is_turned_off(typed) || (typed.size > 0 && typed.data[typed.size - 1] == '+'))
        typed.size--;
    return any_case ? bytes_equal_folded(typed, name) : bytes_equal(typed, name);
}

/* `number` is the option's id. The first TLINKs took either case, so that counts where no option is spelt exactly. */
static ParsedOption parse_option(Bytes typed)
{
    ParsedOption parsed = {.typed = typed, .fault = MESSAGE_COUNT};

    for (int any_case = 0; any_case <= 1; any_case++)
        for (size_t i = 0; i < COUNT_OF(spellings); i++)
            if (spells(typed, spellings[i].name, any_case, &parsed.value)) {
                parsed.number = (uint32_t)spellings[i].id;
                return parsed;
            }
    parsed.fault = MSG_UNKNOWN_OPTION;
    return parsed;
}

const DosOptionTable tlink_option_table = {.parse = parse_option};

static bool ends_in_folder(Context *cx, const char *list)
{
    Strings folders = {0};
    HostStatus status;

    split_folder_list(cx, list, &folders);
    return folders.count > 0 && find_path(cx, folders.items[folders.count - 1], &status) && status.kind == HOST_FOLDER;
}

const char *respell_tlink_word(Context *cx, const char *word)
{
    char *text = string_of(cx->arena, bytes_of(word));

    if (*text == '-')
        *text = '/';
    char *folders = strstr(text, "/L");
    if (folders && strchr(folders + 2, '/') && (strncmp(word, "-L", 2) == 0 || ends_in_folder(cx, folders + 2)))
        for (char *slash; (slash = strchr(folders + 2, '/'));)
            *slash = '\\';
    return text;
}

static void apply_pack_code(Context *cx, Options *options, const ParsedOption *parsed)
{
    options->pack_code = !is_turned_off(parsed->typed);
    options->pack_limit = DEFAULT_PACK_LIMIT;
    if (parsed->value.size > 0 &&
        (!parse_dos_number(parsed->value, &options->pack_limit) || options->pack_limit > 0x10000))
        FATAL(cx, MSG_BAD_PACK_LIMIT, NULL, "'/%s' needs a number up to 65536",
              escaped_string(cx->arena, parsed->typed));
}

static void apply_switch(Context *cx, TlinkSettings *settings, uint32_t id, bool on)
{
    Options *o = &settings->link.options;
    const struct {
        bool *field;
        uint32_t id;
        bool value;
    } switches[] = {
        {&settings->link.wants_help, HELP, true},
        {&o->exact_case, EXACT_CASE, on},
        {&o->warn_of_library_duplicates, DUPLICATES, on},
        {&o->no_extended_dictionary, NO_EXTENDED, on},
        {&o->no_extended_dictionary, EXTENDED, !on},
        {&o->write_uninitialised, UNINITIALISED, on},
        {&cx->silenced[MSG_NO_STACK], NO_STACK_WARNING, on},
        {&o->map_lines, LINES, on},
        {&o->map_publics, PUBLICS, on},
        {&o->no_default_libraries, NO_DEFAULT_LIBRARIES, on},
        {&o->map_details, DETAILS, on},
        {&o->map_publics, DETAILS, on || o->map_publics},
        {&o->flat, COM, on},
        {&o->flat, EXE, false},
        {&settings->wants_debug_data, DEBUG_DATA, on},
        {&settings->no_map, NO_MAP, on},
    };

    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (switches[i].id == id)
            *switches[i].field = switches[i].value;
}

void apply_tlink_options(Context *cx, TlinkSettings *settings, Bytes options)
{
    static const char output_hint[] =
        "; the program's name goes after a comma, as in 'tlink a b,out', or after --output";

    for (ParsedOption parsed; next_dos_option(&tlink_option_table, &options, &parsed);) {
        if (parsed.fault != MESSAGE_COUNT)
            FATAL(cx, parsed.fault, NULL, "%s%s", option_fault_text(cx, &tlink_option_table, &parsed),
                  bytes_start_with_folded(parsed.typed, bytes_of("o")) ? output_hint : "");
        bool on = !is_turned_off(parsed.typed);
        if (parsed.number == OTHER_TARGET)
            FATAL(cx, MSG_UNSUPPORTED_OPTION, NULL,
                  "'/%s' asks for a Windows, OS/2 or DPMI target; only DOS programs (/Tde, /Tdc) are supported",
                  escaped_string(cx->arena, parsed.typed));
        if (parsed.number == OVERLAYS && on)
            FATAL(cx, MSG_UNSUPPORTED_OPTION, NULL, "/o asks for Borland overlays (VROOMM), which are not supported%s",
                  output_hint);
        if (parsed.number == FOLDERS)
            split_folder_list(cx, string_of(cx->arena, parsed.value), &settings->link.options.library_folders);
        else if (parsed.number == PACK_CODE)
            apply_pack_code(cx, &settings->link.options, &parsed);
        else
            apply_switch(cx, settings, parsed.number, on);
    }
}
