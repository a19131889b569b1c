/* Arguments that start with '-'. */
#include "linker/cli/unix_options.h"

static const char common_help[] = "\n"
                                  "Messages:\n"
                                  "  --fatal-warnings      treat warnings as errors\n"
                                  "  --no-warn=NUMBER      silence one warning, such as L4021\n"
                                  "  --all-messages        do not cut long lists of messages\n"
                                  "  --explain NUMBER      explain a message ('all' for every one)\n"
                                  "  --help, --version\n"
                                  "\n"
                                  "The exit status is 0, or 2 after an error; then no file has been changed.\n";

void print_help(Context *cx, const char *help)
{
    print(cx, bytes_of(join_strings(cx->arena, help, common_help)));
}

bool is_flag(const Arguments *arguments, const char *name)
{
    return strcmp(arguments->current, name) == 0;
}

/* A command may end in LINK's ';' even where an option or its value comes last. */
static const char *without_final_semicolon(const Arguments *arguments, size_t index)
{
    Bytes text = bytes_of(arguments->call->argv[index]);
    bool ends_command = index + 1 == arguments->call->argc && text.size > 0 && text.data[text.size - 1] == ';';

    return ends_command ? string_of(arguments->cx->arena, (Bytes){text.data, text.size - 1})
                        : arguments->call->argv[index];
}

static const char *after(const char *text, const char *start)
{
    return start && strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

bool is_option_with_value(Arguments *arguments, const char *short_name, const char *long_name)
{
    const char *after_short = after(arguments->current, short_name);
    const char *after_long = after(arguments->current, long_name);

    if (after_short && *after_short)
        arguments->value = after_short;
    else if (after_long && *after_long == '=')
        arguments->value = after_long + 1;
    else if (after_short || (after_long && !*after_long))
        arguments->value =
            arguments->next < arguments->call->argc ? without_final_semicolon(arguments, arguments->next++) : "";
    else
        return false;
    if (!*arguments->value)
        FATAL(arguments->cx, MSG_BAD_VALUE, NULL, "'%s' needs a value", arguments->current);
    return true;
}

static MessageId named_message(const Arguments *arguments)
{
    MessageId id = find_message(arguments->value);

    if (id == MESSAGE_COUNT)
        FATAL(arguments->cx, MSG_BAD_VALUE, NULL, "there is no message '%s'; '--explain all' lists them",
              arguments->value);
    return id;
}

static void explain(const Arguments *arguments)
{
    Buffer text = {.arena = arguments->cx->arena};

    if (strcmp(arguments->value, "all") == 0)
        put_all_explanations(&text);
    else
        put_explanation(&text, named_message(arguments));
    print(arguments->cx, buffer_bytes(&text));
}

static bool answer_question(Arguments *arguments, const char *help)
{
    if (is_flag(arguments, "--help") || is_flag(arguments, "-h"))
        print_help(arguments->cx, help);
    else if (is_flag(arguments, "--version"))
        print(arguments->cx, bytes_of("mzlink " MZLINK_VERSION "\n"));
    else if (is_option_with_value(arguments, NULL, "--explain"))
        explain(arguments);
    else
        return false;
    return true;
}

static bool take_message_option(Arguments *arguments)
{
    Context *cx = arguments->cx;

    if (is_flag(arguments, "--fatal-warnings")) {
        cx->fatal_warnings = true;
    } else if (is_flag(arguments, "--all-messages")) {
        cx->show_all_messages = true;
    } else if (is_option_with_value(arguments, NULL, "--no-warn")) {
        MessageId id = named_message(arguments);
        if (message(id)->severity != WARNING)
            FATAL(cx, MSG_BAD_VALUE, NULL, "%s is an error, and only a warning can be silenced", message(id)->code);
        cx->silenced[id] = true;
    } else {
        return false;
    }
    return true;
}

static bool is_unix_option(const CommandStream *stream, const Arguments *arguments)
{
    const char *argument = arguments->current;
    return argument[0] == '-' &&
           (!stream->takes_dashes || argument[1] == '-' || (arguments->next == 1 && is_flag(arguments, "-h")));
}

bool read_arguments(CommandStream *stream, const Invocation *call, const char *help, UnixOptionHandler *handler,
                    void *data)
{
    Arguments arguments = {.cx = stream->cx, .call = call};
    bool options_ended = false;

    while (arguments.next < call->argc) {
        const char *argument = call->argv[arguments.next];
        arguments.current = without_final_semicolon(&arguments, arguments.next++);
        if (options_ended || !is_unix_option(stream, &arguments))
            add_argument(stream, argument);
        else if (is_flag(&arguments, "--"))
            options_ended = true;
        else if (answer_question(&arguments, help))
            return false;
        else if (!take_message_option(&arguments) && !(handler && handler(&arguments, data)))
            FATAL(stream->cx, MSG_UNKNOWN_OPTION, NULL, "'%s' is not an option; --help lists them", argument);
    }
    return true;
}
