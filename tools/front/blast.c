#include "tools/front/blast.h"

#include <stdio.h>
#include <string.h>

#include "format/id_list.h"
#include "search/report/report.h"
#include "tools/front/strings.h"

static bool wants_usage, wants_help, wants_version;
static sw_words databases;

static const sw_option rows[] = {
    {BLAST("h", NULL, "say what this is"), .flag = &wants_usage},
    {BLAST("help", NULL, "list the options"), .flag = &wants_help},
    {BLAST("version", NULL, "show the version"), .flag = &wants_version},
};
static const sw_option_table options = SW_TABLE(rows);

/* Pipelines take the version from the last word of the line below DESCRIPTION. */
static bool answer_probe(const sw_front *front, sw_option_table table)
{
    if (wants_usage || wants_help)
        printf("USAGE\n  %s [-h] [-help] [-version] [OPTION...]\n\nDESCRIPTION\n"
               "   %s: " PACKAGE_STRING " in place of BLAST " SW_BLAST_VERSION "+\n",
               front->name, front->about);
    if (wants_help)
        sw_front_print_options(table);
    else if (wants_usage)
        printf("\n'%s -help' lists the options.\n", front->name);
    else if (wants_version)
        printf("%s: " SW_BLAST_VERSION "+\n Package: blast " SW_BLAST_VERSION
               ", build " PACKAGE_STRING "\n",
               front->name);
    return wants_usage || wants_help || wants_version;
}

sw_status sw_blast_note_database(const char *name, sw_error *err)
{
    const char *start;
    SW_TRY(sw_string(&start, err, "%s:", name));
    return sw_add_word(&databases, start, err);
}

static int exit_code(sw_status status, const sw_error *err)
{
    enum { QUERY_OR_OPTIONS = 1, DATABASE, ENGINE, MEMORY };
    if (status == SW_ENOMEM || status == SW_EDEVICE)
        return status == SW_ENOMEM ? MEMORY : ENGINE;
    for (size_t i = 0; status != SW_EUSAGE && i < databases.count; i++)
        if (strncmp(sw_error_text(err), databases.items[i], strlen(databases.items[i])) == 0)
            return DATABASE;
    return QUERY_OR_OPTIONS;
}

const sw_family sw_blast_family = {&options, "-help", answer_probe, exit_code};

sw_status sw_blast_read_taxa(const char *path, const char **list, sw_error *err)
{
    sw_id_list taxa = {0};
    sw_words words = {0};
    sw_status status = sw_id_list_read(path, &taxa, err);
    for (size_t i = 0; status == SW_OK && i < taxa.count; i++)
        status = sw_add_word(&words, taxa.ids[i].text, err);
    if (status == SW_OK)
        status = words.count > 0 ? sw_join(words, ",", list, err)
                                 : sw_fail(err, SW_EINPUT, "%s: it lists no taxon", path);
    sw_id_list_free(&taxa);
    return status;
}
