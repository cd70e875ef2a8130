#include "search/report/text.h"

/* Not printf, which would take most of a row's time. */
void sw_put_number(sw_text *text, uint64_t number)
{
    char digits[sizeof "18446744073709551615"];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    sw_put_bytes(text, digits + first, sizeof digits - first);
}

/* How many bytes at `at` make a control character: C0, DEL, or C1 in UTF-8. */
static size_t control_size(const uint8_t *at, size_t left)
{
    if (at[0] < ' ' || at[0] == 0x7f)
        return 1;
    return at[0] == 0xc2 && left > 1 && at[1] >= 0x80 && at[1] < 0xa0 ? 2 : 0;
}

void sw_put_escaped(sw_text *text, const char *bytes, size_t size)
{
    size_t written = 0;
    for (size_t at = 0; at < size; at++) {
        const size_t control = control_size((const uint8_t *)bytes + at, size - at);
        if (control == 0)
            continue;
        sw_put_bytes(text, bytes + written, at - written);
        for (written = at; written < at + control; written++) {
            if (bytes[written] == '\t')
                sw_put_char(text, ' ');
            else
                sw_put_format(text, "\\x%02x", (uint8_t)bytes[written]);
        }
    }
    sw_put_bytes(text, bytes + written, size - written);
}

void sw_put_id(sw_text *text, const sw_record *record)
{
    sw_put_escaped(text, record->header, record->id_length);
}

void sw_put_header(sw_text *text, const sw_record *record)
{
    sw_put_escaped(text, record->header, record->header_length);
}

void sw_put_evalue(sw_text *text, const sw_reported_hit *hit)
{
    const double evalue = hit->evalue;
    if (!hit->has_statistics)
        sw_put(text, "NA");
    else if (evalue < 1e-180)
        sw_put(text, "0.0");
    else if (evalue < 0.0009)
        sw_put_format(text, "%.2e", evalue);
    else
        sw_put_format(text, "%.*f", (evalue < 0.1) + (evalue < 1) + (evalue < 10), evalue);
}

void sw_put_bits(sw_text *text, const sw_reported_hit *hit)
{
    if (!hit->has_statistics)
        sw_put(text, "NA");
    else if (hit->bits > 99999)
        sw_put_format(text, "%.3e", hit->bits);
    else if (hit->bits > 99.9)
        sw_put_number(text, (uint64_t)hit->bits);
    else
        sw_put_format(text, "%.1f", hit->bits);
}
