/* The two recurrences, on one thread's rows of two queries, two columns at a time. */
#ifndef SW_KERNELS_CUDA_STRIP_CUH
#define SW_KERNELS_CUDA_STRIP_CUH

#include "kernels/cuda/abi.h"

constexpr int ROWS = SW_GPU_LANE_ROWS;

/* Eight neighbouring lanes read 128 contiguous bytes of a tile, so no load has a bank conflict. */
constexpr int TILE_GROUP = 8;

/* The scores of four rows come in one load, from a shared-memory address. Written in C++, it is
 * split into four. */
__device__ __forceinline__ unsigned row_score(unsigned scores, int r)
{
    uint4 four;
    asm("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
        : "=r"(four.x), "=r"(four.y), "=r"(four.z), "=r"(four.w)
        : "r"(scores + r / 4 * TILE_GROUP * (int)sizeof four));
    return r % 4 == 0 ? four.x : r % 4 == 1 ? four.y : r % 4 == 2 ? four.z : four.w;
}

template <class Form> __device__ unsigned both_halves(int score)
{
    return Form::encode(score) * 0x10001u;
}

/* In both strips, a pair of separator columns replaces the gap costs by `never`. That empties the
 * strip, so the next subject follows at once, with no branch and no drain of the wavefront. */

template <class Form> struct ExactStrip {
    unsigned h[ROWS] = {}, left[ROWS] = {}, best = 0;
    const unsigned open, extend;

    __device__ ExactStrip(const sw_gpu_launch &launch)
        : open(both_halves<Form>(-launch.gap_open - launch.gap_extend)),
          extend(both_halves<Form>(-launch.gap_extend))
    {
    }

    /* Returns the gap state that leaves the last row. */
    template <int ODD>
    __device__ __forceinline__ unsigned column(unsigned scores, unsigned corner, unsigned up,
                                               bool separator)
    {
        const unsigned opening = !ODD && separator ? Form::never : open;
        const unsigned extending = !ODD && separator ? Form::never : extend;
        unsigned held = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const unsigned match = Form::add(corner, row_score(scores, r));
            corner = h[r];
            h[r] = Form::max3_relu(match, up, left[r]);
            const unsigned opened = Form::add(h[r], opening);
            up = Form::add_max_killable(up, extending, opened);
            left[r] = Form::add_max_killable(left[r], extending, opened);
            /* This second use of `match` keeps ptxas from moving its add to the busy ALU pipe. */
            if (r & 1)
                best = Form::max3(best, held, match);
            held = match;
        }
        return up;
    }
};

template <class Form> struct BoundStrip {
    unsigned h[ROWS] = {}, left[ROWS] = {}, best = 0;
    const unsigned open, extend_twice;

    __device__ BoundStrip(const sw_gpu_launch &launch)
        : open(both_halves<Form>(-launch.gap_open)),
          extend_twice(both_halves<Form>(-2 * launch.gap_extend))
    {
    }

    template <int ODD>
    __device__ __forceinline__ unsigned column(unsigned scores, unsigned corner, unsigned up,
                                               bool separator)
    {
        const unsigned opening = ODD && separator ? Form::never : open;
        const unsigned extending = separator ? Form::never : extend_twice;
        unsigned held = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const unsigned match = Form::add(corner, row_score(scores, r));
            corner = h[r];
            up = Form::max3_killable(match, up, left[r]);
            h[r] = Form::add_max_relu(up, opening, match);
            if ((r + ODD) & 1)
                up = Form::add(up, extending);
            left[r] = up;
            if (ODD && (r + 1) % (2 * SW_GPU_SAMPLE_ROWS) == 0)
                best = Form::max3(best, held, up);
            else if (ODD && (r + 1) % SW_GPU_SAMPLE_ROWS == 0)
                held = up;
        }
        return up;
    }
};

#endif
