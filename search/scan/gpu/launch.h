/* The launches of one card: their size, their scan, their floors and their results. */
#pragma once

#include "search/scan/gpu/pass.h"
#include "search/scan/gpu/renewal.h"
#include "search/scan/gpu/store.h"
#include "search/scan/scorer.h"

/* The subjects in one set of launch buffers, and the launch that is scanning some of them. */
typedef struct {
    sw_ready ready;
    size_t first, count;        /* of the bundles */
    uint32_t shortest, longest; /* of their subjects */
    uint32_t stride;            /* their longest */
    int32_t saturated;          /* the lowest score that its scan may not hold */
    sw_gpu_scan scan;
    bool overflowed; /* the last attempt found more pairs than there is room for */
    double residues, cells, pairs;
    double usual_length; /* of the subject that a residue lies in */
    uint64_t most_unscored_cells;
} sw_launch;

/* A scan that left too many cells to rescore is suspended for a while. */
typedef struct {
    double suspended_for; /* cells before it is tried again */
    double trusted_to;    /* launches of subjects this long or shorter get it even so */
    unsigned failures;    /* in a row */
} sw_scan_record;

/* One card, and what it is working on. Start from {0} and fill in `card`, which the worker then
 * owns. */
typedef struct {
    sw_card *card;
    const sw_engine_options *options;
    sw_segment_scores *segment_scores; /* shared by the cards */
    sw_store *store;
    sw_scorer *scorers; /* one for each host thread */
    sw_pass pass;
    sw_renewal renewal;
    sw_launch launches[SW_GPU_SETS];
    size_t next_held, next_other; /* how far it has looked through the loads */
    SW_ARRAY(int16_t) floors;
    SW_ARRAY(sw_gpu_pair)
    pairs, unscored;        /* read from the card, and those of them that the host scores */
    uint32_t block_columns; /* of the launch that found them */
    int32_t saturated;      /* likewise */
    sw_engine_stats stats;

    /* Learned from earlier launches. */
    double rate;       /* cells a second, padding included */
    double pair_share; /* of a launch's pairs that reached their floor */
    sw_scan_record scans[SW_GPU_SCANS];
} sw_gpu_worker;

static inline size_t sw_launch_bundles_left(const sw_launch *launch)
{
    return launch->ready.bundles.count - launch->first;
}

/* Tell the progress of having dealt with this many residues. */
SW_MUST_USE static inline sw_status sw_launch_advance(const sw_gpu_worker *worker, double residues,
                                                      sw_error *err)
{
    return sw_engine_advance(worker->options, residues * (double)worker->renewal.first_rows, err);
}

/* Cut this many residues into launches of one size, and tell that size. */
double sw_launch_share(const sw_gpu_worker *worker, double residues);

/* Start on some of the bundles that are left, and return at once. */
SW_MUST_USE sw_status sw_launch_start(sw_gpu_worker *worker, int set, sw_error *err);

/* Wait for it, and offer its scores. If its pairs found no room, or were not worth rescoring, its
 * bundles are still left. */
SW_MUST_USE sw_status sw_launch_collect(sw_gpu_worker *worker, int set, sw_error *err);

/* Score every job against the subjects that the card has no room for. */
SW_MUST_USE sw_status sw_launch_score_on_host(sw_gpu_worker *worker, int set, sw_error *err);
