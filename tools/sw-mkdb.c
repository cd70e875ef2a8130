/* sw-mkdb: a command line for sw_database_build(). */
#include <inttypes.h>
#include <string.h>

#include "search/swsearch.h"
#include "tools/cli/cli.h"

static sw_database_options build;
static const char *output;
static sw_words inputs;

static const sw_option options[] = {
    {.help = "Output"},
    {"output", 'o', "out", "DB.swdb", "the database to create or replace", .text = &output,
     .once = true},
    {.from = &build.title},
    {.help = "Input"},
    {.from = &build.alphabet},
    {.help = "Taxa (else from OX= or TaxID= in each header)"},
    {.from = &build.taxon_map},
    {.help = "Refresh"},
    {.from = &build.remove},
    {.help = "Resources"},
    {.from = &build.memory},

    {.alias = "in", .refusal = "name the input files without an option"},
    {.alias = "dbtype", .refusal = "give --alphabet protein or --alphabet nucleotide"},
    {.alias = "parse_seqids", .refusal = "leave it out; ids are always indexed"},
};

static sw_status check_usage(sw_error *err)
{
    if (inputs.count == 0)
        return sw_fail(err, SW_EUSAGE, "no input; name a file, or - for standard input");
    if (!build.check && output && !*output)
        return sw_fail(err, SW_EUSAGE, "no output; name the database with -o DB.swdb");
    if (!build.check && output && strcmp(output, "-") == 0)
        return sw_fail(err, SW_EUSAGE, "a database cannot go to standard output; name a file");
    return SW_OK;
}

static void tell_totals(void *context, const sw_build_summary *built)
{
    (void)context;
    const char *name = build.check ? "no faults" : output ? output : inputs.items[0];
    sw_tell(sw_console_remarks(), SW_DETAIL, "%s%s: %" PRIu64 " sequences, %" PRIu64 " residues%s",
            name, build.check || output ? "" : ", indexed", built->sequences, built->residues,
            built->unchanged ? "; unchanged" : "");
}

static sw_status run(const sw_common *common, sw_error *err)
{
    SW_TRY(check_usage(err));
    build.threads = common->threads;
    build.observer = common->observer;
    build.on_success = tell_totals;
    return sw_database_build(output, inputs.items, inputs.count, &build, err);
}

int main(int argc, char **argv)
{
    static const sw_program program = {
        .name = "sw-mkdb",
        .usage = "[OPTION...] -o DB.swdb INPUT...\n[OPTION...] FILE\n[OPTION...] --check INPUT...",
        .about = "Build a database for sw-search. An INPUT is FASTA or FASTQ (plain, gzip, zstd),\n"
                 "a BLAST database or another of ours; - is standard input. The old DB.swdb stays\n"
                 "in place until the new one is whole. Without -o, index a FASTA file as\n"
                 "FILE.swdb, which searches of FILE use for as long as FILE stays the same.",
        .options = {options, SW_COUNT(options)},
        .operands = &inputs,
        .library_options = {[SW_DATABASE_OPTIONS] = &build},
        .run = run,
    };
    sw_database_options_init(&build);
    return sw_main(&program, argc, argv);
}
