#include "search/report/text.h"

#include <math.h>

#include "format/base/text.h"
#include "format/seq/record.h"

/* Not printf, which would take most of a row's time. */
void sw_text_drain(sw_text *text)
{
    enum { LEAST_SIZE = 1 << 20 };
    sw_buffer *out = text->out;
    if (!text->drain || text->status != SW_OK || out->size < LEAST_SIZE)
        return;
    text->status = text->drain->write(text->drain->context, out->data, out->size, text->err);
    out->size = text->start = 0;
}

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

void sw_put_grouped(sw_text *text, uint64_t number)
{
    uint64_t unit = 1;
    while (number / unit >= 1000)
        unit *= 1000;
    sw_put_number(text, number / unit);
    while ((unit /= 1000) > 0)
        sw_put_format(text, ",%03u", (unsigned)(number / unit % 1000));
}

void sw_put_again(sw_text *text, size_t mark,
                  void (*put)(sw_text *text, const char *bytes, size_t size))
{
    sw_buffer copy = {0};
    if (text->status == SW_OK && text->out->size > mark)
        text->status =
            sw_buffer_append(&copy, text->out->data + mark, text->out->size - mark, text->err);
    if (copy.size > 0) {
        text->out->size = mark;
        put(text, (const char *)copy.data, copy.size);
    }
    sw_buffer_free(&copy);
}

static void put_printable(sw_text *text, const char *bytes, size_t size)
{
    if (text->status == SW_OK)
        text->status = sw_append_printable(text->out, bytes, size, text->err);
}

void sw_put_escaped(sw_text *text, const char *bytes, size_t size)
{
    const char *end = bytes + size;
    for (const char *tab; (tab = memchr(bytes, '\t', end - bytes)); bytes = tab + 1) {
        put_printable(text, bytes, tab - bytes);
        sw_put_char(text, ' ');
    }
    put_printable(text, bytes, end - bytes);
}

void sw_put_id(sw_text *text, const sw_entry *entry)
{
    sw_put_escaped(text, entry->header, entry->id_length);
}

void sw_put_header(sw_text *text, const sw_entry *entry)
{
    const char *between = "";
    for (sw_defline each = {0};
         sw_next_defline(entry->header, (uint32_t)entry->header_length, &each); between = " >") {
        sw_put(text, between);
        sw_put_escaped(text, each.id, each.length);
    }
}

void sw_put_short_real(sw_text *text, double value)
{
    if (value >= 100)
        sw_put_number(text, (uint64_t)value);
    else
        sw_put_format(text, "%.1f", round(value * 10) / 10);
}

void sw_put_evalue(sw_text *text, const sw_alignment *alignment, sw_dialect dialect)
{
    const double evalue = alignment->evalue;
    if (isnan(alignment->bits))
        sw_put(text, "NA");
    else if (dialect == SW_DIAMOND_DIALECT ? evalue == 0 : evalue < 1e-180)
        sw_put(text, "0.0");
    else if (dialect == SW_DIAMOND_DIALECT || evalue < 0.0009)
        sw_put_format(text, "%.2e", evalue);
    else
        sw_put_format(text, "%.*f", (evalue < 0.1) + (evalue < 1) + (evalue < 10), evalue);
}

void sw_put_bits(sw_text *text, const sw_alignment *alignment, sw_dialect dialect)
{
    if (isnan(alignment->bits))
        sw_put(text, "NA");
    else if (dialect == SW_DIAMOND_DIALECT)
        sw_put_short_real(text, alignment->bits);
    else if (alignment->bits > 99999)
        sw_put_format(text, "%.3e", alignment->bits);
    else if (alignment->bits > 99.9)
        sw_put_number(text, (uint64_t)alignment->bits);
    else
        sw_put_format(text, "%.1f", alignment->bits);
}
