/* The kernels for AVX-512 with VBMI, which looks a score up in one instruction. */
#include "kernels/kernel_set.h"

#ifdef __x86_64__
#define TARGET __attribute__((target("avx512bw,avx512vbmi")))
#define HAS_LOOK_UP

#include "kernels/simd/avx512.h"

/* An index has six bits, and NO_CODE sets the sixth. */
INLINE vec look_up(const uint8_t *table, vec codes)
{
    return _mm512_permutexvar_epi8(
        codes, _mm512_zextsi256_si512(_mm256_loadu_si256((const __m256i *)table)));
}

static bool runs_here(void)
{
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi");
}

const sw_isa sw_isa_avx512vbmi = {runs_here, sizeof(vec), 6, inter_sequence, striped, extend_words};
#endif
