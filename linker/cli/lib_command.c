/* LIB's command: library operations, listing, output. */
#include "linker/cli/tool_items.h"
#include "linker/cli/unix_options.h"
#include "linker/librarian/librarian.h"
#include "linker/support/paths.h"
#include "omf/writer.h"

static const char help[] = "Builds, changes and lists OMF libraries, with Microsoft LIB's command.\n"
                           "\n"
                           "  lib library [options] operations[,listing[,output]]      lib x +a +b,x.lst\n"
                           "  lib @response-file\n"
                           "\n"
                           "  +NAME                 add NAME.obj, or every module of a library\n"
                           "  -NAME                 delete a module\n"
                           "  -+NAME                replace a module\n"
                           "  *NAME, -*NAME         copy or move a module out, to NAME.obj; quote the '*'\n"
                           "  &                     continue the operations on the next line\n"
                           "\n"
                           "A changed library is kept as .bak, unless an output is named. The listing CON is printed.\n"
                           "With no library, each field is asked for.\n"
                           "\n"
                           "Options; the capitals are enough:\n"
                           "  /Pagesize:N           align modules to N bytes; it is raised when need be\n"
                           "  /NOIgnorecase         make letter case matter in a new library\n"
                           "  /Ignorecase           make it not matter\n"
                           "  /NOExtdictionary      write no extended dictionary\n";

enum { NO_EFFECT, IGNORE_CASE, EXACT_CASE, PAGE_SIZE, HELP, NO_EXTENDED };

static const DosOption lib_options[] = {
    {.name = "IGNORECASE", .id = IGNORE_CASE},
    {.name = "NOIGNORECASE", .id = EXACT_CASE},
    {"PAGESIZE", PAGE_SIZE, VALUE_NUMBER, OMF_MAX_PAGE_SIZE, MSG_BAD_NUMBER},
    {.name = "?", .id = HELP},
    {.name = "HELP", .id = HELP},
    {.name = "NOEXTDICTIONARY", .id = NO_EXTENDED},
    {.name = "NOLOGO", .id = NO_EFFECT},
};

static const DosOptionTable table = {.options = lib_options, .count = COUNT_OF(lib_options), .first_newer = 3};

typedef struct {
    Context *cx;
    CommandStream stream;
    const char *library_name;
    EditedLibrary preview; /* read only if the command cannot be understood without it */
    LibrarianJob job;
    SplitItems items;
    bool wants_help;
} Command;

static void set_page_size(Command *command, uint32_t size)
{
    if (size >= OMF_MIN_PAGE_SIZE && (size & (size - 1)) == 0)
        command->job.page_size = size;
    else
        report(command->cx, MSG_BAD_PAGE_SIZE, NULL,
               "the page size %u is ignored: it must be a power of two from 16 on", size);
}

/* Applies a word's options, and gives its name, which may be empty. */
static const char *take_word(Command *command, const char *word, Role role, const char *extension)
{
    SplitItem item = split_tool_item(command->cx, &table, &(Item){.text = word}, role, extension);
    Bytes options = item.options;

    PUSH(command->cx->arena, command->items, item);
    for (ParsedOption parsed; next_dos_option(&table, &options, &parsed);) {
        if (parsed.fault != MESSAGE_COUNT)
            FATAL(command->cx, parsed.fault, NULL, "%s", option_fault_text(command->cx, &table, &parsed));
        int id = parsed.option->id;
        if (id == IGNORE_CASE || id == EXACT_CASE)
            command->job.case_choice = id == EXACT_CASE ? CASE_EXACT : CASE_IGNORED;
        if (id == PAGE_SIZE)
            set_page_size(command, parsed.number);
        command->job.no_extended_dictionary |= id == NO_EXTENDED;
        command->wants_help |= id == HELP;
    }
    return item.name;
}

static bool is_one_of(int c, const char *characters)
{
    return c > 0 && c < QUOTED && strchr(characters, c);
}

static bool at_field_end(const CommandStream *stream)
{
    return peek_char(stream) == END_OF_COMMAND || is_one_of(peek_char(stream), ",;\n");
}

static void pass_word(CommandStream *stream, const char *stops)
{
    while (!at_field_end(stream) && !is_one_of(peek_char(stream), stops))
        stream->at++;
}

static char *text_between(const CommandStream *stream, size_t start, size_t end)
{
    char *text = NEW_ARRAY(stream->cx->arena, char, end - start + 1);

    for (size_t at = start; at < end; at++)
        text[at - start] = (char)stream->text.items[at];
    return text;
}

