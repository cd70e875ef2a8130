/* Given pairs of a searcher's subjects. Scoring the pairs takes the place of the scan, and the
 * stages from rank to align are those of any search. */
#include <inttypes.h>

#include "format/base/sized_options.h"
#include "search/align/align.h"
#include "search/align/filters.h"
#include "search/plan/candidates.h"
#include "search/plan/options.h"
#include "search/rank/rank.h"
#include "search/searcher.h"

enum { LONGEST_RUN = 128 };

struct sw_pair_search {
    sw_plan plan;
    sw_aligning aligning;
    atomic_bool cancelled;
};

/* A run is some neighbouring pairs with one query and rising subjects. */
typedef struct {
    const sw_pair_search *search;
    const sw_position_pair *pairs;
    sw_hit_visitor visit;
    void *context;
    SW_ARRAY(size_t) run_ends;
    sw_db_set_cursor **cursors; /* one for each thread */
} runs;

static sw_status make_plan(sw_pair_search *self, sw_searcher *searcher,
                           const sw_search_options *options, sw_error *err)
{
    const sw_db_set *databases = &searcher->databases;
    sw_search_options own;
    sw_search_options_init(&own);
    SW_TRY(sw_options_adopt(&own, options, err));
    SW_TRY(sw_options_for_pairs(&own, "a search of pairs", err));
    if (own.ids || own.exclude_ids || own.taxa || own.exclude_taxa || own.only_candidates ||
        own.no_self_hits || own.mask_lower_case)
        return sw_fail(err, SW_EUSAGE,
                       "a search of pairs takes no lists of ids or taxa, `only_candidates`, "
                       "`no_self_hits` or `mask_lower_case`");
    SW_TRY(sw_plan_make(&self->plan, &own, &searcher->observer, err));
    SW_TRY(sw_mode_check_databases(&self->plan.scoring.mode, databases, err));
    sw_plan_measure(&self->plan, databases->sequences, databases->residues,
                    sw_most_segments(databases->longest));
    self->plan.output.with_letters = false;
    self->plan.output.without_subjects = true;
    self->aligning = (sw_aligning){&searcher->tracers, &self->plan.output, &self->cancelled, NULL};
    return SW_OK;
}

