#include "search/cluster/compare.h"

#include <math.h>
#include <string.h>

#include "format/base/clock.h"
#include "format/base/pool.h"

enum { MOST_WAITING_PAIRS = 1 << 21 };

static const double WAIT_SECONDS = 0.002; /* between looks for room for more queries */

/* For planning alone. The queries are cut into at most so many searches, of at least so long. */
enum { MOST_SEARCHES = 24 };
static const double LEAST_SEARCH_SECONDS = 0.5;
static const double GPU_RATE = 1e13, THREAD_RATE = 3e10;

static const double LEAST_SCANNED_SHARE = 0.01;
static const double FORECAST_AFTER_SECONDS = 30, LONG_RUN_SECONDS = 600;

static const sw_observer silent; /* the search of pairs has given the warnings */

typedef struct {
    sw_comparer *comparer;
    const sw_link_method *method;

    /* The search in hand. */
    sw_node_list queries;
    sw_nodes subjects;
    sw_search *search;
    size_t added;
    size_t earlier_subjects; /* than the last query that was answered */
    uint64_t earlier_residues;

    sw_node_pairs waiting, settling;
    sw_thread settler;
    atomic_bool settler_is_busy;
} comparison;

/* ---- Progress ---- */

static void show_progress(sw_comparer *self)
{
    double done = SW_MIN(self->cells_done, self->cells_in_all);
    if (self->is_linear)
        done = sqrt(done * self->cells_in_all);
    sw_progress(self->observer, "cells", done, self->cells_in_all);
    const double now = sw_seconds();
    self->started = self->started > 0 ? self->started : now;
    if (self->has_forecast || now - self->started < FORECAST_AFTER_SECONDS || done <= 0)
        return;
    const double left = (now - self->started) * (self->cells_in_all - done) / done;
    self->has_forecast = true;
    if (left > LONG_RUN_SECONDS)
        sw_tell(self->observer, SW_WARNING,
                "at its speed so far, this needs about %.0f more minutes; `shard` can share the "
                "work out",
                left / 60);
}

/* ---- Pairs ---- */

static sw_status settle(void *context, sw_error *err)
{
    comparison *self = context;
    const sw_status status =
        sw_settle_pairs(&self->comparer->tester, self->method, &self->settling, err);
    atomic_store(&self->settler_is_busy, false);
    return status;
}

static sw_status hand_over(comparison *self, sw_error *err)
{
    SW_TRY(sw_thread_join(&self->settler, err));
    const sw_node_pairs emptied = self->settling;
    self->settling = self->waiting;
    self->waiting = emptied;
    atomic_store(&self->settler_is_busy, true);
    return sw_thread_start(&self->settler, settle, self, err);
}

static int by_earlier(const void *left, const void *right)
{
    return SW_COMPARE(((const sw_node_pair *)left)->earlier,
                      ((const sw_node_pair *)right)->earlier);
}

static sw_status take_result(comparison *self, const sw_result *result, sw_error *err)
{
    const sw_link_tester *tester = &self->comparer->tester;
    const sw_cluster_input *input = tester->input;
    const uint32_t node = self->queries.items[result->number], length = input->nodes[node].length;
    sw_node_pairs *pairs = &self->waiting;
    const size_t first = pairs->count;
    SW_TRY(sw_array_reserve(pairs, result->candidate_count, err));
    for (size_t i = 0; i < result->candidate_count; i++) {
        const uint32_t other = input->node_of[result->candidates[i].position];
        if (other < node && sw_lengths_may_link(tester->rules, length, input->nodes[other].length))
            pairs->items[pairs->count++] = (sw_node_pair){node, other, SW_UNTESTED};
    }
    if (self->method->in_order && pairs->count > first + 1)
        qsort(pairs->items + first, pairs->count - first, sizeof *pairs->items, by_earlier);

    const sw_nodes subjects = self->subjects;
    while (self->earlier_subjects < subjects.count && subjects.items[self->earlier_subjects] < node)
        self->earlier_residues += input->nodes[subjects.items[self->earlier_subjects++]].length;
    self->comparer->cells_done += (double)length * (double)self->earlier_residues;
    return SW_OK;
}

