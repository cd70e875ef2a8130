/* One launch: its size, its scan, its floors and its results. */
#ifndef SW_SEARCH_SCAN_GPU_LAUNCH_H
#define SW_SEARCH_SCAN_GPU_LAUNCH_H

#include "search/scan/gpu/worker.h"

static inline size_t sw_launch_bundles_left(const sw_launch *launch)
{
    return launch->ready.bundles.size / sizeof(sw_gpu_bundle) - launch->first;
}

/* Cut this many residues into launches of one size, and tell that size. */
double sw_launch_share(const sw_gpu_worker *worker, double residues);

/* Start on some of the bundles that are left, and return at once. */
SW_MUST_USE sw_status sw_launch_start(sw_gpu_worker *worker, int turn, sw_error *err);

/* Wait for it, and offer its scores. If its pairs found no room, or were not worth rescoring, its
 * bundles are still left. */
SW_MUST_USE sw_status sw_launch_collect(sw_gpu_worker *worker, int turn, sw_error *err);

#endif
