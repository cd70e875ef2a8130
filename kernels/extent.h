/* Where in the query all good alignments of a pair start and end, found without tracing any. */
#pragma once

#include "format/seq/range.h"
#include "kernels/sweeper.h"

/* Rows that hold the first pair of each such alignment, and rows that hold the last. */
typedef struct {
    sw_range starts, ends;
} sw_extent;

/* Working memory. Each thread needs its own. Start from {.stripes.isa}. */
typedef struct {
    sw_stripes stripes;
    sw_scratch state, reversed;
} sw_extent_finder;

/* An alignment is good if it scores at least `least`, which is at least 1, and no prefix or suffix
 * of it scores below 0. The ranges may be too wide, and are empty only if there is none. */
SW_MUST_USE sw_status sw_find_extent(sw_extent_finder *finder, const sw_profile *profile,
                                     sw_sequence subject, int32_t least, sw_stop stop,
                                     sw_extent *out, sw_error *err);

void sw_extent_finder_free(sw_extent_finder *finder);
