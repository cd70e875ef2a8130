/* A k-mer search finds each job's likely best hits, and their exact scores raise its floor. The
 * k-mers only choose which subjects to score, so they may miss anything. */
#include "search/scan/early_floors.h"

#include <stdlib.h>

#include "format/base/clock.h"
#include "search/scan/costs.h"
#include "search/scan/kmer_search.h"
#include "search/scan/scorer.h"

enum {
    USUAL_FAMILY = 25,            /* few queries have more close relatives, */
    SUBJECTS_PER_RELATIVE = 4096, /* unless the database is large */
    SPARE_CANDIDATES = 2,
    SHORTEST_STRIDE = 4,
    LONGEST_STRIDE = 16,
    SIMILAR_LENGTH = 8, /* lengths that differ by one part in so many */
};

/* Shares of the full scan's estimated time. */
static const double KMER_TIME_SHARE = 0.015;   /* added to the time budget for each group */
static const double SCORING_TIME_SHARE = 0.2;  /* the most for scoring candidates exactly */
static const double HALF_STRIDE_SHARE = 0.002; /* what halving the stride saves at best */

/* Of the time saved on the previous group, this share is added to the budget too. */
static const double SAVING_SHARE = 0.2;

typedef struct {
    sw_floor_request group;
    sw_time_budget *budget;
    sw_job *candidates; /* the same profiles, with lists for sw_find_kmer_candidates() */
    sw_scorer *scorers;
    size_t *batches;
} floor_search;

static uint64_t hits_wanted(const sw_floor_prover *prover, const sw_hit_rules *rules)
{
    return prover->prove ? prover->wanted : rules->top.share > 0 ? 1 : rules->max_hits;
}

static uint64_t wanted_for(const floor_search *self, size_t job)
{
    return hits_wanted(&self->group.prover, sw_hit_list_rules(self->group.jobs[job].hits));
}

static bool has_length_of_a_job(const floor_search *self, const sw_batch_info *batch)
{
    for (size_t i = 0; i < self->group.count; i++) {
        const uint32_t length = self->group.jobs[i].profile->length;
        if (batch->longest >= length - length / SIMILAR_LENGTH &&
            batch->shortest <= length + length / SIMILAR_LENGTH)
            return true;
    }
    return false;
}

/* The most thorough search that the time budget covers. With few jobs it may cover only the
 * subjects of about their own lengths, where their closest relatives are. */
static sw_kmer_plan plan_kmer_search(const floor_search *self)
{
    const sw_subjects *subjects = self->group.options->subjects;
    self->budget->seconds +=
        self->group.scan_seconds * (KMER_TIME_SHARE + SAVING_SHARE * self->budget->saved_share);
    for (int similar_only = 0; similar_only <= 1; similar_only++) {
        sw_kmer_plan plan = {self->batches, 0, LONGEST_STRIDE};
        double residues = 0;
        for (size_t i = 0; i < subjects->batch_count; i++) {
            if (similar_only && !has_length_of_a_job(self, &subjects->batches[i].info))
                continue;
            self->batches[plan.batch_count++] = i;
            residues += subjects->batches[i].info.residues;
        }
        residues /= (double)SW_MAX(SW_MIN(self->group.options->threads, plan.batch_count), 1);
        double cost = sw_kmer_search_seconds(self->group.rows, residues, plan.stride);
        for (; plan.stride > SHORTEST_STRIDE; plan.stride /= 2) {
            const double higher_cost =
                sw_kmer_search_seconds(self->group.rows, residues, plan.stride / 2);
            if (higher_cost >
                SW_MIN(cost + HALF_STRIDE_SHARE * self->group.scan_seconds, self->budget->seconds))
                break;
            cost = higher_cost;
        }
        if (cost <= self->budget->seconds)
            return plan;
    }
    return (sw_kmer_plan){0};
}

/* Score a job's candidates into `found`, best first, as far as the time allows. */
static sw_status score_candidates(const floor_search *self, size_t job, sw_scorer *scorer,
                                  sw_hit_list *found, sw_error *err)
{
    const sw_engine_options *options = self->group.options;
    const sw_profile *profile = self->group.jobs[job].profile;
    size_t count;
    const sw_scored *candidates = sw_hit_list_finish(self->candidates[job].hits, &count);
    if (count < wanted_for(self, job))
        return SW_OK;
    const double threads = SW_MIN(options->threads, self->group.rows / profile->length);
    double residues = SCORING_TIME_SHARE * self->group.scan_seconds * threads *
                      SW_COST_CPU_PAIR_RATE / self->group.rows;
    for (size_t i = 0; i < count && candidates[i].length <= residues; i++) {
        sw_scored hit = candidates[i];
        residues -= hit.length;
        SW_TRY(sw_scorer_score_at(scorer, profile, hit.position, &hit.score, err));
        SW_TRY(sw_hit_list_add(found, &hit, 1, err));
        SW_TRY(sw_engine_advance(options, 0, err));
    }
    return SW_OK;
}

