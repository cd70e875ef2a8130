/* The jobs stage: from a query to the profiles that an engine scans. */
#include <stdatomic.h>
#include <stdlib.h>

#include "search/query.h"
#include "search/scoring/composition.h"

sw_status sw_jobs_check(const sw_settings *settings, const sw_record *record, sw_error *err)
{
    const int32_t highest = settings->scoring.highest;
    if ((int64_t)highest * record->length <= SW_MAX_SCORE)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "%u residues at up to %d each could score over the limit of %d; use smaller "
                   "scores in `match` or `matrix`, or split the query",
                   record->length, highest, SW_MAX_SCORE);
}

static sw_status add_job(const sw_settings *settings, sw_query *query, const uint8_t *residues,
                         uint32_t length, sw_error *err)
{
    static _Atomic uint64_t serials;
    sw_query_job *job = &query->jobs[query->job_count++];
    job->serial = atomic_fetch_add(&serials, 1) + 1;
    job->plain = job->profile = sw_scoring_profile(&settings->scoring, residues, length);
    if (settings->options.comp_based_stats > 0)
        SW_TRY(sw_correct_composition(&job->plain, &job->storage, &job->profile, err));
    query->rows += length;
    query->footprint += sizeof *job + job->storage.capacity;
    return SW_OK;
}

sw_status sw_jobs_make(const sw_settings *settings, sw_query *query, sw_error *err)
{
    const sw_record *record = &query->record;
    if (record->length == 0)
        return SW_OK;
    SW_TRY(sw_jobs_check(settings, record, err));
    query->jobs = calloc(1, sizeof *query->jobs);
    if (!query->jobs)
        return sw_out_of_memory(err);
    return add_job(settings, query, record->residues, record->length, err);
}