sw_status sw_pair_search_open(sw_searcher *searcher, const sw_search_options *options,
                              sw_pair_search **out, sw_error *err)
{
    *out = NULL;
    sw_pair_search *self = calloc(1, sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    const sw_status status = make_plan(self, searcher, options, err);
    if (status == SW_OK)
        *out = self;
    else
        sw_pair_search_close(self);
    return status;
}

/* Fill the job's hit list as a scan of these subjects would. A DNA subject is one segment. */
static sw_status score_job(const sw_pair_search *self, const sw_query *query, sw_query_job *job,
                           const sw_scored *subjects, size_t count, sw_error *err)
{
    const sw_cutoffs *cutoffs = sw_job_cutoffs(query, job);
    sw_scored scored[LONGEST_RUN];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (sw_filters_may_pass(cutoffs->options, &job->profile, subjects[i].length, 1))
            scored[kept++] = subjects[i];
    SW_TRY(sw_rescore(&self->aligning, job, scored, kept, err));
    for (size_t i = 0; query->scoring->mode.dna_subjects && i < kept; i++)
        scored[i].position = sw_segment_position((sw_segment){.subject = scored[i].position});
    SW_TRY(sw_hit_list_new(&cutoffs->scan, job->profile.length, &job->hits, err));
    return sw_hit_list_add(job->hits, scored, kept, err);
}

static sw_status search_run(const runs *self, sw_query *query, size_t first, size_t count,
                            sw_db_set_cursor *cursor, sw_error *err)
{
    sw_scored subjects[LONGEST_RUN];
    for (size_t i = 0; i < count; i++) {
        subjects[i] = (sw_scored){.position = self->pairs[first + i].subject};
        SW_TRY(sw_db_set_length(cursor, subjects[i].position, &subjects[i].length, err));
    }
    for (size_t i = 0; i < query->job_count; i++)
        SW_TRY(score_job(self->search, query, &query->jobs[i], subjects, count, err));
    SW_TRY(sw_rank(query, cursor, err));

    sw_result result;
    sw_hit_set memory = {0};
    const sw_status status =
        sw_align(&self->search->aligning, query, 0, sw_align_total(query), &result, &memory, err);
    for (size_t i = 0; status == SW_OK && i < result.hit_count; i++) {
        size_t pair = first;
        while (self->pairs[pair].subject != result.hits[i]->position)
            pair++;
        self->visit(self->context, pair, result.hits[i]);
    }
    sw_hit_set_free(&memory);
    return status;
}

static sw_status take_run(void *context, size_t index, unsigned worker, sw_error *err)
{
    const runs *self = context;
    const sw_plan *plan = &self->search->plan;
    const size_t first = index > 0 ? self->run_ends.items[index - 1] : 0;
    if (atomic_load(&self->search->cancelled))
        return sw_stopped(err);
    sw_db_set_cursor **cursor = &self->cursors[worker];
    if (!*cursor)
        SW_TRY(sw_db_set_cursor_new(self->search->aligning.tracers->databases, cursor, err));
    sw_record record;
    SW_TRY(sw_db_set_read(*cursor, self->pairs[first].query, SW_READ_RESIDUES, &record, err));
    record.header = "";
    sw_query *query;
    SW_TRY(sw_query_new(&plan->scoring, &plan->cutoffs, &record, sizeof *query, &query, err));
    const sw_status status =
        search_run(self, query, first, self->run_ends.items[index] - first, *cursor, err);
    sw_query_free(query);
    return status;
}

static sw_status list_runs(runs *self, size_t count, sw_error *err)
{
    const sw_position_pair *pairs = self->pairs;
    const uint64_t positions = self->search->aligning.tracers->databases->sequences;
    for (size_t i = 0, first = 0; i < count; i++) {
        if (SW_MAX(pairs[i].query, pairs[i].subject) >= positions)
            return sw_fail(err, SW_EUSAGE, "pair %zu has a position past the last, %" PRIu64, i,
                           positions - 1);
        if (i + 1 == count || i + 1 - first == LONGEST_RUN ||
            pairs[i + 1].query != pairs[i].query || pairs[i + 1].subject <= pairs[i].subject) {
            first = i + 1;
            SW_TRY(sw_array_push(&self->run_ends, err, first));
        }
    }
    return SW_OK;
}

sw_status sw_pair_search_run(sw_pair_search *search, const sw_position_pair *pairs, size_t count,
                             sw_hit_visitor visit, void *context, sw_error *err)
{
    sw_pool *pool = search->aligning.tracers->pool;
    const unsigned threads = sw_pool_threads(pool);
    runs self = {search, pairs, visit, context,
                 .cursors = (sw_db_set_cursor **)calloc(threads, sizeof(void *))};
    if (!self.cursors)
        return sw_out_of_memory(err);
    sw_status status = list_runs(&self, count, err);
    if (status == SW_OK)
        status = sw_pool_for(pool, threads, self.run_ends.count, take_run, &self, err);
    for (unsigned i = 0; i < threads; i++)
        sw_db_set_cursor_free(self.cursors[i]);
    free((void *)self.cursors);
    sw_array_free(&self.run_ends);
    return status;
}

uint64_t sw_pair_search_fingerprint(const sw_pair_search *search)
{
    return sw_plan_fingerprint(&search->plan);
}

void sw_pair_search_cancel(sw_pair_search *search)
{
    atomic_store(&search->cancelled, true);
}

void sw_pair_search_close(sw_pair_search *search)
{
    if (!search)
        return;
    sw_plan_free(&search->plan);
    free(search);
}
