/* A higher limit leaves more subjects out, but lengthens the query windows and lets more originals
 * pass by chance. This weighs the two for a sample of the jobs and a sample of the batches. */
#include "search/scan/copy_plan.h"

#include <math.h>
#include <string.h>

#include "format/seq/alphabet.h"
#include "search/scan/costs.h"
#include "search/scan/pairs.h"
#include "search/scan/query_window.h"

enum {
    SAMPLED_JOBS = 128,
    JOBS_PER_TASK = 32,
    SAMPLED_BATCHES = 6,
    SAMPLED_BYTES = 8 << 20,
    LIMIT_STEP = 3,
    MOST_RESCORED_ROWS = 1 << 16, /* of a job whose ends a GPU notes */
};

static const double LEAST_GAIN = 0.01; /* of the scan, for which the limit is changed */

/* So many unrelated subjects pass a bound at the chance score, and the share falls by so many nats
 * for each nat above. From a model of the coarse scan. */
static const double CHANCE_SHARE = 0.05, CHANCE_SLOPE = 0.64;

typedef struct {
    sw_engine *engine;
    const sw_engine_options *options;
    sw_copy_plan *plan;
    const sw_job *jobs;
    size_t count, sampled;
    double rows;
    double hit_share; /* of the sampled pairs */
    sw_buffer scratch;
    sw_copy_links links;
    double costs[SW_MOST_MARGIN + 1]; /* of the sampled jobs under each limit, in rows */
} planner;

static const sw_job *sampled_job(const planner *self, size_t index, size_t of)
{
    return &self->jobs[index * self->count / of];
}

static bool shares_table(const sw_profile *a, const sw_profile *b)
{
    return a->table == b->table && a->table_rows == b->table_rows;
}

/* Then a GPU tells in which rows a subject passed, and little more than those is scored again. */
static bool notes_rows(const planner *self, const sw_job *job)
{
    return job->ends && job->profile->length >= SW_ENDS_PAY_FROM &&
           self->engine->longest_segment > 0;
}

/* ---- Gains and excesses ---- */

static void raise_gains(const sw_score_row *row, sw_score_row *gains)
{
    for (int from = 0; from < SW_ALPHABET_SIZE; from++)
        for (int to = 0; to < SW_SCORE_ROW_SIZE; to++)
            gains[from].against[to] = (int16_t)SW_MAX(
                gains[from].against[to], (int16_t)(row->against[to] - row->against[from]));
}

static void choose_gains(const planner *self)
{
    sw_score_row *gains = self->plan->nearness.gains;
    memset(gains, 0, sizeof self->plan->nearness.gains);
    for (size_t i = 0; i < self->sampled; i++) {
        const sw_profile *profile = sampled_job(self, i, self->sampled)->profile;
        if (i > 0 && shares_table(profile, sampled_job(self, i - 1, self->sampled)->profile))
            continue;
        for (uint32_t row = 0; row < profile->table_rows; row++)
            raise_gains(&profile->table[row], gains);
    }
}

/* The most that a difference can add to this row's score beyond its gain. */
static int32_t row_excess(const sw_score_row *row, const sw_score_row *gains)
{
    sw_score_row allowed; /* for each residue, whichever it replaces */
    for (int to = 0; to < SW_SCORE_ROW_SIZE; to++)
        allowed.against[to] = INT16_MAX;
    for (int from = 0; from < SW_ALPHABET_SIZE; from++)
        for (int to = 0; to < SW_SCORE_ROW_SIZE; to++)
            allowed.against[to] = (int16_t)SW_MIN(
                allowed.against[to], (int16_t)(row->against[from] + gains[from].against[to]));
    int32_t excess = 0;
    for (int to = 0; to < SW_ALPHABET_SIZE; to++)
        excess = SW_MAX(excess, row->against[to] - allowed.against[to]);
    return excess;
}

static int32_t table_excess(const sw_profile *profile, const sw_score_row *gains)
{
    int32_t excess = 0;
    for (uint32_t row = 0; row < profile->table_rows; row++)
        excess = SW_MAX(excess, row_excess(&profile->table[row], gains));
    return excess;
}

/* An alignment pairs each row once, and each difference once. `largest` is the table's excess. */
static int32_t job_excess(const sw_profile *profile, const sw_nearness *nearness, int32_t largest)
{
    const int32_t most = largest * sw_most_differences(nearness->limit);
    int32_t sum = 0;
    for (uint32_t i = 0; i < profile->length && sum < most; i++)
        sum += row_excess(sw_profile_row(profile, i), nearness->gains);
    return SW_MIN(sum, most);
}

