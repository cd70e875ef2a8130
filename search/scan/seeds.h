/* A quick guess at each job's best hits, from the words that it shares with them. It serves only to
 * raise floors, so it may miss anything. */
#ifndef SW_SEARCH_SCAN_SEEDS_H
#define SW_SEARCH_SCAN_SEEDS_H

#include "search/scan/engine.h"

typedef struct {
    const size_t *batches; /* to look through */
    size_t batch_count;
    unsigned stride; /* from one word of a subject to the next */
} sw_seed_plan;

/* About how long it takes for jobs of so many rows, where each thread gets so many residues. */
double sw_seed_seconds(double rows, double residues, unsigned stride);

/* Offer each job's `hits` its likely relatives, with rough scores. */
SW_MUST_USE sw_status sw_seed(const sw_engine_options *options, const sw_seed_plan *plan,
                              const sw_job *jobs, size_t count, sw_error *err);

#endif
