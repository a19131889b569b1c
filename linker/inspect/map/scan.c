/* Takes fields off the front of a line. */
#include "linker/inspect/map/scan.h"

size_t scan_blanks(Bytes *text)
{
    size_t count = 0;

    while (count < text->size && is_padding(text->data[count]))
        count++;
    if (count)
        *text = bytes_after(*text, count);
    return count;
}

Bytes without_blanks(Bytes text)
{
    scan_blanks(&text);
    while (text.size > 0 && is_padding(text.data[text.size - 1]))
        text.size--;
    return text;
}

Bytes scan_word(Bytes *text)
{
    Bytes word = {text->data, 0};

    while (word.size < text->size && !is_padding(text->data[word.size]))
        word.size++;
    *text = bytes_after(*text, word.size);
    scan_blanks(text);
    return word;
}

Bytes scan_last_word(Bytes *text)
{
    size_t start = text->size;

    while (start > 0 && !is_padding(text->data[start - 1]))
        start--;
    Bytes word = bytes_after(*text, start);
    *text = without_blanks((Bytes){text->data, start});
    return word;
}

bool scan_phrase(Bytes *text, const char *phrase)
{
    Bytes rest = *text;

    for (; *phrase; phrase++) {
        if (*phrase == ' ') {
            if (!scan_blanks(&rest))
                return false;
        } else if (rest.size > 0 && ascii_upper(rest.data[0]) == ascii_upper((uint8_t)*phrase)) {
            rest = bytes_after(rest, 1);
        } else {
            return false;
        }
    }
    *text = rest;
    return true;
}

bool is_phrase(Bytes text, const char *phrase)
{
    return scan_phrase(&text, phrase) && text.size == 0;
}

bool scan_ending(Bytes *text, const char *ending)
{
    Bytes wanted = bytes_of(ending);

    if (text->size < wanted.size || !bytes_equal_folded(bytes_after(*text, text->size - wanted.size), wanted))
        return false;
    text->size -= wanted.size;
    return true;
}

bool scan_up_to(Bytes *text, const char *mark, Bytes *before)
{
    Bytes wanted = bytes_of(mark);

    for (size_t at = 0; at + wanted.size <= text->size; at++) {
        if (bytes_start_with(bytes_after(*text, at), wanted)) {
            *before = without_blanks((Bytes){text->data, at});
            *text = bytes_after(*text, at + wanted.size);
            return true;
        }
    }
    return false;
}

static unsigned digit_value(uint8_t c)
{
    c = ascii_upper(c);
    return c >= '0' && c <= '9' ? c - (unsigned)'0' : c >= 'A' && c <= 'F' ? c - (unsigned)'A' + 10 : 16;
}

bool scan_number(Bytes *text, unsigned base, uint32_t *value)
{
    uint32_t sum = 0;
    size_t count = 0;

    for (; count < text->size && digit_value(text->data[count]) < base; count++) {
        sum = sum * base + digit_value(text->data[count]);
        if (sum > MAX_MAP_NUMBER)
            return false;
    }
    if (count == 0)
        return false;
    *value = sum;
    *text = bytes_after(*text, count);
    return true;
}

bool scan_marked_hex(Bytes *text, uint32_t *value)
{
    Bytes rest = *text;

    if (!scan_number(&rest, 16, value) || !scan_phrase(&rest, "H") || (rest.size && !scan_blanks(&rest)))
        return false;
    *text = rest;
    return true;
}

static bool scan_digits(Bytes *text, size_t count, uint32_t *value)
{
    Bytes digits = {text->data, count};

    if (text->size < count || !scan_number(&digits, 16, value) || digits.size)
        return false;
    *text = bytes_after(*text, count);
    return true;
}

bool scan_address(Bytes *text, MapAddress *address)
{
    Bytes rest = *text;

    if (!scan_digits(&rest, 4, &address->frame) || !scan_phrase(&rest, ":") ||
        !(scan_digits(&rest, 8, &address->offset) || scan_digits(&rest, 4, &address->offset)))
        return false;
    *text = rest;
    return true;
}

bool parse_hex(Bytes text, uint32_t *value)
{
    text = without_blanks(text);
    if (!scan_phrase(&text, "0x"))
        scan_ending(&text, "h");
    return scan_number(&text, 16, value) && text.size == 0;
}
