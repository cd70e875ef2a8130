/* The operations of both AVX-512 sets. */
#pragma once

#include <immintrin.h>

typedef __m512i vec;
#define X86(name) _mm512_##name
#define HAS_HIGHER_BY_BLEND

/* The striped kernel's maximum, for where its latency does not matter. Intel takes maxima of this
 * size on one port only, and compares on another. */
static inline __attribute__((always_inline)) TARGET vec higher_by_blend(unsigned width, vec a,
                                                                        vec b)
{
    return width == 1   ? _mm512_mask_blend_epi8(_mm512_cmpgt_epu8_mask(b, a), a, b)
           : width == 2 ? _mm512_mask_blend_epi16(_mm512_cmpgt_epi16_mask(b, a), a, b)
                        : _mm512_max_epi32(a, b);
}

#include "kernels/simd/x86.h"

INLINE vec repeat_16(const uint8_t *bytes)
{
    return _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)bytes));
}

INLINE bool same(vec a, vec b)
{
    return _mm512_cmpeq_epi32_mask(a, b) == 0xFFFF;
}

INLINE vec shift_up(vec a, unsigned bytes)
{
    const vec zero = _mm512_setzero_si512(), by_16 = _mm512_alignr_epi32(a, zero, 12);
    return bytes == 1    ? _mm512_alignr_epi8(a, by_16, 15)
           : bytes == 2  ? _mm512_alignr_epi8(a, by_16, 14)
           : bytes == 4  ? _mm512_alignr_epi32(a, zero, 15)
           : bytes == 8  ? _mm512_alignr_epi32(a, zero, 14)
           : bytes == 16 ? by_16
                         : _mm512_alignr_epi32(a, zero, 8);
}
