/* One card's share of a search: it claims slabs from the pile and keeps two flights going. */
#ifndef SW_SEARCH_GPU_WORKER_H
#define SW_SEARCH_GPU_WORKER_H

#include <stdatomic.h>

#include "search/gpu/flight.h"
#include "search/gpu/tapes.h"

/* The slabs of one pass. A flag is set by whoever takes its slab. */
typedef struct {
    const sw_slab *slabs;
    size_t count;
    atomic_bool *claimed;
    atomic_bool abandoned; /* a card has failed, so the others need not go on */
} sw_pile;

/* Start from {0} and fill in `station.card`, which the worker then owns. */
typedef struct {
    sw_gpu_station station;
    sw_store *store;
    sw_tapes tapes;
    sw_flight flights[SW_GPU_FLIGHTS];
    size_t next_held, next_other; /* how far it has looked through the pile */
} sw_gpu_worker;

SW_MUST_USE sw_status sw_gpu_worker_prepare(sw_gpu_worker *worker, const sw_pile *pile,
                                            const sw_engine_options *options, sw_error *err);

/* Scan slabs with these jobs, which fit the card's layout, until none is left. */
SW_MUST_USE sw_status sw_gpu_worker_run(sw_gpu_worker *worker, sw_pile *pile, const sw_job *jobs,
                                        size_t count, sw_error *err);

void sw_gpu_worker_free(sw_gpu_worker *worker);

#endif
