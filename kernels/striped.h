/* A query laid out for the pair kernel, and the states that the kernel computes from it. */
#ifndef SW_KERNELS_STRIPED_H
#define SW_KERNELS_STRIPED_H

#include "kernels/kernel_set.h"
#include "kernels/scratch.h"

/* Start from {0}, and release `scores`. Each thread needs its own. */
typedef struct {
    const sw_isa *isa;
    const sw_profile *profile;
    unsigned width;
    uint32_t segments, lanes; /* of a band */
    uint32_t most_bands, bands;
    size_t state_size; /* in bytes, which are all zero before the first residue */
    sw_scratch scores;
} sw_stripes;

static inline uint32_t sw_stripes_band_rows(const sw_stripes *stripes)
{
    return stripes->segments * stripes->lanes;
}

/* The highest score that lanes of this width give exactly. A higher one is seen to be higher. */
static inline int32_t sw_stripes_limit(unsigned width, const sw_profile *profile)
{
    return sw_pair_top(width) - SW_MAX(profile->highest, 1);
}

SW_MUST_USE sw_status sw_stripes_build(sw_stripes *stripes, const sw_isa *isa,
                                       const sw_profile *profile, unsigned width,
                                       uint32_t most_bands, sw_error *err);

/* Run the kernel, and return where it ended. `task` is complete from `subject` on. */
uint32_t sw_stripes_sweep(const sw_stripes *stripes, uint32_t band, sw_pair_task task);

/* The best score of an alignment that ends in the state's column at this position of its band. */
static inline int32_t sw_stripes_cell(const sw_stripes *stripes, const uint8_t *state,
                                      uint32_t position)
{
    const size_t lane = position / stripes->segments, k = position % stripes->segments;
    const size_t step = 2 * (size_t)stripes->lanes;
    const int64_t carried = sw_pair_get(stripes->width, state, stripes->segments * step + lane) -
                            (int64_t)k * stripes->profile->gap_extend;
    const int32_t stored = sw_pair_get(stripes->width, state, k * step + lane);
    return (int32_t)SW_MAX(stored, carried);
}

/* The best score in the columns since the state before. */
static inline int32_t sw_stripes_best(const sw_stripes *stripes, const uint8_t *state)
{
    return sw_pair_get(stripes->width, state + stripes->state_size - stripes->width, 0);
}

/* The first position with that score, which only the state's own column may have reached. */
uint32_t sw_stripes_best_position(const sw_stripes *stripes, const uint8_t *state);

#endif
