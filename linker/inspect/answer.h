/* A command's answer. It is stated once, as rows of fields, and comes out as aligned text or as JSON. */
#ifndef INSPECT_ANSWER_H
#define INSPECT_ANSWER_H

#include "linker/inspect/cell.h"

enum { JSON_SHAPE_VERSION = 1, MOST_FIELDS = 16 };

/* Without a key it is left out of JSON, and without a heading out of tables. */
typedef struct {
    const char *key, *heading;
    Cell cell;
} Field;

typedef struct {
    const Field *items;
    size_t count;
} Fields;

#define FIELDS(...) ((Fields){(const Field[]){__VA_ARGS__}, sizeof((const Field[]){__VA_ARGS__}) / sizeof(Field)})

typedef struct {
    const char *heading;
    size_t width;
    bool is_used, is_number;
} TableColumn;

typedef struct {
    const char *title;
    size_t rows, most_rows, column_count;
    TableColumn columns[MOST_FIELDS];
    Buffer cells; /* each ends in a NUL */
} Table;

typedef struct {
    Context *cx;
    bool is_json, has_colour, has_blocks;
    bool keeps_all;   /* for a file: nothing is printed */
    bool needs_comma; /* in JSON */
    bool has_text;
    Buffer out, scratch;
    Table table;
    Strings notes;
} Answer;

Answer start_answer(Context *cx, const char *command, bool is_json);

/* Prints what there is so far. */
void flush_answer(Answer *a);
void flush_if_full(Answer *a);
void finish_answer(Answer *a);

/* In text, a table shows `most_rows` at most, and leaves out columns and even itself when they are empty. */
void start_table(Answer *a, const char *key, const char *title, size_t most_rows);
void add_row(Answer *a, Fields fields);
void end_table(Answer *a);

/* True if the next row would not be shown. It is then counted, and need not be made. */
bool count_if_past_top(Answer *a);

/* Comes at the end, on standard error or under "notes". NULL adds none. */
void add_answer_note(Answer *a, const char *text);

/* These do nothing in JSON. */
void start_paragraph(Answer *a);
PRINTF_LIKE(2) void say(Answer *a, const char *format, ...);

/* These do nothing in text. `bracket` is '{' or '[', and `key` is NULL within a list. */
void open_json(Answer *a, const char *key, char bracket);
void close_json(Answer *a, char bracket);
void add_json_fields(Answer *a, Fields fields);
void add_json_object(Answer *a, Fields fields);
void add_json_text(Answer *a, const char *text);

/* For "%.*s". */
#define SHOWN(bytes) (int)(bytes).size, (bytes).size ? (const char *)(bytes).data : ""

#endif
