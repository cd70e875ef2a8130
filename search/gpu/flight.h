/* A flight scans one cargo with the queries that are on the card, in as many launches as it takes.
 * It chooses each launch's size and its scan, bound or exact. */
#ifndef SW_SEARCH_GPU_FLIGHT_H
#define SW_SEARCH_GPU_FLIGHT_H

#include "search/gpu/collect.h"
#include "search/gpu/store.h"

/* The queries that are on the card. */
typedef struct {
    const sw_job *jobs;
    size_t count;
    uint32_t chains;
    uint64_t residues;
    int32_t highest; /* substitution score */
} sw_pass;

/* What the flights of one card share. */
typedef struct {
    const sw_engine_options *options;
    sw_card *card;
    sw_collector *collector;
    sw_pass pass;
    sw_engine_stats stats;

    /* Learned from earlier launches. Start from 0. */
    double exact_cells_due; /* before the bound is tried again */
    unsigned bound_failures;
    double pair_share; /* of a launch's pairs that reached their floor */
} sw_gpu_station;

/* Start from {0} with `number` set. */
typedef struct {
    int number;
    sw_cargo cargo;
    bool flying;

    /* The launch in progress. */
    size_t first, count; /* of the cargo's bundles */
    bool exact;
    bool overflowed; /* its pairs found no room */
    double cells, pairs;
    uint64_t most_unscored_cells;
    sw_buffer floors, results;
} sw_flight;

/* Start on the cargo and return at once. */
SW_MUST_USE sw_status sw_flight_start(sw_flight *flight, sw_gpu_station *station, sw_error *err);

/* Collect the launch in progress. Then start the next or, if the cargo is done, empty it and clear
 * `flying`. */
SW_MUST_USE sw_status sw_flight_step(sw_flight *flight, sw_gpu_station *station, sw_error *err);

void sw_flight_free(sw_flight *flight);

#endif
