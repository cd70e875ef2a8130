/* Appending text to a buffer. The first failure sticks, so a caller needs no check after each
 * piece, and sw_text_end() reports it. */
#pragma once

#include <string.h>

#include "format/base/buffer.h"

typedef struct {
    sw_buffer *out;
    size_t start;
    sw_status status;
    sw_error *err;
} sw_text;

static inline sw_text sw_text_begin(sw_buffer *out, sw_error *err)
{
    return (sw_text){.out = out, .start = out->size, .err = err};
}

/* After a failure, take back all that was added. */
SW_MUST_USE static inline sw_status sw_text_end(sw_text *text)
{
    if (text->status != SW_OK)
        text->out->size = text->start;
    return text->status;
}

static inline void sw_put_bytes(sw_text *text, const char *bytes, size_t size)
{
    if (text->status == SW_OK)
        text->status = sw_buffer_append(text->out, bytes, size, text->err);
}

static inline void sw_put(sw_text *text, const char *string)
{
    sw_put_bytes(text, string, strlen(string));
}

static inline void sw_put_char(sw_text *text, char letter)
{
    if (text->out->size < text->out->capacity)
        text->out->data[text->out->size++] = (uint8_t)letter;
    else
        sw_put_bytes(text, &letter, 1);
}

#define sw_put_format(text, ...)                                                                   \
    ((text)->status = (text)->status == SW_OK                                                      \
                          ? sw_buffer_printf((text)->out, (text)->err, __VA_ARGS__)                \
                          : (text)->status)

void sw_put_number(sw_text *text, uint64_t number);

/* As printf's %.*f and %.*e, but several times as fast, and with a point in any locale. */
enum { SW_MOST_DECIMALS = 3 };
void sw_put_fixed(sw_text *text, double value, int decimals);
void sw_put_scientific(sw_text *text, double value, int decimals);

/* Mend the numbers from `start` on, if the caller's locale has given them decimal commas. */
void sw_use_decimal_point(sw_text *text, size_t start);

/* With commas between the thousands. */
void sw_put_grouped(sw_text *text, uint64_t number);

/* Take back what follows the first `mark` bytes, and let `put` write it in another form. */
void sw_put_again(sw_text *text, size_t mark,
                  void (*put)(sw_text *text, const char *bytes, size_t size));

/* Text from an input. A tab becomes a space and any other control character \xNN. */
void sw_put_escaped(sw_text *text, const char *bytes, size_t size);

/* `before`, and then `string` as JSON, which is null for NULL. */
void sw_put_json(sw_text *text, const char *before, const char *string);
