/* Decodes UTF-8, and escapes text for terminals and JSON. */
#include "format/base/text.h"

#include <ctype.h>
#include <stdlib.h>

size_t sw_next_character(const char *text, size_t size, uint32_t *code)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *code = bytes[0];
    const size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || length > size)
        return 1;
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 1;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 1;
    *code = value;
    return length;
}

static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

sw_status sw_append_printable(sw_buffer *out, const char *text, size_t size, sw_error *err)
{
    size_t copied = 0;
    for (size_t at = 0; at < size;) {
        uint32_t code;
        const size_t start = at;
        at += sw_next_character(text + at, size - at, &code);
        if (!is_control(code))
            continue;
        SW_TRY(sw_buffer_append(out, text + copied, start - copied, err));
        for (copied = start; copied < at; copied++)
            SW_TRY(sw_buffer_printf(out, err, "\\x%02x", (uint8_t)text[copied]));
    }
    return sw_buffer_append(out, text + copied, size - copied, err);
}

sw_status sw_append_unescaped(sw_buffer *out, const char *text, size_t size, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(out, size, err));
    for (const char *end = text + size; text < end;) {
        const bool escape = end - text >= 4 && text[0] == '\\' && text[1] == 'x' &&
                            isxdigit((uint8_t)text[2]) && isxdigit((uint8_t)text[3]);
        const long byte = escape ? strtol((char[]){text[2], text[3], '\0'}, NULL, 16) : ' ';
        const bool hidden = byte < ' ' || byte > '~';
        out->data[out->size++] = (uint8_t)(hidden ? byte : *text);
        text += hidden ? 4 : 1;
    }
    return SW_OK;
}

sw_status sw_append_json_string(sw_buffer *out, const char *text, size_t size, sw_error *err)
{
    SW_TRY(sw_buffer_append(out, "\"", 1, err));
    for (size_t at = 0; at < size;) {
        uint32_t code;
        const size_t length = sw_next_character(text + at, size - at, &code);
        if (code == '"' || code == '\\')
            SW_TRY(sw_buffer_append(out, "\\", 1, err));
        if (is_control(code) || (length == 1 && code >= 0x80))
            SW_TRY(sw_buffer_printf(out, err, "\\u%04x", code));
        else
            SW_TRY(sw_buffer_append(out, text + at, length, err));
        at += length;
    }
    return sw_buffer_append(out, "\"", 1, err);
}
