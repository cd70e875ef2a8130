/* Ways to scan fewer cells for the same hits, above both engines. docs/shortcuts.md has the proofs.
 */
#ifndef SW_SEARCH_SCAN_SHORTCUTS_H
#define SW_SEARCH_SCAN_SHORTCUTS_H

#include "search/scan/engine.h"

/* For a caller that filters the lists afterwards, so that they cannot have a limit. */
typedef struct {
    uint64_t wanted; /* how many good hits of a job it takes to prove a floor */
    /* Given some of a job's hits, best first and with exact scores, set *floor to a score below
     * which the caller will want no hit of that job, or leave it. Calls come side by side, and
     * `worker` is as in sw_pool_for(). */
    sw_status (*prove)(void *context, size_t job, const sw_scored *hits, size_t count,
                       unsigned worker, int32_t *floor, sw_error *err);
    void *context;
} sw_floor_prover;

/* Lasts for one search. Start from {.options}, those that the engine was opened with. */
typedef struct {
    const sw_engine_options *options;
    sw_floor_prover prover; /* may be {0} */
    /* NULL, or the query of each job. Then the caller wants only each subject's best score among a
     * query's jobs, which are neighbours, and their lists' limit holds for all of them together. */
    const void *const *owners;
    /* During a scan: how many cells of the full scan each that the engine tells of stands for. */
    double stretch;
    double gain;  /* the share of the rows that the last seeds saved */
    double purse; /* seconds that seeds may still cost */
} sw_shortcuts;

/* Leave in each job's list what engine->scan() would, but for hits below a proven floor. The jobs
 * have no windows. */
SW_MUST_USE sw_status sw_scan_with_shortcuts(sw_engine *engine, const sw_job *jobs, size_t count,
                                             sw_shortcuts *shortcuts, sw_error *err);

/* How many rows the next group should have, so that enough are left to scan. */
uint64_t sw_shortcuts_group_rows(const sw_shortcuts *shortcuts, const sw_engine *engine);

/* Have the engine load the subjects as suits many scans, all of which must then be the above. */
void sw_expect_many_scans(const sw_engine_options *options);

#endif
