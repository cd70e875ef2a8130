/* diamond makedb, getseq and dbinfo. */
#include <inttypes.h>
#include <stdio.h>

#include "format/base/cpus.h"
#include "format/swdb/build.h"
#include "tools/cli/files.h"
#include "tools/front/blast/entries.h"
#include "tools/front/diamond/diamond.h"
#include "tools/front/strings.h"

static sw_build_options build = {
    .lenient = true, .keep_final_stop = true, .dash_as_unknown = true, .replace_any = true};
static sw_words inputs, numbers;

static const sw_option makedb_rows[] = {
    {DIAMOND("in", 0, "FILE...", "the proteins; default: standard input"), .list = &inputs,
     .file = SW_INPUT_FILE, .several = true},
    {DIAMOND("taxonmap", 0, "FILE", "NCBI's prot.accession2taxid, or ids and their taxa"),
     .text = &build.taxon_map, .field = "taxon_map", .file = SW_INPUT_FILE},
    {DIAMOND("taxonnodes", 0, "FILE", "NCBI's nodes.dmp"), .text = &build.taxon_nodes,
     .field = "taxon_nodes", .file = SW_INPUT_FILE},
    {DIAMOND("taxonnames", 0, "FILE", "NCBI's names.dmp"), .text = &build.taxon_names,
     .field = "taxon_names", .file = SW_INPUT_FILE},
    DIAMOND_IGNORED("masking", 0, "MODE"),
    DIAMOND_IGNORED("block-size", 'b', "X"),
};
const sw_option_table sw_diamond_makedb_options = SW_TABLE(makedb_rows);

static const sw_option getseq_rows[] = {
    {DIAMOND("seq", 0, "N...", "the records to print, from 1; default: all"), .list = &numbers,
     .several = true},
};
static const sw_option_table getseq_options = SW_TABLE(getseq_rows);

static sw_status makedb(sw_error *err)
{
    static const char *const standard_input[] = {"-"};
    const sw_diamond_settings *given = &sw_diamond_given;
    SW_TRY(sw_diamond_new_database(&build.output, err));
    build.inputs = inputs.count > 0 ? inputs.items : standard_input;
    build.input_count = SW_MAX(inputs.count, 1);
    SW_TRY(sw_declare_input(build.inputs[0], err));
    SW_TRY(sw_declare_output(build.output, err));
    build.alphabet = given->ignore_warnings ? SW_ALPHABET_PROTEIN : SW_ALPHABET_AUTO;
    build.tmpdir = given->tmpdir;
    build.threads = given->threads ? (unsigned)given->threads : sw_usable_cpus();
    build.observer = sw_diamond_observer();
    sw_build_result result;
    SW_TRY(sw_diamond_advise(sw_db_build(&build, &result, err), err));
    if (!given->quiet)
        fprintf(stderr, "Database sequences  %" PRIu64 "\n  Database letters  %" PRIu64 "\n",
                result.sequences, result.residues);
    return SW_OK;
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

const sw_front sw_diamond_makedb = {
    .name = "diamond",
    .command = "makedb",
    .about = "Build a database.",
    .family = &sw_diamond_family,
    .tables = SW_TABLES(&sw_diamond_makedb_options),
    .run = makedb,
};

const sw_front sw_diamond_getseq = {
    .name = "diamond",
    .command = "getseq",
    .about = "Print a database's records as FASTA.",
    .family = &sw_diamond_family,
    .tables = SW_TABLES(&getseq_options),
    .run = getseq,
};

const sw_front sw_diamond_dbinfo = {
    .name = "diamond",
    .command = "dbinfo",
    .about = "Count a database's sequences and letters.",
    .family = &sw_diamond_family,
    .run = dbinfo,
};
