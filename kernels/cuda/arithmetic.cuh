/* The two forms of "two scores in one register". In both, zero is all zero bits and scores that
 * are not negative order as integers do, so masks and the final maxima are common code. */
#ifndef SW_KERNELS_CUDA_ARITHMETIC_CUH
#define SW_KERNELS_CUDA_ARITHMETIC_CUH

#include <cuda_fp16.h>

#include "kernels/cuda/abi.h"

/* int16, on the DPX instructions. Sums wrap, but `never` turns any score from 0 up negative. */
struct Dpx {
    static constexpr unsigned never = 0x80008000u;

    static __device__ unsigned encode(int score)
    {
        return max(score, SW_GPU_NEVER) & 0xffff;
    }
    static __device__ int decode(unsigned bits)
    {
        return bits;
    }
    static __device__ unsigned add(unsigned a, unsigned b)
    {
        return __vadd2(a, b);
    }
    static __device__ unsigned max3(unsigned a, unsigned b, unsigned c)
    {
        return __vimax3_s16x2(a, b, c);
    }
    /* The next two must return at least 0, or a later `never` would wrap. */
    static __device__ unsigned max3_killable(unsigned a, unsigned b, unsigned c)
    {
        return __vimax3_s16x2_relu(a, b, c);
    }
    static __device__ unsigned add_max_killable(unsigned a, unsigned b, unsigned c)
    {
        return __viaddmax_s16x2_relu(a, b, c);
    }
    /* max(a + b, c, 0) */
    static __device__ unsigned add_max_relu(unsigned a, unsigned b, unsigned c)
    {
        return __viaddmax_s16x2_relu(a, b, c);
    }
    /* max(a, b, c, 0), where c came from add_max_killable() or is 0 */
    static __device__ unsigned max3_relu(unsigned a, unsigned b, unsigned c)
    {
        return __vimax3_s16x2(a, b, c);
    }
};

/* fp16, exact up to 2048, for cards that emulate DPX. A score that has grown to infinity meets
 * `never` as a NaN, which the maxima drop. */
struct Half2 {
    static constexpr unsigned never = 0xfc00fc00u;

    static __device__ unsigned encode(int score)
    {
        return score <= SW_GPU_NEVER ? never & 0xffff : __half_as_ushort(__int2half_rn(score));
    }
    static __device__ int decode(unsigned bits)
    {
        return min(__half2int_rn(__ushort_as_half(bits)), INT16_MAX);
    }
    static __device__ unsigned add(unsigned a, unsigned b)
    {
        return bits(__hadd2(halves(a), halves(b)));
    }
    static __device__ unsigned max3(unsigned a, unsigned b, unsigned c)
    {
        return max2(max2(a, b), c);
    }
    static __device__ unsigned max3_killable(unsigned a, unsigned b, unsigned c)
    {
        return max3(a, b, c);
    }
    static __device__ unsigned add_max_killable(unsigned a, unsigned b, unsigned c)
    {
        return max2(add(a, b), c);
    }
    static __device__ unsigned add_max_relu(unsigned a, unsigned b, unsigned c)
    {
        return max3(add(a, b), c, 0);
    }
    static __device__ unsigned max3_relu(unsigned a, unsigned b, unsigned c)
    {
        return max2(max3(a, b, c), 0);
    }

  private:
    static __device__ __half2 halves(unsigned x)
    {
        return reinterpret_cast<__half2 &>(x);
    }
    static __device__ unsigned bits(__half2 x)
    {
        return reinterpret_cast<unsigned &>(x);
    }
    static __device__ unsigned max2(unsigned a, unsigned b)
    {
#if __CUDA_ARCH__ >= 800
        return bits(__hmax2(halves(a), halves(b)));
#else
        const float2 x = __half22float2(halves(a)), y = __half22float2(halves(b));
        return bits(__floats2half2_rn(fmaxf(x.x, y.x), fmaxf(x.y, y.y)));
#endif
    }
};

#endif
