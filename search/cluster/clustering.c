/* A clustering, and the only file that knows all of its steps. docs/methods.md describes them.
 */
#include <string.h>

#include "format/base/clock.h"
#include "format/base/pool.h"
#include "format/input/decompress.h"
#include "search/cluster/components.h"
#include "search/cluster/files.h"
#include "search/cluster/greedy.h"
#include "search/cluster/part_file.h"
#include "search/cluster/split.h"
#include "search/cluster/write.h"

enum { LINK_MEMORY = 64 << 20 }; /* beyond it, the links of `with_pairs` go to a scratch file */

struct sw_clustering {
    sw_cluster_rules rules;
    sw_observer observer;
    sw_cluster_input input;
    sw_comparer comparer;
    sw_binary matrix; /* a copy of one that came through a pipe */
    sw_buffer matrix_path;

    sw_thread thread;
    pthread_mutex_t lock;
    pthread_cond_t ending;
    bool ended;
    atomic_bool cancelled;
    sw_status status;
    sw_error error;

    uint32_t *forest, *node_representatives;
    sw_sorter *links;
    sw_cluster_summary summary;
    uint64_t *representatives, *cluster_sizes, *part_sizes;
    uint32_t *parts;

    sw_link_reader reader;
    sw_cluster_files files;
    bool part_written, finished;
};

/* ---- The clustering's own thread ---- */

static sw_status find_components(sw_clustering *self, sw_error *err)
{
    sw_link_tester *tester = &self->comparer.tester;
    for (uint32_t node = 0; node < self->input.node_count; node++)
        self->forest[node] = node;
    if (self->rules.with_pairs)
        SW_TRY(sw_sorter_new(LINK_MEMORY, sw_temporary_directory(), &self->links, err));
    tester->kept = self->links;
    SW_TRY(self->rules.merge_count > 0 ? sw_part_files_read(tester, self->forest, err)
                                       : sw_find_components(&self->comparer, self->forest, err));
    sw_flatten_forest(self->forest, self->input.node_count);
    if (self->rules.shards > 0)
        return SW_OK;
    if (self->links)
        SW_TRY(sw_keep_links_of_copies(tester, err));
    tester->kept = NULL;
    self->reader.links = self->links;
    return SW_OK;
}

static void count_clusters(sw_clustering *self, const uint32_t *of_nodes)
{
    const sw_cluster_input *input = &self->input;
    sw_cluster_summary *summary = &self->summary;
    for (size_t i = 0; i < input->entries.count; i++) {
        self->representatives[i] = input->nodes[of_nodes[input->node_of[i]]].position;
        self->cluster_sizes[self->representatives[i]]++;
    }
    for (size_t i = 0; i < input->entries.count; i++) {
        summary->clusters += self->cluster_sizes[i] > 0;
        summary->singletons += self->cluster_sizes[i] == 1;
        summary->largest = SW_MAX(summary->largest, self->cluster_sizes[i]);
    }
    summary->representatives = self->representatives;
    summary->cluster_sizes = self->cluster_sizes;
}

static sw_status split(sw_clustering *self, sw_error *err)
{
    sw_cluster_summary *summary = &self->summary;
    summary->part_count = self->rules.shares.count;
    summary->parts = self->parts = calloc(summary->sequences + 1, sizeof *self->parts);
    summary->part_sizes = self->part_sizes = calloc(summary->part_count, sizeof *self->part_sizes);
    if (!self->parts || !self->part_sizes)
        return sw_out_of_memory(err);
    return sw_split_components(&self->rules, &self->input, self->forest, &self->observer,
                               self->parts, self->part_sizes, err);
}

static sw_status find_clusters(sw_clustering *self, sw_error *err)
{
    const sw_cluster_rules *rules = &self->rules;
    const bool by_components = !rules->greedy || rules->shares.count > 0 || rules->with_pairs ||
                               rules->shards > 0 || rules->merge_count > 0;
    if (by_components)
        SW_TRY(find_components(self, err));
    if (rules->shards > 0)
        return SW_OK;
    if (rules->greedy)
        SW_TRY(sw_cluster_greedily(&self->comparer, by_components ? self->forest : NULL,
                                   self->node_representatives, err));
    count_clusters(self, rules->greedy ? self->node_representatives : self->forest);
    return rules->shares.count > 0 ? split(self, err) : SW_OK;
}

