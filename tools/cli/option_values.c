/* From the text of an option's value to its target. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/cli/options.h"

static bool has_most(const sw_option *option)
{
    return option->most != 0 || option->least < 0;
}

static bool within(const sw_option *option, int64_t value)
{
    return value >= option->least && (!has_most(option) || value <= option->most);
}

static bool store_integer(const sw_option *option, const char *text)
{
    char *end;
    errno = 0;
    *option->integer = strtoll(text, &end, 10);
    return end != text && *end == '\0' && errno == 0 && within(option, *option->integer);
}

static bool store_real(const sw_option *option, const char *text)
{
    char *end;
    const double value = strtod(text, &end);
    *option->real = value;
    const bool percent =
        (option->percentage || strcmp(option->value, "PERCENT") == 0) && strcmp(end, "%") == 0;
    return end != text && (*end == '\0' || percent) && value >= (double)option->least &&
           (!has_most(option) || value <= (double)option->most);
}

static bool store_size(const sw_option *option, const char *text)
{
    static const char units[] = "KMGT";
    const size_t digits = strspn(text, "0123456789.");
    char *end;
    double value = strtod(text, &end);
    if (digits == 0 || end != text + digits)
        return false;
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        value = floor(ldexp(value, 10 * (int)(unit - units + 1)));
        end++;
    }
    const bool ends_well = !*end || !strcasecmp(end, "B") || (unit && !strcasecmp(end, "iB"));
    if (!ends_well || value != floor(value) || value >= (double)INT64_MAX)
        return false;
    *option->size = (uint64_t)value;
    return within(option, (int64_t)value);
}

static bool store_choice(const sw_option *option, const char *text)
{
    const char *word = option->value;
    for (int index = 0; *word; index++) {
        const size_t length = strcspn(word, "|");
        if (length == strlen(text) && strncasecmp(word, text, length) == 0) {
            *option->choice = index;
            return true;
        }
        word += length + (word[length] == '|');
    }
    return false;
}

static sw_status append_word(sw_words *words, const char *word, sw_error *err)
{
    const char **items = reallocarray(words->items, words->count + 1, sizeof *items);
    if (!items)
        return sw_out_of_memory(err);
    items[words->count++] = word;
    words->items = items;
    return SW_OK;
}

static sw_status refuse_number(const sw_option *option, const char *spelling, const char *text,
                               sw_error *err)
{
    const char *kind = option->integer ? "a whole number"
                       : option->real  ? "a number"
                                       : "a size such as 512K, 64M or 2G, in bytes";
    if (has_most(option))
        return sw_fail(err, SW_EUSAGE, "%s takes %s from %" PRId64 " to %" PRId64 ", not '%s'",
                       spelling, kind, option->least, option->most, text);
    return sw_fail(err, SW_EUSAGE, "%s takes %s from %" PRId64 " up, not '%s'", spelling, kind,
                   option->least, text);
}

sw_status sw_option_store(const sw_option *option, const char *spelling, const char *text,
                          sw_error *err)
{
    if (option->list)
        return append_word(option->list, text, err);
    if (option->text)
        *option->text = text;
    if (option->choice && !store_choice(option, text))
        return sw_fail(err, SW_EUSAGE, "%s takes %s, not '%s'", spelling, option->value, text);
    if ((option->integer && !store_integer(option, text)) ||
        (option->real && !store_real(option, text)) || (option->size && !store_size(option, text)))
        return refuse_number(option, spelling, text, err);
    if (option->real && option->percentage && *option->real > 0 && *option->real < 1 &&
        !strchr(text, '%'))
        return sw_fail(err, SW_EUSAGE,
                       "%s %s is ambiguous, since it takes a percentage; give %.15g, or %s%%",
                       spelling, text, 100 * *option->real, text);
    return SW_OK;
}
