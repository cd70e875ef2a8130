#include "tools/front/blast/blast.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "format/base/file.h"
#include "format/db.h"

bool sw_blast_exact_taxa;

static bool wants_usage, wants_help, wants_version;
static sw_words databases;
static const char *log_path = "-";
static int saved_stderr = -1;

static const sw_option rows[] = {
    {BLAST("h", NULL, "say what this is"), .flag = &wants_usage},
    {BLAST("help", NULL, "list the options"), .flag = &wants_help},
    {BLAST("version", NULL, "show the version"), .flag = &wants_version},
    {BLAST("version-full", NULL, "the same"), .flag = &wants_version},
    {BLAST("logfile", "FILE", "add messages to this file; a fatal error stays on standard error"),
     .text = &log_path},
    BLAST_REFUSED("conffile", "no configuration is read; name the databases' folders in $BLASTDB"),
    BLAST_REFUSED("dryrun", "run it with an empty query file"),
    BLAST_REFUSED("xmlhelp", "use -help"),
};

/* Pipelines take the version from the last word of the line below DESCRIPTION. */
static bool print_help_or_version(const sw_front *front, sw_option_table table)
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
    enum { QUERY_OR_OPTIONS = 1, DATABASE, ENGINE, MEMORY, OUTPUT = 6 };
    if (status == SW_ENOMEM || status == SW_EDEVICE)
        return status == SW_ENOMEM ? MEMORY : ENGINE;
    if (status == SW_EIO && strstr(sw_error_text(err), "cannot write"))
        return OUTPUT;
    for (size_t i = 0; status != SW_EUSAGE && i < databases.count; i++)
        if (strncmp(sw_error_text(err), databases.items[i], strlen(databases.items[i])) == 0)
            return DATABASE;
    return QUERY_OR_OPTIONS;
}

const sw_family sw_blast_family = {SW_TABLE(rows), "-help", print_help_or_version, exit_code};

bool sw_blast_has_log(void)
{
    return strcmp(log_path, "-") != 0;
}

sw_status sw_blast_open_log(sw_error *err)
{
    if (!sw_blast_has_log())
        return SW_OK;
    sw_compression compression = SW_COMPRESS_NONE;
    SW_TRY(sw_compression_for_name(log_path, &compression, err));
    if (compression != SW_COMPRESS_NONE)
        return sw_fail(err, SW_EUSAGE, "%s: a log is plain text; give it another name", log_path);
    SW_TRY(sw_declare_output(log_path, err));
    const int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0)
        return sw_fail_errno(err, log_path, "create");
    saved_stderr = dup(STDERR_FILENO);
    const sw_status status = saved_stderr >= 0 && dup2(log, STDERR_FILENO) >= 0
                                 ? SW_OK
                                 : sw_fail_errno(err, log_path, "open");
    sw_close_quietly(log);
    return status;
}

sw_status sw_blast_close_log(sw_status status, sw_error *err)
{
    if (saved_stderr < 0)
        return status;
    if (status == SW_OK && ferror(stderr))
        status = sw_fail(err, SW_EIO, "%s: cannot write the log; check the disk", log_path);
    if (dup2(saved_stderr, STDERR_FILENO) < 0 && status == SW_OK)
        status = sw_fail_errno(err, log_path, "close");
    sw_close_quietly(saved_stderr);
    return status;
}

static sw_status read_taxa(const char *path, const char **list, sw_error *err)
{
    sw_id_list taxa = {0};
    sw_words words = {0};
    sw_status status = sw_taxon_list_read(path, &taxa, err);
    for (size_t i = 0; status == SW_OK && i < taxa.count; i++)
        status = sw_add_word(&words, taxa.ids[i].text, err);
    if (status == SW_OK)
        status = words.count > 0 ? sw_join(words, ",", list, err)
                                 : sw_fail(err, SW_EINPUT, "%s: it lists no taxon", path);
    sw_id_list_free(&taxa);
    return status;
}

sw_status sw_blast_choose_taxa(const char *path, const char **list, sw_error *err)
{
    if (path && *list)
        return sw_fail(err, SW_EUSAGE, "give taxa either in a list or in a file");
    if (path)
        SW_TRY(read_taxa(path, list, err));
    return *list && sw_blast_exact_taxa ? sw_string(list, err, "exact:%s", *list) : SW_OK;
}