static sw_status write_part(sw_clustering *self, const sw_sink *sink, sw_error *err)
{
    if (self->rules.shards == 0 || self->part_written)
        return sw_fail(err, SW_EUSAGE, "only a `shard` has a part file, and writes it once");
    self->part_written = true;
    return sw_part_file_write(&self->comparer.tester, self->forest, sink, err);
}

static sw_status write_files(sw_clustering *self, sw_error *err)
{
    for (sw_cluster_text which = SW_CLUSTER_TABLE; which <= SW_CLUSTER_PAIRS; which++) {
        const sw_sink *sink = &self->files.sinks[which];
        if (sink->write)
            SW_TRY(self->rules.shards > 0
                       ? write_part(self, sink, err)
                       : sw_write_cluster_text(&self->summary, &self->reader, which, sink, err));
    }
    return sw_outputs_finish(&self->files.outputs, err);
}

static sw_status run_thread(void *context, sw_error *err)
{
    sw_clustering *self = context;
    sw_status status = find_clusters(self, err);
    if (status == SW_OK && self->rules.merge_count == 0)
        status = sw_comparer_check_device(&self->comparer, err);
    if (status == SW_OK)
        status = write_files(self, err);
    self->summary.cells_scanned = self->comparer.cells_scanned;
    self->summary.pairs_aligned = self->comparer.tester.aligned;
    pthread_mutex_lock(&self->lock);
    self->ended = true;
    pthread_cond_broadcast(&self->ending);
    pthread_mutex_unlock(&self->lock);
    return status;
}

/* ---- Opening ---- */

/* Each search reads the matrix, and a pipe can be read once. */
static sw_status copy_piped_matrix(sw_clustering *self, sw_error *err)
{
    const char **path = &self->rules.search.matrix;
    struct stat about;
    if (!*path || !sw_stat_input(*path, &about) || S_ISDIR(about.st_mode) ||
        (S_ISREG(about.st_mode) && strcmp(*path, "-") != 0))
        return SW_OK;
    SW_TRY(sw_binary_open(*path, "", &self->matrix, err));
    SW_TRY(sw_buffer_printf(&self->matrix_path, err, "/dev/fd/%d", self->matrix.file.fd));
    *path = (const char *)self->matrix_path.data;
    return SW_OK;
}

static sw_status open_pair_search(sw_clustering *self, sw_searcher *searcher, sw_error *err)
{
    sw_search_options *options = &self->rules.search;
    sw_pair_search **search = &self->comparer.tester.search;
    if (!options->mode && sw_searcher_has_dna(searcher))
        options->mode = "blastn";
    SW_TRY(copy_piped_matrix(self, err));
    if (!self->rules.evalue_given && sw_search_check(options, err) != SW_OK) {
        sw_error_clear(err);
        options->evalue = SW_NOT_GIVEN; /* the scoring system may have no statistics */
    }
    options->observer = &self->observer;
    return sw_pair_search_open(searcher, options, search, err);
}

static sw_status start(sw_clustering *self, sw_searcher *searcher,
                       const sw_cluster_options *options, sw_error *err)
{
    const sw_cluster_input *input = &self->input;
    SW_TRY(sw_cluster_rules_make(options, &self->rules, err));
    if (self->rules.observer)
        self->observer = *self->rules.observer;
    SW_TRY(sw_cluster_files_open(&self->files, &self->rules, searcher, err));
    SW_TRY(open_pair_search(self, searcher, err));
    SW_TRY(sw_cluster_input_read(searcher, self->rules.input_name, &self->input, err));

    const size_t room = input->entries.count + 1;
    self->forest = calloc(room, sizeof *self->forest);
    self->node_representatives = calloc(room, sizeof *self->node_representatives);
    self->representatives = calloc(room, sizeof *self->representatives);
    self->cluster_sizes = calloc(room, sizeof *self->cluster_sizes);
    if (!self->forest || !self->node_representatives || !self->representatives ||
        !self->cluster_sizes)
        return sw_out_of_memory(err);
    self->summary = (sw_cluster_summary){input->entries.count, .entries = input->entries.items};
    uint64_t residues = 0;
    for (uint32_t node = 0; node < input->node_count; node++)
        residues += input->nodes[node].length;
    self->comparer.cells_in_all = sw_cells_among(residues) / SW_MAX(self->rules.shards, 1);
    const char *block = getenv("SW_CLUSTER_BLOCK");
    self->comparer.test_block = block ? SW_MIN(strtoull(block, NULL, 10), UINT32_MAX) : 0;
    return sw_thread_start(&self->thread, run_thread, self, err);
}

