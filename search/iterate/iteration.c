#include "search/iterate/iteration.h"

#include <math.h>

#include "search/rank/rank.h"

/* Weaker hits than those that join are listed too, since the new profile is tried on them. */
enum { LISTED_EVALUE = 10, LEAST_LISTED = 500 };

/* A pair costs many times what the scan takes for it. So rescoring known hits for a floor pays only
 * if the database has so many residues for each of theirs. */
enum { RESIDUES_A_KNOWN_ONE = 256 };

/* How many of the best candidates may join a profile; 0 for all. */
static uint64_t inclusion_limit(const sw_cutoffs *cutoffs)
{
    return cutoffs->max_hits > 0 ? SW_MAX(cutoffs->max_hits, LEAST_LISTED) : 0;
}

/* Bring the query's cut-offs and job in line with its phase and profile. It must be in no list. */
static void prepare_scan(sw_iteration *self)
{
    sw_query *query = &self->query;
    sw_cutoffs *own = &self->cutoffs;
    sw_statistics statistics = *self->shared->statistics;
    if (self->pssm)
        statistics.gapped = &self->pssm->gumbel;
    *own = *self->shared;
    sw_cutoffs_set_statistics(own, &statistics);
    query->cutoffs = own;
    if (self->phase == SW_INCLUDING) {
        /* The list also holds all that a report would seek, so that it can spare that a scan. */
        own->scan = (sw_hit_rules){.min_score = 1,
                                   .statistics = own->statistics,
                                   .max_evalue = fmax(LISTED_EVALUE, self->rules->inclusion_evalue),
                                   .max_hits = SW_MAX(inclusion_limit(own), own->hits_sought)};
        own->selects = own->later_first = false;
    }
    query->identity = query->as_read;
    if (self->pssm && query->job_count > 0) {
        query->jobs->profile = sw_pssm_profile(self->pssm, query->scoring->model);
        query->jobs->serial = sw_job_serial();
        query->jobs->floor = 0;
        query->identity.residues = (const uint8_t *)self->pssm->table;
        query->identity.length *= (uint32_t)sizeof(sw_score_row);
    }
}

/* The last two need to know which subjects join in the last round too. */
static bool includes_in(const sw_round_rules *rules, uint32_t round)
{
    return round < rules->iterations || rules->pssm_after_last_round ||
           (rules->every_round && round > 1);
}

static void free_state(sw_query *query)
{
    sw_iteration *self = sw_iteration_of(query);
    sw_query_free((sw_query *)self->snapshot);
    free(self->pssm);
    free(self->saved);
    sw_array_free(&self->included);
}

sw_status sw_iteration_new(const sw_scoring_rules *scoring, const sw_cutoffs *cutoffs,
                           const sw_round_rules *rules, const sw_record *record, sw_pssm *pssm,
                           sw_iteration **out, sw_error *err)
{
    sw_query *query;
    const sw_status status = sw_query_new(scoring, cutoffs, record, sizeof **out, &query, err);
    sw_iteration *self = *out = sw_iteration_of(query);
    if (status != SW_OK) {
        free(pssm);
        return status;
    }
    query->free_wrapper = free_state;
    query->footprint += query->rows * (sizeof(sw_pssm_column) + sizeof(sw_score_row));
    self->rules = rules;
    self->shared = cutoffs;
    self->pssm = pssm;
    self->round = 1;
    self->phase = includes_in(rules, 1) && query->rows ? SW_INCLUDING : SW_REPORTING;
    prepare_scan(self);
    return SW_OK;
}

sw_status sw_iteration_resume(sw_iteration *iteration, const sw_isa *isa, sw_error *err)
{
    sw_query *query = &iteration->query;
    const bool last = !iteration->rules->hands_on;
    if (last || iteration->converged)
        iteration->phase = SW_REPORTING;
    if (iteration->converged && !last) {
        sw_query_drop_jobs(query);
    } else if (iteration->pssm && iteration->round > 1) {
        sw_pssm_score(iteration->pssm, query->scoring->model, query->record.residues);
        SW_TRY(sw_pssm_calibrate(iteration->pssm, query->scoring->model, isa, err));
    }
    prepare_scan(iteration);
    return SW_OK;
}

/* Whether all that the second rules keep is among the `count` that the first have kept. */
static bool covers(const sw_hit_rules *had, size_t count, const sw_hit_rules *wanted)
{
    if (!wanted->statistics || wanted->max_evalue > had->max_evalue)
        return false;
    return had->max_hits == 0 || count < had->max_hits ||
           (wanted->max_evalue == had->max_evalue && wanted->max_hits > 0 && !wanted->keep_ties);
}

