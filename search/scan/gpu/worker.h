/* One card's share of a pass: it claims loads, and keeps two launches going. */
#ifndef SW_SEARCH_SCAN_GPU_WORKER_H
#define SW_SEARCH_SCAN_GPU_WORKER_H

#include <stdatomic.h>

#include "search/scan/gpu/collect.h"
#include "search/scan/gpu/pass.h"
#include "search/scan/gpu/store.h"

/* What the cards share. A flag is set by whoever takes its load. */
typedef struct {
    const sw_load *loads;
    size_t count;
    atomic_bool *claimed;
    atomic_bool abandoned; /* a card has failed or stopped, so the others need not go on */
} sw_claims;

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

SW_MUST_USE sw_status sw_gpu_worker_prepare(sw_gpu_worker *worker, const sw_claims *claims,
                                            const sw_engine_options *options, sw_error *err);

/* Scan loads with these jobs, which fit the card's layout, until none is left. */
SW_MUST_USE sw_status sw_gpu_worker_run(sw_gpu_worker *worker, sw_claims *claims,
                                        const sw_job *jobs, size_t count, sw_error *err);

void sw_gpu_worker_free(sw_gpu_worker *worker);

#endif
