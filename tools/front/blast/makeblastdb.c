/* makeblastdb: build a database under BLAST's names. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/base/clock.h"
#include "format/base/file.h"
#include "format/blastdb/blastdb.h"
#include "format/db.h"
#include "format/taxa/tree.h"
#include "tools/front/blast/blast.h"

static sw_database_options *const build = &sw_front_database;
static const char *inputs = "-", *name, *path, *prefix = "";
static sw_words input_paths;
static int type = -1, from_databases;
static bool parse_seqids, hash_index;
static sw_blast_notes notes;
static double start_seconds;

static const sw_option rows[] = {
    {BLAST("dbtype", "prot|nucl", "the kind of sequences"), .choice = &type, .field = "alphabet"},
    {BLAST("in", "FILES", "the inputs, with spaces between them; default: standard input"),
     .text = &inputs, .once = true},
    {BLAST("input_type", "fasta|blastdb", "what the inputs are"), .choice = &from_databases},
    {BLAST("out", "NAME", "the database; default: the input's name"), .text = &name, .once = true},
    {BLAST("title", "TEXT", "its title; default: the input's name"), .text = DATABASE(title)},
    {BLAST("parse_seqids", NULL, "show accessions in reports, and refuse repeated ids"),
     .flag = &parse_seqids, .field = "unique_ids"},
    {BLAST("taxid", "N", "the taxon of every record"), .integer = DATABASE(taxon),
     .most = SW_MAX_TAXON},
    {BLAST("taxid_map", "FILE", "an id and its taxon on each line"), .text = DATABASE(taxon_map),
     .field = "taxon_map", .file = SW_INPUT_FILE},
    {BLAST("metadata_output_prefix", "FOLDER",
           "put this before the names of the files in NAME.pjs or NAME.njs"),
     .text = &prefix},
    {.alias = "hash_index", .flag = &hash_index},
    BLAST_IGNORED("blastdb_version", "N"),
    BLAST_IGNORED("max_file_sz", "SIZE"),
    BLAST_IGNORED("mask_data", "FILES"),
    BLAST_IGNORED("mask_id", "IDS"),
    BLAST_IGNORED("mask_desc", "TEXT"),
    BLAST_IGNORED("gi_mask", NULL),
    BLAST_IGNORED("gi_mask_name", "NAMES"),
    BLAST_IGNORED("oid_masks", "BITS"),
    BLAST_REFUSED("randomize", "shuffle the FASTA file first"),
};

static sw_status find_inputs(sw_blast_type files, sw_error *err)
{
    sw_blast_dbs found = {0};
    SW_TRY(from_databases ? sw_blast_find(inputs, files, &found, err)
                          : sw_split(inputs, " ", &found.paths, err));
    if (found.paths.count == 0)
        return sw_fail(err, SW_EUSAGE, "-in is empty; name a file, or - for standard input");
    input_paths = found.paths;
    parse_seqids |= found.parsed;
    for (size_t i = 0; i < input_paths.count; i++)
        SW_TRY(sw_declare_input(input_paths.items[i], err));
    if (!name && !from_databases && input_paths.count == 1 &&
        strcmp(input_paths.items[0], "-") != 0)
        name = input_paths.items[0];
    return name && *name ? SW_OK : sw_fail(err, SW_EUSAGE, "name the database with -out");
}

/* BLAST takes the names of taxa from its search path when it searches. We store them now. */
static sw_status find_taxonomy(sw_error *err)
{
    if (!build->taxon_map && build->taxon <= 0)
        return SW_OK;
    for (sw_blastdb_folder at = {0}; !build->taxonomy && sw_blastdb_next_folder(&at);) {
        const char *folder, *nodes, *names;
        SW_TRY(sw_string(&folder, err, "%.*s", at.length, at.path));
        SW_TRY(sw_string(&nodes, err, "%s/nodes.dmp", folder));
        SW_TRY(sw_string(&names, err, "%s/names.dmp", folder));
        if (access(nodes, R_OK) == 0 && access(names, R_OK) == 0)
            build->taxonomy = folder;
    }
    return sw_guard_dump(&sw_program_guard, &(sw_dump){.directory = build->taxonomy}, err);
}