static sw_status set_some_excesses(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker, (void)err;
    const planner *self = context;
    const sw_nearness *nearness = &self->plan->nearness;
    const size_t first = index * JOBS_PER_TASK;
    int32_t largest = 0;
    for (size_t i = first; i < SW_MIN(first + JOBS_PER_TASK, self->count); i++) {
        const sw_job *job = &self->jobs[i];
        if (i == first || !shares_table(job->profile, job[-1].profile))
            largest = table_excess(job->profile, nearness->gains);
        sw_hit_list_set_excess(job->hits, job_excess(job->profile, nearness, largest));
    }
    return SW_OK;
}

/* Whether they cover the tables of three jobs in four. */
static bool gains_suit(const planner *self)
{
    const size_t count = SW_MIN(self->sampled, JOBS_PER_TASK);
    size_t covered = 0;
    for (size_t i = 0; i < count; i++)
        covered +=
            table_excess(sampled_job(self, i, count)->profile, self->plan->nearness.gains) == 0;
    return 4 * covered >= 3 * count;
}

/* ---- The survey of the subjects ---- */

typedef struct {
    double residues; /* but for exact copies */
    sw_scored_list near_copies, others;
} survey;

static sw_status survey_batch(planner *self, size_t index, survey *seen, sw_error *err)
{
    const sw_subjects *subjects = self->options->subjects;
    sw_nearness widest = self->plan->nearness;
    widest.limit = SW_MOST_MARGIN;
    sw_batch batch;
    SW_TRY(sw_buffer_reserve(&self->scratch, sw_subjects_room(subjects, index), err));
    SW_TRY(sw_subjects_read_all(subjects, index, self->scratch.data, &batch, err));
    self->links.count = 0;
    SW_TRY(sw_find_copies(&batch, &widest, &self->links, err));
    seen->residues += subjects->batches[index].info.residues;
    for (uint32_t row = 0; row < batch.count; row += batch.count / SW_SAMPLED_COPIES + 1)
        SW_TRY(sw_array_push(&seen->others, err,
                             (sw_scored){batch.positions[row], batch.lengths[row], 0}));
    for (size_t i = 0; i < self->links.count; i++) {
        const sw_copy_link link = self->links.items[i];
        const sw_scored copy = {batch.positions[link.copy], batch.lengths[link.copy], 0};
        if (link.distance == 0) {
            seen->residues -= copy.length;
            continue;
        }
        self->plan->shares[link.distance] += copy.length;
        SW_TRY(sw_array_push(&seen->near_copies, err, copy));
    }
    return SW_OK;
}

static sw_status survey_subjects(planner *self, sw_error *err)
{
    const sw_subjects *subjects = self->options->subjects;
    sw_copy_plan *plan = self->plan;
    memset(plan->shares, 0, sizeof plan->shares);
    memset(plan->sample, 0, sizeof plan->sample);
    const size_t fitting = SAMPLED_BYTES / sw_subjects_room(subjects, subjects->batch_count / 2);
    const size_t count = SW_MIN(SW_MIN(subjects->batch_count, SAMPLED_BATCHES), fitting + 1);
    survey seen = {0};
    sw_status status = SW_OK;
    for (size_t i = 0; status == SW_OK && i < count; i++)
        status = survey_batch(self, (2 * i + 1) * subjects->batch_count / (2 * count), &seen, err);
    for (int distance = 1; distance <= SW_MOST_MARGIN; distance++)
        plan->shares[distance] /= SW_MAX(seen.residues, 1);
    plan->has_near_copies = seen.near_copies.count > 0;
    const sw_scored_list *from = plan->has_near_copies ? &seen.near_copies : &seen.others;
    for (size_t i = 0; from->count > 0 && i < SW_SAMPLED_COPIES; i++)
        plan->sample[i] = from->items[i * from->count / SW_SAMPLED_COPIES];
    sw_array_free(&seen.near_copies);
    sw_array_free(&seen.others);
    plan->surveyed = status == SW_OK;
    return status;
}

