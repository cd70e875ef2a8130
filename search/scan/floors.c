#include "search/scan/floors.h"

#include <stdlib.h>

#include "format/base/clock.h"
#include "search/scan/costs.h"
#include "search/scan/scorer.h"
#include "search/scan/seeds.h"

enum {
    USUAL_FAMILY = 25,            /* few queries have more close relatives, */
    SUBJECTS_PER_RELATIVE = 4096, /* unless the database is large */
    SPARE_GUESSES = 2,
    NARROWEST_STRIDE = 4,
    WIDEST_STRIDE = 16,
    NEAR = 8, /* lengths that differ by one part in so many */
};

/* Shares of the full scan's time. */
static const double STAKE = 0.015, FOR_SCORING = 0.2;
static const double HALVED_STRIDE = 0.002; /* what it saves at best */
static const double REINVESTED = 0.2;      /* of what the last round saved */

typedef struct {
    sw_shortcuts *shortcuts;
    const sw_job *jobs;
    size_t count;
    double rows, seconds;
    sw_job *guesses; /* the same profiles, with lists for sw_seed() */
    sw_scorer *scorers;
    size_t *batches;
} floor_round;

static uint64_t hits_wanted(const floor_round *round, size_t job)
{
    const sw_floor_prover *prover = &round->shortcuts->prover;
    const sw_hit_rules *rules = sw_hit_list_rules(round->jobs[job].hits);
    return prover->prove ? prover->wanted : rules->top.share > 0 ? 1 : rules->max_hits;
}

static bool is_near_a_job(const floor_round *round, const sw_batch_info *batch)
{
    for (size_t i = 0; i < round->count; i++) {
        const uint32_t length = round->jobs[i].profile->length;
        if (batch->longest >= length - length / NEAR && batch->shortest <= length + length / NEAR)
            return true;
    }
    return false;
}

/* What the purse covers. A few jobs may afford only the subjects of their
 * own lengths, where their closest relatives are. */
static sw_seed_plan plan_seeds(const floor_round *round)
{
    sw_shortcuts *shortcuts = round->shortcuts;
    const sw_subjects *subjects = shortcuts->options->subjects;
    shortcuts->purse += round->seconds * (STAKE + REINVESTED * shortcuts->gain);
    for (int near_only = 0; near_only <= 1; near_only++) {
        sw_seed_plan plan = {round->batches, 0, WIDEST_STRIDE};
        double residues = 0;
        for (size_t i = 0; i < subjects->batch_count; i++) {
            if (near_only && !is_near_a_job(round, &subjects->batches[i].info))
                continue;
            round->batches[plan.batch_count++] = i;
            residues += subjects->batches[i].info.residues;
        }
        residues /= (double)SW_MAX(SW_MIN(shortcuts->options->threads, plan.batch_count), 1);
        double cost = sw_seed_seconds(round->rows, residues, plan.stride);
        for (; plan.stride > NARROWEST_STRIDE; plan.stride /= 2) {
            const double dearer = sw_seed_seconds(round->rows, residues, plan.stride / 2);
            if (dearer > SW_MIN(cost + HALVED_STRIDE * round->seconds, shortcuts->purse))
                break;
            cost = dearer;
        }
        if (cost <= shortcuts->purse)
            return plan;
    }
    return (sw_seed_plan){0};
}

/* Score a job's guesses into `found`, best first, as far as the time allows. */
static sw_status score_guesses(const floor_round *round, size_t job, sw_scorer *scorer,
                               sw_hit_list *found, sw_error *err)
{
    const sw_engine_options *options = round->shortcuts->options;
    const sw_profile *profile = round->jobs[job].profile;
    size_t count;
    const sw_scored *guesses = sw_hit_list_finish(round->guesses[job].hits, &count);
    if (count < hits_wanted(round, job))
        return SW_OK;
    const double sharers = SW_MIN(options->threads, round->rows / profile->length);
    double residues = FOR_SCORING * round->seconds * sharers * SW_COST_CPU_PAIR_RATE / round->rows;
    for (size_t i = 0; i < count && guesses[i].length <= residues; i++) {
        sw_scored hit = guesses[i];
        residues -= hit.length;
        SW_TRY(sw_scorer_score_at(scorer, profile, hit.position, &hit.score, err));
        SW_TRY(sw_hit_list_add(found, &hit, 1, err));
        SW_TRY(sw_engine_advance(options, 0, err));
    }
    return SW_OK;
}

