/* One query's hits so far. Engines add exact scores in any order and from any thread; what is
 * kept in the end does not depend on that order. */
#ifndef SW_SEARCH_HITS_H
#define SW_SEARCH_HITS_H

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

typedef struct {
    uint64_t position; /* of the subject, in the concatenated input */
    uint32_t length;   /* of the subject */
    int32_t score;
} sw_hit;

typedef struct sw_hits sw_hits;

/* No subject with a length from `shortest` to `longest` can be kept with a score below this, now
 * or later. It covers the cut-offs and the N-th best hit so far, ties included, so it rises as
 * hits come in. It is tightest for a narrow range, costs about a microsecond, and is 0 when every
 * score is wanted. */
int32_t sw_hits_floor(sw_hits *hits, uint32_t shortest, uint32_t longest);

/* How many hits are wanted; 0 for no limit. */
uint64_t sw_hits_limit(const sw_hits *hits);

/* Offer exact scores. Each subject must be offered at most once, and once if it reaches the floor.
 */
SW_MUST_USE sw_status sw_hits_add(sw_hits *hits, const sw_hit *offered, size_t count,
                                  sw_error *err);

#endif
