/* Gathers a command's characters from arguments, response files and answers. */
#include "linker/cli/stream.h"

#include "linker/support/input.h"
#include "linker/support/paths.h"

#include <errno.h>

typedef enum { FROM_ARGUMENT, FROM_ANSWER, FROM_FILE } Source;

enum { MAX_COMMAND_SIZE = 16 << 20 };

static _Noreturn void refuse_length(Context *cx)
{
    FATAL(cx, MSG_INPUT_TOO_LARGE, NULL, "the command passes the limit of %d MB", MAX_COMMAND_SIZE >> 20);
}

static void add_char(CommandStream *stream, unsigned c)
{
    if (stream->text.count == MAX_COMMAND_SIZE)
        refuse_length(stream->cx);
    PUSH(stream->cx->arena, stream->text, (uint16_t)c);
    stream->has_semicolon |= c == ';';
}

static size_t span_until(Bytes text, const char *stops)
{
    size_t size = 0;

    while (size < text.size && (text.data[size] == 0 || !strchr(stops, text.data[size])))
        size++;
    return size;
}

static bool is_file(Context *cx, const char *typed)
{
    HostStatus status;

    /* Nearly every command has a '+' or ',', and listing the folder for each would slow all links down. */
    if (strpbrk(typed, "+,;") && !strchr(typed, ' '))
        return path_exists(cx, host_spelling(cx, typed), &status) && status.kind != HOST_FOLDER;
    return find_path(cx, typed, &status) && status.kind != HOST_FOLDER;
}

/* The name after an '@' ends at a blank or a '/' too, unless the longer path exists. Gives the length that it takes up.
 * `may_be_all` says that the rest of the line is worth trying. */
static size_t response_file_name(Context *cx, Bytes text, bool may_be_all, const char **name)
{
    size_t size = span_until(text, "+,; \t");
    size_t tries_left = memchr(text.data, '/', size) ? MAX_READINGS : 0;

    if (text.size > 0 && text.data[0] == '"') {
        size = span_until(bytes_after(text, 1), "\"");
        *name = string_of(cx->arena, (Bytes){text.data + 1, size});
        return MIN(size + 2, text.size);
    }
    if (size < text.size && may_be_all && is_file(cx, *name = string_of(cx->arena, text)))
        return text.size;
    for (size_t end = size; tries_left > 0 && end > 0; end--) {
        if (end < size && text.data[end] != '/')
            continue;
        tries_left--;
        *name = string_of(cx->arena, (Bytes){text.data, end});
        if (is_file(cx, *name))
            return end;
    }
    *name = string_of(cx->arena, (Bytes){text.data, size});
    return size;
}

static void add_text(CommandStream *stream, Bytes text, Source source, const char *place);

static size_t add_response_file(CommandStream *stream, Bytes line, size_t at)
{
    Bytes after_at = bytes_after(line, at + 1);
    Context *cx = stream->cx;
    const char *name = NULL;
    size_t size = response_file_name(cx, after_at, at == 0 || span_until(after_at, "@") == after_at.size, &name);
    Input input;
    int error = read_input(cx, name, &input);

    if (error)
        FATAL(cx, MSG_RESPONSE_FILE, *name ? input.path : NULL, "cannot read the response file: %s", strerror(error));
    Bytes text = text_of_input(cx, &input);
    if (text.size > 0 && memchr(text.data, 0, text.size))
        FATAL(cx, MSG_RESPONSE_FILE, input.path, "this is not a response file: it holds binary data, not text");

    /* As the file's very first character, '@' is an ordinary one. */
    if (text.size > 0 && text.data[0] == '@') {
        add_char(stream, '@');
        text = bytes_after(text, 1);
    }
    for (Bytes rest = text; !stream->has_semicolon && next_line(&rest, &line);) {
        add_text(stream, line, FROM_FILE, input.path);
        if (line.data + line.size < text.data + text.size)
            add_char(stream, '\n');
    }
    return size;
}

/* `text` is one line. On the command line, quotes protect nothing, as in LINK: the shell has used its own by then. */
static void add_text(CommandStream *stream, Bytes text, Source source, const char *place)
{
    bool is_quoted = false;
    bool keeps_semicolon = false; /* to the end of the word */

    for (size_t at = 0; at < text.size && !stream->has_semicolon; at++) {
        uint8_t c = text.data[at];
        if (c == ';' && !keeps_semicolon && !is_quoted && stream->keeps_semicolon)
            keeps_semicolon = stream->keeps_semicolon((Bytes){text.data, at});
        keeps_semicolon &= c > ' ' && c != ',';
        if (c == '"')
            is_quoted = !is_quoted && source != FROM_ARGUMENT;
        else if (c == ';' && keeps_semicolon)
            add_char(stream, c | QUOTED);
        else if (is_quoted || c != '@')
            add_char(stream, is_quoted ? c | QUOTED : c);
        else if (source == FROM_FILE)
            FATAL(stream->cx, MSG_NESTED_RESPONSE, place,
                  "a response file cannot name another; put a file name that has an '@' in double quotes");
        else
            at += add_response_file(stream, text, at);
    }
    if (is_quoted)
        FATAL(stream->cx, MSG_RESPONSE_FILE, place, "a double quote is not closed in '%s'",
              escaped_string(stream->cx->arena, text));
}

