/* The launches of one card: their size, their scan, their floors and their results. */
#ifndef SW_SEARCH_SCAN_GPU_LAUNCH_H
#define SW_SEARCH_SCAN_GPU_LAUNCH_H

#include "search/scan/gpu/pass.h"
#include "search/scan/gpu/store.h"
#include "search/scan/scorer.h"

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

/* The subjects of one turn, and the launch that is scanning some of them. */
typedef struct {
    sw_ready ready;
    size_t first, count;        /* of the bundles */
    uint32_t shortest, longest; /* of their subjects */
    sw_gpu_scan scan;
    bool overflowed; /* the pairs of the launch before found no room */
    double residues, cells, pairs;
    double usual_length; /* of the subject that a residue lies in */
    uint64_t most_unscored_cells;
} sw_launch;

/* A scan that let too much through is given a rest. */
typedef struct {
    double rest;       /* cells before it is tried again */
    double trusted_to; /* launches of subjects this long or shorter get it even so */
    unsigned failures; /* in a row */
} sw_scan_record;

/* Start from {0} and fill in `card`, which the worker then owns. */
typedef struct {
    sw_card *card;
    const sw_engine_options *options;
    sw_store *store;
    sw_collector *collector;
    sw_pass pass;
    sw_launch launches[SW_GPU_TURNS];
    size_t next_held, next_other; /* how far it has looked through the claims */
    sw_buffer floors, pairs;
    sw_engine_stats stats;

    /* Learned from earlier launches. */
    double rate;       /* cells a second, padding included */
    double pair_share; /* of a launch's pairs that reached their floor */
    sw_scan_record scans[SW_GPU_SCANS];
} sw_gpu_worker;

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
