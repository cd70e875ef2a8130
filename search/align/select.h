/* Selection: choosing the hits where scores alone cannot. Candidates are aligned best first, and
 * only until those that are left can change nothing. */
#pragma once

#include "search/align/hits.h"

/* Hits, best first, and their memory. Start from {0}. */
typedef struct {
    SW_ARRAY(sw_hit *) hits;
    SW_ARRAY(sw_arena) arenas; /* in which they lie */
    sw_arena own;              /* for the owner of the set */
    size_t within_limit;       /* after a selection: how many of them `max_hits` lets through */
} sw_hit_set;

void sw_hit_set_free(sw_hit_set *set);

/* Give *out the hits among `candidates`, which are in order of rank: all filtered, then cut. */
SW_MUST_USE sw_status sw_select_hits(const sw_aligning *aligning, const sw_query *query,
                                     const sw_scored *candidates, size_t count, sw_hit_set *out,
                                     sw_error *err);
