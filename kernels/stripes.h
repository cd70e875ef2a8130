/* A query laid out for the pair kernel, and the columns that the kernel computes from it. */
#ifndef SW_KERNELS_STRIPES_H
#define SW_KERNELS_STRIPES_H

#include "kernels/kernel_set.h"
#include "kernels/scratch.h"

/* Start from {0}, and release `scores`. */
typedef struct {
    const sw_isa *isa;
    const sw_profile *profile;
    unsigned width;
    uint32_t segments;
    size_t column_size; /* in bytes */
    size_t state_size;  /* a column followed by its gaps; all zero before the first residue */
    sw_scratch scores;
} sw_stripes;

SW_MUST_USE sw_status sw_stripes_build(sw_stripes *stripes, const sw_isa *isa,
                                       const sw_profile *profile, unsigned width, sw_error *err);

/* Move `state` over `length` residues, or up to the first column that reaches `stop`. If `kept` is
 * not NULL it receives the column of `state` and then each new one, and `state` is used up. */
sw_pair_result sw_stripes_sweep(const sw_stripes *stripes, uint8_t *state, const uint8_t *subject,
                                uint32_t length, int32_t stop, uint8_t *kept);

/* The best score of an alignment that ends in `column` at this query position. */
static inline int32_t sw_stripes_cell(const sw_stripes *stripes, const uint8_t *column,
                                      uint32_t position)
{
    const size_t lane = position / stripes->segments, k = position % stripes->segments;
    const size_t vector = stripes->isa->vector_size;
    const int64_t carried = sw_lane_get(stripes->width, column + stripes->segments * vector, lane) -
                            (int64_t)k * stripes->profile->gap_extend;
    const int32_t stored = sw_lane_get(stripes->width, column + k * vector, lane);
    return (int32_t)SW_MAX(stored, carried);
}

#endif