/* An output need not exist yet, but its folder shows that a blank is part of the path. */
static bool lies_in_folder_with_blank(Context *cx, const char *typed)
{
    const char *folder = string_of(cx->arena, split_path(typed).folder);
    HostStatus status;

    return strchr(folder, ' ') && !strpbrk(typed + strlen(folder), "+,;") && find_path(cx, folder, &status) &&
           status.kind == HOST_FOLDER;
}

static bool add_if_file(CommandStream *stream, Bytes text, const char *special)
{
    Context *cx = stream->cx;

    if (span_until(text, special) == text.size)
        return false;
    const char *name = string_of(cx->arena, text);
    if (!is_file(cx, name) && !is_file(cx, complete_name(cx, name, bytes_of(""), stream->default_extension)) &&
        !lies_in_folder_with_blank(cx, name))
        return false;
    for (size_t i = 0; i < text.size; i++)
        add_char(stream, text.data[i] | QUOTED);
    return true;
}

static void add_argument_text(CommandStream *stream, const char *argument)
{
    Bytes text = bytes_of(argument);

    if (stream->text.count > 0)
        add_char(stream, ' ');
    if (*argument != '@' && add_if_file(stream, text, " \t+,;()@"))
        return;

    /* The shell makes one argument of: "my prog"+b,out */
    while (*argument != '@' && strchr(argument, ' ') && text.size > 0 && !stream->has_semicolon) {
        Bytes name = {text.data, span_until(text, "+,;")};
        Bytes separator = {name.data + name.size, name.size < text.size};
        if (!add_if_file(stream, name, " "))
            add_text(stream, name, FROM_ARGUMENT, NULL);
        add_text(stream, separator, FROM_ARGUMENT, NULL);
        text = bytes_after(text, name.size + separator.size);
    }
    add_text(stream, text, FROM_ARGUMENT, NULL);
}

void add_argument(CommandStream *stream, const char *argument)
{
    const char *last_part = strchr(argument, ';') ? strchr(argument, ';') + 1 : argument;

    if (!stream->has_semicolon)
        add_argument_text(stream, argument);
    if (*last_part == '/')
        PUSH(stream->cx->arena, stream->option_arguments, (OptionArgument){last_part, stream->text.count});
}

/* Reads no further than it must, since a terminal or a pipe may have no more to give yet. */
static bool read_more(Context *cx, Console *console)
{
    enum { STEP = 4096 };
    size_t size = 0;

    if (console->at_end || console->is_replay)
        return false;
    if (console->answers.size > MAX_COMMAND_SIZE)
        refuse_length(cx);
    int error = cx->host->read(cx->host, HOST_STDIN, buffer_extend(&console->answers, STEP), STEP, &size);
    console->answers.size -= STEP - size;
    if (error && error != EINTR && error != EBADF)
        FATAL(cx, MSG_CANNOT_READ, NULL, "cannot read standard input: %s", strerror(error));
    console->at_end = size == 0 && error != EINTR;
    return !console->at_end;
}

/* Moves `*at` up to the first line end. A CR is known to be all of one only once what follows it has come. */
static bool has_line_end(const Buffer *answers, size_t *at)
{
    *at += span_until(bytes_after(buffer_bytes(answers), *at), "\r\n");
    size_t left = answers->size - *at;
    return left > 2 || (left > 0 && memchr(answers->data + *at, '\n', left));
}

const char *ask(Context *cx, Console *console, const char *prompt)
{
    const Buffer *answers = &console->answers;
    size_t searched = console->used;
    Bytes line = {0};
    bool prompts = !console->is_replay && !console->at_end && cx->host->is_terminal(cx->host, HOST_STDIN);

    if (prompts)
        print(cx, bytes_of(escaped_string(cx->arena, bytes_of(prompt))));
    while (!(answers->size > 0 && has_line_end(answers, &searched)) && read_more(cx, console))
        continue;
    if (prompts && console->at_end)
        print(cx, bytes_of("\n")); /* Ctrl-D leaves the cursor on the prompt's line */
    if (console->used == answers->size)
        return NULL;
    Bytes rest = bytes_after(buffer_bytes(answers), console->used);
    next_line(&rest, &line);
    console->used = answers->size - rest.size;
    return string_of(cx->arena, text_of_input(cx, &(Input){"standard input", line}));
}

bool add_answer(CommandStream *stream, const char *prompt)
{
    const char *answer = stream->has_semicolon ? NULL : ask(stream->cx, stream->console, prompt);

    if (!answer)
        return false;
    stream->is_interactive = true;
    add_text(stream, bytes_of(answer), FROM_ANSWER, NULL);
    if (stream->text.count == stream->at || stream->text.items[stream->text.count - 1] != '\n')
        add_char(stream, '\n');
    return true;
}
