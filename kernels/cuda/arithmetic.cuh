/* The two forms of "two scores in one register". In both, zero is all zero bits and scores that
 * are not negative order as integers do, so masks and the final maxima are common code. */
#ifndef SW_KERNELS_CUDA_ARITHMETIC_CUH
#define SW_KERNELS_CUDA_ARITHMETIC_CUH

#include <cuda_fp16.h>

#include "kernels/cuda/abi.h"

/* int16, on the DPX instructions. Sums wrap. */
struct Dpx {
    static constexpr int ROWS_A_WORD = 1;
    static __device__ unsigned pack(int score, bool, int, int half)
    {
        return encode(score) << 16 * half;
    }
    static __device__ unsigned encode(int score)
    {
        return score & 0xffff;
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
    /* As max3(), but kept from sinking, step by step, until a sum wraps. */
    static __device__ unsigned max3_floored(unsigned a, unsigned b, unsigned c)
    {
        return __vimax3_s16x2_relu(a, b, c);
    }
    /* max(a + b, c, 0) */
    static __device__ unsigned add_max_relu(unsigned a, unsigned b, unsigned c)
    {
        return __viaddmax_s16x2_relu(a, b, c);
    }
    /* The next two make max(a + b, c + d, 0) together. Each form clamps where that is free. */
    static __device__ unsigned add_max_or_relu(unsigned a, unsigned b, unsigned c)
    {
        return add_max_relu(a, b, c);
    }
    static __device__ unsigned add_or_relu(unsigned a, unsigned b)
    {
        return add(a, b);
    }
};

/* fp16, exact up to 2048, for cards that only emulate DPX. */
struct Half2 {
    static constexpr int ROWS_A_WORD = 1;
    static __device__ unsigned pack(int score, bool, int, int half)
    {
        return encode(score) << 16 * half;
    }
    static __device__ unsigned encode(int score)
    {
        const unsigned minus_infinity = 0xfc00;
        return score == SW_GPU_NEVER ? minus_infinity : __half_as_ushort(__int2half_rn(score));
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
    static __device__ unsigned max3_floored(unsigned a, unsigned b, unsigned c)
    {
        return max3(a, b, c);
    }
    static __device__ unsigned add_max_relu(unsigned a, unsigned b, unsigned c)
    {
        return max2(add_or_relu(a, b), c);
    }
    static __device__ unsigned add_max_or_relu(unsigned a, unsigned b, unsigned c)
    {
        return max2(add(a, b), c);
    }
    static __device__ unsigned add_or_relu(unsigned a, unsigned b)
    {
#if __CUDA_ARCH__ >= 800
        return bits(__hfma2_relu(halves(a), __float2half2_rn(1), halves(b)));
#else
        return max2(add(a, b), 0);
#endif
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
    /* A score that has grown to infinity meets padding as a NaN, which this drops. */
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
