/* The three scans' recurrences, and the arithmetic that they run in. A strip is one thread's rows
 * of two queries, which it advances a column at a time. docs/search.md shows why no scan loses a
 * hit. */
#pragma once

#include <cuda_fp16.h>

#include "kernels/cuda/abi.h"

/* A form is a way to hold two scores in one register. Scores that are not negative order as
 * integers do, so masks and the final maxima are common code. These forms hold the scores
 * themselves, and those of odds.cuh their odds. */
struct ScoreForm {
    static constexpr unsigned ZERO = 0;
    static constexpr bool REACHES_INFINITY = false;
};

/* int16, on the DPX instructions. Sums wrap. */
struct Dpx : ScoreForm {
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
    /* As max3(), but at least 0, so that repeated gap costs cannot make a sum wrap. */
    static __device__ unsigned max3_floored(unsigned a, unsigned b, unsigned c)
    {
        return __vimax3_s16x2_relu(a, b, c);
    }
    /* max(a + b, c, 0) */
    static __device__ unsigned add_max_relu(unsigned a, unsigned b, unsigned c)
    {
        return __viaddmax_s16x2_relu(a, b, c);
    }
};

/* fp16, for cards that only emulate DPX. A point is 1/2048, so sums are exact from 0 to 1, and the
 * adder clamps them to that range. */
template <bool HAS_MAX> struct HalfForm : ScoreForm {
    static constexpr int ROWS_A_WORD = 1;
    static constexpr float TOP = 2048;
    static __device__ unsigned pack(int score, bool, int, int half)
    {
        return encode(score) << 16 * half;
    }
    static __device__ unsigned encode(int score)
    {
        return __half_as_ushort(__float2half_rn(score / TOP));
    }
    static __device__ int decode(unsigned bits)
    {
        return __half2float(__ushort_as_half(bits)) * TOP;
    }
    static __device__ unsigned add(unsigned a, unsigned b)
    {
        return bits(__hadd2_sat(halves(a), halves(b)));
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
        return max2(add(a, b), c);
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
    /* On Turing, __hmax2() converts to float and back, which takes many times as long. */
    static __device__ unsigned max2(unsigned a, unsigned b)
    {
        if constexpr (HAS_MAX)
            return bits(__hmax2(halves(a), halves(b)));
        const unsigned greater = __hgt2_mask(halves(a), halves(b));
        return (a & greater) | (b & ~greater);
    }
};

using Half2 = HalfForm<true>;
using TuringHalf2 = HalfForm<false>;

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

/* The exact scan: Gotoh's recurrence. */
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
            const unsigned opened = Form::add(h[r], open);
            up = Form::add_max_relu(up, extend, opened);
            left[r] = Form::add_max_relu(left[r], extend, opened);
            /* This second use of `match` keeps ptxas from moving its add to the busy ALU pipe. */
            if (r & 1)
                best = Form::max3(best, held, match);
            held = match;
        }
        return up;
    }
};

/* The bound scan: one gap state for both directions. */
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
        const int sample_rows = SW_GPU_SAMPLE_ROWS(OPEN, EXTEND);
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

/* The coarse scan's form. A score is the high byte of its half, and the low byte is a fraction. A
 * word of the tile holds two rows: an odd one where it is needed, and the even one before it in the
 * fractions. Whichever is added, the other puts a small error in the sum, and each lane adds back
 * the most that these errors can have taken away. */
struct Bytes : ScoreForm {
    static constexpr int ROWS_A_WORD = 2, BLOCK = 4, ONE = 256;
    static constexpr int LOWEST = -4, BETWEEN_SUBJECTS = -120;
    static constexpr int BLOCK_OFFSET = (BLOCK - 1) * SW_GPU_COARSE_EXTEND;
    /* A low half gets an error in two rows of a block. A high one gets it in all, and the low half
     * may borrow from it. */
    static constexpr int LOW_ERROR =
        ROWS / BLOCK * (BLOCK_OFFSET - 2 * LOWEST - SW_GPU_COARSE_EXTEND);
    static constexpr int HIGH_ERROR = ROWS / BLOCK * (BLOCK - 4 * LOWEST);
    static_assert(HIGH_ERROR < ONE, "the slack allows for less than one");

