/* A quick search for the subjects that share k-mers with a job and match it well around them. It
 * may miss anything. */
#pragma once

#include "search/scan/engine.h"

typedef struct {
    const size_t *batches; /* to search */
    size_t batch_count;
    unsigned stride; /* from one k-mer of a subject to the next */
} sw_kmer_plan;

/* About how long it takes for jobs of so many rows, where each thread gets so many residues. */
double sw_kmer_search_seconds(double rows, double residues, unsigned stride);

/* Offer each job's `hits` its candidates, with rough scores. */
SW_MUST_USE sw_status sw_find_kmer_candidates(const sw_engine_options *options,
                                              const sw_kmer_plan *plan, const sw_job *jobs,
                                              size_t count, sw_error *err);
