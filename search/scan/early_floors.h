/* Early floors: floors that are raised before the scan, from the exact scores of likely hits. */
#pragma once

#include "search/scan/engine.h"

/* For a caller that filters the lists afterwards, so that they cannot have a limit. */
typedef struct {
    uint64_t wanted; /* how many good hits of a job it takes to prove a floor */
    /* Given some of a job's hits, best first and with exact scores, set *floor to a score below
     * which the caller will want no hit of the job's owner, or leave it. Calls come side by side,
     * and `worker` is as in sw_pool_for(). */
    sw_status (*prove)(void *context, const sw_job *job, const sw_scored *hits, size_t count,
                       unsigned worker, int32_t *floor, sw_error *err);
    void *context;
} sw_floor_prover;

/* What the k-mer search carries from one group of jobs to the next. Start from {0}. */
typedef struct {
    double seconds;     /* that it may still take */
    double saved_share; /* of the previous group's rows, that its floors saved */
} sw_time_budget;

typedef struct {
    const sw_engine_options *options;
    const sw_job *jobs;
    size_t count;
    double rows, scan_seconds; /* of all the jobs, and what their full scan would take */
    sw_floor_prover prover;    /* may be {0} */
} sw_floor_request;

/* Whether they may be found for lists with these rules. */
bool sw_floors_are_promising(const sw_subjects *subjects, const sw_floor_prover *prover,
                             const sw_hit_rules *rules);

/* Takes a small share of the scan's time, or does nothing. The hit lists stay empty. */
SW_MUST_USE sw_status sw_raise_floors(const sw_floor_request *request, sw_time_budget *budget,
                                      sw_error *err);
