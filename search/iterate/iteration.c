#include "search/iterate/iteration.h"

#include <math.h>
#include <stdlib.h>

/* Weaker hits than those that join are listed too, for the second look that sw_gather() takes. */
enum { GATHERED_EVALUE = 10, LEAST_GATHERED = 500 };

uint64_t sw_gather_limit(const sw_settings *settings)
{
    const int64_t most = settings->options.max_hits;
    return most > 0 ? (uint64_t)SW_MAX(most, LEAST_GATHERED) : 0;
}

/* The list also holds all that a report would seek, so that it can spare the report a scan. */
static sw_hit_rules gathering_rules(const sw_settings *settings)
{
    const sw_search_options *options = &settings->options;
    return (sw_hit_rules){
        .min_score = 1,
        .statistics = settings->statistics,
        .max_evalue = fmax(GATHERED_EVALUE, options->inclusion_evalue),
        .max_hits = SW_MAX(sw_gather_limit(settings), settings->hits_sought),
    };
}

void sw_iteration_aim(sw_query *query)
{
    sw_iteration *course = query->course;
    sw_settings *own = &course->settings;
    sw_settings_adapt(own, course->shared, course->pssm ? &course->pssm->gumbel : NULL);
    query->settings = own;
    if (course->phase == SW_GATHERING) {
        own->rules = gathering_rules(own);
        own->sifts = false;
    }
    if (course->pssm && query->job_count > 0) {
        query->jobs->profile = sw_pssm_profile(course->pssm, own->model);
        query->jobs->serial = sw_job_serial();
        query->jobs->floor = 0;
    }
}

/* These need to know which subjects join in the last round too. */
static bool gathers_in(const sw_search_options *options, uint32_t round)
{
    return round < options->iterations || options->pssm_after_last_round ||
           (options->every_round && round > 1);
}

sw_status sw_iteration_begin(sw_query *query, sw_pssm *pssm, sw_error *err)
{
    const sw_search_options *options = &query->settings->options;
    query->course = malloc(sizeof *query->course);
    if (!query->course) {
        free(pssm);
        return sw_out_of_memory(err);
    }
    const bool gathers = gathers_in(options, 1);
    *query->course = (sw_iteration){.shared = query->settings,
                                    .pssm = pssm,
                                    .round = 1,
                                    .phase = gathers && query->rows ? SW_GATHERING : SW_REPORTING};
    query->footprint +=
        sizeof *query->course + query->rows * (sizeof(sw_pssm_column) + sizeof(sw_score_row));
    sw_iteration_aim(query);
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

/* Turn `query` to reporting. What `source` has gathered with the same profile may spare it a scan.
 */
static sw_status report(sw_query *query, const sw_query *source, sw_error *err)
{
    const sw_hit_rules had = source->settings->rules;
    query->course->phase = SW_REPORTING;
    sw_iteration_aim(query);
    if (!covers(&had, source->candidate_count, &query->settings->rules))
        return SW_OK;
    sw_hit_list *gathered = query->jobs->hits;
    sw_status status =
        sw_hit_list_new(&query->settings->rules, query->record.length, &query->jobs->hits, err);
    if (status == SW_OK)
        status =
            sw_hit_list_add(query->jobs->hits, source->candidates, source->candidate_count, err);
    sw_hit_list_free(gathered);
    query->course->phase = SW_FINISHED;
    return status == SW_OK ? sw_rank(query, err) : status;
}

/* Hand the query's profile to a copy of it, which reports this round. */
static sw_status leave_echo(sw_query *query, sw_error *err)
{
    sw_iteration *course = query->course;
    SW_TRY(sw_query_new(course->shared, &query->record, &course->echo, err));
    sw_pssm *pssm = course->pssm;
    course->pssm = NULL;
    SW_TRY(sw_iteration_begin(course->echo, pssm, err));
    course->echo->course->round = course->round;
    course->echo->course->place = course->place;
    course->echo->course->interim = true;
    return report(course->echo, query, err);
}

sw_status sw_iteration_advance(const sw_aligning *aligning, sw_query *query, sw_error *err)
{
    sw_iteration *course = query->course;
    const sw_search_options *options = &course->shared->options;
    const size_t included = course->included.size;
    SW_TRY(sw_gather(aligning, query, options->pssm_after_last_round, &course->saved, err));
    course->converged = course->included.size == included;
    if (course->converged || course->round == options->iterations) {
        if (!options->pssm_after_last_round) {
            free(course->saved);
            course->saved = NULL;
        }
        return sw_settings_hand_on(course->shared) ? SW_OK : report(query, query, err);
    }
    if (options->every_round)
        SW_TRY(leave_echo(query, err));
    free(course->pssm);
    course->pssm = course->saved;
    course->saved = NULL;
    if (!gathers_in(options, ++course->round))
        course->phase = SW_REPORTING;
    sw_iteration_aim(query);
    SW_TRY(sw_settings_hand_on(course->shared) ? SW_OK : sw_gather_floor(aligning, query, err));
    sw_hit_list_free(query->jobs->hits);
    query->jobs->hits = NULL;
    query->candidate_count = 0;
    return SW_OK;
}

/* The matrix's rows for the query's residues. */
static sw_status save_plain(const sw_query *query, sw_error *err)
{
    sw_iteration *course = query->course;
    const sw_profile_model *model = course->shared->model;
    SW_TRY(sw_pssm_new(query->record.length, &course->saved, err));
    course->saved->gumbel = *model->scoring->gumbel;
    for (uint32_t at = 0; at < query->record.length; at++) {
        course->saved->table[at] = *sw_profile_row(&query->jobs->profile, at);
        if (model->kind_of[query->record.residues[at]] < SW_KINDS)
            sw_pssm_infer(course->saved, model, at);
    }
    return SW_OK;
}

sw_status sw_iteration_profile(const sw_query *query, const sw_pssm **out, sw_error *err)
{
    const sw_iteration *course = query->course;
    if (!course->saved && !course->pssm)
        SW_TRY(save_plain(query, err));
    *out = course->saved ? course->saved : course->pssm;
    return SW_OK;
}

void sw_iteration_free(sw_iteration *course)
{
    if (!course)
        return;
    sw_query_free(course->echo);
    free(course->pssm);
    free(course->saved);
    sw_buffer_free(&course->included);
    free(course);
}