static sw_status make_folders(sw_error *err)
{
    for (const char *slash = name; (slash = strchr(slash + 1, '/'));) {
        const char *folder;
        struct stat about;
        SW_TRY(sw_string(&folder, err, "%.*s", (int)(slash - name), name));
        if (stat(folder, &about) != 0 && mkdir(folder, 0777) != 0 && errno != EEXIST)
            return sw_fail_errno(err, folder, "create the folder");
    }
    return SW_OK;
}

static sw_status declare_outputs(sw_error *err)
{
    SW_TRY(sw_blast_name_notes(path, parse_seqids, hash_index, &notes, err));
    SW_TRY(sw_declare_output(path, err));
    for (size_t i = 0; i < notes.wanted.count; i++)
        SW_TRY(sw_declare_output(notes.wanted.items[i], err));
    for (size_t i = 0; i < notes.unwanted.count; i++)
        SW_TRY(sw_declare_output(notes.unwanted.items[i], err));
    return sw_declare_output(sw_blast_has_log() ? NULL : "-", err);
}

static sw_status compose_metadata(const sw_build_summary *result, int fd, sw_error *err)
{
    struct stat about;
    if (fstat(fd, &about) != 0)
        return sw_fail_errno(err, path, "read");
    const sw_blast_totals totals = {.title = build->title,
                                    .modified = about.st_mtime,
                                    .nucleotides = type,
                                    .sequences = result->sequences,
                                    .residues = result->residues,
                                    .bytes = (uint64_t)about.st_size,
                                    .version = SW_BLAST_DB_VERSION};
    sw_buffer text = {0};
    sw_status status =
        sw_blast_metadata(name, (sw_words){&path, 1}, parse_seqids, &totals, prefix, &text, err);
    if (status == SW_OK)
        status = sw_string(&notes.metadata, err, "%.*s", (int)text.size, (const char *)text.data);
    sw_buffer_free(&text);
    return status;
}

/* All that may still fail comes before the database takes its name. Scripts read the count from the
 * last line of the log, so that keeps NCBI's wording. */
static sw_status write_other_files(void *context, const sw_build_summary *result, int fd,
                                   sw_error *err)
{
    (void)context;
    SW_TRY(compose_metadata(result, fd, err));
    SW_TRY(sw_blast_write_notes(&notes, err));
    FILE *log = sw_blast_has_log() ? stderr : stdout;
    fprintf(log,
            "Building a new DB, with " PACKAGE_STRING "\nNew DB name:   %s\nNew DB title:  %s\n"
            "Sequence type: %s\n"
            "Adding sequences from FASTA; added %" PRIu64 " sequences in %f seconds.\n",
            name, build->title, type ? "Nucleotide" : "Protein", result->sequences,
            sw_seconds() - start_seconds);
    return fflush(log) == 0 && !ferror(log)
               ? SW_OK
               : sw_fail_errno(err, log == stdout ? "standard output" : "the log", "write");
}

static sw_status build_all(sw_error *err)
{
    SW_TRY(sw_blast_open_log(err));
    build->observer = sw_console_observer(SW_WARNING);
    build->before_commit = write_other_files;
    start_seconds = sw_seconds();
    SW_TRY(sw_database_build(path, input_paths.items, input_paths.count, build, err));
    return sw_blast_replace_old_notes(&notes, err);
}

static sw_status run(sw_error *err)
{
    if (type < 0)
        return sw_fail(err, SW_EUSAGE, "say what the sequences are with -dbtype");
    const sw_blast_type files = type ? SW_NUCLEOTIDE_FILES : SW_PROTEIN_FILES;
    build->alphabet = type ? "nucleotide" : "protein";
    SW_TRY(find_inputs(files, err));
    SW_TRY(sw_string(&path, err, "%s.%csq", name, files));
    SW_TRY(make_folders(err));
    build->title = build->title ? build->title : inputs;
    build->threads = 1;
    SW_TRY(find_taxonomy(err));
    build->unique_ids = parse_seqids;
    /* A link may lead into a shared copy of NCBI's database. */
    build->replace_any = !sw_is_link(path);
    SW_TRY(declare_outputs(err));
    return sw_blast_close_log(build_all(err), err);
}

const sw_front sw_makeblastdb[] = {
    {"makeblastdb", "Build a database", &sw_blast_family, run, .tables = SW_TABLES(SW_TABLE(rows))},
    {0},
};
