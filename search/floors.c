#include "search/floors.h"

#include <stdlib.h>

#include "format/base/buffer.h"
#include "search/scorer.h"
#include "search/seeds.h"

enum {
    USUAL_FAMILY = 25,            /* few queries have more close relatives, */
    SUBJECTS_PER_RELATIVE = 4096, /* unless the database is large */
    SPARE_GUESSES = 2,
    NARROWEST_STRIDE = 8, /* closer words find hardly more */
    WIDEST_STRIDE = 32,
    NEAR = 8, /* lengths that differ by one part in so many */
    LONGEST_PAUSE = 7,
};

/* Shares of the full scan's time. */
static const double STAKE = 0.02, FOR_SCORING = 0.2;
static const double REINVESTED = 0.03; /* of what earlier groups gained */
static const double PAIR_CELLS_PER_SECOND = 4e9;

typedef struct {
    sw_shortcuts *shortcuts;
    const sw_job *jobs;
    const size_t *numbers;
    size_t count;
    double rows, seconds;
    sw_job *guesses; /* the same profiles, with lists for sw_seed() */
    sw_scorer *scorers;
    size_t *batches;
} floor_round;

static uint64_t hits_wanted(const floor_round *round, size_t job)
{
    const sw_floor_prover *prover = &round->shortcuts->prover;
    const sw_hit_rules *rules = sw_hits_rules(round->jobs[job].hits);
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

/* The most thorough pass that the stake covers. A few jobs may afford only the subjects of their
 * own lengths, where their closest relatives are. */
static sw_seed_plan plan_seeds(const floor_round *round)
{
    const sw_engine_options *options = round->shortcuts->options;
    const sw_subjects *subjects = options->subjects;
    const double seconds = round->seconds * (STAKE + REINVESTED * round->shortcuts->gain) -
                           sw_seed_index_seconds(round->rows);
    for (int near_only = 0; seconds > 0 && near_only <= 1; near_only++) {
        sw_seed_plan plan = {round->batches, 0, NARROWEST_STRIDE};
        double residues = 0;
        for (size_t i = 0; i < subjects->batch_count; i++) {
            if (near_only && !is_near_a_job(round, &subjects->batches[i].info))
                continue;
            round->batches[plan.batch_count++] = i;
            residues += subjects->batches[i].info.residues;
        }
        const double threads = (double)SW_MIN(options->threads, plan.batch_count);
        for (; plan.stride <= WIDEST_STRIDE; plan.stride *= 2)
            if (sw_seed_pass_seconds(round->rows, residues, plan.stride) <= seconds * threads)
                return plan;
    }
    return (sw_seed_plan){0};
}

/* Score a job's guesses into `found`, best first, as far as the time allows. */
static sw_status score_guesses(const floor_round *round, size_t job, sw_scorer *scorer,
                               sw_hits *found, sw_error *err)
{
    const sw_engine_options *options = round->shortcuts->options;
    const sw_profile *profile = round->jobs[job].profile;
    size_t count;
    const sw_scored *guesses = sw_hits_finish(round->guesses[job].hits, &count);
    if (count < hits_wanted(round, job))
        return SW_OK;
    const double sharers = SW_MIN(options->threads, round->rows / profile->length);
    double residues = FOR_SCORING * round->seconds * sharers * PAIR_CELLS_PER_SECOND / round->rows;
    for (size_t i = 0; i < count && guesses[i].length <= residues; i++) {
        sw_scored hit = guesses[i];
        residues -= hit.length;
        SW_TRY(sw_scorer_score_at(scorer, profile, hit.position, &hit.score, err));
        SW_TRY(sw_hits_add(found, &hit, 1, err));
        SW_TRY(sw_engine_advance(options, 0, err));
    }
    return SW_OK;
}

static sw_status raise_floor(void *context, size_t index, unsigned worker, sw_error *err)
{
    const floor_round *round = context;
    const sw_floor_prover *prover = &round->shortcuts->prover;
    const sw_job *job = &round->jobs[index];
    sw_hits *found;
    SW_TRY(sw_hits_new_like(job->hits, &found, err));
    sw_status status = score_guesses(round, index, &round->scorers[worker], found, err);
    size_t count;
    const sw_scored *hits = sw_hits_finish(found, &count);
    int32_t floor = sw_hits_least(found);
    sw_hits_raise(job->hits, floor);
    if (status == SW_OK && prover->prove && count > 0)
        status =
            prover->prove(prover->context, round->numbers[index], hits, count, worker, &floor, err);
    sw_hits_raise(job->hits, floor);
    sw_hits_free(found);
    return status;
}

/* A floor saves about as many rows as it takes perfect pairs to reach it. */
static void judge_seeds(const floor_round *round)
{
    sw_shortcuts *shortcuts = round->shortcuts;
    double saved = 0;
    for (size_t i = 0; i < round->count; i++) {
        const sw_job *job = &round->jobs[i];
        const double rise = sw_hits_least(job->hits) - sw_hits_rules(job->hits)->min_score;
        saved += SW_MIN(2 * rise / SW_MAX(job->profile->highest, 1), job->profile->length);
    }
    shortcuts->gain = saved / round->rows;
    const bool failed = shortcuts->gain < STAKE && round->count >= USUAL_FAMILY;
    shortcuts->rest = failed ? shortcuts->pause : 0;
    shortcuts->pause = failed ? SW_MIN(2 * shortcuts->pause + 1, LONGEST_PAUSE) : 0;
}

static sw_status run_round(floor_round *round, sw_error *err)
{
    const sw_engine_options *options = round->shortcuts->options;
    const sw_seed_plan plan = plan_seeds(round);
    if (plan.batch_count == 0)
        return SW_OK;
    for (unsigned i = 0; i < options->threads; i++)
        round->scorers[i] = (sw_scorer){.isa = options->isa, .subjects = options->subjects};
    for (size_t i = 0; i < round->count; i++) {
        const uint64_t wanted = hits_wanted(round, i);
        const sw_hit_rules rules = {.max_hits = wanted + wanted / 4 + SPARE_GUESSES};
        round->guesses[i].profile = round->jobs[i].profile;
        SW_TRY(sw_hits_new(&rules, 0, &round->guesses[i].hits, err));
    }
    SW_TRY(sw_seed(options, &plan, round->guesses, round->count, err));
    SW_TRY(sw_pool_for(options->pool, options->threads, round->count, raise_floor, round, err));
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

sw_status sw_raise_floors(sw_shortcuts *shortcuts, const sw_job *jobs, const size_t *numbers,
                          size_t count, double seconds, sw_error *err)
{
    const sw_engine_options *options = shortcuts->options;
    floor_round round = {shortcuts, jobs, numbers, count, .seconds = seconds};
    for (size_t i = 0; i < count; i++)
        round.rows += jobs[i].profile->length;
    if (count == 0 || !is_promising(&round))
        return SW_OK;
    if (shortcuts->rest > 0) {
        shortcuts->rest--;
        return SW_OK;
    }
    round.guesses = calloc(count, sizeof *round.guesses);
    round.scorers = calloc(options->threads, sizeof *round.scorers);
    round.batches = calloc(options->subjects->batch_count, sizeof *round.batches);
    const sw_status status = round.guesses && round.scorers && round.batches
                                 ? run_round(&round, err)
                                 : sw_out_of_memory(err);
    for (size_t i = 0; round.guesses && i < count; i++)
        sw_hits_free(round.guesses[i].hits);
    for (unsigned i = 0; round.scorers && i < options->threads; i++)
        sw_scorer_free(&round.scorers[i]);
    free(round.guesses);
    free(round.scorers);
    free(round.batches);
    return status;
}
