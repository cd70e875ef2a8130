/* sw-cluster: its command line, and the files of one clustering. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "format/base/clock.h"
#include "format/base/file.h"
#include "tools/cli/cli.h"

static sw_cluster_options cluster;
static sw_search_options search;
static sw_searcher_options opening;
static sw_words inputs, parts;
static const char *table_path = "-", *representatives_path, *pairs_path;
static bool merge;

static const sw_option options[] = {
    {.help = "Input and output"},
    {"output", 'o', NULL, "FILE", "write the table here, once it is complete", .text = &table_path,
     .once = true},
    {"representatives", 0, NULL, "FILE", "also write the representatives, as FASTA",
     .text = &representatives_path, .once = true},
    {"pairs", 0, NULL, "FILE", "also write each link: two ids, identity, two covers and E-value",
     .text = &pairs_path, .once = true},
    {"alphabet", 0, NULL, "auto|protein|nucleotide",
     "what FASTA holds; auto, the default, is protein, and refuses what looks like DNA",
     .text = &opening.alphabet},
    {"keep-final-stop", .help = "keep a * that ends a sequence", .flag = &opening.keep_final_stop},
    {"dot-as-stop", .help = "read . as a stop even where it could be a gap",
     .flag = &opening.dot_as_stop},

    {.help = "Clusters"},
    {.from = &cluster.method},
    {.help = "Which pairs are linked"},
    {.from = &cluster.min_identity},
    {.from = &search.evalue, .help = "a link has E at most X; default 0.001; inf for no cut-off"},
    {.help = "DNA"},
    {.from = &search.mode, .help = "blastp, or blastn for DNA; by default the input decides"},
    {.from = &search.max_drop},
    {.help = "Scoring"},
    {.from = &search.matrix},

    {.help = "Where it runs (the output stays the same)"},
    {.from = &opening.device},
    {.from = &opening.cpu_memory, .help = "keep up to this much of the input ready; default 2G"},
    {.from = &search.shard, .help = "do part I of N of the work, and write a part file"},
    {.from = &search.merge,
     .list = &parts,
     .given = &merge,
     .help = "turn all N part files, which follow it, into the output of the unsplit run"},
};

static bool is(const char *text, const char *word)
{
    return text && strcasecmp(text, word) == 0;
}

static sw_status complete_options(const sw_common *common, sw_error *err)
{
    if (inputs.count == 0)
        return sw_fail(err, SW_EUSAGE, "no input; give FASTA files or databases%s",
                       merge ? ", before --merge" : ", or - for standard input");
    if (merge && parts.count == 0)
        return sw_fail(err, SW_EUSAGE, "--merge needs the part files that --shard wrote");
    if (is(search.mode, "blastn") && !is(opening.alphabet, "protein"))
        opening.alphabet = "nucleotide";
    if (!search.mode && is(opening.alphabet, "nucleotide"))
        search.mode = "blastn";
    search.merge = parts.items;
    search.merge_count = parts.count;
    cluster.search = &search;
    cluster.with_pairs = pairs_path != NULL;
    cluster.small_percentages = true; /* the options took them only with their % */
    cluster.observer = opening.observer = common->observer;
    opening.threads = common->threads;
    opening.ends_with_process = true;
    return SW_OK;
}

static sw_status declare_file(void *context, const char *path, bool written, sw_error *err)
{
    (void)context, (void)written;
    return sw_declare_input(path, err);
}

/* What a run holds. */
typedef struct {
    sw_output *table, *representatives, *pairs;
    sw_searcher *searcher;
    sw_clustering *clustering;
} run;

/* A shard takes the options of its merge, but writes only its part file. */
static sw_status open_files(run *self, sw_error *err)
{
    const sw_alphabet alphabet = is(opening.alphabet, "nucleotide") ? SW_ALPHABET_NUCLEOTIDE
                                 : is(opening.alphabet, "protein")  ? SW_ALPHABET_PROTEIN
                                                                    : SW_ALPHABET_AUTO;
    for (size_t i = 0; i < inputs.count; i++)
        SW_TRY(sw_declare_database(&inputs.items[i], alphabet, err));
    SW_TRY(sw_search_visit_files(&search, declare_file, NULL, err));
    SW_TRY(sw_open_output(table_path, SW_COMPRESS_NONE, &self->table, err));
    if (search.shards > 0)
        return self->table->is_terminal
                   ? sw_fail(err, SW_EUSAGE, "a part file is not text; name it with -o")
                   : SW_OK;
    SW_TRY(sw_open_output(representatives_path, SW_COMPRESS_NONE, &self->representatives, err));
    return sw_open_output(pairs_path, SW_COMPRESS_NONE, &self->pairs, err);
}