static sw_status raise_floor(void *context, size_t index, unsigned worker, sw_error *err)
{
    const floor_search *self = context;
    const sw_floor_prover *prover = &self->group.prover;
    const sw_job *job = &self->group.jobs[index];
    sw_hit_list *found;
    SW_TRY(sw_hit_list_new_like(job->hits, &found, err));
    sw_status status = score_candidates(self, index, &self->scorers[worker], found, err);
    size_t count;
    const sw_scored *hits = sw_hit_list_finish(found, &count);
    int32_t floor = sw_hit_list_least(found);
    sw_hit_list_raise(job->hits, floor);
    if (status == SW_OK && prover->prove && count > 0)
        status = prover->prove(prover->context, job, hits, count, worker, &floor, err);
    sw_hit_list_raise(job->hits, floor);
    sw_hit_list_free(found);
    return status;
}

/* A subject ranks by its best frame, so neighbours with one owner all get the highest floor that
 * was found. A job's `min_score` is its own. */
static void share_floors(const floor_search *self)
{
    const sw_job *jobs = self->group.jobs;
    for (size_t first = 0, end = 0; first < self->group.count; first = end) {
        int32_t floor = 0;
        for (; end < self->group.count && jobs[end].owner == jobs[first].owner; end++) {
            const int32_t least = sw_hit_list_least(jobs[end].hits);
            if (least > sw_hit_list_rules(jobs[end].hits)->min_score)
                floor = SW_MAX(floor, least);
        }
        for (size_t i = first; jobs[first].owner && i < end; i++)
            sw_hit_list_raise(jobs[i].hits, floor);
    }
}

/* A floor saves about as many rows as it takes perfect pairs to reach it. */
static void estimate_saving(const floor_search *self)
{
    double saved = 0;
    for (size_t i = 0; i < self->group.count; i++) {
        const sw_job *job = &self->group.jobs[i];
        const double rise = sw_hit_list_least(job->hits) - sw_hit_list_rules(job->hits)->min_score;
        saved += SW_MIN(2 * rise / SW_MAX(job->profile->highest, 1), job->profile->length);
    }
    self->budget->saved_share = saved / self->group.rows;
}

static sw_status find_floors(floor_search *self, sw_error *err)
{
    const sw_engine_options *options = self->group.options;
    const sw_kmer_plan plan = plan_kmer_search(self);
    if (plan.batch_count == 0)
        return SW_OK;
    for (size_t i = 0; i < self->group.count; i++) {
        const uint64_t wanted = wanted_for(self, i);
        const sw_hit_rules rules = {.max_hits = wanted + wanted / 4 + SPARE_CANDIDATES};
        self->candidates[i].profile = self->group.jobs[i].profile;
        SW_TRY(sw_hit_list_new(&rules, 0, &self->candidates[i].hits, err));
    }
    const double start = sw_seconds();
    SW_TRY(sw_find_kmer_candidates(options, &plan, self->candidates, self->group.count, err));
    SW_TRY(sw_pool_for(options->pool, options->threads, self->group.count, raise_floor, self, err));
    self->budget->seconds -= sw_seconds() - start;
    share_floors(self);
    estimate_saving(self);
    return SW_OK;
}

/* A floor needs as many close relatives as there are hits wanted, so those must be few. */
bool sw_floors_are_promising(const sw_subjects *subjects, const sw_floor_prover *prover,
                             const sw_hit_rules *rules)
{
    const uint64_t all = subjects->sequences, wanted = hits_wanted(prover, rules);
    return wanted > 0 && wanted <= SW_MIN(SW_MAX(USUAL_FAMILY, all / SUBJECTS_PER_RELATIVE), all);
}

static bool is_worth_seeking(const sw_floor_request *group)
{
    bool promising = group->rows < INT32_MAX, needed = false;
    for (size_t i = 0; i < group->count; i++) {
        const sw_job *job = &group->jobs[i];
        promising &= sw_floors_are_promising(group->options->subjects, &group->prover,
                                             sw_hit_list_rules(job->hits));
        needed |= !job->has_early_floor;
    }
    return promising && needed;
}

sw_status sw_raise_floors(const sw_floor_request *request, sw_time_budget *budget, sw_error *err)
{
    floor_search self = {.group = *request, .budget = budget};
    if (!is_worth_seeking(request))
        return SW_OK;
    self.candidates = calloc(request->count, sizeof *self.candidates);
    self.scorers = sw_scorers_new(request->options);
    self.batches = calloc(request->options->subjects->batch_count, sizeof *self.batches);
    const sw_status status = self.candidates && self.scorers && self.batches
                                 ? find_floors(&self, err)
                                 : sw_out_of_memory(err);
    for (size_t i = 0; self.candidates && i < request->count; i++)
        sw_hit_list_free(self.candidates[i].hits);
    free(self.candidates);
    sw_scorers_free(self.scorers);
    free(self.batches);
    return status;
}
