/* Floors rise during a pass. On a large database it then pays to choose the query windows again. */
#pragma once

#include "search/scan/gpu/query_segments.h"

/* Segments with their own copies of the jobs that they hold whole. */
typedef struct {
    sw_query_segments segments;
    SW_ARRAY(sw_job) jobs;
} sw_own_segments;

/* One card's windows in one pass. Start from {0}. */
typedef struct {
    const sw_query_segment *segments; /* those to scan */
    size_t count;
    bool has_shorter;    /* windows are waiting to be adopted */
    uint64_t first_rows; /* of the windows that the pass began with, which progress counts */

    double fetched, review_every, next_review, last_review; /* in residues */
    sw_own_segments in_use, shorter;
    sw_buffer scratch;
} sw_renewal;

/* Begin a pass in which the card will scan about `residues`, and fetch `inbox` at a time. */
void sw_renewal_start(sw_renewal *self, const sw_query_segment *segments, size_t count,
                      double residues, double inbox);

/* Count fetched residues, and from time to time look for much shorter windows. */
SW_MUST_USE sw_status sw_renewal_review(sw_renewal *self, const sw_engine_options *options,
                                        double residues, sw_error *err);

/* Put the shorter windows in `segments`, if there are any. No launch may be running. */
bool sw_renewal_adopt(sw_renewal *self);

void sw_renewal_free(sw_renewal *self);
