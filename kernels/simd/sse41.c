/* The kernels for SSE4.1. */
#include "kernels/kernel_set.h"

#ifdef __x86_64__
#include <immintrin.h>

typedef __m128i vec;
#define TARGET __attribute__((target("sse4.1")))
#define X86(name) _mm_##name

#include "kernels/simd/x86.h"

INLINE vec repeat_16(const uint8_t *bytes)
{
    return _mm_loadu_si128((const __m128i *)bytes);
}

INLINE bool same(vec a, vec b)
{
    return _mm_testz_si128(a ^ b, a ^ b);
}

INLINE vec shift_up(vec a, unsigned bytes)
{
    return bytes == 1   ? _mm_slli_si128(a, 1)
           : bytes == 2 ? _mm_slli_si128(a, 2)
           : bytes == 4 ? _mm_slli_si128(a, 4)
                        : _mm_slli_si128(a, 8);
}

static bool runs_here(void)
{
    return __builtin_cpu_supports("sse4.1");
}

const sw_isa sw_isa_sse41 = {runs_here, sizeof(vec), 2, inter_sequence, striped, extend_words};
#endif
