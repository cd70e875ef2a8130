/* What each alignment must reach by itself. docs/filters.md has the rules. */
#pragma once

#include "format/seq/range.h"
#include "kernels/profile.h"
#include "search/swsearch.h"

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

static inline sw_range sw_query_range_of(const sw_alignment *alignment)
{
    return (sw_range){SW_MIN(alignment->query_start, alignment->query_end) - 1,
                      SW_MAX(alignment->query_start, alignment->query_end)};
}
