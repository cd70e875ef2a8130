/* The identity filter takes the scan's place for the jobs that it serves. It lists the subjects
 * with which a job may have an alignment that passes `min_identity`, and only those are scored. */
#pragma once

#include "search/query/query.h"
#include "search/scan/identity/candidates.h"
#include "search/scan/identity/plan.h"

/* Whether a subject can be left out if none of its alignments with a job passes `min_identity`. */
bool sw_identity_rules_out(const sw_engine_options *options, const sw_scoring_rules *scoring,
                           const sw_cutoffs *cutoffs);

/* If so, at any identity: make the job want only subjects of the lengths that these covers allow.
 */
void sw_restrict_lengths(sw_job *job, double identity, double query_cover, double subject_cover);

/* Whether the filter may be used, and is likely to serve most queries. */
bool sw_identity_filter_applies(const sw_engine_options *options, const sw_scoring_rules *scoring,
                                const sw_cutoffs *cutoffs);

/* Each group reads the subjects once, so groups grow with them. */
sw_group_limits sw_identity_group_limits(const sw_subjects *subjects);

typedef struct {
    const sw_engine_options *options;
    sw_scan_cost scan;
    sw_job *jobs; /* with empty lists; each `owner` is its sw_query, whose jobs are in order */
    size_t count;
    size_t served; /* so many, at the front, have their candidates */
    double cells;  /* of those, which are to be scored; with `only_candidates` none is */
    sw_candidate_copies copies;
} sw_identity_filter;

/* Start with the first four fields set, and free `copies` in the end. The lists of the jobs that it
 * does not serve stay empty. */
SW_MUST_USE sw_status sw_identity_filter_run(sw_identity_filter *filter, sw_error *err);

/* How many jobs, from this one on, are scored against the candidates of any of them. */
static inline size_t sw_jobs_together(const sw_job *job)
{
    const sw_query *query = job->owner;
    return query->cutoffs->options->max_hsps > 0 ? query->job_count : 1;
}