/* ---- The search ---- */

/* Leave out the nodes that are too short or too long for all on the other side. */
static sw_status choose_nodes(comparison *self, sw_nodes queries, sw_error *err)
{
    const sw_link_tester *tester = &self->comparer->tester;
    const sw_node *nodes = tester->input->nodes;
    sw_nodes *subjects = &self->subjects;
    size_t earlier = 0;
    for (size_t i = 0; i < queries.count; i++) {
        const uint32_t query = queries.items[i];
        while (earlier < subjects->count && subjects->items[earlier] < query)
            earlier++;
        if (earlier > 0 && sw_lengths_may_link(tester->rules, nodes[query].length,
                                               nodes[subjects->items[earlier - 1]].length))
            SW_TRY(sw_array_push(&self->queries, err, query));
    }
    subjects->count = earlier;
    while (self->queries.count > 0 &&
           !sw_lengths_may_link(tester->rules, nodes[self->queries.items[0]].length,
                                nodes[subjects->items[0]].length))
        *subjects = (sw_nodes){subjects->items + 1, subjects->count - 1};
    return SW_OK;
}

static sw_status open_search(comparison *self, sw_error *err)
{
    const sw_link_tester *tester = &self->comparer->tester;
    uint64_t *positions = calloc(self->subjects.count + 1, sizeof *positions);
    if (!positions)
        return sw_out_of_memory(err);
    for (size_t i = 0; i < self->subjects.count; i++)
        positions[i] = tester->input->nodes[self->subjects.items[i]].position;
    sw_search_options options = tester->rules->search;
    options.only_candidates = true;
    options.positions = positions;
    options.position_count = self->subjects.count;
    options.observer = &silent;
    /* The queries are the searcher's own sequences, and must be taken as they are. */
    options.keep_final_stop = true;
    options.alphabet = sw_searcher_has_dna(self->comparer->searcher) ? NULL : "protein";
    const sw_status status = sw_search_open(self->comparer->searcher, &options, &self->search, err);
    free(positions);
    return status;
}

static sw_status add_queries(comparison *self, sw_error *err)
{
    const sw_cluster_input *input = self->comparer->tester.input;
    while (self->added < self->queries.count && sw_search_wants_more(self->search)) {
        const sw_node *node = &input->nodes[self->queries.items[self->added++]];
        const sw_entry *entry = &input->entries.items[node->position];
        SW_TRY(sw_search_add(self->search, entry->id, entry->letters, err));
        if (self->added == self->queries.count)
            sw_search_end_queries(self->search);
    }
    return SW_OK;
}

static sw_status take_results(comparison *self, sw_error *err)
{
    for (;;) {
        if (atomic_load(self->comparer->cancelled))
            return sw_stopped(err);
        SW_TRY(add_queries(self, err));
        if (!sw_search_wait(self->search, WAIT_SECONDS)) {
            if (self->waiting.count > 0 && !atomic_load(&self->settler_is_busy))
                SW_TRY(hand_over(self, err));
            show_progress(self->comparer);
            continue;
        }
        const sw_result *result;
        SW_TRY(sw_search_next(self->search, &result, err));
        if (!result)
            return SW_OK;
        SW_TRY(take_result(self, result, err));
        if (self->waiting.count >= MOST_WAITING_PAIRS)
            SW_TRY(hand_over(self, err));
    }
}

