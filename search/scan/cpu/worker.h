/* One thread of the CPU engine: it takes subjects through the bound, the exact scan and wider lanes
 * until each is either ruled out or has its score. */
#pragma once

#include "search/scan/cpu/chunks.h"
#include "search/scan/scorer.h"

enum { SW_MAX_TASK_JOBS = 32, SW_LANE_WIDTHS = 3 };

/* Start from {.options, .scorer.options}. */
typedef struct {
    const sw_engine_options *options;
    double bound_cells, exact_cells, rescored_cells;
    double unreported_cells, unreported_work; /* since `advance` was last called */
    bool inter_query_exact; /* the bound let too much through in the last inter-query scan */
    sw_scorer scorer;
    sw_scratch scratch, columns, blocks;
    sw_cpu_subjects ranges; /* of subjects, to rescore; each has its lane for a position */
    sw_cpu_subjects waiting[SW_MAX_TASK_JOBS][SW_LANE_WIDTHS]; /* to score, by job and width */
} sw_cpu_worker;

/* Offer the hits of at most SW_MAX_TASK_JOBS jobs. */
SW_MUST_USE sw_status sw_cpu_worker_scan(sw_cpu_worker *worker, const sw_job *jobs,
                                         size_t job_count, const sw_cpu_group *groups,
                                         size_t group_count, sw_error *err);

/* One exact score, by the striped kernel. */
SW_MUST_USE sw_status sw_cpu_worker_score(sw_cpu_worker *worker, const sw_profile *profile,
                                          sw_sequence subject, int32_t *score, sw_error *err);

/* Pass on `unreported_cells` to the engine's caller, who may ask for a stop. */
SW_MUST_USE sw_status sw_cpu_worker_report(sw_cpu_worker *worker, sw_error *err);

/* Drop all that belongs to the last scan, which may have been stopped. */
void sw_cpu_worker_reset(sw_cpu_worker *worker);

void sw_cpu_worker_free(sw_cpu_worker *worker);
