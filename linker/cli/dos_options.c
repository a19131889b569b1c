/* Options in Microsoft's style. */
#include "linker/cli/dos_options.h"

bool parse_dos_number(Bytes text, uint32_t *number)
{
    bool is_hex = bytes_start_with_folded(text, bytes_of("0x"));
    unsigned base = is_hex ? 16 : text.size > 0 && text.data[0] == '0' ? 8 : 10;
    uint64_t value = 0;

    for (size_t i = is_hex ? 2 : 0; i < text.size; i++) {
        uint8_t c = ascii_upper(text.data[i]);
        bool is_digit = c >= '0' && c <= '9'; /* LINK takes 8 and 9 in an octal number */
        if (!is_digit && !(is_hex && c >= 'A' && c <= 'F'))
            return false;
        value = value * base + (unsigned)(is_digit ? c - '0' : c - 'A' + 10);
        if (value > UINT32_MAX)
            return false;
    }
    *number = (uint32_t)value;
    return true;
}

static Bytes option_name(Bytes typed)
{
    const uint8_t *colon = typed.size ? memchr(typed.data, ':', typed.size) : NULL;
    return (Bytes){typed.data, colon ? (size_t)(colon - typed.data) : typed.size};
}

static bool abbreviates(Bytes name, const DosOption *option)
{
    return bytes_start_with_folded(bytes_of(option->name), name);
}

static size_t count_matches(const DosOptionTable *table, Bytes name, const DosOption **match)
{
    size_t matches = 0;

    for (size_t i = 0; i < table->count && !(i == table->first_newer && matches > 0); i++) {
        if (abbreviates(name, &table->options[i])) {
            *match = &table->options[i];
            matches++;
        }
    }
    return matches;
}

ParsedOption parse_dos_option(const DosOptionTable *table, Bytes typed)
{
    Bytes name = option_name(typed);
    ParsedOption parsed = {
        .typed = typed, .value = bytes_after(typed, MIN(name.size + 1, typed.size)), .fault = MESSAGE_COUNT};
    size_t matches = count_matches(table, name, &parsed.option);

    if (matches != 1)
        parsed.fault = matches ? MSG_AMBIGUOUS_OPTION : MSG_UNKNOWN_OPTION;
    else if (parsed.option->value == VALUE_ANY)
        return parsed;
    else if (!parse_dos_number(parsed.value, &parsed.number))
        parsed.fault = MSG_BAD_NUMBER;
    else if (parsed.number > parsed.option->most || (parsed.value.size == 0 && parsed.option->value == VALUE_NUMBER))
        parsed.fault = parsed.option->out_of_range;
    return parsed;
}

bool next_dos_option(const DosOptionTable *table, Bytes *text, ParsedOption *out)
{
    if (text->size <= 1)
        return false;
    Bytes rest = bytes_after(*text, 1);
    const uint8_t *slash = memchr(rest.data, '/', rest.size);
    Bytes typed = {rest.data, slash ? (size_t)(slash - rest.data) : rest.size};

    *out = table->parse ? table->parse(typed) : parse_dos_option(table, typed);
    *text = bytes_after(rest, typed.size);
    return true;
}

const char *option_fault_text(Context *cx, const DosOptionTable *table, const ParsedOption *parsed)
{
    Buffer text = {.arena = cx->arena};
    const char *separator = " could be /";

    put_format(&text, "'/%s'", escaped_string(cx->arena, parsed->typed));
    if (parsed->fault == MSG_UNKNOWN_OPTION || option_name(parsed->typed).size == 0) {
        put_string(&text, " is not an option; --help lists them");
    } else if (parsed->fault == MSG_AMBIGUOUS_OPTION) {
        for (size_t i = 0; i < table->count; i++) {
            if (abbreviates(option_name(parsed->typed), &table->options[i])) {
                put_format(&text, "%s%s", separator, table->options[i].name);
                separator = " or /";
            }
        }
    } else if (parsed->fault == MSG_BAD_NUMBER && parsed->option->out_of_range != MSG_BAD_NUMBER) {
        put_string(&text, " has no valid number; write it in decimal, as 4096, or in hexadecimal, as 0x1000");
    } else {
        put_format(&text, " needs a number up to %u, as in /%s:%u", parsed->option->most, parsed->option->name,
                   MIN(parsed->option->most, 1024U));
    }
    return buffer_string(&text);
}
