/* The sections of the maps of wlink and JWlink, each under a heading in a box. */
#include "linker/inspect/map/reader.h"

enum { SEGMENT_WIDTH = 23, MODULE_WIDTH = 16 };

/* Every table ends in an address and a size, which has eight digits. */
static bool scan_framed_span(Bytes *line, Span *span, uint32_t *frame)
{
    Bytes size = scan_last_word(line);
    Bytes place = scan_last_word(line);
    MapAddress address;

    if (size.size != 8 || !parse_hex(size, &span->size) || !scan_address(&place, &address))
        return false;
    span->place = address_linear(address);
    *frame = address.frame;
    return true;
}

static bool scan_span(Bytes *line, Span *span)
{
    return scan_framed_span(line, span, &(uint32_t){0});
}

/* A name that fits its column is followed by blanks up to the next; a longer one by a single blank. */
static Bytes scan_column(Bytes *line, size_t width)
{
    if (line->size <= width || line->data[width - 1] != ' ')
        return scan_word(line);
    Bytes name = without_blanks((Bytes){line->data, width});
    *line = without_blanks(bytes_after(*line, width));
    return name;
}

static bool read_group(MapReader *r, Bytes line)
{
    Span span;

    if (!scan_span(&line, &span))
        return false;
    uint32_t slack = span.place % MZ_PARAGRAPH;
    map_group(r, line)->span = (Span){span.place - slack, span.size + slack};
    return true;
}

static bool read_segment(MapReader *r, Bytes line)
{
    Span span;
    uint32_t frame = 0;

    if (!scan_framed_span(&line, &span, &frame))
        return false;
    Bytes group = scan_last_word(&line);
    Bytes name = scan_column(&line, SEGMENT_WIDTH);
    MapSegment *segment = add_map_segment(r, span, name, line);
    segment->listed_frame = frame;
    if (!is_phrase(group, "AUTO"))
        segment->group = map_group(r, group);
    return true;
}

static bool read_absolute_segment(MapReader *r, Bytes line)
{
    Span span;

    if (!scan_span(&line, &span))
        return false;
    Bytes name = scan_column(&line, SEGMENT_WIDTH + 1);
    add_map_segment(r, span, name, line)->absolute = true;
    return true;
}

static bool read_symbol(MapReader *r, Bytes line)
{
    MapAddress address;

    if (scan_phrase(&line, "Module: ")) {
        r->module = map_module(r, line);
        return true;
    }
    if (r->line_is_open || !scan_address(&line, &address))
        return false;
    if (!scan_blanks(&line))
        scan_word(&line); /* marks such as '*' for unreferenced */
    add_map_symbol(r, line, address, 0)->module = r->module;
    return true;
}

/* Of "option verbose". A module is named on its first row only; a long name stands on a line of its own. */
static bool read_module_segment(MapReader *r, Bytes line)
{
    Bytes names = line;
    Span span;
    bool has_span = scan_span(&names, &span);

    if (!has_span && !r->module && scan_phrase(&line, "Module Segment Class"))
        r->margin = r->indent;
    else if (r->indent <= r->margin && has_span)
        r->module = module_of_source(r, scan_column(&names, MODULE_WIDTH));
    else if (r->indent <= r->margin)
        r->file = line;
    else if (r->file.size && has_span)
        r->module = module_of_source(r, r->file);
    if (has_span && r->module) {
        add_map_piece(r, span, NULL, r->module);
        r->file = (Bytes){0};
    }
    return has_span;
}

static bool read_statistic(MapReader *r, Bytes line)
{
    r->seen_end |= scan_phrase(&line, "Link time:");
    if (scan_phrase(&line, "Entry point address: "))
        r->map->has_entry = scan_address(&line, &r->map->entry);
    return true;
}

bool read_wlink_heading(MapReader *r, Bytes line)
{
    static const struct {
        const char *heading;
        RowReader *read_row;
    } sections[] = {{"Groups", read_group},
                    {"Segments", read_segment},
                    {"Absolute Segments", read_absolute_segment},
                    {"Memory Map", read_symbol},
                    {"Module Segments", read_module_segment},
                    {"Linker Statistics", read_statistic}};

    if (!r->is_map && scan_phrase(&line, "creating a")) {
        Bytes before;
        r->is_segmented = scan_up_to(&line, "Windows", &before) || scan_up_to(&line, "OS/2", &before);
        return true;
    }
    if ((r->is_map && r->map->dialect != MAP_OF_WLINK) || !scan_phrase(&line, "| ") || !scan_ending(&line, "|"))
        return false;
    r->read_row = NULL;
    r->module = NULL;
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (is_phrase(without_blanks(line), sections[i].heading)) {
            r->read_row = sections[i].read_row;
            r->map->dialect = MAP_OF_WLINK;
            r->map->has_publics |= r->read_row == read_symbol;
            r->is_map = true;
        }
    }
    return true;
}
