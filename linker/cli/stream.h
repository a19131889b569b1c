/* The one stream of characters that a Microsoft-style command is read from:
 * the arguments, response files spliced in where "@name" stands, and then answers to prompts. */
#ifndef CLI_STREAM_H
#define CLI_STREAM_H

#include "linker/support/context.h"

/* A character is a byte, perhaps with QUOTED added: then it separates nothing. Every kind of line end is '\n'. */
enum { END_OF_COMMAND = -1, QUOTED = 0x100 };

/* No path has this many folders and options together; past it, slashes are not tried one by one. */
enum { MAX_READINGS = 64 };

/* Standard input. Answers are kept, so that they can be given again to the program that `--check` hands over to. */
typedef struct {
    Buffer answers;
    size_t used;
    bool at_end, is_replay;
} Console;

/* An argument that may be options, which can count even if the command ends before it. */
typedef struct {
    const char *text;
    size_t end; /* in the stream's text */
} OptionArgument;

typedef struct {
    Context *cx;
    Console *console;
    const char *default_extension; /* of the files in the first field, to recognise an argument that is one whole */
    bool takes_dashes;             /* an argument that starts with one '-' is part of the command */
    bool (*keeps_semicolon)(Bytes line_before); /* NULL, or true where a ';' is part of a word */
    VECTOR(uint16_t) text;                      /* all that has been read */
    size_t at;
    VECTOR(OptionArgument) option_arguments;
    bool has_semicolon;  /* so nothing more is added */
    bool is_interactive; /* a field that the text does not reach is asked for */
    bool after_line_end; /* a comma that comes next merges with it */
} CommandStream;

/* Adds one argument of the command line. */
void add_argument(CommandStream *stream, const char *argument);

/* Prompts, if standard input is a terminal, and adds the answer with its line end. False at the end of the input. */
bool add_answer(CommandStream *stream, const char *prompt);

/* As add_answer, but just gives the line, or NULL. */
const char *ask(Context *cx, Console *console, const char *prompt);

static inline int peek_char(const CommandStream *stream)
{
    return stream->at < stream->text.count ? stream->text.items[stream->at] : END_OF_COMMAND;
}

static inline bool take_char(CommandStream *stream, int c)
{
    bool is_next = peek_char(stream) == c;
    stream->at += is_next;
    return is_next;
}

static inline void skip_blanks(CommandStream *stream)
{
    while (take_char(stream, ' ') || take_char(stream, '\t'))
        continue;
}

#endif
