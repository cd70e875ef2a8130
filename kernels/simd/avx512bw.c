/* The kernels for AVX-512BW. */
#include "kernels/kernel_set.h"

#ifdef __x86_64__
#define TARGET __attribute__((target("avx512bw")))

#include "kernels/simd/avx512.h"

static bool runs_here(void)
{
    return __builtin_cpu_supports("avx512bw");
}

const sw_isa sw_isa_avx512bw = {runs_here, sizeof(vec), 2, inter_sequence, striped, extend_words};
#endif
