#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/base/clock.h"
#include "format/base/file.h"
#include "format/db_build.h"
#include "format/taxonomy.h"
#include "tools/cli/console.h"
#include "tools/front/blast_db.h"
#include "tools/front/strings.h"

static sw_build_options build = {.lenient = true, .keep_final_stop = true, .replace_any = true};
static const char *inputs = "-", *name, *log_path = "-";
static int type = -1, from_databases;
static int64_t taxon;
static bool parse_seqids, hash_index;

static const sw_option rows[] = {
    {BLAST("dbtype", "prot|nucl", "the kind of sequences"), .choice = &type, .field = "alphabet"},
    {BLAST("in", "FILES", "the inputs, with spaces between them; default: standard input"),
     .text = &inputs, .once = true},
    {BLAST("input_type", "fasta|blastdb", "what the inputs are"), .choice = &from_databases},
    {BLAST("out", "NAME", "the database; default: the input's name"), .text = &name, .once = true},
    {BLAST("title", "TEXT", "its title; default: the input's name"), .text = &build.title},
    {BLAST("parse_seqids", NULL, "show accessions in reports, and refuse repeated ids"),
     .flag = &parse_seqids, .field = "unique_ids"},
    {BLAST("taxid", "N", "the taxon of every record"), .integer = &taxon, .most = SW_MAX_TAXON},
    {BLAST("taxid_map", "FILE", "an id and its taxon on each line"), .text = &build.taxon_map,
     .field = "taxon_map"},
    {BLAST("logfile", "FILE", "write the log here; errors stay on standard error"),
     .text = &log_path},
    {.alias = "hash_index", .flag = &hash_index},
    BLAST_IGNORED("blastdb_version", "N"),
    BLAST_IGNORED("max_file_sz", "SIZE"),
    BLAST_IGNORED("mask_data", "FILES"),
    BLAST_IGNORED("mask_id", "IDS"),
    BLAST_IGNORED("mask_desc", "TEXT"),
    BLAST_IGNORED("gi_mask", NULL),
    BLAST_IGNORED("gi_mask_name", "NAMES"),
    BLAST_IGNORED("metadata_output_prefix", "TEXT"),
};
static const sw_option_table options = SW_TABLE(rows);

static sw_status find_inputs(sw_blast_type files, sw_error *err)
{
    sw_blast_dbs found = {0};
    SW_TRY(from_databases ? sw_blast_find(inputs, files, &found, err)
                          : sw_split(inputs, " ", &found.paths, err));
    if (found.paths.count == 0)
        return sw_fail(err, SW_EUSAGE, "-in is empty; name a file, or - for standard input");
    build.inputs = found.paths.items;
    build.input_count = found.paths.count;
    parse_seqids |= found.parsed;
    if (!name && !from_databases && build.input_count == 1 && strcmp(build.inputs[0], "-") != 0)
        name = build.inputs[0];
    return name && *name ? SW_OK : sw_fail(err, SW_EUSAGE, "name the database with -out");
}

/* BLAST takes the names of taxa from its search path when it searches. We store them now. */
static sw_status find_taxonomy(sw_error *err)
{
    sw_words folders = {0};
    if (build.taxon_map || build.taxon)
        SW_TRY(sw_blast_search_path(&folders, err));
    for (size_t i = 0; i < folders.count && !build.taxonomy; i++) {
        const char *nodes, *names;
        SW_TRY(sw_string(&nodes, err, "%s/nodes.dmp", folders.items[i]));
        SW_TRY(sw_string(&names, err, "%s/names.dmp", folders.items[i]));
        if (access(nodes, R_OK) == 0 && access(names, R_OK) == 0)
            build.taxonomy = folders.items[i];
    }
    return SW_OK;
}

static sw_status make_folders(const char *path, sw_error *err)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        const char *folder;
        struct stat about;
        SW_TRY(sw_string(&folder, err, "%.*s", (int)(slash - path), path));
        if (stat(folder, &about) != 0 && mkdir(folder, 0777) != 0 && errno != EEXIST)
            return sw_fail_errno(err, folder, "create the folder");
    }
    return SW_OK;
}

static void log_warning(void *log, sw_severity severity, const char *text)
{
    if (severity <= SW_WARNING)
        fprintf(log, "Warning: %s\n", text);
}

/* Scripts read the count from the last line, so that keeps NCBI's wording. */
static sw_status build_with_log(sw_blast_type files, FILE *log, sw_error *err)
{
    const double start = sw_seconds();
    sw_build_result result;
    SW_TRY(sw_db_build(&build, &result, err));
    SW_TRY(sw_blast_write_notes(name, files, parse_seqids, hash_index, err));
    fprintf(log,
            "Building a new DB, with " PACKAGE_STRING "\nNew DB name:   %s\nNew DB title:  %s\n"
            "Sequence type: %s\n"
            "Adding sequences from FASTA; added %" PRIu64 " sequences in %f seconds.\n",
            name, build.title, files == SW_PROTEIN_FILES ? "Protein" : "Nucleotide",
            result.sequences, sw_seconds() - start);
    return SW_OK;
}

static sw_status run(sw_error *err)
{
    if (type < 0)
        return sw_fail(err, SW_EUSAGE, "say what the sequences are with -dbtype");
    const sw_blast_type files = type ? SW_NUCLEOTIDE_FILES : SW_PROTEIN_FILES;
    build.alphabet = type ? SW_ALPHABET_NUCLEOTIDE : SW_ALPHABET_PROTEIN;
    SW_TRY(find_inputs(files, err));
    SW_TRY(sw_string(&build.output, err, "%s.%csq", name, files));
    SW_TRY(make_folders(name, err));
    build.title = build.title ? build.title : inputs;
    build.taxon = (uint32_t)taxon;
    SW_TRY(find_taxonomy(err));
    build.unique_ids = parse_seqids;
    build.observer = sw_console_observer(SW_WARNING);
    if (strcmp(log_path, "-") == 0)
        return build_with_log(files, stdout, err);
    FILE *log = fopen(log_path, "ae");
    if (!log)
        return sw_fail_errno(err, log_path, "create");
    build.observer = &(sw_observer){.message = log_warning, .context = log};
    const sw_status status = build_with_log(files, log, err);
    return fclose(log) == 0 || status != SW_OK ? status : sw_fail_errno(err, log_path, "write");
}

const sw_front sw_makeblastdb = {
    .name = "makeblastdb",
    .about = "Build a database",
    .family = &sw_blast_family,
    .tables = SW_TABLES(&options),
    .run = run,
};
