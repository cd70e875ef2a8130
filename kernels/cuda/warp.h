/* A warp's operations, for device code that is also C. On the host, where the tests run it, the
 * lanes take turns from the last to the first. What is outside EACH_LANE is the same in all lanes.
 */
#pragma once

#include <stdbool.h>

#include "kernels/cuda/abi.h"

#ifdef __CUDACC__

#define WARP_FUNCTION __device__ __forceinline__
#define WARP_PRAGMA(text) _Pragma(#text)
#define UNROLLED(times) WARP_PRAGMA(unroll times)

/* A thread holds the state of its own lane alone. */
enum { LANES_HELD = 1 };
#define EACH_LANE(lane) if ([[maybe_unused]] const unsigned lane = threadIdx.x % SW_GPU_WARP; true)
#define OWN(states, lane) (states)
#define FROM_LANE_BEFORE(own, lane, field) __shfl_up_sync(~0u, (own)->field, 1)
#define IS_FIRST_LANE (threadIdx.x % SW_GPU_WARP == 0)
#define SYNC_LANES() __syncwarp()

/* In EACH_LANE: the highest of the lanes' values and `so_far`. */
WARP_FUNCTION uint64_t highest_of_lanes(uint64_t so_far, uint64_t value)
{
    for (int distance = SW_GPU_WARP / 2; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(~0u, value, distance));
    return max(so_far, __shfl_sync(~0u, value, 0));
}

/* Returns what the counter was. */
WARP_FUNCTION uint32_t add_once(uint32_t *counter, uint32_t amount)
{
    return __shfl_sync(~0u, IS_FIRST_LANE ? atomicAdd(counter, amount) : 0, 0);
}

WARP_FUNCTION int32_t add_byte(int32_t sum, uint32_t word, int byte)
{
    return __dp4a((int)word, 1 << 8 * byte, sum);
}

WARP_FUNCTION uint32_t append_sign(uint32_t bits, int32_t value)
{
    return __funnelshift_l((uint32_t)value, bits, 1);
}

/* Between warps that run at the same time. */
WARP_FUNCTION void publish(uint64_t *word, uint64_t value)
{
    *(volatile uint64_t *)word = value;
}

WARP_FUNCTION uint64_t await_bits(const uint64_t *word, uint64_t mask, uint64_t bits)
{
    uint64_t value;
    while (((value = *(const volatile uint64_t *)word) & mask) != bits)
        __nanosleep(500);
    return value;
}

#define MAX_OF_3 __vimax3_s32
#define MAX_OF_3_AND_0 __vimax3_s32_relu
#define ADD_THEN_MAX __viaddmax_s32

#else

#define WARP_FUNCTION static inline
#define UNROLLED(times)

enum { LANES_HELD = SW_GPU_WARP };
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is declared here */
#define EACH_LANE(lane) for (unsigned lane = SW_GPU_WARP; lane-- > 0;)
#define OWN(states, lane) (&(states)[lane])
#define FROM_LANE_BEFORE(own, lane, field) ((own) - ((lane) > 0))->field
#define IS_FIRST_LANE true
#define SYNC_LANES() ((void)0)

WARP_FUNCTION uint64_t highest_of_lanes(uint64_t so_far, uint64_t value)
{
    return so_far > value ? so_far : value;
}

WARP_FUNCTION uint32_t add_once(uint32_t *counter, uint32_t amount)
{
    return (*counter += amount) - amount;
}

WARP_FUNCTION int32_t add_byte(int32_t sum, uint32_t word, int byte)
{
    return sum + (int8_t)(word >> 8 * byte);
}

WARP_FUNCTION uint32_t append_sign(uint32_t bits, int32_t value)
{
    return bits << 1 | (value < 0);
}

WARP_FUNCTION void publish(uint64_t *word, uint64_t value)
{
    *word = value;
}

/* Warps run one after another, so a wait would never end. */
WARP_FUNCTION uint64_t await_bits(const uint64_t *word, uint64_t mask, uint64_t bits)
{
    if ((*word & mask) != bits)
        __builtin_trap();
    return *word;
}

WARP_FUNCTION int32_t max_of_2(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

#define MAX_OF_3(a, b, c) max_of_2(max_of_2(a, b), c)
#define MAX_OF_3_AND_0(a, b, c) max_of_2(MAX_OF_3(a, b, c), 0)
#define ADD_THEN_MAX(a, b, c) max_of_2((a) + (b), c)

#endif
