/* Seeded random numbers that are the same on every machine. */
#pragma once

#include <stdint.h>

/* A number from 0 to limit - 1. `state` starts as the seed. */
static inline uint32_t random_below(uint64_t *state, uint32_t limit)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(((*state >> 32) * limit) >> 32);
}

/* A number from `low` to `high`, both included. */
static inline int32_t random_between(uint64_t *state, int32_t low, int32_t high)
{
    return low + (int32_t)random_below(state, (uint32_t)(high - low) + 1);
}
