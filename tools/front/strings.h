/* Strings that last for the whole run, as those of the command line do. */
#pragma once

#include "tools/cli/options.h"

SW_MUST_USE SW_PRINTF(3) sw_status
    sw_string(const char **out, sw_error *err, const char *format, ...);

SW_MUST_USE sw_status sw_add_word(sw_words *words, const char *word, sw_error *err);

/* Add the parts of `text` between any of `separators`. Double quotes hold a part together. */
SW_MUST_USE sw_status sw_split(const char *text, const char *separators, sw_words *words,
                               sw_error *err);

SW_MUST_USE sw_status sw_join(sw_words words, const char *separator, const char **out,
                              sw_error *err);

/* `text` as one word for a shell. */
SW_MUST_USE sw_status sw_quote(const char *text, const char **out, sw_error *err);

bool sw_ends_with(const char *text, const char *end);

/* Ends the life of every string and list that these functions made. */
void sw_strings_free(void);
