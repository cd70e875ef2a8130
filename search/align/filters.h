/* What each alignment must reach by itself. docs/filters.md has the rules. */
#ifndef SW_SEARCH_ALIGN_FILTERS_H
#define SW_SEARCH_ALIGN_FILTERS_H

#include "kernels/profile.h"
#include "search/query/hit_list.h"
#include "search/swsearch.h"

/* Whether a filter looks at the alignments, so that scores alone cannot choose the hits. */
bool sw_filters_need_alignments(const sw_search_options *options);

/* How many of a pair's alignments to trace; 0 is all. Those that `max_overlap` drops do not count
 * toward `max_hsps`. */
uint64_t sw_filters_most_traced(const sw_search_options *options);

/* Whether `max_overlap` drops an alignment for a better one of its pair. */
bool sw_filters_overlap(const sw_search_options *options, const sw_alignment *alignment,
                        const sw_alignment *better);

/* Identity, coverage and lengths. The lengths are in the units of the alignment's coordinates. */
bool sw_filters_pass(const sw_search_options *options, const sw_alignment *alignment,
                     uint32_t query_length, uint32_t subject_length);

/* False if the lengths show that no alignment of this pair which scores `least` can pass them. */
bool sw_filters_may_pass(const sw_search_options *options, const sw_profile *query,
                         uint32_t subject_length, int32_t least);

/* The lowest score that `rules` let through for this pair, given one that they do. */
int32_t sw_filters_least(const sw_hit_rules *rules, uint32_t query_length, uint32_t subject_length,
                         int32_t passing);

/* Some of a query, from 1 and with both ends included. */
typedef struct {
    uint32_t first, last;
} sw_query_range;

static inline sw_query_range sw_query_range_of(const sw_alignment *alignment)
{
    return (sw_query_range){SW_MIN(alignment->query_start, alignment->query_end),
                            SW_MAX(alignment->query_start, alignment->query_end)};
}

#endif
