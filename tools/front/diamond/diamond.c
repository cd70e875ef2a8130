/* What DIAMOND's commands share, and those that do not search: makedb, getseq and dbinfo. */
#include "tools/front/diamond/diamond.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "format/db.h"
#include "tools/front/entries.h"

/* ---- What the commands share ---- */

#define EXTENSION ".dmnd"
#define COMMANDS "makedb, blastp, blastx, getseq, dbinfo, version and help"

sw_diamond_settings sw_diamond_given = {.output = "-"};
static bool wants_help, wants_version;
static sw_words command;

static const sw_option rows[] = {
    {DIAMOND("db", 'd', "NAME", "the database, or one from makeblastdb, or FASTA"),
     .text = &sw_diamond_given.database},
    {DIAMOND("out", 'o', "FILE", "write here; default: standard output"),
     .text = &sw_diamond_given.output, .field = "output"},
    {DIAMOND("threads", 'p', "N", "threads to use; default: every usable CPU"),
     .integer = &sw_diamond_given.threads, .most = 4096},
    {DIAMOND("tmpdir", 't', "DIR", "where makedb puts temporary files"),
     .text = &sw_diamond_given.tmpdir},
    {DIAMOND("no-auto-append", 0, NULL, "do not add " EXTENSION " to the database's name"),
     .flag = &sw_diamond_given.no_auto_append},
    {DIAMOND("ignore-warnings", 0, NULL, "take proteins even if they look like DNA"),
     .flag = &sw_diamond_given.ignore_warnings},
    {DIAMOND("no-parse-seqids", 0, NULL, "in XML, give the whole id as the accession"),
     .flag = &sw_front_search.style.whole_accessions},
    {DIAMOND("quiet", 0, NULL, "show errors only"), .flag = &sw_diamond_given.quiet},
    {DIAMOND("verbose", 'v', NULL, "say more about the work"), .flag = &sw_diamond_given.verbose},
    {DIAMOND("help", 'h', NULL, "list the options"), .flag = &wants_help},
    {DIAMOND("version", 0, NULL, "show the version"), .flag = &wants_version},
    {.name = "header", .value = "KIND", .several = true},
    IGNORED("log", 0, NULL),
    IGNORED("file-buffer-size", 0, "N"),
    IGNORED("no-unlink", 0, NULL),
    IGNORED("keep-temp-files", 0, NULL),
};

static bool is_command(const char *word)
{
    return command.count > 0 && strcmp(command.items[0], word) == 0;
}

/* Some pipelines take the version from the third word, and others from the last. */
static bool print_help_or_version(const sw_front *front, sw_option_table table)
{
    if (wants_version || is_command("version")) {
        puts("diamond version " SW_DIAMOND_VERSION " - " PACKAGE_STRING
             " in place of " SW_DIAMOND_VERSION);
        return true;
    }
    if (!wants_help && !is_command("help"))
        return false;
    printf("diamond v" SW_DIAMOND_VERSION " - " PACKAGE_STRING " in place of DIAMOND\n\n"
           "Syntax: diamond %s [OPTIONS]\n%s\n",
           front->command ? front->command : "COMMAND", front->about);
    sw_front_print_options(table);
    return true;
}

const sw_family sw_diamond_family = {SW_TABLE(rows), "--help", print_help_or_version, NULL};

const sw_observer *sw_diamond_observer(void)
{
    return sw_console_observer(sw_diamond_given.quiet     ? SW_FAULT
                               : sw_diamond_given.verbose ? SW_DETAIL
                                                          : SW_WARNING);
}

/* The path that --db stands for in makedb. */
static sw_status new_database(const char **path, sw_error *err)
{
    const char *name = sw_diamond_given.database;
    if (!name || !*name)
        return sw_fail(err, SW_EUSAGE, "no database; name it with --db");
    const bool whole = sw_diamond_given.no_auto_append || sw_ends_with(name, EXTENSION);
    return sw_string(path, err, "%s%s", name, whole ? "" : EXTENSION);
}

sw_status sw_diamond_find_database(const char **path, sw_error *err)
{
    SW_TRY(new_database(path, err));
    /* As in DIAMOND, a database comes before the FASTA file whose name it has. */
    if (access(*path, F_OK) != 0)
        SW_TRY(sw_string(path, err, "%s.psq", sw_diamond_given.database));
    if (access(*path, F_OK) != 0) {
        *path = sw_diamond_given.database;
        SW_TRY(sw_declare_database(path, SW_ALPHABET_PROTEIN, err));
    }
    SW_TRY(sw_declare_input(*path, err));
    sw_file_kind kind;
    SW_TRY(sw_kind_of_file(*path, &kind, err));
    if (kind != SW_FILE_DIAMOND)
        return SW_OK;
    const char *program, *word;
    SW_TRY(sw_quote(sw_real_program("diamond"), &program, err));
    SW_TRY(sw_quote(*path, &word, err));
    return sw_fail(err, SW_EINPUT,
                   "%s: it is a database of the real DIAMOND, which swsearch cannot read; convert "
                   "it with: %s getseq -d %s | diamond makedb -d NEW_NAME",
                   *path, program, word);
}

sw_status sw_diamond_advise(sw_status status, sw_error *err)
{
    const char *text = sw_error_text(err);
    if (status == SW_EINPUT && strstr(text, "`alphabet` protein if"))
        sw_error_set(err, "%.*s; give --ignore-warnings if they are proteins after all",
                     (int)(strrchr(text, ';') - text), text);
    return status;
}