    /* The rows of a block are offset by one extension each, so gaps within it need no charge. */
    static __device__ unsigned pack(int score, bool clears, int row, int half)
    {
        const int adjusted = max(score, clears ? BETWEEN_SUBJECTS : LOWEST) +
                             (row % BLOCK ? SW_GPU_COARSE_EXTEND : -BLOCK_OFFSET);
        return unsigned(adjusted) << (16 * half + 8 * (row % ROWS_A_WORD));
    }
    static __device__ int decode(unsigned bits)
    {
        return max(int(bits + HIGH_ERROR) / ONE - 1, 0);
    }
    static __device__ unsigned both(int fractions)
    {
        return Dpx::encode(fractions) * 0x10001u;
    }
};

/* The same without the offsets, for the bound scan's recurrence. Its errors are no larger. */
struct PlainBytes : Bytes {
    static __device__ unsigned pack(int score, bool clears, int row, int half)
    {
        return unsigned(max(score, clears ? BETWEEN_SUBJECTS : LOWEST))
               << (16 * half + 8 * (row % ROWS_A_WORD));
    }
    static __device__ int decode(unsigned bits)
    {
        return int(bits + HIGH_ERROR) / ONE;
    }
};

/* The coarse scan for DNA, where blocks of rows would let most pairs pass: the bound scan, in
 * PlainBytes. */
template <class, int GAP_OPEN, int GAP_EXTEND> struct ByteBoundStrip {
    unsigned h[ROWS] = {}, left[ROWS] = {}, best = 0;
    const unsigned unit;

    __device__ ByteBoundStrip(const sw_gpu_launch &launch) : unit(launch.unit)
    {
    }

    __device__ void next_step()
    {
    }

    __device__ void next_subject(unsigned halves)
    {
        best &= ~halves;
    }

    template <int ODD, class Scores>
    __device__ __forceinline__ unsigned column(Scores scores, unsigned corner, unsigned up)
    {
        const int sample_rows = SW_GPU_SAMPLE_ROWS(GAP_OPEN, GAP_EXTEND);
        const unsigned errors = Bytes::HIGH_ERROR << 16 | Bytes::LOW_ERROR;
        corner += errors;
        unsigned held = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const unsigned word = scores.word(r / 2);
            const unsigned match = r % 2 ? Dpx::add(corner, word) : word * unit + corner;
            corner = h[r];
            up = Dpx::max3_floored(match, up, left[r]);
            h[r] = Dpx::add_max_relu(up, Bytes::both(-GAP_OPEN * Bytes::ONE), match);
            if ((r + ODD) & 1)
                up = Dpx::add(up, Bytes::both(-2 * GAP_EXTEND * Bytes::ONE));
            left[r] = up;
            if (ODD && (r + 1) % (2 * sample_rows) == 0)
                best = Dpx::max3(best, held, up);
            else if (ODD && (r + 1) % sample_rows == 0)
                held = up;
        }
        return Dpx::add(up, errors);
    }
};

/* The coarse scan: one gap state for each block of rows. Its form is Bytes. */
template <class, int GAP_OPEN, int GAP_EXTEND> struct CoarseStrip {
    static constexpr int BLOCK = Bytes::BLOCK, ONE = Bytes::ONE;
    static constexpr int OPEN = GAP_OPEN * ONE, EXTEND = GAP_EXTEND * ONE;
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

    /* The separators clear H, and this clears the gap states. */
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
        corner += Bytes::HIGH_ERROR << 16 | Bytes::LOW_ERROR;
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
            const int down = -BLOCK * EXTEND + (b == 0 ? Bytes::HIGH_ERROR : 0);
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
