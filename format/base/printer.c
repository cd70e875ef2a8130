#include "format/base/printer.h"

#include "format/base/text.h"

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

void sw_put_json(sw_text *text, const char *before, const char *string)
{
    sw_put(text, before);
    if (!string)
        sw_put(text, "null");
    else if (text->status == SW_OK)
        text->status = sw_append_json_string(text->out, string, strlen(string), text->err);
}