static sw_status raise_floor(void *context, size_t index, unsigned worker, sw_error *err)
{
    const floor_round *round = context;
    const sw_floor_prover *prover = &round->shortcuts->prover;
    const sw_job *job = &round->jobs[index];
    sw_hit_list *found;
    SW_TRY(sw_hit_list_new_like(job->hits, &found, err));
    sw_status status = score_guesses(round, index, &round->scorers[worker], found, err);
    size_t count;
    const sw_scored *hits = sw_hit_list_finish(found, &count);
    int32_t floor = sw_hit_list_least(found);
    sw_hit_list_raise(job->hits, floor);
    if (status == SW_OK && prover->prove && count > 0)
        status = prover->prove(prover->context, index, hits, count, worker, &floor, err);
    sw_hit_list_raise(job->hits, floor);
    sw_hit_list_free(found);
    return status;
}

static void share_floors(const floor_round *round)
{
    const void *const *owners = round->shortcuts->owners;
    for (size_t first = 0, end = 0; owners && first < round->count; first = end) {
        int32_t floor = 0;
        for (; end < round->count && owners[end] == owners[first]; end++)
            floor = SW_MAX(floor, sw_hit_list_least(round->jobs[end].hits));
        for (size_t i = first; i < end; i++)
            sw_hit_list_raise(round->jobs[i].hits, floor);
    }
}

/* A floor saves about as many rows as it takes perfect pairs to reach it. */
static void judge_seeds(const floor_round *round)
{
    double saved = 0;
    for (size_t i = 0; i < round->count; i++) {
        const sw_job *job = &round->jobs[i];
        const double rise = sw_hit_list_least(job->hits) - sw_hit_list_rules(job->hits)->min_score;
        saved += SW_MIN(2 * rise / SW_MAX(job->profile->highest, 1), job->profile->length);
    }
    round->shortcuts->gain = saved / round->rows;
}

static sw_status run_round(floor_round *round, sw_error *err)
{
    const sw_engine_options *options = round->shortcuts->options;
    const sw_seed_plan plan = plan_seeds(round);
    if (plan.batch_count == 0)
        return SW_OK;
    for (unsigned i = 0; i < options->threads; i++)
        round->scorers[i] = (sw_scorer){.options = options};
    for (size_t i = 0; i < round->count; i++) {
        const uint64_t wanted = hits_wanted(round, i);
        const sw_hit_rules rules = {.max_hits = wanted + wanted / 4 + SPARE_GUESSES};
        round->guesses[i].profile = round->jobs[i].profile;
        SW_TRY(sw_hit_list_new(&rules, 0, &round->guesses[i].hits, err));
    }
    const double start = sw_seconds();
    SW_TRY(sw_seed(options, &plan, round->guesses, round->count, err));
    SW_TRY(sw_pool_for(options->pool, options->threads, round->count, raise_floor, round, err));
    round->shortcuts->purse -= sw_seconds() - start;
    share_floors(round);
    judge_seeds(round);
    return SW_OK;
}

static bool is_promising(const floor_round *round)
{
    const uint64_t subjects = round->shortcuts->options->subjects->sequences;
    const uint64_t most = SW_MIN(SW_MAX(USUAL_FAMILY, subjects / SUBJECTS_PER_RELATIVE), subjects);
    bool promising = round->rows < INT32_MAX;
    for (size_t i = 0; i < round->count; i++)
        promising &= hits_wanted(round, i) > 0 && hits_wanted(round, i) <= most;
    return promising;
}

sw_status sw_raise_floors(sw_shortcuts *shortcuts, const sw_job *jobs, size_t count, double seconds,
                          sw_error *err)
{
    const sw_engine_options *options = shortcuts->options;
    floor_round round = {shortcuts, jobs, count, .seconds = seconds};
    for (size_t i = 0; i < count; i++)
        round.rows += jobs[i].profile->length;
    if (count == 0 || !is_promising(&round))
        return SW_OK;
    round.guesses = calloc(count, sizeof *round.guesses);
    round.scorers = calloc(options->threads, sizeof *round.scorers);
    round.batches = calloc(options->subjects->batch_count, sizeof *round.batches);
    const sw_status status = round.guesses && round.scorers && round.batches
                                 ? run_round(&round, err)
                                 : sw_out_of_memory(err);
    for (size_t i = 0; round.guesses && i < count; i++)
        sw_hit_list_free(round.guesses[i].hits);
    for (unsigned i = 0; round.scorers && i < options->threads; i++)
        sw_scorer_free(&round.scorers[i]);
    free(round.guesses);
    free(round.scorers);
    free(round.batches);
    return status;
}
