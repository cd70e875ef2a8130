#include "search/scan/identity/filter.h"

#include <string.h>

#include "search/scan/query_window.h"

enum {
    /* Against a short subject, floors are lower and its cover says little. So those go first, and
     * their need for short words does not slow the search of the others. */
    LONGEST_SHORT_SUBJECT = 63,
    AMPLE_ROWS = 48, /* if the cover asks for so many, the floor has little to add */
    JOBS_PER_TASK = 256,
};

/* With `max_hsps`, an alignment that fails keeps out those below it. So all frames of a pair must
 * be scored, which for the segments of a subject would gain nothing. The rounds of a search with
 * profiles include subjects whatever their identity. */
bool sw_identity_rules_out(const sw_engine_options *options, const sw_scoring_rules *scoring,
                           const sw_cutoffs *cutoffs)
{
    return !options->exact_only && cutoffs->filtered && cutoffs->options->min_identity > 0 &&
           !scoring->model && !(scoring->mode.dna_subjects && cutoffs->options->max_hsps > 0);
}

/* An alignment has no more identities than either sequence has residues. */
void sw_restrict_lengths(sw_job *job, double identity, double query_cover, double subject_cover)
{
    const uint32_t length = job->profile->length;
    job->shortest = SW_MAX(job->shortest, sw_share_of(sw_share_of(length, query_cover), identity));
    const double share = subject_cover / 100 * identity / 100;
    job->longest = share * SW_MAX_SEQUENCE_LENGTH > length ? (uint32_t)(length / share) + 1 : 0;
}

bool sw_identity_filter_applies(const sw_engine_options *options, const sw_scoring_rules *scoring,
                                const sw_cutoffs *cutoffs)
{
    static const double least_identity[2][2] = {{86, 75}, {95, 87}}; /* by bases, and by cover */
    const sw_search_options *filters = cutoffs->options;
    const bool covers =
        filters->min_query_cover + filters->min_subject_cover + filters->min_either_cover > 0;
    return sw_identity_rules_out(options, scoring, cutoffs) &&
           filters->min_identity >= least_identity[scoring->mode.aligns_bases][covers];
}

sw_group_limits sw_identity_group_limits(const sw_subjects *subjects)
{
    enum { RESIDUES_A_ROW = 16, LEAST_ROWS = 1 << 21, MOST_ROWS = 1 << 25, BYTES_A_ROW = 12 };
    const uint64_t rows =
        SW_MIN(SW_MAX(subjects->residues / RESIDUES_A_ROW, LEAST_ROWS), MOST_ROWS);
    return (sw_group_limits){rows, .queries = SIZE_MAX, .footprint = BYTES_A_ROW * rows};
}

/* ---- What a job asks of a subject ---- */

typedef struct {
    sw_identity_filter *filter;
    const sw_search_options *filters;
    sw_identity_job *own;       /* for each job */
    sw_identity_job **pending;  /* those that wait for a round */
    uint32_t shortest, longest; /* of the subjects in hand */
    sw_buffer *scratch;         /* for each thread */
} filtering;

/* A floor is loose for a wide range of lengths. */
static int32_t lowest_floor(sw_hit_list *hits, uint64_t shortest, uint32_t longest)
{
    int32_t floor = INT32_MAX;
    for (; shortest <= longest; shortest *= 3) {
        const uint32_t end = (uint32_t)SW_MIN(3 * shortest - 1, longest);
        const int32_t in_range = sw_hit_list_floor(hits, (uint32_t)shortest, end);
        floor = SW_MIN(floor, in_range);
    }
    return floor;
}

/* The shortest run of rows whose maxima reach the floor, or more than all rows. */
static sw_status rows_to_reach(const sw_profile *profile, int32_t floor, sw_buffer *scratch,
                               uint32_t *out, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(scratch, profile->length * sizeof(sw_row_maximum), err));
    sw_row_maximum *maxima = (sw_row_maximum *)scratch->data;
    sw_find_row_maxima(profile, maxima);
    uint32_t rows = profile->length + 1;
    int64_t sum = 0;
    for (uint32_t end = 0; end < profile->length; end++) {
        /* `sum` is over the last `rows` - 1. */
        sum += maxima[end].score - (end + 1 >= rows ? maxima[end + 1 - rows].score : 0);
        while (sum >= floor && rows > 1)
            if (--rows <= end + 1)
                sum -= maxima[end + 1 - rows].score;
        if (rows == 1)
            break;
    }
    *out = rows;
    return SW_OK;
}

static sw_status measure_job(const filtering *self, size_t number, sw_buffer *scratch,
                             sw_error *err)
{
    const sw_search_options *filters = self->filters;
    const sw_job *job = &self->filter->jobs[number];
    sw_identity_job *own = &self->own[number];
    own->least_rows = SW_MAX(sw_share_of(own->length, filters->min_query_cover), 1);
    own->shortest = SW_MAX(self->shortest, job->shortest);
    own->longest = SW_MIN(self->longest, sw_job_longest(job));
    if (own->shortest > own->longest || own->least_rows >= AMPLE_ROWS)
        return SW_OK;
    uint32_t rows;
    SW_TRY(rows_to_reach(job->profile, lowest_floor(job->hits, own->shortest, own->longest),
                         scratch, &rows, err));
    /* No subject is shorter than those identities, so the floor may be higher. */
    if (rows <= own->length && sw_least_identities(filters, rows) > own->shortest) {
        own->shortest = sw_least_identities(filters, rows);
        SW_TRY(rows_to_reach(job->profile, lowest_floor(job->hits, own->shortest, own->longest),
                             scratch, &rows, err));
    }
    own->least_rows = SW_MAX(own->least_rows, rows);
    own->longest = rows > own->length ? 0 : own->longest;
    return SW_OK;
}

