/* The command line of mzinspect. */
#include "linker/inspect/inspect.h"

#include "linker/inspect/commands.h"
#include "linker/inspect/map/scan.h"

typedef enum { JSON, LOAD, SORT, TOP, ALL, MAP, FORMAT, OUTPUT, OVERLAY, OPTION_COUNT } InspectOption;

#define WITH(option) (1U << (option))

static const char *const option_names[] = {"--json", "--load",   "--sort",   "--top",    "--all",
                                           "--map",  "--format", "--output", "--overlay"};

typedef struct {
    const char *name, *usage, *purpose;
    int (*run)(const Request *request);
    size_t fewest_operands, most_operands;
    unsigned options, required;
} Command;

typedef struct {
    int count;
    char **items;
} Arguments;

static const Command commands[] = {
    {"map", "X.MAP [PATTERN] [--sort address|name|size] [--top N|--all]",
     "Segments, groups, publics and the entry point", inspect_map, 1, 2,
     WITH(JSON) | WITH(SORT) | WITH(TOP) | WITH(ALL), 0},
    {"where", "X.MAP [--load SEG] [ADDRESS|SYMBOL|FILE:LINE]...",
     "What lies at an address, and where a symbol is; reads standard input if given none", inspect_where, 1, SIZE_MAX,
     WITH(JSON) | WITH(LOAD), 0},
    {"size", "X.MAP [--top N|--all]", "What fills memory, and the room left in each 64K and in 640K", inspect_size, 1,
     1, WITH(JSON) | WITH(TOP) | WITH(ALL), 0},
    {"why", "X.MAP NAME", "The references that pulled a symbol or a library module in", inspect_why, 2, 2, WITH(JSON),
     0},
    {"diff", "A B [--map X.MAP] [--top N|--all]", "How two maps or two programs differ; status 1 if they do",
     inspect_diff, 2, 2, WITH(JSON) | WITH(MAP) | WITH(TOP) | WITH(ALL), 0},
    {"dump", "FILE", "An OBJ, LIB or EXE, record by record", inspect_dump, 1, 1, WITH(JSON), 0},
    {"symbols", "X.MAP --format elf|ghidra|bochs [--load SEG] [--overlay N] -o FILE", "Symbols for a debugger",
     inspect_symbols, 1, 1, WITH(FORMAT) | WITH(LOAD) | WITH(OVERLAY) | WITH(OUTPUT), WITH(FORMAT) | WITH(OUTPUT)},
    {"report", "X.MAP -o X.html", "A page that draws the memory, and needs no network", inspect_report, 1, 1,
     WITH(OUTPUT), WITH(OUTPUT)},
};

