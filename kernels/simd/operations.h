/* The operations that the kernels are written in. A file for one instruction set defines `vec` and
 * TARGET, includes the kernels, and defines these. TARGET marks the only functions that may use the
 * set, so the build needs no special flags. Every `width` and `bytes` is a constant
 * once inlined. */
#pragma once

#include "kernels/kernel_set.h"

#define INLINE static inline __attribute__((always_inline)) TARGET

/* Each copy of a loop's body gets its own checks from AddressSanitizer. Unrolled, the kernels take
 * six times as long to compile with it, and run no faster. */
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define UNROLLED
#define UNROLLED_TWICE
#endif
#endif
#ifndef UNROLLED
#define UNROLLED _Pragma("GCC unroll 8")
#define UNROLLED_TWICE _Pragma("GCC unroll 2")
#endif

INLINE vec splat(unsigned width, int32_t value);

/* Wraps. */
INLINE vec add(unsigned width, vec a, vec b);

/* Signed. */
INLINE vec max(unsigned width, vec a, vec b);

/* Of bytes without a sign. */
INLINE vec max_bytes(vec a, vec b);

/* a - cost, or 0 if that is negative. Both are at least 0, or bytes without a sign. */
INLINE vec sub_sat(unsigned width, vec a, vec cost);

INLINE bool same(vec a, vec b);

/* Move every byte up, with zeros coming in. `bytes` is a power of two, up to half a vector. */
INLINE vec shift_up(vec a, unsigned bytes);

INLINE vec cost_of(unsigned width, int64_t cost)
{
    return splat(width, sw_lane_clamp(width, cost));
}
