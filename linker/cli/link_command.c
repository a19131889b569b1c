/* LINK's command: objects, program, map, libraries. */
#include "linker/cli/link_options.h"
#include "linker/cli/slashes.h"
#include "linker/support/paths.h"

typedef enum { OBJECTS, PROGRAM, MAP, LIBRARIES, FIELDS } Field;

typedef struct {
    Context *cx;
    CommandStream stream;
    LinkSettings settings;
    Items items;
    SplitItems split;          /* one for each of `items` */
    size_t starts[FIELDS + 1]; /* of each field's items */
    bool writes_map_by_default;
} Command;

/* "make LINK=/usr/bin/mzlink" puts a program's path there. */
static bool starts_with_program(Context *cx, const char *value)
{
    const char *word = string_of(cx->arena, (Bytes){(const uint8_t *)value, strcspn(value, " \t")});
    HostStatus status;

    return *word && strchr(word + 1, '/') && cx->host->look_up(cx->host, word, true, &status) == 0;
}

static void apply_link_variable(Command *command)
{
    Context *cx = command->cx;
    const char *value = cx->host->variable(cx->host, "LINK");
    Buffer text = {.arena = cx->arena};

    if (!value || starts_with_program(cx, value))
        return;
    for (const char *c = value; *c; c++)
        if (*c != ' ' && *c != '\t')
            put_byte(&text, (uint8_t)*c);
    if (text.size > 0 && text.data[0] == '-')
        report(cx, MSG_OPTION_IGNORED, NULL, "the LINK variable is ignored: it takes only options that start with '/'");
    if (text.size == 0 || text.data[0] != '/')
        return;
    Bytes options = buffer_bytes(&text);
    for (ParsedOption parsed; next_dos_option(&link_option_table, &options, &parsed);)
        if (parsed.fault != MESSAGE_COUNT)
            FATAL(cx, parsed.fault, NULL, "in the LINK variable, %s",
                  option_fault_text(cx, &link_option_table, &parsed));
    apply_link_options(cx, &command->settings, buffer_bytes(&text));
}

static void split_new_items(Command *command, Field field)
{
    static const Role roles[] = {ROLE_INPUT, ROLE_OUTPUT, ROLE_OUTPUT, ROLE_SEARCHED};
    static const char *const extensions[] = {".obj", ".exe", ".map", ".lib"};

    while (command->split.count < command->items.count) {
        SplitItem item = split_item(command->cx, &link_option_table, &command->items.items[command->split.count],
                                    roles[field], extensions[field]);
        PUSH(command->cx->arena, command->split, item);
    }
    for (size_t later = field + 1; later <= FIELDS; later++)
        command->starts[later] = command->items.count;
}

/* The field's first name, or "". */
static const char *name_in(const Command *command, Field field)
{
    for (size_t i = command->starts[field]; i < command->starts[field + 1]; i++)
        if (*command->split.items[i].name)
            return command->split.items[i].name;
    return "";
}

static void apply_options_from(Command *command, size_t first)
{
    for (size_t i = first; i < command->split.count; i++)
        apply_link_options(command->cx, &command->settings, command->split.items[i].options);
}

static FieldEnd read_field(Command *command, Field field, const char *prompt)
{
    size_t first = command->items.count;
    FieldEnd end = field == OBJECTS || field == LIBRARIES
                       ? read_list(&command->stream, prompt, field == OBJECTS, &command->items)
                       : read_single(&command->stream, prompt, &command->items);

    split_new_items(command, field);
    apply_options_from(command, first);
    return end;
}

/* Asks only if the command names no object and stops there; an empty first answer is asked for once more. */
static void read_objects(Command *command)
{
    static const char prompt[] = "Object Modules [.OBJ]: ";
    FieldEnd end = read_field(command, OBJECTS, prompt);

    if (end != ENDED_BY_NOTHING || *name_in(command, OBJECTS) || command->settings.wants_help)
        return;
    size_t items_before = command->items.count;
    command->stream.is_interactive = true;
    if (read_field(command, OBJECTS, prompt) == ENDED_BY_LINE && command->items.count == items_before)
        read_field(command, OBJECTS, prompt);
}

static const char *program_name(const Command *command)
{
    const LinkSettings *settings = &command->settings;

    return output_name(command->cx, settings->output ? settings->output : name_in(command, PROGRAM),
                       name_in(command, OBJECTS), settings->options.flat ? ".com" : ".exe");
}

/* NULL for none. */
static const char *map_name(const Command *command)
{
    const char *asked = command->settings.map;
    const char *typed = asked && *asked ? asked : name_in(command, MAP);
    bool has_default = command->writes_map_by_default || asked;
    const char *name = output_name(command->cx, typed, has_default ? program_name(command) : "NUL", ".map");

    return names_device(name, "NUL") ? NULL : name;
}

static const char *prompt_for(const Command *command, const char *what, const char *name)
{
    Arena *arena = command->cx->arena;
    return format_string(arena, "%s File [%s]: ", what, upper_string(arena, name ? name : "NUL.MAP"));
}

