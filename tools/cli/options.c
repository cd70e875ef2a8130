/* Command lines: from a value's text to its target, from the words to their options, and --help. */
#include "tools/cli/cli.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { HELP_COLUMN = 28, HELP_WIDTH = 80 };

/* ---- Values ---- */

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

/* Read digits from *text onward, and move past them. */
static bool take_digits(const char **text, int64_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    *number = strtoll(*text, &end, 10);
    *text = end;
    return true;
}

static bool store_shard(const sw_option *option, const char *text)
{
    int64_t *shard = option->shard, *shards = option->shards;
    return take_digits(&text, shard) && *text++ == '/' && take_digits(&text, shards) &&
           *text == '\0' && *shard >= 1 && *shard <= *shards && *shards <= option->most;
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
        return sw_add_word(option->list, text, err);
    if (option->text)
        *option->text = text;
    if (option->choice && !store_choice(option, text))
        return sw_fail(err, SW_EUSAGE, "%s takes %s, not '%s'", spelling, option->value, text);
    if (option->shard && !store_shard(option, text))
        return sw_fail(err, SW_EUSAGE,
                       "%s takes I/N, with I from 1 to N and N at most %" PRId64
                       ", such as 2/8, not '%s'",
                       spelling, option->most, text);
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

/* ---- Words ---- */

typedef struct {
    sw_option_table table;
    bool *seen;  /* for each row */
    char **next; /* the rest of argv */
    char **end;
} parser;

static bool is_named(const char *name, const char *word, size_t length)
{
    return name && strlen(name) == length && memcmp(name, word, length) == 0;
}

/* The row that `word` spells in full, as --name or -alias, with or without "=VALUE". */
static const sw_option *find_long(sw_option_table table, const char *word)
{
    const bool doubled = word[1] == '-';
    const char *name = word + 1 + doubled;
    for (const sw_option *row = table.rows; row < table.rows + table.count; row++)
        if (is_named(doubled ? row->name : row->alias, name, strcspn(name, "=")))
            return row;
    return NULL;
}

/* The row meant by a word that has the wrong number of dashes. */
static const sw_option *find_intended(sw_option_table table, const char *word)
{
    const char *name = word + strspn(word, "-");
    const size_t length = strcspn(name, "=");
    for (const sw_option *row = table.rows; row < table.rows + table.count; row++)
        if (is_named(row->name, name, length) || is_named(row->alias, name, length))
            return row;
    return NULL;
}

/* A value joined to its letter may not start with a letter: "-task" is some other program's
 * option, and taking it for "-t ask", or "-outfile" for "-o utfile", would hide the mistake. */
static const sw_option *find_short(sw_option_table table, const char *word)
{
    const bool joined = word[2] != '\0';
    if (joined && !strchr("0123456789./-", word[2]))
        return NULL;
    for (const sw_option *row = table.rows; row < table.rows + table.count; row++)
        if (row->letter == word[1] && (!joined || row->value || row->refusal))
            return row;
    return NULL;
}

static sw_status refuse(const sw_option *meant, const char *word, sw_error *err)
{
    if (!meant)
        return sw_fail(err, SW_EUSAGE, "unknown option '%s'", word);
    if (meant->refusal)
        return sw_fail(err, SW_EUSAGE, "%s is not supported: %s", word, meant->refusal);
    return sw_fail(err, SW_EUSAGE, "unknown option '%s'; did you mean -%s%s?", word,
                   meant->name ? "-" : "", meant->name ? meant->name : meant->alias);
}

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0';
}

