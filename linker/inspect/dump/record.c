/* Shows records and their items, as text or JSON, and marks damage. */
#include "linker/inspect/dump/dump.h"

enum { BYTES_IN_ROW = 16 };

void end_dump_record(Dump *d)
{
    Answer *a = d->answer;

    if (!d->in_record)
        return;
    close_json(a, ']');
    add_json_fields(a, FIELDS(F("damage", word_cell(d->fault))));
    close_json(a, '}');
    if (d->fault) {
        say(a, "!! at offset %05zX: %s", d->fault_offset, d->fault);
        report(a->cx, MSG_DAMAGED_FILE, d->input->path, "at offset %05zXh: %s", d->fault_offset, d->fault);
    }
    d->fault = NULL;
    d->in_record = false;
}

void start_dump_record(Dump *d, size_t offset, const char *type, size_t size)
{
    end_dump_record(d);
    d->in_record = true;
    d->record_offset = offset;
    open_json(d->answer, NULL, '{');
    add_json_fields(d->answer, FIELDS(F("offset", count_cell((int64_t)offset)), F("type", word_cell(type)),
                                      F("size", count_cell((int64_t)size))));
    open_json(d->answer, "items", '[');
    say(d->answer, "%05zX %s (%zu bytes)", offset, type, size);
}

/* A flag shows as its key alone. Numbers that are not counts end in 'h'. */
static void put_field(Answer *a, const Field *field)
{
    Cell cell = field->cell;
    bool is_quoted = cell.kind == CELL_TEXT && (cell.text.size == 0 || memchr(cell.text.data, ' ', cell.text.size));

    if (cell.kind == CELL_NONE || (cell.kind == CELL_FLAG && !cell.number))
        return;
    put_byte(&a->out, ' ');
    put_string(&a->out, field->key);
    if (cell.kind == CELL_FLAG)
        return;
    put_string(&a->out, is_quoted ? "=\"" : "=");
    put_cell(&a->out, cell, a->has_blocks);
    put_string(&a->out, is_quoted ? "\"" : cell.kind == CELL_HEX ? "h" : "");
}

void add_dump_item(Dump *d, Fields fields)
{
    Answer *a = d->answer;

    add_json_object(a, fields);
    if (!a->is_json) {
        put_string(&a->out, "       ");
        for (size_t i = 0; i < fields.count; i++)
            put_field(a, &fields.items[i]);
        put_byte(&a->out, '\n');
    }
    flush_if_full(a);
}

static void put_byte_row(Answer *a, uint32_t offset, Bytes row)
{
    put_string(&a->out, "        ");
    put_hex(&a->out, offset, 4);
    put_byte(&a->out, ' ');
    for (size_t i = 0; i < row.size; i++) {
        put_byte(&a->out, ' ');
        put_hex(&a->out, row.data[i], 2);
    }
    put_repeated(&a->out, ' ', 3 * (BYTES_IN_ROW - row.size) + 2);
    put_byte(&a->out, '|');
    for (size_t i = 0; i < row.size; i++)
        put_byte(&a->out, row.data[i] >= ' ' && row.data[i] <= '~' ? row.data[i] : '.');
    put_string(&a->out, "|\n");
    flush_if_full(a);
}

void add_dump_bytes(Dump *d, uint32_t offset, Bytes bytes)
{
    if (d->answer->is_json && bytes.size) {
        Buffer hex = {.arena = d->arena};
        buffer_reserve(&hex, 2 * bytes.size);
        for (size_t i = 0; i < bytes.size; i++)
            put_hex(&hex, bytes.data[i], 2);
        ITEM(d, F("offset", count_cell(offset)), F("bytes", text_cell(buffer_bytes(&hex))));
        return;
    }
    for (size_t at = 0; at < bytes.size; at += BYTES_IN_ROW)
        put_byte_row(d->answer, offset + (uint32_t)at, (Bytes){bytes.data + at, MIN(bytes.size - at, BYTES_IN_ROW)});
}

void mark_damage(Dump *d, size_t offset, const char *fault)
{
    if (d->fault)
        return;
    d->fault = fault;
    d->fault_offset = offset;
}

Cell indexed_cell(DumpModule *m, const DumpNames *list, uint16_t index)
{
    if (index == 0)
        return no_cell();
    if (index <= list->count)
        return text_cell(list->items[index - 1]);
    mark_damage(m->dump, m->dump->record_offset, "an index refers to nothing that has been defined");
    return word_cell(format_string(m->dump->arena, "#%u?", index));
}