sw_status sw_clustering_open(sw_searcher *searcher, const sw_cluster_options *options,
                             sw_clustering **out, sw_error *err)
{
    *out = NULL;
    sw_clustering *self = malloc(sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    *self = (sw_clustering){
        .comparer = {searcher,
                     {&self->rules, .input = &self->input},
                     &self->observer,
                     .cancelled = &self->cancelled},
        .reader = {&self->input, .cancelled = &self->cancelled},
        .matrix.file.fd = -1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .ending = PTHREAD_COND_INITIALIZER,
    };
    const sw_status status = start(self, searcher, options, err);
    if (status == SW_OK)
        *out = self;
    else
        sw_clustering_close(self);
    return status;
}

/* ---- Results ---- */

bool sw_clustering_wait(sw_clustering *clustering, double seconds)
{
    const double deadline = sw_seconds() + seconds;
    pthread_mutex_lock(&clustering->lock);
    while (!clustering->ended && sw_wait_until(&clustering->ending, &clustering->lock, deadline)) {
    }
    const bool ended = clustering->ended;
    pthread_mutex_unlock(&clustering->lock);
    return ended;
}

static sw_status finish(sw_clustering *self, sw_error *err)
{
    if (!self->finished && (self->status = sw_thread_join(&self->thread, &self->error)) == SW_OK)
        self->status = sw_outputs_commit(&self->files.outputs, &self->error);
    self->finished = true;
    if (self->status == SW_OK)
        return SW_OK;
    return sw_fail(err, self->status, "%s", sw_error_text(&self->error));
}

sw_status sw_clustering_finish(sw_clustering *clustering, const sw_cluster_summary **out,
                               sw_error *err)
{
    *out = NULL;
    SW_TRY(finish(clustering, err));
    *out = &clustering->summary;
    return SW_OK;
}

sw_status sw_clustering_next_link(sw_clustering *clustering, const sw_link **out, sw_error *err)
{
    *out = NULL;
    SW_TRY(finish(clustering, err));
    return sw_link_reader_next(&clustering->reader, out, err);
}

sw_status sw_clustering_write(sw_clustering *clustering, sw_cluster_text which, const sw_sink *sink,
                              sw_error *err)
{
    SW_TRY(finish(clustering, err));
    return sw_write_cluster_text(&clustering->summary, &clustering->reader, which, sink, err);
}

sw_status sw_clustering_write_part(sw_clustering *clustering, const sw_sink *sink, sw_error *err)
{
    SW_TRY(finish(clustering, err));
    return write_part(clustering, sink, err);
}

void sw_clustering_cancel(sw_clustering *clustering)
{
    atomic_store(&clustering->cancelled, true);
    if (clustering->comparer.tester.search)
        sw_pair_search_cancel(clustering->comparer.tester.search);
}

void sw_clustering_close(sw_clustering *clustering)
{
    sw_clustering *self = clustering;
    if (!self)
        return;
    sw_clustering_cancel(self);
    self->status = sw_thread_join(&self->thread, &self->error);
    sw_error_clear(&self->error);
    sw_pair_search_close(self->comparer.tester.search);
    sw_link_tester_free(&self->comparer.tester);
    sw_sorter_free(self->links);
    sw_outputs_close(&self->files.outputs);
    sw_cluster_input_free(&self->input);
    sw_cluster_rules_free(&self->rules);
    sw_close_quietly(self->matrix.file.fd);
    sw_buffer_free(&self->matrix_path);
    free(self->forest);
    free(self->node_representatives);
    free(self->representatives);
    free(self->cluster_sizes);
    free(self->part_sizes);
    free(self->parts);
    pthread_cond_destroy(&self->ending);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