/* A near copy that is a hit must be scored in any case, and at a higher cost. */
static sw_status sample_hits(planner *self, sw_error *err)
{
    sw_given_pair pairs[SW_SAMPLED_COPIES];
    size_t count = 0;
    for (size_t i = 0; i < SW_SAMPLED_COPIES; i++) {
        const sw_job *job = sampled_job(self, i, SW_SAMPLED_COPIES);
        const sw_scored copy = self->plan->sample[(5 * i) % SW_SAMPLED_COPIES];
        const int32_t floor = sw_hit_list_floor(job->hits, copy.length, copy.length);
        if (copy.length > 0 && !notes_rows(self, job))
            pairs[count++] =
                (sw_given_pair){job->profile, NULL, copy.position, copy.length, floor, 0};
    }
    SW_TRY(sw_score_pairs_on_host(self->options, pairs, count, err));
    double hits = -1; /* one may be chance */
    for (size_t i = 0; i < count; i++)
        hits += pairs[i].score >= pairs[i].least;
    self->hit_share = fmax(hits, 0) / fmax((double)count, 1);
    return SW_OK;
}

/* ---- The limit ---- */

/* A margin that would let as many subjects pass by chance if all had it, is log(odds) / lambda. */
static double more_odds(double share, double lambda, int distance)
{
    return share * expm1(SW_MIN(lambda * distance, SW_MOST_MARGIN));
}

static int32_t common_margin(const sw_copy_plan *plan, double lambda)
{
    double odds = 1;
    for (int distance = 1; distance <= plan->nearness.limit; distance++)
        odds += more_odds(plan->shares[distance], lambda, distance);
    return (int32_t)lround(log(odds) / lambda);
}

/* Add what one job would cost under each limit. */
static sw_status add_costs(planner *self, const sw_job *job, sw_error *err)
{
    const sw_engine *engine = self->engine;
    const uint32_t typical = sw_subjects_typical(self->options->subjects);
    const uint32_t step = sw_engine_row_step(engine);
    sw_job windowed = *job;
    SW_TRY(sw_choose_window(&windowed, step, typical, &self->scratch, err));
    if (windowed.shortest == UINT32_MAX)
        return SW_OK;
    const double length = job->profile->length, rows = sw_job_window(&windowed).length;
    const double lambda = sw_job_lambda(job);
    const double rescored = notes_rows(self, job) ? SW_MIN(length, MOST_RESCORED_ROWS) : length;
    const double floor = sw_hit_list_floor(job->hits, typical, typical);
    const double spare = floor - sw_chance_score(rescored, typical, lambda);
    /* A longer window has nothing to spare, and grows by a row for each mean row maximum. */
    const double window_spare =
        rows > step ? 0 : floor - windowed.rest - sw_chance_score(rows, typical, lambda);
    const double rows_a_point = (length - rows) / SW_MAX(windowed.rest, 1);
    double saved = 0, passing = 0, odds = 1;
    self->costs[0] += rows;
    for (int limit = LIMIT_STEP; limit <= SW_MOST_MARGIN; limit += LIMIT_STEP) {
        const int middle = limit - LIMIT_STEP / 2;
        double share = 0;
        for (int i = 0; i < LIMIT_STEP; i++)
            share += self->plan->shares[limit - i];
        saved += share;
        passing += share * fmin(CHANCE_SHARE * exp(CHANCE_SLOPE * lambda * (middle - spare)), 1);
        odds += more_odds(share, lambda, middle);
        const double more_rows = fmax(log(odds) / lambda - window_spare, 0) * rows_a_point;
        self->costs[limit] += (1 - saved) * fmin(rows + more_rows, length) +
                              length * (SW_COST_RESCORED_CELL * passing +
                                        SW_COST_LATE_CELL * self->hit_share * saved);
    }
    return SW_OK;
}

static void start(sw_engine *engine, const sw_subjects *subjects, int32_t limit)
{
    sw_copies_start(subjects->copies, limit);
    engine->forget_subjects(engine);
}