/* ---- makedb, getseq and dbinfo ---- */

static sw_words inputs, numbers;

static const sw_option makedb_rows[] = {
    {DIAMOND("in", 0, "FILE...", "the proteins; default: standard input"), .list = &inputs,
     .file = SW_INPUT_FILE, .several = true},
    {DIAMOND("taxonmap", 0, "FILE", "NCBI's prot.accession2taxid, or ids and their taxa"),
     .text = DATABASE(taxon_map), .field = "taxon_map", .file = SW_INPUT_FILE},
    {DIAMOND("taxonnodes", 0, "FILE", "NCBI's nodes.dmp"), .text = DATABASE(taxon_nodes),
     .field = "taxon_nodes", .file = SW_INPUT_FILE},
    {DIAMOND("taxonnames", 0, "FILE", "NCBI's names.dmp"), .text = DATABASE(taxon_names),
     .field = "taxon_names", .file = SW_INPUT_FILE},
    IGNORED("masking", 0, "MODE"),
    IGNORED("block-size", 'b', "X"),
};

static const sw_option getseq_rows[] = {
    {DIAMOND("seq", 0, "N...", "the records to print, from 1; default: all"), .list = &numbers,
     .several = true},
};

static void print_totals(void *context, const sw_build_summary *summary)
{
    (void)context;
    fprintf(stderr, "Database sequences  %" PRIu64 "\n  Database letters  %" PRIu64 "\n",
            summary->sequences, summary->residues);
}

static sw_status makedb(sw_error *err)
{
    const sw_diamond_settings *given = &sw_diamond_given;
    const sw_words from = inputs.count > 0 ? inputs : (sw_words){(const char *[]){"-"}, 1};
    const char *path;
    SW_TRY(new_database(&path, err));
    SW_TRY(sw_declare_input(from.items[0], err));
    SW_TRY(sw_declare_output(path, err));
    sw_database_options *build = &sw_front_database;
    build->replace_any = true;
    build->alphabet = given->ignore_warnings ? "protein" : "auto";
    build->tmpdir = given->tmpdir;
    build->threads = given->threads;
    build->observer = sw_diamond_observer();
    build->on_success = given->quiet ? NULL : print_totals;
    return sw_diamond_advise(sw_database_build(path, from.items, from.count, build, err), err);
}

static sw_status write_numbered(sw_entries *entries, sw_error *err)
{
    if (numbers.count == 0)
        return sw_entries_write_all(entries, err);
    int64_t number;
    const sw_option range = {
        .integer = &number, .least = 1, .most = (int64_t)sw_entries_count(entries)};
    for (size_t i = 0; i < numbers.count; i++) {
        SW_TRY(sw_option_store(&range, "--seq", numbers.items[i], err));
        SW_TRY(sw_entries_write_at(entries, (uint64_t)number - 1, err));
    }
    return SW_OK;
}

static sw_status getseq(sw_error *err)
{
    const char *path;
    SW_TRY(sw_diamond_find_database(&path, err));
    const sw_entry_layout layout = {.format = "%f", .line_length = INT64_MAX, .ctrl_a = true};
    return sw_entries_run((sw_words){&path, 1}, &layout, sw_diamond_given.output, write_numbered,
                          err);
}

static sw_status dbinfo(sw_error *err)
{
    const char *path;
    sw_db *db;
    SW_TRY(sw_diamond_find_database(&path, err));
    SW_TRY(sw_declare_output("-", err));
    SW_TRY(sw_db_open(path, &db, err));
    const sw_db_summary *summary = sw_db_describe(db);
    printf("          Database type  Diamond database, made by swsearch\n"
           "Database format version  3\n"
           "          Diamond build  182\n"
           "              Sequences  %" PRIu64 "\n"
           "                Letters  %" PRIu64 "\n",
           summary->sequences, summary->residues);
    sw_db_close(db);
    return SW_OK;
}

/* ---- Any other command ---- */

/* prepdb and makeidx add files that only speed DIAMOND up. */
static sw_status other_command(sw_error *err)
{
    if (is_command("prepdb") || is_command("makeidx"))
        return SW_OK;
    if (command.count == 0)
        return sw_fail(err, SW_EUSAGE, "no command; the commands are " COMMANDS);
    return sw_fail(err, SW_EUSAGE, "the command '%s' is not supported; there are " COMMANDS,
                   command.items[0]);
}

const sw_front sw_diamond_others[] = {
    {"diamond", "Build a database.", &sw_diamond_family, makedb,
     .tables = SW_TABLES(SW_TABLE(makedb_rows)), .command = "makedb"},
    {"diamond", "Print a database's records as FASTA.", &sw_diamond_family, getseq,
     .tables = SW_TABLES(SW_TABLE(getseq_rows)), .command = "getseq"},
    {"diamond", "Count a database's sequences and letters.", &sw_diamond_family, dbinfo,
     .command = "dbinfo"},
    {"diamond", "The commands are " COMMANDS ".\nprepdb and makeidx are accepted, and do nothing.",
     &sw_diamond_family, other_command,
     .tables = SW_TABLES(SW_TABLE(makedb_rows), &sw_diamond_search_options) /* for the help */,
     .operands = &command, .first_word_only = true},
    {0},
};