static int print_help(Context *cx)
{
    Buffer out = {.arena = cx->arena};

    put_string(&out, "Usage: mzinspect COMMAND ...\n\nReads the maps of mzlink, LINK, TLINK and wlink. A /MAP:FULL map "
                     "gives the fullest answers.\n\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        put_format(&out, "  %s %s\n      %s\n", commands[i].name, commands[i].usage, commands[i].purpose);
    put_string(&out, "\n  --json          Print JSON (all commands but symbols and report)\n"
                     "  --load SEG      The segment that the program is loaded at, in hexadecimal like every address\n"
                     "  --explain CODE  Explain a message\n  --help, --version\n");
    print(cx, buffer_bytes(&out));
    return STATUS_OK;
}

static int print_explanation(Context *cx, const char *code)
{
    Buffer out = {.arena = cx->arena};
    MessageId id = find_message(code);

    if (id == MESSAGE_COUNT)
        FATAL(cx, MSG_INSPECT_USAGE, NULL, "there is no message '%s'", code);
    put_explanation(&out, id);
    print(cx, buffer_bytes(&out));
    return STATUS_OK;
}

static _Noreturn void refuse(Context *cx, const Command *command, const char *fault)
{
    Diagnostic *diagnostic = report(cx, MSG_INSPECT_USAGE, NULL, "%s", fault);

    add_note(cx, diagnostic, NULL, "usage: mzinspect %s %s", command->name, command->usage);
    give_up(cx);
}

static bool parse_choice(const char *value, const char *const choices[3], unsigned *choice)
{
    for (*choice = 0; *choice < 3; ++*choice)
        if (is_phrase(bytes_of(value), choices[*choice]))
            return true;
    return false;
}

static bool parse_decimal(const char *value, uint32_t *number)
{
    Bytes text = bytes_of(value);
    return scan_number(&text, 10, number) && text.size == 0;
}

/* Gives NULL, or what the value should have been. */
static const char *set_option(Request *request, InspectOption option, const char *value)
{
    static const char *const orders[] = {"address", "name", "size"};
    static const char *const formats[] = {"elf", "ghidra", "bochs"};
    uint32_t number = 0;

    switch (option) {
    case LOAD:
        if (!parse_hex(bytes_of(value), &request->load) || request->load >= FRAME_SIZE)
            return "a hexadecimal segment from 0 to FFFF";
        break;
    case SORT:
        if (!parse_choice(value, orders, &number))
            return "address, name or size";
        request->order = (RowOrder)number;
        break;
    case FORMAT:
        if (!parse_choice(value, formats, &number))
            return "elf, ghidra or bochs";
        request->format = (SymbolFormat)number;
        break;
    case TOP:
        if (!parse_decimal(value, &number) || number == 0)
            return "a number of rows";
        request->top = number;
        break;
    case OVERLAY:
        if (!parse_decimal(value, &request->overlay))
            return "the number of an overlay";
        break;
    default:
        *(option == MAP ? &request->map : &request->output) = value;
    }
    return NULL;
}

/* `next` is the argument after this one, or NULL. Gives true if it was used up. */
static bool take_option(Request *request, const Command *command, const char *argument, const char *next,
                        unsigned *given)
{
    Context *cx = request->cx;
    const char *equals = strchr(argument, '=');
    Bytes name = {(const uint8_t *)argument, strcspn(argument, "=")};
    InspectOption option = 0;

    while (option < OPTION_COUNT && !is_phrase(name, option_names[option]) &&
           !(option == OUTPUT && is_phrase(name, "-o")))
        option++;
    if (!(command->options & WITH(option)))
        refuse(cx, command, format_string(cx->arena, "'%s' has no option '%.*s'", command->name, SHOWN(name)));
    *given |= WITH(option);
    if (option == JSON || option == ALL) {
        if (equals)
            refuse(cx, command, format_string(cx->arena, "%.*s takes no value", SHOWN(name)));
        return false;
    }
    const char *value = equals ? equals + 1 : next;
    if (!value || !*value)
        refuse(cx, command, format_string(cx->arena, "%.*s needs a value", SHOWN(name)));
    const char *wanted = set_option(request, option, value);
    if (wanted)
        refuse(cx, command, format_string(cx->arena, "%.*s takes %s, not '%s'", SHOWN(name), wanted, value));
    return !equals;
}

static int parse_and_run(Context *cx, const Command *command, int argc, char **argv)
{
    Request request = {.cx = cx, .command = command->name};
    bool options_ended = false;
    unsigned given = 0;

    for (int i = 0; i < argc; i++) {
        if (options_ended || argv[i][0] != '-')
            PUSH(cx->arena, request.operands, argv[i]);
        else if (strcmp(argv[i], "--") == 0)
            options_ended = true;
        else if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return print_help(cx);
        else
            i += take_option(&request, command, argv[i], i + 1 < argc ? argv[i + 1] : NULL, &given);
    }
    if (request.operands.count < command->fewest_operands || request.operands.count > command->most_operands)
        refuse(cx, command, request.operands.count < command->fewest_operands ? "too few names" : "too many names");
    if (command->required & ~given)
        refuse(cx, command, given & WITH(OUTPUT) ? "--format is missing" : "-o FILE is missing");
    request.is_json = given & WITH(JSON);
    if (given & WITH(ALL))
        request.top = SIZE_MAX;
    return command->run(&request);
}

static int choose_command(Context *cx, void *data)
{
    int argc = ((const Arguments *)data)->count;
    char **argv = ((const Arguments *)data)->items;
    const char *word = argc > 1 ? argv[1] : "";

    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (is_phrase(bytes_of(word), commands[i].name))
            return parse_and_run(cx, &commands[i], argc - 2, argv + 2);
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        return print_help(cx);
    if (strcmp(word, "--explain") == 0 && argc == 3)
        return print_explanation(cx, argv[2]);
    if (strcmp(word, "--version") != 0)
        FATAL(cx, MSG_INSPECT_USAGE, NULL,
              "%s; the commands are map, where, size, why, diff, dump, symbols and report, and --help describes them",
              *word ? format_string(cx->arena, "'%s' is not a command", word) : "no command is given");
    print(cx, bytes_of("mzinspect " MZLINK_VERSION "\n"));
    return STATUS_OK;
}

int run_inspect(Host *host, int argc, char **argv)
{
    return run_in_context(host, "mzinspect", choose_command, &(Arguments){argc, argv});
}
