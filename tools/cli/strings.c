/* Strings and lists of words that last for the whole run. */
#include "tools/cli/cli.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static SW_ARRAY(void *) blocks;

static sw_status keep(void *block, sw_error *err)
{
    const sw_status status = block ? sw_array_push(&blocks, err, block) : sw_out_of_memory(err);
    if (status != SW_OK)
        free(block);
    return status;
}

sw_status sw_string(const char **out, sw_error *err, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    SW_TRY(keep(length < 0 ? NULL : text, err));
    *out = text;
    return SW_OK;
}

sw_status sw_add_word(sw_words *words, const char *word, sw_error *err)
{
    const bool full = (words->count & (words->count - 1)) == 0;
    if (full) {
        const char **items = calloc(2 * words->count + 1, sizeof *items);
        SW_TRY(keep(items, err));
        for (size_t i = 0; i < words->count; i++)
            items[i] = words->items[i];
        words->items = items;
    }
    words->items[words->count++] = word;
    return SW_OK;
}

sw_status sw_split(const char *text, const char *separators, sw_words *words, sw_error *err)
{
    while (*(text += strspn(text, separators))) {
        const bool quoted = *text == '"';
        text += quoted;
        const int length = (int)strcspn(text, quoted ? "\"" : separators);
        const char *word;
        SW_TRY(sw_string(&word, err, "%.*s", length, text));
        SW_TRY(sw_add_word(words, word, err));
        text += length + (text[length] != '\0');
    }
    return SW_OK;
}

sw_status sw_join(sw_words words, const char *separator, const char **out, sw_error *err)
{
    sw_buffer text = {0};
    sw_status status = sw_buffer_printf(&text, err, "%s", words.count > 0 ? words.items[0] : "");
    for (size_t i = 1; status == SW_OK && i < words.count; i++)
        status = sw_buffer_printf(&text, err, "%s%s", separator, words.items[i]);
    if (status == SW_OK)
        status = sw_string(out, err, "%s", (const char *)text.data);
    sw_buffer_free(&text);
    return status;
}

sw_status sw_quote(const char *text, const char **out, sw_error *err)
{
    sw_words pieces = {0};
    for (const char *at = text; *at; at++) {
        const bool plain = isalnum((unsigned char)*at) || *at & 0x80 || strchr("/._-+", *at);
        const char *piece;
        SW_TRY(sw_string(&piece, err, plain ? "%c" : *at == '\n' ? "'%c'" : "\\%c", *at));
        SW_TRY(sw_add_word(&pieces, piece, err));
    }
    return sw_join(pieces, "", out, err);
}

bool sw_ends_with(const char *text, const char *end)
{
    const size_t length = strlen(text), wanted = strlen(end);
    return length >= wanted && strcmp(text + length - wanted, end) == 0;
}

void sw_strings_free(void)
{
    for (size_t i = 0; i < blocks.count; i++)
        free(blocks.items[i]);
    sw_array_free(&blocks);
}
