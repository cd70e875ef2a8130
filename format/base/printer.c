#include "format/base/printer.h"

#include <math.h>
#include <stdlib.h>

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

static const uint32_t powers_of_ten[SW_MOST_DECIMALS + 1] = {1, 10, 100, 1000};

/* `units` is a number times ten for each decimal. Nothing is put if that product's rounding errors
 * could change a digit. */
static bool put_decimals(sw_text *text, double units, int decimals)
{
    if (signbit(units) || !(units < 1e8))
        return false;
    const uint32_t below = (uint32_t)units, unit = powers_of_ten[decimals];
    if (fabs(units - below - 0.5) < 1e-6)
        return false;
    const uint32_t rounded = below + (units - below > 0.5);
    sw_put_number(text, rounded / unit);
    if (decimals > 0)
        sw_put_char(text, '.');
    for (int place = decimals; place-- > 0;)
        sw_put_char(text, (char)('0' + rounded / powers_of_ten[place] % 10));
    return true;
}

static void put_by_printf(sw_text *text, double value, int decimals, bool with_exponent)
{
    const size_t start = text->out->size;
    sw_put_format(text, with_exponent ? "%.*e" : "%.*f", decimals, value);
    sw_use_decimal_point(text, start);
}

void sw_put_fixed(sw_text *text, double value, int decimals)
{
    if (!put_decimals(text, value * powers_of_ten[decimals], decimals))
        put_by_printf(text, value, decimals, false);
}

void sw_put_scientific(sw_text *text, double value, int decimals)
{
    const int exponent = value > 1e-290 && value < 1e290 ? (int)floor(log10(value)) : 0;
    const double units = value * pow(10, decimals - exponent), unit = powers_of_ten[decimals];
    if (!(units >= unit && units < 10 * unit - 1) || !put_decimals(text, units, decimals)) {
        put_by_printf(text, value, decimals, true);
        return;
    }
    sw_put_bytes(text, exponent < 0 ? "e-0" : "e+0", abs(exponent) < 10 ? 3 : 2);
    sw_put_number(text, (uint64_t)abs(exponent));
}

void sw_use_decimal_point(sw_text *text, size_t start)
{
    for (size_t i = start; i < text->out->size; i++)
        if (text->out->data[i] == ',')
            text->out->data[i] = '.';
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
