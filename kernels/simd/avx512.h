/* The operations of both AVX-512 sets. */
#ifndef SW_KERNELS_SIMD_AVX512_H
#define SW_KERNELS_SIMD_AVX512_H

#include <immintrin.h>

typedef __m512i vec;
#define X86(name) _mm512_##name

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

#endif
