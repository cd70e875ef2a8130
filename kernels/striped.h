/* A query in Farrar's layout for the striped kernel, and the states that the kernel computes from
 * it. */
#pragma once

#include "kernels/isa.h"
#include "kernels/kernel_set.h"
#include "kernels/workspace.h"

/* Start from {0}, and release `scores`. Each thread needs its own. */
typedef struct {
    const sw_isa *isa;
    const sw_profile *profile;
    unsigned width;
    uint32_t vectors, lanes; /* of a band */
    uint32_t most_bands, bands;
    size_t state_size; /* in bytes, which are all zero before the first residue */
    sw_scratch scores;
} sw_striped_profile;

static inline uint32_t sw_striped_band_rows(const sw_striped_profile *striped)
{
    return striped->vectors * striped->lanes;
}

/* The highest score that lanes of this width give exactly. A higher one is seen to be higher. */
static inline int32_t sw_striped_limit(unsigned width, const sw_profile *profile)
{
    return sw_striped_top(width) - SW_MAX(profile->highest, 1);
}

SW_MUST_USE sw_status sw_striped_build(sw_striped_profile *striped, const sw_isa *isa,
                                       const sw_profile *profile, unsigned width,
                                       uint32_t most_bands, sw_error *err);

/* Run the kernel, and return where it ended. `task` is complete from `subject` on. */
uint32_t sw_striped_sweep(const sw_striped_profile *striped, uint32_t band, sw_striped_task task);

/* Give every cell of the state this score. */
void sw_striped_fill(const sw_striped_profile *striped, uint8_t *state, int32_t score);

/* Lower the state's scores to `cap`, which its lanes hold. */
void sw_striped_cap(const sw_striped_profile *striped, uint8_t *state, int32_t cap);

/* Write a state of `from` as one of `to`, whose lanes hold its scores. Both have one band. */
void sw_striped_convert(const sw_striped_profile *from, const uint8_t *state,
                        const sw_striped_profile *to, uint8_t *out);

/* The best score of an alignment that ends in the state's column at this position of its band. */
static inline int32_t sw_striped_cell(const sw_striped_profile *striped, const uint8_t *state,
                                      uint32_t position)
{
    const size_t lane = position / striped->vectors, k = position % striped->vectors;
    const size_t step = 2 * (size_t)striped->lanes;
    const int64_t carried = sw_striped_get(striped->width, state, striped->vectors * step + lane) -
                            (int64_t)k * striped->profile->gap_extend;
    const int32_t stored = sw_striped_get(striped->width, state, k * step + lane);
    return (int32_t)SW_MAX(stored, carried);
}

/* Where a task's `forbidden` has the pair of this position of the band and this residue. */
static inline size_t sw_striped_forbidden_bit(const sw_striped_profile *striped, uint32_t position,
                                              uint32_t residue)
{
    const uint32_t bits = 8 * striped->width, within = residue & (bits - 1);
    const size_t lane = position / striped->vectors, k = position % striped->vectors;
    return ((residue - within) * (size_t)striped->vectors + k * bits) * striped->lanes +
           lane * bits + within;
}

/* The best score in the columns since the state before. */
static inline int32_t sw_striped_best(const sw_striped_profile *striped, const uint8_t *state)
{
    return sw_striped_get(striped->width, state + striped->state_size - striped->width, 0);
}

/* The first position with that score, which only the state's own column may have reached. */
uint32_t sw_striped_best_position(const sw_striped_profile *striped, const uint8_t *state);
