/* The kernels for AVX2. */
#include "kernels/kernel_set.h"

#ifdef __x86_64__
#include <immintrin.h>

typedef __m256i vec;
#define TARGET __attribute__((target("avx2")))
#define X86(name) _mm256_##name

#include "kernels/simd/x86.h"

INLINE vec repeat_16(const uint8_t *bytes)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)bytes));
}

INLINE bool same(vec a, vec b)
{
    return _mm256_testz_si256(a ^ b, a ^ b);
}

INLINE vec shift_up(vec a, unsigned bytes)
{
    const vec by_16 = _mm256_permute2x128_si256(a, a, 0x08);
    return bytes == 1   ? _mm256_alignr_epi8(a, by_16, 15)
           : bytes == 2 ? _mm256_alignr_epi8(a, by_16, 14)
           : bytes == 4 ? _mm256_alignr_epi8(a, by_16, 12)
           : bytes == 8 ? _mm256_alignr_epi8(a, by_16, 8)
                        : by_16;
}

static bool runs_here(void)
{
    return __builtin_cpu_supports("avx2");
}

const sw_isa sw_isa_avx2 = {runs_here, sizeof(vec), 2, inter_sequence, striped, extend_words};
#endif