static sw_status run_search(comparison *self, sw_nodes queries, sw_nodes subjects, double cells,
                            sw_error *err)
{
    sw_comparer *comparer = self->comparer;
    self->subjects = subjects;
    self->queries.count = self->added = self->earlier_subjects = self->earlier_residues = 0;
    SW_TRY(choose_nodes(self, queries, err));
    if (self->queries.count == 0)
        return SW_OK;
    SW_TRY(open_search(self, err));
    SW_TRY(take_results(self, err));
    const sw_search_summary *summary = sw_search_describe(self->search);
    const bool on_gpu = summary->device && strcmp(summary->device, "cpu") != 0;
    comparer->scan_rate = on_gpu ? GPU_RATE : THREAD_RATE * summary->threads;
    comparer->best_pace = SW_MAX(comparer->best_pace, cells / (summary->scan_seconds + 0.01));
    comparer->scan_seconds += summary->scan_seconds;
    comparer->cells_scanned += summary->cells_bound + summary->cells_exact;
    comparer->is_linear = comparer->cells_scanned < LEAST_SCANNED_SHARE * comparer->cells_done;
    sw_search_close(self->search);
    self->search = NULL;
    show_progress(comparer);
    return SW_OK;
}

sw_status sw_comparer_check_device(const sw_comparer *comparer, sw_error *err)
{
    if (comparer->scan_rate > 0)
        return SW_OK;
    sw_search_options options = comparer->tester.rules->search;
    options.observer = &silent;
    sw_search *search;
    SW_TRY(sw_search_open(comparer->searcher, &options, &search, err));
    sw_search_end_queries(search);
    const sw_status status = sw_search_next(search, &(const sw_result *){NULL}, err);
    sw_search_close(search);
    return status;
}

double sw_comparer_rate(const sw_comparer *comparer)
{
    return SW_MAX(comparer->scan_rate, THREAD_RATE);
}

static double least_search_cells(const sw_comparer *comparer)
{
    if (comparer->test_block)
        return sw_cells_among(comparer->test_block);
    return LEAST_SEARCH_SECONDS * SW_MAX(sw_comparer_rate(comparer), comparer->best_pace);
}

/* Queries of like lengths share a search, so that it can leave out the subjects that are too long
 * for them. */
static sw_status compare(comparison *self, sw_nodes queries, sw_nodes subjects, sw_error *err)
{
    sw_comparer *comparer = self->comparer;
    const sw_cluster_input *input = comparer->tester.input;
    const double least_rows =
        (double)sw_residues_of(input, queries.items, queries.count) / MOST_SEARCHES;
    double columns = 0;
    for (size_t next = 0, earlier = 0; next < queries.count;) {
        const size_t first = next;
        const double least_cells = least_search_cells(comparer);
        double rows = 0, cells = 0;
        for (; next < queries.count && (rows < least_rows || cells < least_cells); next++) {
            const uint32_t query = queries.items[next];
            while (earlier < subjects.count && subjects.items[earlier] < query)
                columns += input->nodes[subjects.items[earlier++]].length;
            rows += input->nodes[query].length;
            cells += input->nodes[query].length * columns;
        }
        const sw_nodes range = {queries.items + first, next - first};
        SW_TRY(run_search(self, range, subjects, cells, err));
    }
    SW_TRY(sw_thread_join(&self->settler, err));
    return sw_settle_pairs(&comparer->tester, self->method, &self->waiting, err);
}

sw_status sw_compare_nodes(sw_comparer *comparer, sw_nodes queries, sw_nodes subjects,
                           const sw_link_method *method, sw_error *err)
{
    comparison self = {comparer, .method = method};
    comparer->scan_seconds = 0;
    const sw_status status = compare(&self, queries, subjects, err);
    sw_search_close(self.search);
    if (status != SW_OK) {
        sw_pair_search_cancel(comparer->tester.search);
        sw_error later = {0};
        if (sw_thread_join(&self.settler, &later) != SW_OK)
            sw_error_clear(&later);
    }
    sw_array_free(&self.queries);
    sw_array_free(&self.waiting);
    sw_array_free(&self.settling);
    return status;
}
