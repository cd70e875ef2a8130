/* The name that the program was started under decides which front end it is. */
#include <stdio.h>
#include <string.h>

#include "format/base/buffer.h"
#include "tools/cli/console.h"
#include "tools/cli/program.h"
#include "tools/front/front.h"
#include "tools/front/strings.h"

/* A name without a command follows those with one. */
static const sw_front *const fronts[] = {
    &sw_blastdbcmd,     //
    &sw_blastn,         //
    &sw_blastp,         //
    &sw_blastx,         //
    &sw_diamond_blastp, //
    &sw_diamond_blastx, //
    &sw_diamond_dbinfo, //
    &sw_diamond_getseq, //
    &sw_diamond_makedb, //
    &sw_diamond,        //
    &sw_jackhmmer,      //
    &sw_makeblastdb,    //
    &sw_psiblast,       //
    &sw_tblastn,        //
};

char **sw_front_arguments;

static SW_ARRAY(sw_option) rows;
static sw_words spellings; /* for each row */

static sw_option_table all_options(void)
{
    return (sw_option_table){rows.items, rows.count};
}

static const char *spell(const char *field, size_t length)
{
    const sw_option_table table = all_options();
    for (size_t i = 0; i < table.count; i++) {
        const char *known = table.rows[i].field ? table.rows[i].field : table.rows[i].alias;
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
    SW_TRY(sw_options_parse(all_options(), argc - skipped, argv + skipped, front->operands, err));
    return front->family->print_help_or_version(front, all_options()) ? SW_OK : front->run(err);
}

static const sw_front *choose(int argc, char **argv)
{
    for (size_t i = 0; argc > 0 && i < SW_COUNT(fronts); i++) {
        const char *command = fronts[i]->command;
        if (strcmp(basename(argv[0]), fronts[i]->name) == 0 &&
            (!command || (argc > 1 && strcmp(argv[1], command) == 0)))
            return fronts[i];
    }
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
    sw_options_free(all_options(), front->operands);
    sw_array_free(&rows);
    sw_strings_free();
    return code;
}