static sw_status take_value(parser *p, const sw_option *row, const char *spelling,
                            const char *joined, sw_error *err)
{
    bool *seen = &p->seen[row - p->table.rows];
    if (row->once && *seen)
        return sw_fail(err, SW_EUSAGE, "%s may be given only once", spelling);
    *seen = true;
    if (row->given)
        *row->given = true;
    if (row->flag)
        *row->flag = true;
    if (!row->value)
        return joined ? sw_fail(err, SW_EUSAGE, "%s takes no value", spelling) : SW_OK;
    if (joined)
        SW_TRY(sw_option_store(row, spelling, joined, err));
    while (row->several && p->next < p->end && !is_option(*p->next))
        SW_TRY(sw_option_store(row, spelling, *p->next++, err));
    if (joined || row->several)
        return SW_OK;
    /* An empty shell variable must not turn the next option into a file name. */
    if (p->next == p->end || (strncmp(*p->next, "--", 2) == 0 && find_long(p->table, *p->next)))
        return sw_fail(err, SW_EUSAGE, "%s needs a value: %s", spelling, row->value);
    return sw_option_store(row, spelling, *p->next++, err);
}

static sw_status take_option(parser *p, const char *word, sw_error *err)
{
    const sw_option *row = find_long(p->table, word);
    const size_t length = row ? strcspn(word, "=") : 2;
    const char *joined = word[length] ? word + length + (row != NULL) : NULL;
    if (!row)
        row = find_short(p->table, word);
    if (!row || row->refusal)
        return refuse(row ? row : find_intended(p->table, word), word, err);
    const char *spelling;
    SW_TRY(sw_string(&spelling, err, "%.*s", (int)length, word));
    return take_value(p, row, spelling, joined, err);
}

static sw_status take_words(parser *p, sw_words *operands, sw_error *err)
{
    for (bool options_ended = false; p->next < p->end;) {
        const char *word = *p->next++;
        if (!options_ended && strcmp(word, "--") == 0)
            options_ended = true;
        else if (!options_ended && is_option(word))
            SW_TRY(take_option(p, word, err));
        else if (operands)
            SW_TRY(sw_add_word(operands, word, err));
        else
            return sw_fail(err, SW_EUSAGE, "unexpected argument '%s'", word);
    }
    return SW_OK;
}

static sw_status declare_files(const sw_option *row, sw_error *err)
{
    const sw_words paths = row->list ? *row->list : (sw_words){row->text, row->text != NULL};
    for (size_t i = 0; i < paths.count; i++)
        SW_TRY(row->file == SW_INPUT_FILE ? sw_declare_input(paths.items[i], err)
                                          : sw_declare_output(paths.items[i], err));
    return SW_OK;
}

sw_status sw_options_parse(sw_option_table table, int argc, char **argv, sw_words *operands,
                           sw_error *err)
{
    parser p = {table, calloc(table.count, sizeof(bool)), argv + 1, argv + argc};
    if (!p.seen)
        return sw_out_of_memory(err);
    sw_status status = take_words(&p, operands, err);
    for (size_t i = 0; i < table.count && status == SW_OK; i++)
        if (p.seen[i] && table.rows[i].file != SW_NO_FILE)
            status = declare_files(&table.rows[i], err);
    free(p.seen);
    return status;
}

/* ---- Help ---- */

/* Continue a line that has reached `column`, and return the column reached. */
static int print_wrapped(const char *text, int column)
{
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length >= HELP_WIDTH)
            column = printf("\n") - 1;
        column += printf("%*s%.*s", SW_MAX(HELP_COLUMN - column, 1), "", length, text);
        text += length + strspn(text + length, " ");
    }
    return column;
}

static void print_row(const sw_option *row)
{
    int column = row->letter ? printf("  -%c, ", row->letter) : printf("      ");
    column += printf("--%s%s%s", row->name, row->flag ? "" : " ", row->flag ? "" : row->value);
    if (column + 2 > HELP_COLUMN)
        column = printf("\n") - 1;
    column = print_wrapped(row->help, column);
    if (row->alias) {
        if (column + (int)(strlen(" (also -)") + strlen(row->alias)) >= HELP_WIDTH)
            printf("\n%*s", HELP_COLUMN - 1, "");
        printf(" (also -%s)", row->alias);
    }
    putchar('\n');
}

void sw_options_print(sw_option_table table)
{
    for (const sw_option *row = table.rows; row < table.rows + table.count; row++) {
        if (row->refusal)
            continue;
        if (row->name)
            print_row(row);
        else
            printf("\n%s:\n", row->help);
    }
}