/* The limit is changed once it has lost as much time as it takes to find the copies again. */
static sw_status choose_limit(planner *self, double row_seconds, double restart_seconds,
                              sw_error *err)
{
    const sw_subjects *subjects = self->options->subjects;
    sw_copy_plan *plan = self->plan;
    const bool anew = !plan->surveyed || !gains_suit(self);
    if (anew) {
        if (plan->nearness.limit > 0)
            start(self->engine, subjects, 0);
        choose_gains(self);
        SW_TRY(survey_subjects(self, err));
    }
    SW_TRY(sample_hits(self, err));
    if (!plan->has_near_copies)
        return SW_OK;
    for (size_t i = 0; i < self->sampled; i++)
        SW_TRY(add_costs(self, sampled_job(self, i, self->sampled), err));
    int32_t best = 0;
    for (int32_t limit = LIMIT_STEP; limit <= SW_MOST_MARGIN; limit += LIMIT_STEP)
        best = self->costs[limit] < self->costs[best] ? limit : best;
    const double lost = (1 - LEAST_GAIN) * self->costs[plan->nearness.limit] - self->costs[best];
    if (lost <= 0)
        return SW_OK;
    plan->lost_seconds += lost * row_seconds * (double)self->count / (double)self->sampled;
    if (anew || plan->lost_seconds >= restart_seconds)
        start(self->engine, subjects, best);
    return SW_OK;
}

/* What one thread would take to look at the jobs' tables and the sampled pairs. */
static double planning_seconds(const planner *self)
{
    double table_rows = 0;
    for (size_t i = 0; i < self->count; i++)
        if (i == 0 || !shares_table(self->jobs[i].profile, self->jobs[i - 1].profile))
            table_rows += self->jobs[i].profile->table_rows;
    double paired_rows = 0;
    for (size_t i = 0; i < SW_SAMPLED_COPIES; i++) {
        const sw_job *job = sampled_job(self, i, SW_SAMPLED_COPIES);
        paired_rows += notes_rows(self, job) ? 0 : job->profile->length;
    }
    return table_rows * SW_COST_GAINS_SECONDS +
           paired_rows * sw_subjects_typical(self->options->subjects) / SW_COST_CPU_PAIR_RATE;
}

static sw_status make_plan(planner *self, sw_error *err)
{
    const sw_engine_options *options = self->options;
    const double residues = (double)options->subjects->residues, threads = options->threads;
    const double row_seconds = residues / sw_engine_speed(self->engine);
    const double restart_seconds = residues * SW_COST_NEAR_COPIES_SECONDS / threads;
    const double seconds =
        planning_seconds(self) / threads + (self->plan->surveyed ? 0 : restart_seconds);
    const bool pays = seconds <= SW_COST_PLANNING_SHARE * self->rows * row_seconds;
    if (pays || self->plan->nearness.limit > 0)
        SW_TRY(choose_limit(self, row_seconds, restart_seconds, err));
    if (self->rows * row_seconds * threads >= residues * SW_COST_COPIES_PAY_FROM_SECONDS ||
        options->cpu_memory >= options->subjects->residues)
        sw_leave_out_exact_copies(self->engine, options->subjects);
    return SW_OK;
}

void sw_leave_out_exact_copies(sw_engine *engine, const sw_subjects *subjects)
{
    if (!sw_copies_plan(subjects->copies)->started)
        start(engine, subjects, 0);
}

sw_status sw_choose_copies(sw_engine *engine, const sw_engine_options *options, const sw_job *jobs,
                           size_t count, bool *few_hits, sw_error *err)
{
    planner self = {.engine = engine,
                    .options = options,
                    .plan = sw_copies_plan(options->subjects->copies),
                    .jobs = jobs,
                    .count = count,
                    .hit_share = 1,
                    .sampled = SW_MIN(count, SAMPLED_JOBS)};
    for (size_t i = 0; i < count; i++)
        self.rows += jobs[i].profile->length;
    const sw_status status = make_plan(&self, err);
    *few_hits = self.hit_share * SW_COST_LATE_CELL < 1;
    sw_buffer_free(&self.scratch);
    sw_array_free(&self.links);
    return status;
}

sw_status sw_allow_for_copies(const sw_engine_options *options, sw_job *jobs, size_t count,
                              sw_error *err)
{
    planner self = {
        .plan = sw_copies_plan(options->subjects->copies), .jobs = jobs, .count = count};
    if (self.plan->nearness.limit == 0)
        return SW_OK;
    double last_lambda = 0;
    for (size_t i = 0; i < count; i++) {
        const double lambda = sw_job_lambda(&jobs[i]);
        jobs[i].margin =
            i > 0 && lambda == last_lambda ? jobs[i - 1].margin : common_margin(self.plan, lambda);
        last_lambda = lambda;
    }
    return sw_pool_for(options->pool, options->threads, (count + JOBS_PER_TASK - 1) / JOBS_PER_TASK,
                       set_some_excesses, &self, err);
}