/* Turn to reporting. What `source` has found with the same profile may spare that a scan. */
static sw_status report(sw_iteration *self, const sw_query *source, sw_error *err)
{
    sw_query *query = &self->query;
    const sw_hit_rules had = source->cutoffs->scan;
    self->phase = SW_REPORTING;
    prepare_scan(self);
    if (!covers(&had, source->candidate_count, &self->cutoffs.scan))
        return SW_OK;
    sw_hit_list *found = query->jobs->hits;
    sw_status status =
        sw_hit_list_new(&self->cutoffs.scan, query->record.length, &query->jobs->hits, err);
    if (status == SW_OK)
        status =
            sw_hit_list_add(query->jobs->hits, source->candidates, source->candidate_count, err);
    sw_hit_list_free(found);
    self->phase = SW_FINISHED;
    return status == SW_OK ? sw_rank(query, NULL, err) : status;
}

/* Hand the profile to a copy of the query, which reports this round. */
static sw_status take_snapshot(sw_iteration *self, sw_error *err)
{
    sw_pssm *pssm = self->pssm;
    self->pssm = NULL;
    SW_TRY(sw_iteration_new(self->query.scoring, self->shared, self->rules, &self->query.as_read,
                            pssm, &self->snapshot, err));
    self->snapshot->round = self->round;
    self->snapshot->number = self->number;
    self->snapshot->is_snapshot = true;
    return report(self->snapshot, &self->query, err);
}

/* How many of the last round's candidates to score for a floor: none unless they promise a high
 * one.
 */
static size_t count_known_hits(const sw_iteration *self)
{
    const sw_query *query = &self->query;
    const sw_cutoffs *cutoffs = &self->cutoffs;
    const uint64_t wanted = cutoffs->scan.top.share > 0 ? 1 : cutoffs->scan.max_hits;
    if (wanted == 0 || wanted > query->candidate_count ||
        !sw_may_join(query, self->rules, cutoffs->statistics, &query->candidates[wanted - 1]))
        return 0;
    uint64_t residues = 0;
    for (size_t i = 0; i < wanted; i++)
        residues += query->candidates[i].length;
    return (double)residues * RESIDUES_A_KNOWN_ONE <= cutoffs->statistics->database_size ? wanted
                                                                                         : 0;
}

/* The query has its next profile, and still the last round's candidates. If those fill its list,
 * their new scores give the scan a floor from its start. */
static sw_status raise_floor(sw_iteration *self, const sw_aligning *aligning, sw_error *err)
{
    sw_query *query = &self->query;
    sw_scored *known = (sw_scored *)query->candidates; /* nothing reads them afterwards */
    size_t count = count_known_hits(self);
    if (count == 0)
        return SW_OK;
    sw_hit_list *list;
    SW_TRY(sw_rescore(aligning, query->jobs, known, count, err));
    SW_TRY(sw_hit_list_new(&self->cutoffs.scan, query->record.length, &list, err));
    const sw_status status = sw_hit_list_add(list, known, count, err);
    query->jobs->floor = sw_hit_list_least(list);
    sw_hit_list_free(list);
    return status;
}

sw_status sw_iteration_advance(sw_iteration *iteration, const sw_aligning *aligning, bool shortcuts,
                               sw_error *err)
{
    sw_query *query = &iteration->query;
    const sw_round_rules *rules = iteration->rules;
    const size_t before = iteration->included.count;
    const uint64_t limit = inclusion_limit(query->cutoffs);
    SW_TRY(sw_include(aligning, query, rules,
                      SW_MIN(query->candidate_count, limit ? limit : SIZE_MAX),
                      &iteration->included, &iteration->saved, err));
    iteration->converged = iteration->included.count == before;
    if (iteration->converged || iteration->round == rules->iterations) {
        if (!rules->pssm_after_last_round) {
            free(iteration->saved);
            iteration->saved = NULL;
        }
        return rules->hands_on ? SW_OK : report(iteration, query, err);
    }
    if (rules->every_round)
        SW_TRY(take_snapshot(iteration, err));
    free(iteration->pssm);
    iteration->pssm = iteration->saved;
    iteration->saved = NULL;
    if (!includes_in(rules, ++iteration->round))
        iteration->phase = SW_REPORTING;
    prepare_scan(iteration);
    if (shortcuts && !rules->hands_on)
        SW_TRY(raise_floor(iteration, aligning, err));
    sw_hit_list_free(query->jobs->hits);
    query->jobs->hits = NULL;
    query->candidate_count = 0;
    return SW_OK;
}

/* The matrix's rows for the query's residues. */
static sw_status save_plain(sw_iteration *self, sw_error *err)
{
    const sw_query *query = &self->query;
    const sw_profile_model *model = query->scoring->model;
    SW_TRY(sw_pssm_new(query->record.length, &self->saved, err));
    self->saved->gumbel = *model->scoring->gumbel;
    for (uint32_t at = 0; at < query->record.length; at++) {
        self->saved->table[at] = *sw_profile_row(&query->jobs->profile, at);
        if (model->symbol_of[query->record.residues[at]] < SW_AMINO_ACIDS)
            sw_pssm_infer(self->saved, model, at);
    }
    return SW_OK;
}

sw_status sw_iteration_profile(sw_iteration *iteration, const sw_pssm **out, sw_error *err)
{
    if (!iteration->saved && !iteration->pssm)
        SW_TRY(save_plain(iteration, err));
    *out = iteration->saved ? iteration->saved : iteration->pssm;
    return SW_OK;
}
