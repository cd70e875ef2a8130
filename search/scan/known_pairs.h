/* The pairs that a self-search has found for queries that are still to come. They have the scores
 * of the plain matrix, which no query's own profile exceeds. */
#pragma once

#include "search/query/query.h"
#include "search/scan/engine.h"

typedef SW_ARRAY(sw_scored) sw_known_list;

/* Start from {0}. */
typedef struct {
    sw_known_list *lists; /* for each position: the subjects that may be hits of its query */
    uint64_t positions, bytes;
} sw_known_pairs;

SW_MUST_USE sw_status sw_known_pairs_open(sw_known_pairs *known, uint64_t positions, sw_error *err);

SW_MUST_USE sw_status sw_known_pairs_add(sw_known_pairs *known, uint64_t query, sw_scored subject,
                                         sw_error *err);

/* Once the query at this position has its hits. */
void sw_known_pairs_drop(sw_known_pairs *known, uint64_t query);

/* A protein query whose job has a hit list, and where it is among the subjects. */
typedef struct {
    const sw_query *query;
    uint64_t position;
} sw_placed_query;

/* Offer each query's hit list the known subjects that it lacks, with the scores of its own profile.
 * The cells that this takes are added to *cells. */
SW_MUST_USE sw_status sw_known_pairs_offer(sw_known_pairs *known, const sw_placed_query *queries,
                                           size_t count, sw_engine *engine,
                                           const sw_engine_options *options, double *cells,
                                           sw_error *err);

void sw_known_pairs_free(sw_known_pairs *known);