static sw_status name_inputs(sw_error *err)
{
    sw_words names = {0};
    for (size_t i = 0; i < inputs.count; i++)
        SW_TRY(sw_add_word(&names, sw_input_name(inputs.items[i]), err));
    return sw_join(names, ", ", &cluster.input_name, err);
}

static sw_status write_text(const run *self, sw_cluster_text which, sw_output *output,
                            sw_error *err)
{
    const sw_sink sink = {sw_write_to_output, output};
    return output ? sw_clustering_write(self->clustering, which, &sink, err) : SW_OK;
}

/* As with any message, a failure to show it changes nothing. */
static sw_status show(void *context, const void *bytes, size_t size, sw_error *err)
{
    (void)context, (void)err;
    sw_console_erase_progress();
    fwrite(bytes, 1, size, stderr);
    return SW_OK;
}

static sw_status cluster_inputs(run *self, const sw_common *common, sw_error *err)
{
    const double start = sw_seconds();
    SW_TRY(complete_options(common, err));
    SW_TRY(open_files(self, err));
    SW_TRY(sw_cluster_check(&cluster, err));
    /* The CUDA driver starts and stops much faster with only the two queues that we use. */
    if (setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", 0) != 0)
        return sw_out_of_memory(err);
    SW_TRY(sw_searcher_open(inputs.items, inputs.count, &opening, &self->searcher, err));
    SW_TRY(name_inputs(err));
    SW_TRY(sw_clustering_open(self->searcher, &cluster, &self->clustering, err));
    const sw_cluster_summary *summary;
    SW_TRY(sw_clustering_finish(self->clustering, &summary, err));
    sw_tell(common->observer, SW_DETAIL,
            "%.0f cells scanned and %" PRIu64 " pairs aligned in %.2f s", summary->cells_scanned,
            summary->pairs_aligned, sw_seconds() - start);
    if (search.shards > 0)
        return sw_clustering_write_part(self->clustering,
                                        &(sw_sink){sw_write_to_output, self->table}, err);
    SW_TRY(write_text(self, SW_CLUSTER_TABLE, self->table, err));
    SW_TRY(write_text(self, SW_CLUSTER_REPRESENTATIVES, self->representatives, err));
    SW_TRY(write_text(self, SW_CLUSTER_PAIRS, self->pairs, err));
    SW_TRY(sw_outputs_finish(&sw_program_outputs, err));
    if (common->quiet)
        return SW_OK;
    return sw_clustering_write(self->clustering, SW_CLUSTER_OVERVIEW, &(sw_sink){show, NULL}, err);
}

static sw_status run_program(const sw_common *common, sw_error *err)
{
    run self = {0};
    const sw_status status = cluster_inputs(&self, common, err);
    sw_clustering_close(self.clustering);
    sw_searcher_close(self.searcher);
    return status;
}

int main(int argc, char **argv)
{
    static const sw_program program = {
        .name = "sw-cluster",
        .usage = "INPUT... [-o FILE] [OPTION...]\n"
                 "INPUT... [-o FILE] [OPTION...] --merge PART...",
        .about = "Cluster proteins or DNA, or split them into parts with no link between them.\n"
                 "An input is FASTA or a database; - is standard input. No pair is missed.",
        .options = {options, SW_COUNT(options)},
        .operands = &inputs,
        .library_options = {[SW_SEARCHER_OPTIONS] = &opening,
                            [SW_SEARCH_OPTIONS] = &search,
                            [SW_CLUSTER_OPTIONS] = &cluster},
        .search_traits = SW_OPTION_FOR_CLUSTERS,
        .run = run_program,
    };
    sw_cluster_options_init(&cluster);
    sw_search_options_init(&search);
    sw_searcher_options_init(&opening);
    return sw_main(&program, argc, argv);
}
