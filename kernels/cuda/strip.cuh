/* The two recurrences, on one thread's rows of two queries, two columns at a time. */
#ifndef SW_KERNELS_CUDA_STRIP_CUH
#define SW_KERNELS_CUDA_STRIP_CUH

#include "kernels/cuda/abi.h"

constexpr int ROWS = SW_GPU_LANE_ROWS;

/* Eight neighbouring lanes read 128 contiguous bytes of a tile, so no load has a bank conflict. */
constexpr int TILE_GROUP = 8;

/* A lane's part of the tile for one letter, by its address in shared memory. */
struct OneLetter {
    unsigned address;

    /* Four words come in one load. Written in C++, it is split into four. */
    __device__ __forceinline__ unsigned word(int w) const
    {
        uint4 four;
        asm("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
            : "=r"(four.x), "=r"(four.y), "=r"(four.z), "=r"(four.w)
            : "r"(address + w / 4 * TILE_GROUP * (int)sizeof four));
        return w % 4 == 0 ? four.x : w % 4 == 1 ? four.y : w % 4 == 2 ? four.z : four.w;
    }
};

/* A tile with only low halves, against one letter in each half. */
struct TwoLetters {
    OneLetter low, high;
    unsigned shift; /* 1 << 16 */

    __device__ __forceinline__ unsigned word(int w) const
    {
        return high.word(w) * shift + low.word(w);
    }
};

/* A strip's OPEN and EXTEND are its gap costs, or 0 to take those of the launch. The strips are
 * short of register reads, and a DPX instruction's only other operand is an immediate. */
template <class Form> __device__ unsigned gap_cost(int fixed, int given)
{
    return Form::encode(fixed ? -fixed : given) * 0x10001u;
}

template <class Form, int OPEN, int EXTEND> struct ExactStrip {
    unsigned h[ROWS] = {}, left[ROWS] = {}, best = 0;
    const unsigned open, extend;

    __device__ ExactStrip(const sw_gpu_launch &launch)
        : open(gap_cost<Form>(OPEN + EXTEND, launch.scan_open)),
          extend(gap_cost<Form>(EXTEND, launch.scan_extend))
    {
    }

    __device__ void next_step()
    {
    }

    __device__ void next_subject(unsigned)
    {
        best = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            h[r] = left[r] = 0;
    }

    /* Returns the gap state that leaves the last row. */
    template <int ODD>
    __device__ __forceinline__ unsigned column(OneLetter scores, unsigned corner, unsigned up)
    {
        unsigned held = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const unsigned match = Form::add(corner, scores.word(r));
            corner = h[r];
            h[r] = Form::max3(match, up, left[r]);
            const unsigned opened = Form::add_or_relu(h[r], open);
            up = Form::add_max_or_relu(up, extend, opened);
            left[r] = Form::add_max_or_relu(left[r], extend, opened);
            /* This second use of `match` keeps ptxas from moving its add to the busy ALU pipe. */
            if (r & 1)
                best = Form::max3(best, held, match);
            held = match;
        }
        return up;
    }
};

template <class Form, int OPEN, int EXTEND> struct BoundStrip {
    unsigned h[ROWS] = {}, left[ROWS] = {}, best = 0;
    const unsigned open, extend_twice;

    __device__ BoundStrip(const sw_gpu_launch &launch)
        : open(gap_cost<Form>(OPEN, launch.scan_open)),
          extend_twice(gap_cost<Form>(2 * EXTEND, launch.scan_extend))
    {
    }

    __device__ void next_step()
    {
    }

    /* What the last subject leaves in the strip can only raise the next one's bound. */
    __device__ void next_subject(unsigned)
    {
        best = 0;
    }

    template <int ODD>
    __device__ __forceinline__ unsigned column(OneLetter scores, unsigned corner, unsigned up)
    {
        const int sample_rows = sw_gpu_sample_rows(OPEN, EXTEND);
        unsigned held = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const unsigned match = Form::add(corner, scores.word(r));
            corner = h[r];
            up = Form::max3_floored(match, up, left[r]);
            h[r] = Form::add_max_relu(up, open, match);
            if ((r + ODD) & 1)
                up = Form::add(up, extend_twice);
            left[r] = up;
            if (ODD && (r + 1) % (2 * sample_rows) == 0)
                best = Form::max3(best, held, up);
            else if (ODD && (r + 1) % sample_rows == 0)
                held = up;
        }
        return up;
    }
};

#endif