/* The word may end in options. */
static bool names_file(Context *cx, const char *word, const char *extension)
{
    char *name = string_of(cx->arena, bytes_of(word));
    HostStatus status;

    while (!find_path(cx, complete_name(cx, name, bytes_of(""), extension), &status) || status.kind == HOST_FOLDER) {
        char *slash = strrchr(name, '/');
        if (!slash || parse_dos_option(&table, bytes_of(slash + 1)).fault != MESSAGE_COUNT)
            return false;
        *slash = 0;
    }
    return true;
}

typedef enum { NAME_OF_LIBRARY, NAME_TO_ADD, NAME_OF_MODULE } NameKind;

static bool exists(Command *command, const char *word, NameKind kind)
{
    if (kind != NAME_OF_MODULE)
        return names_file(command->cx, word, kind == NAME_OF_LIBRARY ? ".lib" : ".obj");

    /* A module is found whatever folder and extension are typed, so those must not swallow the next operation. */
    PathParts parts = split_path(word);
    HostStatus status;
    if (memchr(parts.extension.data, '-', parts.extension.size) ||
        (parts.folder.size > 0 && !find_path(command->cx, string_of(command->cx->arena, parts.folder), &status)))
        return false;
    if (!command->preview.name)
        command->preview = preview_library(command->cx, command->library_name);
    return find_member(&command->preview, word, command->job.case_choice) != NULL;
}

/* To LIB every '-' is an operator, but Unix names have them. The longest name that exists wins. If none does, a
 * library's name takes them all, since nothing can be deleted from it; any other ends at the first. */
static const char *read_name(Command *command, NameKind kind)
{
    enum { MAX_PARTS = 16 };
    static const char stops[] = " \t+-*&";
    CommandStream *stream = &command->stream;
    size_t start = stream->at, ends[MAX_PARTS], count = 0;

    do {
        size_t part_start = stream->at;
        pass_word(stream, stops);
        if (count > 0 && stream->at == part_start)
            break;
        ends[count++] = stream->at;
    } while (stream->at > start && count < MAX_PARTS && take_char(stream, '-'));

    size_t fitting = count > 1 ? count : 0;
    while (fitting > 0 && !exists(command, text_between(stream, start, ends[fitting - 1]), kind))
        fitting--;
    stream->at = ends[fitting > 0 ? fitting - 1 : kind == NAME_OF_LIBRARY ? count - 1 : 0];
    return text_between(stream, start, stream->at);
}

static void ask_if_need_be(CommandStream *stream, const char *prompt)
{
    if (would_ask(stream))
        add_answer(stream, prompt);
    skip_blanks(stream);
}

/* Before the library's name there is nothing to delete, so a '-' starts an option. */
static void read_dashed_option(Command *command)
{
    CommandStream *stream = &command->stream;
    size_t start = stream->at;

    pass_word(stream, " \t+*&");
    take_word(command, join_strings(command->cx->arena, "/", text_between(stream, start, stream->at)), ROLE_INPUT, "");
}

/* NULL if the command asks for help. */
static const char *read_library_name(Command *command)
{
    CommandStream *stream = &command->stream;

    while (!command->wants_help) {
        skip_blanks(stream);
        if (peek_char(stream) == END_OF_COMMAND && add_answer(stream, "Library name:"))
            continue;
        if (take_char(stream, '-')) {
            read_dashed_option(command);
            continue;
        }
        const char *word = read_name(command, NAME_OF_LIBRARY);
        if (!*word)
            FATAL(command->cx, MSG_LIB_SYNTAX, NULL, "no library is named; try 'lib x +a +b', or --help");
        const char *name =
            take_word(command, word, exists(command, word, NAME_OF_LIBRARY) ? ROLE_INPUT : ROLE_OUTPUT, ".lib");
        if (*name)
            return complete_name(command->cx, name, bytes_of(""), ".lib");
    }
    return NULL;
}

/* A line of operations in place of the answer counts as yes. */
static bool agrees_to_create(Command *command)
{
    CommandStream *stream = &command->stream;

    ask_if_need_be(stream, "Library does not exist.  Create? (y/n) ");
    if (is_one_of(peek_char(stream), "+-*&;") || peek_char(stream) == END_OF_COMMAND)
        return true;

    size_t start = stream->at;
    pass_word(stream, "");
    const char *answer = text_between(stream, start, stream->at);
    if (!is_one_of(*answer, "yYnN"))
        FATAL(command->cx, MSG_LIB_SYNTAX, command->library_name,
              "the library does not exist, so the next line must be y or n, not '%s'", answer);
    take_char(stream, '\n');
    command->job.agreed_to_create = is_one_of(*answer, "yY");
    return command->job.agreed_to_create;
}

