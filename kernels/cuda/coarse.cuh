/* The coarse bound, for scores like BLOSUM62's. docs/search.md shows why it loses no hit. */
#ifndef SW_KERNELS_CUDA_COARSE_CUH
#define SW_KERNELS_CUDA_COARSE_CUH

#include "kernels/cuda/arithmetic.cuh"
#include "kernels/cuda/strip.cuh"

/* A score is the high byte of its half, and the low byte is a fraction. A word of the tile holds
 * two rows: an odd one where it is needed, and the even one before it in the fractions. Whichever
 * is added, the other blurs the sum, and each lane gives back the most that this can have cost. */
struct Bytes {
    static constexpr int ROWS_A_WORD = 2, BLOCK = 4, ONE = 256;
    static constexpr int LOWEST = -4, BETWEEN_SUBJECTS = -120;
    static constexpr int TILT = (BLOCK - 1) * SW_GPU_COARSE_EXTEND;
    /* A low half is blurred in two rows of a block. A high one is in all, and lends to the low. */
    static constexpr int LOW_BLUR = ROWS / BLOCK * (TILT - 2 * LOWEST - SW_GPU_COARSE_EXTEND);
    static constexpr int HIGH_BLUR = ROWS / BLOCK * (BLOCK - 4 * LOWEST);
    static_assert(HIGH_BLUR < ONE, "the slack allows for less than one");

    /* The rows of a block are tilted by one extension each, so gaps within it need no charge. */
    static __device__ unsigned pack(int score, bool wipes, int row, int half)
    {
        const int tilted = max(score, wipes ? BETWEEN_SUBJECTS : LOWEST) +
                           (row % BLOCK ? SW_GPU_COARSE_EXTEND : -TILT);
        return unsigned(tilted) << (16 * half + 8 * (row % ROWS_A_WORD));
    }
    static __device__ int decode(unsigned bits)
    {
        return max(int(bits + HIGH_BLUR) / ONE - 1, 0);
    }
    static __device__ unsigned both(int fractions)
    {
        return Dpx::encode(fractions) * 0x10001u;
    }
};

/* One gap state for each block of rows. */
struct CoarseStrip {
    static constexpr int BLOCK = Bytes::BLOCK, ONE = Bytes::ONE;
    static constexpr int OPEN = SW_GPU_COARSE_OPEN * ONE, EXTEND = SW_GPU_COARSE_EXTEND * ONE;
    unsigned h[ROWS] = {}, left[ROWS / BLOCK] = {}, best = 0, even_extend;
    const unsigned unit;

    /* The compiler must not know the unit: it would shift and add on the busy ALU pipe. */
    __device__ CoarseStrip(const sw_gpu_launch &launch) : unit(launch.unit)
    {
    }

    __device__ void next_step()
    {
        even_extend = Bytes::both(-EXTEND);
    }

    /* The separators wipe out H, and this the gap states. */
    __device__ void next_subject(unsigned halves)
    {
        best &= ~halves;
        even_extend =
            (even_extend & ~halves) | (Bytes::both(Bytes::BETWEEN_SUBJECTS * ONE) & halves);
    }

    template <int ODD, class Scores>
    __device__ __forceinline__ unsigned column(Scores scores, unsigned corner, unsigned up)
    {
        const unsigned open = Bytes::both(-OPEN);
        corner += Bytes::HIGH_BLUR << 16 | Bytes::LOW_BLUR;
        unsigned held = 0;
#pragma unroll
        for (int b = 0; b < ROWS / BLOCK; b++) {
            unsigned match[BLOCK], *cells = h + b * BLOCK;
#pragma unroll
            for (int k = 0; k < BLOCK; k++) {
                const unsigned word = scores.word((b * BLOCK + k) / 2);
                match[k] = k % 2 ? Dpx::add(corner, word) : word * unit + corner;
                corner = cells[k];
            }
            const int down = -BLOCK * EXTEND + (b == 0 ? Bytes::HIGH_BLUR : 0);
            const unsigned entering = __viaddmax_s16x2(up, Bytes::both(down), left[b]);
            const unsigned halfway = Dpx::max3(entering, match[0], match[1]);
            up = Dpx::max3_floored(halfway, match[2], match[3]);
            cells[0] = Dpx::add_max_relu(entering, open, match[0]);
            cells[1] = Dpx::add_max_relu(halfway, open, match[1]);
            cells[2] = Dpx::add_max_relu(halfway, open, match[2]);
            cells[3] = Dpx::add_max_relu(up, open, match[3]);
            left[b] = Dpx::add(up, ODD ? Bytes::both(-EXTEND) : even_extend);
            if (ODD && b % 2)
                best = Dpx::max3(best, held, up);
            held = up;
        }
        return up;
    }
};

#endif
