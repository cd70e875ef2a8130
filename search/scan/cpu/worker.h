/* One thread of the CPU engine: it takes subjects through the bound, the exact scan and wider lanes
 * until each is either ruled out or has its score. */
#ifndef SW_SEARCH_SCAN_CPU_WORKER_H
#define SW_SEARCH_SCAN_CPU_WORKER_H

#include "search/scan/cpu/chunks.h"
#include "search/scan/scorer.h"

enum { SW_MAX_PACK = 32, SW_LANE_WIDTHS = 3 };

/* Start from {.options}. */
typedef struct {
    const sw_engine_options *options;
    double bound_cells, exact_cells, rescored_cells;
    double untold_cells, untold_work; /* since `advance` was last called */
    bool turned_exactly;              /* the bound would have been wasted on the last turned scan */
    sw_scorer scorer;
    sw_scratch scratch, columns, legs;
    sw_buffer stretches;                            /* of sw_cpu_subject */
    sw_buffer waiting[SW_MAX_PACK][SW_LANE_WIDTHS]; /* subjects to score, for each job and width */
} sw_cpu_worker;

/* Offer the hits of at most SW_MAX_PACK jobs. */
SW_MUST_USE sw_status sw_cpu_worker_scan(sw_cpu_worker *worker, const sw_job *jobs,
                                         size_t job_count, const sw_cpu_group *groups,
                                         size_t group_count, sw_error *err);

/* One exact score, by the pair kernel. */
SW_MUST_USE sw_status sw_cpu_worker_score(sw_cpu_worker *worker, const sw_profile *profile,
                                          sw_sequence subject, int32_t *score, sw_error *err);

/* The exact scores of a group from sw_cpu_group_first(), or SW_SATURATED. */
SW_MUST_USE sw_status sw_cpu_worker_score_group(sw_cpu_worker *worker, const sw_profile *profile,
                                                sw_cpu_group *group,
                                                int32_t (*scores)[SW_MAX_LANES], sw_error *err);

/* Pass on `untold_cells` to the engine's caller, who may ask for a stop. */
SW_MUST_USE sw_status sw_cpu_worker_tell(sw_cpu_worker *worker, sw_error *err);

/* Drop all that belongs to the last scan, which may have been stopped. */
void sw_cpu_worker_forget(sw_cpu_worker *worker);

void sw_cpu_worker_free(sw_cpu_worker *worker);

#endif