static sw_status measure_jobs(void *context, size_t task, unsigned worker, sw_error *err)
{
    const filtering *self = context;
    const size_t end = SW_MIN((task + 1) * JOBS_PER_TASK, self->filter->count);
    for (size_t i = task * JOBS_PER_TASK; i < end; i++)
        if (self->own[i].room >= 0)
            SW_TRY(measure_job(self, i, &self->scratch[worker], err));
    return SW_OK;
}

/* ---- The rounds ---- */

static sw_status filter_lengths(filtering *self, uint32_t shortest, uint32_t longest, sw_error *err)
{
    const sw_identity_filter *filter = self->filter;
    const sw_engine_options *options = filter->options;
    self->shortest = UINT32_MAX;
    self->longest = 0;
    for (size_t i = 0; i < options->subjects->batch_count; i++) {
        const sw_batch_info *batch = &options->subjects->batches[i].info;
        if (batch->longest < shortest || batch->shortest > longest)
            continue;
        self->shortest = SW_MIN(self->shortest, SW_MAX(batch->shortest, shortest));
        self->longest = SW_MAX(self->longest, SW_MIN(batch->longest, longest));
    }
    if (self->longest == 0)
        return SW_OK;
    const size_t tasks = (filter->count + JOBS_PER_TASK - 1) / JOBS_PER_TASK;
    SW_TRY(sw_pool_for(options->pool, (unsigned)tasks, tasks, measure_jobs, self, err));
    sw_identity_job **next = self->pending, **end = next;
    for (sw_identity_job *job = self->own; job < self->own + filter->count; job++)
        if (job->room >= 0 && job->shortest <= job->longest &&
            sw_hit_list_least(job->candidates) <= SW_MAX_SCORE)
            *end++ = job;
    while (next < end) {
        sw_identity_round round = {options, self->filters, next, .count = (size_t)(end - next)};
        sw_plan_round(&round, filter->scan);
        if (round.count == 0)
            break;
        SW_TRY(sw_find_candidates(&round, &self->filter->copies, err));
        next += round.count;
    }
    for (; next < end; next++)
        (*next)->room = -1;
    return SW_OK;
}

/* Move the jobs that were served to the front, in their order, and empty the lists of the others.
 */
static sw_status part_jobs(const filtering *self, int64_t room, sw_error *err)
{
    sw_identity_filter *filter = self->filter;
    sw_job *others = calloc(filter->count, sizeof *others);
    if (!others)
        return sw_out_of_memory(err);
    size_t other_count = 0;
    for (size_t first = 0, end; first < filter->count; first = end) {
        end = first + sw_jobs_together(&filter->jobs[first]);
        bool served = true;
        double rows = 0, residues = 0;
        for (size_t i = first; i < end; i++) {
            served &= self->own[i].room >= 0;
            rows += self->own[i].length;
            residues += served ? (double)(room - self->own[i].room) : 0;
        }
        filter->cells += served && !self->filters->only_candidates ? rows * residues : 0;
        for (size_t i = first; i < end; i++) {
            if (!served)
                sw_hit_list_take(filter->jobs[i].hits, NULL);
            *(served ? &filter->jobs[filter->served++] : &others[other_count++]) = filter->jobs[i];
        }
    }
    memcpy(filter->jobs + filter->served, others, other_count * sizeof *others);
    free(others);
    return SW_OK;
}

/* The residues of candidates from which the scan is faster. It is faster still with early floors.
 */
static int64_t room_for_candidates(const sw_identity_filter *filter)
{
    enum { SCANNED_FOR_ONE = 12, WITH_FLOORS = 48, FEW_HITS = 25, LEAST = 1 << 15 };
    const sw_cutoffs *cutoffs = ((const sw_query *)filter->jobs->owner)->cutoffs;
    if (cutoffs->options->only_candidates)
        return INT64_MAX;
    const bool floors = cutoffs->proof_size > 0 && cutoffs->proof_size <= FEW_HITS;
    return (int64_t)SW_MAX(
        filter->options->subjects->residues / (floors ? WITH_FLOORS : SCANNED_FOR_ONE), LEAST);
}

static sw_status run(filtering *self, sw_error *err)
{
    const sw_identity_filter *filter = self->filter;
    const int64_t room = room_for_candidates(filter);
    for (size_t i = 0; i < filter->count; i++) {
        const sw_job *job = &filter->jobs[i];
        const sw_query_job *own = ((const sw_query *)job->owner)->jobs;
        while (&own->profile != job->profile)
            own++;
        self->own[i] =
            (sw_identity_job){own->plain.rows, own->plain.length, job->hits, .room = room};
    }
    SW_TRY(filter_lengths(self, 1, LONGEST_SHORT_SUBJECT, err));
    SW_TRY(filter_lengths(self, LONGEST_SHORT_SUBJECT + 1, UINT32_MAX, err));
    return part_jobs(self, room, err);
}

sw_status sw_identity_filter_run(sw_identity_filter *filter, sw_error *err)
{
    if (filter->count == 0)
        return SW_OK;
    const unsigned threads = filter->options->threads;
    filtering self = {filter, ((const sw_query *)filter->jobs->owner)->cutoffs->options,
                      calloc(filter->count, sizeof *self.own),
                      (sw_identity_job **)calloc(filter->count, sizeof(sw_identity_job *)),
                      .scratch = calloc(threads, sizeof *self.scratch)};
    const sw_status status =
        self.own && self.pending && self.scratch ? run(&self, err) : sw_out_of_memory(err);
    for (unsigned i = 0; self.scratch && i < threads; i++)
        sw_buffer_free(&self.scratch[i]);
    free(self.own);
    free((void *)self.pending);
    free(self.scratch);
    return status;
}