/* A name with no operator is added. */
static void read_operation(Command *command)
{
    CommandStream *stream = &command->stream;
    size_t start = stream->at;
    Operation operation = {.remove = take_char(stream, '-')};

    operation.extract = take_char(stream, '*');
    if (operation.extract)
        operation.remove = operation.remove || take_char(stream, '-');
    else
        operation.add = take_char(stream, '+') || !operation.remove;

    size_t operator_end = stream->at;
    skip_blanks(stream);
    const char *word = read_name(command, operation.add ? NAME_TO_ADD : NAME_OF_MODULE);
    operation.name = operation.add ? take_word(command, word, ROLE_INPUT, ".obj") : word;
    if (*operation.name)
        PUSH(command->cx->arena, command->job.operations, operation);
    else if (operator_end > start)
        FATAL(command->cx, MSG_LIB_SYNTAX, NULL, "no name follows '%s'; to continue on the next line, end with '&'",
              text_between(stream, start, operator_end));
}

static void read_operations(Command *command)
{
    static const char prompt[] = "Operations:";
    CommandStream *stream = &command->stream;

    for (ask_if_need_be(stream, prompt); !at_field_end(stream); skip_blanks(stream)) {
        if (!take_char(stream, '&')) {
            read_operation(command);
            continue;
        }
        skip_blanks(stream);
        take_char(stream, '\n');
        if (peek_char(stream) == END_OF_COMMAND)
            add_answer(stream, prompt);
    }
}

/* Passes the separator before the field. Unlike LINK, LIB counts a comma and a line end as two. NULL for no name. */
static const char *read_output_field(Command *command, const char *prompt, const char *extension)
{
    CommandStream *stream = &command->stream;
    const char *found = NULL;

    if (!take_char(stream, ',') && !take_char(stream, '\n'))
        return NULL;
    for (ask_if_need_be(stream, prompt); !at_field_end(stream); skip_blanks(stream)) {
        size_t start = stream->at;
        pass_word(stream, " \t");
        const char *word = text_between(stream, start, stream->at);
        if (is_one_of(stream->text.items[start], "+-*&"))
            FATAL(command->cx, MSG_LIB_SYNTAX, NULL,
                  "'%s' comes after the operations have ended; to continue them on the next line, end with '&'", word);
        const char *name = take_word(command, word, ROLE_OUTPUT, extension);
        if (*name && found)
            FATAL(command->cx, MSG_LIB_SYNTAX, NULL, "a comma is missing between '%s' and '%s'", found, name);
        found = *name ? output_name(command->cx, name, command->library_name, extension) : found;
    }
    return found;
}

/* False if the user does not want the library made. */
static bool read_job(Command *command)
{
    CommandStream *stream = &command->stream;
    HostStatus status;

    bool library_exists = find_path(command->cx, command->library_name, &status) != NULL;
    for (skip_blanks(stream); peek_char(stream) == '/'; skip_blanks(stream))
        read_operation(command); /* options, or an absolute path to add */
    if (command->job.operations.count == 0 && take_char(stream, '\n') && !library_exists && !agrees_to_create(command))
        return false;
    read_operations(command);
    command->job.listing_name = read_output_field(command, "List file:", "");
    if (peek_char(stream) == ',' || (library_exists && changes_library(&command->job)))
        command->job.output_name = read_output_field(command, "Output library:", ".lib");
    settle_readings(command->cx, command->items.items, command->items.count, NULL);
    return true;
}

int lib_command(Context *cx, Invocation *call)
{
    Command command = {
        .cx = cx, .stream = {.cx = cx, .console = &call->console, .default_extension = ".obj", .takes_dashes = true}};

    if (!read_arguments(&command.stream, call, help, NULL, NULL))
        return STATUS_OK;
    command.library_name = read_library_name(&command);
    bool goes_on = command.library_name && read_job(&command);
    if (command.wants_help)
        print_help(cx, help);
    else if (goes_on)
        run_librarian(cx, command.library_name, &command.job);
    return STATUS_OK;
}
