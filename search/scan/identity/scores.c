#include "search/scan/identity/scores.h"

#include "search/scan/pairs.h"

enum { PAIRS_AT_ONCE = 1 << 18, PAIRS_A_THREAD = 1 << 10 };

/* Some neighbouring jobs. */
typedef struct {
    const sw_identity_filter *filter;
    const sw_job *jobs;
    sw_given_pairs pairs;
    SW_ARRAY(size_t) ends; /* of each job's pairs */
    SW_ARRAY(sw_scored) candidates;
    sw_buffer taken;
} scoring;

static sw_status list_pairs(scoring *self, const sw_job *jobs, size_t count, sw_error *err)
{
    self->candidates.count = 0;
    for (const sw_job *job = jobs; job < jobs + count; job++) {
        sw_hit_list_take(job->hits, &self->taken);
        for (size_t i = 0; i < self->taken.size / sizeof(sw_scored); i++)
            SW_TRY(sw_array_push(&self->candidates, err, ((const sw_scored *)self->taken.data)[i]));
    }
    if (count > 1)
        sw_array_sort_unique(&self->candidates, sw_by_position);
    for (const sw_job *job = jobs; job < jobs + count; job++) {
        const int32_t least = sw_hit_list_least(job->hits);
        for (size_t i = 0; self->candidates.items && i < self->candidates.count; i++) {
            const sw_scored one = self->candidates.items[i];
            SW_TRY(sw_array_push(
                &self->pairs, err,
                (sw_given_pair){job->profile, NULL, one.position, one.length, least, one.score}));
        }
        SW_TRY(sw_array_push(&self->ends, err, self->pairs.count));
    }
    return SW_OK;
}

static size_t first_copy_of(const sw_candidate_copies *copies, uint64_t original)
{
    return sw_first_from(copies->items, copies->count, key, original);
}

static sw_status offer_pairs(void *context, size_t job, unsigned worker, sw_error *err)
{
    (void)worker;
    const scoring *self = context;
    const sw_candidate_copies *copies = &self->filter->copies;
    sw_hit_list *hits = self->jobs[job].hits;
    for (size_t i = job > 0 ? self->ends.items[job - 1] : 0; i < self->ends.items[job]; i++) {
        const sw_given_pair *pair = &self->pairs.items[i];
        sw_scored hit = {pair->position, pair->length, pair->score};
        SW_TRY(sw_hit_list_add(hits, &hit, 1, err));
        for (size_t k = first_copy_of(copies, pair->position);
             k < copies->count && copies->items[k].key == pair->position &&
             hit.score >= sw_hit_list_least(hits);
             k++) {
            hit.position = copies->items[k].value;
            SW_TRY(sw_hit_list_add(hits, &hit, 1, err));
        }
    }
    return sw_engine_advance(self->filter->options, 0, err);
}

static sw_status score(scoring *self, sw_engine *engine, sw_error *err)
{
    const sw_identity_filter *filter = self->filter;
    for (const sw_job *next = filter->jobs, *end = next + filter->served; next < end;) {
        self->jobs = next;
        self->pairs.count = self->ends.count = 0;
        for (; next < end && self->pairs.count < PAIRS_AT_ONCE; next += sw_jobs_together(next))
            SW_TRY(list_pairs(self, next, sw_jobs_together(next), err));
        if (filter->cells > 0)
            SW_TRY(engine->score_pairs(engine, self->pairs.items, self->pairs.count, err));
        const size_t threads = (self->pairs.count + filter->copies.count) / PAIRS_A_THREAD;
        SW_TRY(sw_pool_for(filter->options->pool, (unsigned)threads, self->ends.count, offer_pairs,
                           self, err));
    }
    return SW_OK;
}

static int by_original_and_copy(const void *left, const void *right)
{
    const sw_keyed *a = left, *b = right;
    return a->key != b->key ? SW_COMPARE(a->key, b->key) : SW_COMPARE(a->value, b->value);
}

sw_status sw_score_candidates(sw_identity_filter *filter, sw_engine *engine, sw_error *err)
{
    sw_array_sort_unique(&filter->copies, by_original_and_copy); /* rounds may repeat them */
    scoring self = {.filter = filter};
    const sw_status status = score(&self, engine, err);
    sw_array_free(&self.pairs);
    sw_array_free(&self.ends);
    sw_array_free(&self.candidates);
    sw_buffer_free(&self.taken);
    return status;
}
