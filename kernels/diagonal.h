/* The alignments of bases on one diagonal, where gaps are not allowed. Diagonals then share no
 * pair, so the others matter only if a better alignment on one of them lies around it. */
#pragma once

#include "format/seq/range.h"
#include "kernels/inter_sequence.h"

typedef struct {
    uint32_t row, column, length; /* its first pair, and how many it has */
    int32_t score;
} sw_ungapped;

typedef SW_ARRAY(sw_ungapped) sw_ungapped_list;

/* Append what sw_aligner_next() would give on the diagonal through this pair, down to `least`. The
 * profile's rows are bases, of which unequal ones all score the same. */
SW_MUST_USE sw_status sw_align_diagonal(const sw_profile *profile, sw_sequence subject,
                                        uint32_t row, uint32_t column, int32_t least,
                                        sw_scratch *scratch, sw_ungapped_list *found,
                                        sw_error *err);
