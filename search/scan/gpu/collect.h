/* From a card's pairs to the queries' hit lists. What the card left unscored is scored here, on
 * the host's threads, while the card runs its next launch. */
#ifndef SW_SEARCH_SCAN_GPU_COLLECT_H
#define SW_SEARCH_SCAN_GPU_COLLECT_H

#include "kernels/cuda/abi.h"
#include "search/scan/engine.h"

typedef struct sw_collector sw_collector;

/* `options` must outlive the collector. */
SW_MUST_USE sw_status sw_collector_new(const sw_engine_options *options, sw_collector **out,
                                       sw_error *err);

/* Takes NULL. */
void sw_collector_free(sw_collector *collector);

/* A pair's query is an index into `jobs`. */
SW_MUST_USE sw_status sw_collect_pairs(sw_collector *collector, const sw_job *jobs,
                                       const sw_gpu_pair *pairs, size_t count, sw_error *err);

/* Score every job against every one of these subjects. */
SW_MUST_USE sw_status sw_collect_subjects(sw_collector *collector, const sw_job *jobs,
                                          size_t job_count, const sw_scored *subjects, size_t count,
                                          sw_error *err);

#endif
