/* A command's answer. It is stated once, as rows of fields, and comes out as aligned text or as JSON. */
#ifndef INSPECT_ANSWER_H
#define INSPECT_ANSWER_H

#include "linker/inspect/map/map.h"

enum { JSON_SHAPE_VERSION = 1, MOST_FIELDS = 16 };

typedef enum {
    CELL_NONE, /* "-", or null */
    CELL_TEXT,
    CELL_FLAG,
    CELL_COUNT,
    CELL_CHANGE,  /* a count with its sign */
    CELL_HEX,     /* of `extent` digits in text; a number in JSON */
    CELL_ADDRESS, /* `number`:`extent`, also in JSON */
    CELL_BAR,     /* `number` parts of `extent`; for text only */
} CellKind;

typedef struct {
    CellKind kind;
    uint32_t extent;
    int64_t number;
    Bytes text;
} Cell;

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
void put_cell(const Answer *a, Buffer *out, Cell cell);

/* These do nothing in text. `bracket` is '{' or '[', and `key` is NULL within a list. */
void open_json(Answer *a, const char *key, char bracket);
void close_json(Answer *a, char bracket);
void add_json_fields(Answer *a, Fields fields);
void add_json_object(Answer *a, Fields fields);
void add_json_text(Answer *a, const char *text);

/* For "%.*s". */
#define SHOWN(bytes) (int)(bytes).size, (bytes).size ? (const char *)(bytes).data : ""

static inline Cell no_cell(void)
{
    return (Cell){.kind = CELL_NONE};
}

static inline Cell text_cell(Bytes text)
{
    return (Cell){.kind = CELL_TEXT, .text = text};
}

static inline Cell optional_cell(Bytes text)
{
    return text.size ? text_cell(text) : no_cell();
}

static inline Cell word_cell(const char *word)
{
    return word ? text_cell(bytes_of(word)) : no_cell();
}

static inline Cell flag_cell(bool flag)
{
    return (Cell){.kind = CELL_FLAG, .number = flag};
}

static inline Cell count_cell(int64_t count)
{
    return (Cell){.kind = CELL_COUNT, .number = count};
}

static inline Cell change_cell(int64_t change)
{
    return (Cell){.kind = CELL_CHANGE, .number = change};
}

static inline Cell hex_cell(uint32_t value, uint32_t digits)
{
    return (Cell){.kind = CELL_HEX, .number = value, .extent = digits};
}

static inline Cell address_cell(MapAddress address)
{
    return (Cell){.kind = CELL_ADDRESS, .number = address.frame, .extent = address.offset};
}

static inline Cell bar_cell(uint32_t part, uint32_t whole)
{
    return (Cell){.kind = CELL_BAR, .number = part, .extent = whole};
}

static inline Cell linear_cell(uint32_t place)
{
    return hex_cell(linear_of(place), 5);
}

static inline Cell overlay_cell(uint32_t place)
{
    return overlay_of(place) ? count_cell(overlay_of(place)) : no_cell();
}

static inline Cell module_cell(const MapModule *module)
{
    return module ? text_cell(name_bytes(&module->name)) : no_cell();
}

static inline Cell segment_cell(const MapSegment *segment)
{
    return segment ? text_cell(segment->name) : no_cell();
}

#endif
