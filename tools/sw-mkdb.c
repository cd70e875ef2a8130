#include <inttypes.h>
#include <string.h>

#include "format/swdb/build.h"
#include "format/taxa/taxonomy.h"
#include "tools/cli/console.h"
#include "tools/cli/program.h"

static sw_build_options build;
static sw_words inputs;
static int alphabet;
static int64_t taxon;

static const sw_option options[] = {
    {.help = "Output"},
    {"output", 'o', "out", "DB.swdb", "the database to create or replace", .text = &build.output,
     .once = true},
    {"title", 0, "title", "TEXT", "label to store, such as a release name", .text = &build.title},
    {"batch-size", .value = "SIZE", .help = "largest batch; default 1M", .size = &build.batch_size,
     .least = 1, .most = SW_MAX_BATCH_SIZE},

    {.help = "Input"},
    {"alphabet", .value = "auto|protein|nucleotide",
     .help = "what the input holds; auto, the default, is protein or that of an input database",
     .choice = &alphabet},
    {"keep-final-stop", .help = "keep a * that ends a sequence, as BLAST does",
     .flag = &build.keep_final_stop},
    {"dot-as-stop", .help = "read . as a stop even where it could be a gap",
     .flag = &build.dot_as_stop},
    {"check", .help = "write nothing; list every fault in the input", .flag = &build.check},
    {"skip-invalid", .help = "leave faulty records out, with a warning and a count",
     .flag = &build.skip_invalid},

    {.help = "Taxa (else from OX= or TaxID= in each header)"},
    {"taxon-map", .value = "FILE",
     .help = "ids or accessions with their taxa, as in accession2taxid", .text = &build.taxon_map,
     .once = true},
    {"taxon", .value = "N", .help = "the taxon of every record that has none stored or in the map",
     .integer = &taxon, .least = 1, .most = SW_MAX_TAXON},
    {"taxonomy", .value = "DIR",
     .help = "store NCBI's nodes.dmp, names.dmp and merged.dmp from DIR", .text = &build.taxonomy,
     .once = true},

    {.help = "Refresh"},
    {"remove", .value = "FILE", .help = "leave out the ids or accessions that FILE lists",
     .text = &build.remove_path, .once = true},
    {"replace", .help = "a record replaces those of earlier inputs that have its id",
     .flag = &build.replace},
    {"records-only", .help = "keep no title or taxa of an input database, or of the old one",
     .flag = &build.records_only},
    {"max-shrink", .value = "PERCENT",
     .help = "keep the old database if the new one has this much fewer residues",
     .real = &build.max_shrink, .most = 100, .given = &build.limit_shrink},
    {"if-changed", .help = "leave an identical database untouched", .flag = &build.if_changed},

    {.help = "Resources"},
    {"memory", .value = "SIZE", .help = "beyond this the sort spills to disk; default 1G",
     .size = &build.memory, .least = 1},
    {"tmpdir", .value = "DIR", .help = "where to spill; default: beside the output",
     .text = &build.tmpdir},

    {.alias = "in", .refusal = "name the input files without an option"},
    {.alias = "dbtype", .refusal = "give --alphabet protein or --alphabet nucleotide"},
    {.alias = "parse_seqids", .refusal = "leave it out; ids are always indexed"},
};

static sw_status check_usage(sw_error *err)
{
    if (inputs.count == 0)
        return sw_fail(err, SW_EUSAGE, "no input; name a file, or - for standard input");
    if (!build.check && (!build.output || !*build.output))
        return sw_fail(err, SW_EUSAGE, "no output; name the database with -o DB.swdb");
    if (!build.check && strcmp(build.output, "-") == 0)
        return sw_fail(err, SW_EUSAGE, "a database cannot go to standard output; name a file");
    return SW_OK;
}

static sw_status run(const sw_common *common, sw_error *err)
{
    SW_TRY(check_usage(err));
    build.inputs = inputs.items;
    build.input_count = inputs.count;
    build.alphabet = (sw_alphabet)alphabet;
    build.taxon = (uint32_t)taxon;
    build.threads = common->threads;
    build.observer = common->observer;
    sw_build_result result;
    SW_TRY(sw_db_build(&build, &result, err));
    sw_tell(sw_console_remarks(), SW_DETAIL, "%s: %" PRIu64 " sequences, %" PRIu64 " residues%s",
            build.check ? "no faults" : build.output, result.sequences, result.residues,
            result.unchanged ? "; unchanged" : "");
    return SW_OK;
}

int main(int argc, char **argv)
{
    static const sw_program program = {
        .name = "sw-mkdb",
        .usage = "[OPTION...] -o DB.swdb INPUT...\n[OPTION...] --check INPUT...",
        .about = "Build a database for sw-search. An INPUT is FASTA or FASTQ (plain, gzip, zstd)\n"
                 "or another database; - is standard input. The old DB.swdb stays in place until\n"
                 "the new one is whole.",
        .options = {options, SW_COUNT(options)},
        .operands = &inputs,
        .run = run,
    };
    return sw_main(&program, argc, argv);
}
