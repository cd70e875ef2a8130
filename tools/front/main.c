/* The name that the program was started under decides which front end it is. */
#include <stdio.h>
#include <string.h>

#include "tools/front/front.h"

/* A name without a command follows those with one. */
static const sw_front *const fronts[] = {sw_blastdbcmd,       sw_blast_searches, sw_makeblastdb,
                                         sw_diamond_searches, sw_diamond_others, sw_jackhmmer};

char **sw_front_arguments;

static SW_ARRAY(sw_option) rows;
static sw_words spellings; /* for each row */

static const char *spell(const char *field, size_t length)
{
    for (size_t i = 0; i < rows.count; i++) {
        const char *known = rows.items[i].field ? rows.items[i].field : rows.items[i].alias;
        if (known && strlen(known) == length && memcmp(known, field, length) == 0)
            return spellings.items[i];
    }
    const bool device = length == strlen("device") && memcmp(field, "device", length) == 0;
    return device ? "SWSEARCH_DEVICE" : NULL;
}

static sw_status add_row(const sw_option *row, sw_error *err)
{
    const char *spelling;
    SW_TRY(row->name    ? sw_string(&spelling, err, "--%s", row->name)
           : row->alias ? sw_string(&spelling, err, "-%s", row->alias)
                        : sw_string(&spelling, err, "-%c", row->letter));
    for (size_t i = 0; i < spellings.count; i++)
        if (strcmp(spellings.items[i], spelling) == 0)
            return SW_OK;
    SW_TRY(sw_add_word(&spellings, spelling, err));
    return sw_array_push(&rows, err, *row);
}

static sw_status add_table(const sw_option_table *table, sw_error *err)
{
    for (size_t i = 0; i < table->count; i++)
        SW_TRY(add_row(&table->rows[i], err));
    return SW_OK;
}

static sw_status run(const sw_front *front, int argc, char **argv, sw_error *err)
{
    SW_TRY(sw_program_begin(front->name, err));
    for (const sw_option_table *const *table = front->tables; table && *table; table++)
        SW_TRY(add_table(*table, err));
    SW_TRY(add_table(front->family->options, err));
    sw_console_spell_with(spell);
    argc = front->first_word_only ? SW_MIN(argc, 2) : argc;
    const int skipped = front->command != NULL;
    const sw_option_table all = {rows.items, rows.count};
    SW_TRY(sw_options_parse(all, argc - skipped, argv + skipped, front->operands, err));
    return front->family->print_help_or_version(front, all) ? SW_OK : front->run(err);
}

static const sw_front *choose(int argc, char **argv)
{
    for (size_t i = 0; argc > 0 && i < SW_COUNT(fronts); i++)
        for (const sw_front *front = fronts[i]; front->name; front++)
            if (strcmp(basename(argv[0]), front->name) == 0 &&
                (!front->command || (argc > 1 && strcmp(argv[1], front->command) == 0)))
                return front;
    return NULL;
}

int main(int argc, char **argv)
{
    const sw_front *front = choose(argc, argv);
    if (!front) {
        fputs("swsearch: a front end goes by its name, such as blastp, so it cannot be renamed\n",
              stderr);
        return 2;
    }
    sw_front_arguments = argv;
    sw_front_init();
    sw_error err = {0};
    const sw_status status = sw_program_end(run(front, argc, argv, &err), &err);
    if (status == SW_EUSAGE)
        fprintf(stderr, "This is swsearch's %s. Try '%s%s%s %s'.\n", front->name, front->name,
                front->command ? " " : "", front->command ? front->command : "",
                front->family->help_option);
    int code = status != SW_OK;
    if (code && front->family->exit_code)
        code = front->family->exit_code(status, &err);
    sw_error_clear(&err);
    sw_array_free(&rows);
    sw_strings_free();
    return code;
}