/* LINK 3.65 ignores all after a fourth comma. LINK 5 has a field there, whose options count if one is LINK 5's. */
static void read_fifth_field(Command *command)
{
    Items items = {0};

    command->stream.is_interactive = false;
    read_single(&command->stream, NULL, &items);
    for (size_t i = 0; i < items.count; i++) {
        const char *text = items.items[i].text;
        Bytes options = bytes_of(text + strcspn(text, "/"));
        const char *name = string_of(command->cx->arena, (Bytes){(const uint8_t *)text, strlen(text) - options.size});
        bool has_newer = has_newer_option(options);

        if (has_newer)
            apply_link_options(command->cx, &command->settings, options);
        if ((*name && !names_device(name, "NUL")) || (options.size > 1 && !has_newer))
            report(command->cx, MSG_OPTION_IGNORED, NULL,
                   "'%s' after the fourth comma is ignored; a DOS program has no module-definition file",
                   has_newer ? name : text);
    }
}

static void read_later_fields(Command *command)
{
    CommandStream *stream = &command->stream;
    FieldEnd end =
        read_field(command, PROGRAM, would_ask(stream) ? prompt_for(command, "Run", program_name(command)) : NULL);

    command->writes_map_by_default = end == ENDED_BY_COMMA || command->settings.wants_map;
    read_field(command, MAP, would_ask(stream) ? prompt_for(command, "List", map_name(command)) : NULL);
    if (read_field(command, LIBRARIES, "Libraries [.LIB]: ") == ENDED_BY_COMMA)
        read_fifth_field(command);
}

/* LINK 3.65 ignores what follows the end of the command, and makefiles rely on that. Newer options still count there,
 * as in "link @prog.rsp /check". */
static void apply_late_options(Command *command)
{
    for (size_t i = 0; i < command->stream.option_arguments.count; i++) {
        const OptionArgument *argument = &command->stream.option_arguments.items[i];
        if (argument->end > command->stream.at && has_newer_option(bytes_of(argument->text)))
            apply_link_options(command->cx, &command->settings, bytes_of(argument->text));
    }
}

static void take_objects(Command *command)
{
    Context *cx = command->cx;
    unsigned overlays = 0;
    bool in_overlay = false;

    for (size_t i = 0; i < command->starts[PROGRAM]; i++) {
        const Item *item = &command->items.items[i];
        const SplitItem *split = &command->split.items[i];
        if (item->opens + in_overlay > 1 || item->closes > 1)
            FATAL(cx, MSG_NESTED_PARENTHESES, NULL, "parentheses are nested at '%s'; an overlay cannot hold another",
                  item->text);
        if (item->closes > item->opens + in_overlay)
            FATAL(cx, MSG_UNOPENED_PARENTHESIS, NULL, "the ')' after '%s' has no '('", item->text);
        overlays += item->opens;
        if (overlays > MAX_OVERLAYS)
            FATAL(cx, MSG_OVERLAY_LIMIT, NULL, "the command has more than the limit of %d overlays", MAX_OVERLAYS);
        in_overlay |= item->opens > 0;
        if (*split->name)
            PUSH(cx->arena, command->settings.options.objects,
                 (ObjectName){complete_name(cx, split->name, bytes_of(""), ".obj"), split->other_reading,
                              (uint8_t)(in_overlay ? overlays : 0)});
        in_overlay &= !item->closes;
    }
    if (in_overlay)
        FATAL(cx, MSG_UNCLOSED_PARENTHESIS, NULL, "a '(' among the objects has no ')'");
}

static void fill_options(Command *command)
{
    LinkSettings *settings = &command->settings;

    settle_readings(command->cx, command->split.items, command->split.count, &settings->paths);
    take_objects(command);
    settings->options.program_name = program_name(command);
    settings->options.map_name = map_name(command);
    for (size_t i = command->starts[LIBRARIES]; i < command->starts[FIELDS]; i++)
        take_library(command->cx, &settings->options, command->split.items[i].name);
    for (size_t i = 0; i < settings->libraries.count; i++)
        take_library(command->cx, &settings->options, settings->libraries.items[i]);
}

int link_command(Context *cx, Invocation *call)
{
    Command command = {.cx = cx,
                       .stream = {.cx = cx, .console = &call->console, .default_extension = ".obj"},
                       .settings = {.options = default_options()}};

    apply_link_variable(&command);
    if (!read_arguments(&command.stream, call, link_help, take_link_argument, &command.settings))
        return STATUS_OK;
    read_objects(&command);
    if (!command.settings.wants_help && !*name_in(&command, OBJECTS))
        FATAL(cx, MSG_NO_OBJECTS, NULL, "no object is named; try 'link a+b,out,map', or --help");
    if (!command.settings.wants_help)
        read_later_fields(&command);
    apply_late_options(&command);
    if (command.settings.wants_help) {
        print_help(cx, link_help);
        return STATUS_ERROR; /* as LINK does */
    }
    fill_options(&command);
    run_link(cx, call, &command.settings.options);
    return STATUS_OK;
}
