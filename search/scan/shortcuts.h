/* Ways to scan fewer cells for the same hits, on either engine; see docs/shortcuts.md. */
#pragma once

#include "search/scan/look_ahead.h"

/* Lasts for one search. Start from {.options}, those that the engine was opened with. */
typedef struct {
    const sw_engine_options *options;
    sw_floor_prover prover; /* may be {0} */
    /* During a scan: the cells of a full scan for each cell that the engine reports as done. */
    _Atomic double progress_scale;
    sw_time_budget budget;
    sw_look_ahead ahead;
    double late_cells; /* of the pairs that were scored after the scans so far */
} sw_shortcuts;

/* Leave in each job's list what engine->scan() would, but for hits below a proven floor. The jobs
 * have no windows. */
SW_MUST_USE sw_status sw_scan_with_shortcuts(sw_engine *engine, const sw_job *jobs, size_t count,
                                             sw_shortcuts *shortcuts, sw_error *err);

/* How many rows the next group should have, so that enough are left to scan. */
uint64_t sw_shortcuts_group_rows(const sw_shortcuts *shortcuts, const sw_engine *engine);

/* Leave copies of subjects out of the batches from now on, as pays over many scans. Every later
 * scan must go through sw_scan_with_shortcuts(), which adds them back. */
void sw_expect_many_scans(sw_engine *engine, const sw_engine_options *options);
