/* The bound and the coarse scan for cards without DPX. A cell holds its odds, 4 to the power of its
 * score. Adding a score and taking the maximum with a gap is then one multiply-add, as a sum is
 * never below its terms. docs/search.md shows why no hit is lost. */
#pragma once

#include "kernels/cuda/recurrences.cuh"

/* In a bfloat16, one point of score is 256 in the bits. */
constexpr int POINT = 256;

__host__ __device__ constexpr unsigned odds_bits(int score)
{
    return 0x3f80 + score * POINT;
}

__host__ __device__ constexpr unsigned in_both_halves(unsigned bits)
{
    return bits * 0x10001u;
}

/* Two positive numbers, in the arithmetic of Ampere and later cards. */
struct Bfloat2 {
    unsigned bits;

    Bfloat2() = default;
    __device__ Bfloat2(unsigned bits) : bits(bits)
    {
    }
    __device__ operator unsigned() const
    {
        return bits;
    }
    /* It may come out slightly larger, and must be finite. */
    static __device__ Bfloat2 at_least(unsigned bits)
    {
        return bits;
    }
    __device__ Bfloat2 times_plus(Bfloat2 factor, Bfloat2 term) const
    {
        unsigned sum;
        asm("fma.rn.bf16x2 %0, %1, %2, %3;"
            : "=r"(sum)
            : "r"(bits), "r"(factor.bits), "r"(term.bits));
        return sum;
    }
    __device__ Bfloat2 max(Bfloat2 other) const
    {
        unsigned greater;
        asm("max.bf16x2 %0, %1, %2;" : "=r"(greater) : "r"(bits), "r"(other.bits));
        return greater;
    }
};

/* The same for Turing, which has no bfloat16 arithmetic. A bfloat16 is the top of a float. */
struct Float2 {
    float low, high;

    Float2() = default;
    __device__ Float2(float low, float high) : low(low), high(high)
    {
    }
    __device__ Float2(unsigned bits) : Float2(at_least(bits).low, __uint_as_float(bits & ~0xffffu))
    {
    }
    __device__ operator unsigned() const
    {
        return __byte_perm(__float_as_uint(low), __float_as_uint(high), 0x7632);
    }
    static __device__ Float2 at_least(unsigned bits)
    {
        return {__uint_as_float(bits << 16), __uint_as_float(bits)};
    }
    __device__ Float2 times_plus(Float2 factor, Float2 term) const
    {
        return {fmaf(low, factor.low, term.low), fmaf(high, factor.high, term.high)};
    }
    __device__ Float2 max(Float2 other) const
    {
        return {fmaxf(low, other.low), fmaxf(high, other.high)};
    }
};

/* The bound scan's form. All odds are scaled so that a score of 0 is near the least number. */
template <class TwoNumbers> struct Odds {
    using Pair = TwoNumbers;
    static constexpr int ROWS_A_WORD = 1;
    static constexpr int LEAST = -60; /* no factor may be 0, which would make a NaN of infinity */
    static constexpr unsigned ZERO = in_both_halves(odds_bits(-62));
    static constexpr bool REACHES_INFINITY = true;

    static __device__ unsigned pack(int score, bool, int, int half)
    {
        return odds_bits(max(score, LEAST)) << 16 * half;
    }
    static __device__ int decode(unsigned bits)
    {
        return max(int(bits) - int(ZERO & 0xffff), 0) / POINT;
    }
    static __device__ unsigned factor(int score)
    {
        return in_both_halves(odds_bits(max(score, LEAST)));
    }
    /* 0xffff for each. */
    static __device__ unsigned infinite_halves(unsigned bits)
    {
        return ((bits + in_both_halves(0x80)) >> 15 & in_both_halves(1)) * 0xffff;
    }
    static __device__ unsigned cleared(unsigned bits, unsigned halves)
    {
        return (bits & ~halves) | (ZERO & halves);
    }
};

/* The coarse scan's form, with the rows' offsets of Bytes. A word of the tile holds the odds of an
 * odd row, and in their fraction the score of the even row before it. That makes them too large, by
 * 1/128 for each point above LOWEST. */
template <class TwoNumbers> struct ByteOdds : Odds<TwoNumbers> {
    static constexpr int ROWS_A_WORD = 2, BLOCK = Bytes::BLOCK, LOWEST = Bytes::LOWEST;

    static __host__ __device__ constexpr int offset(int row)
    {
        return row % BLOCK ? SW_GPU_COARSE_EXTEND : -Bytes::BLOCK_OFFSET;
    }
    static __device__ unsigned pack(int score, bool clears, int row, int half)
    {
        const int raised = max(score, clears ? ByteOdds::LEAST : LOWEST);
        return (row % 2 ? odds_bits(raised + offset(row)) : raised - LOWEST) << 16 * half;
    }
    /* The shift moves the even rows' scores to the exponents. That of the low half's odd row comes
     * to lie in the high half's fraction. */
    static __device__ TwoNumbers odds_of(unsigned word, int row)
    {
        const unsigned lowest_word = in_both_halves(odds_bits(LOWEST + offset(1)));
        const unsigned lowest_odds = in_both_halves(odds_bits(LOWEST + offset(row)));
        return TwoNumbers::at_least(row % 2 ? word
                                            : (word << 8) + (lowest_odds - (lowest_word << 8)));
    }
    /* The best score is read from a gap, which has paid for its opening. */
    static __device__ int decode(unsigned bits)
    {
        return Odds<TwoNumbers>::decode(bits) + SW_GPU_COARSE_OPEN - 1;
    }
};

/* What both strips hold: H for each row, and GAPS gap states, which have paid for the opening. */
template <class Form, int GAPS> struct OddsStrip {
    using Pair = typename Form::Pair;
    Pair h[ROWS], left[GAPS];
    unsigned best = 0, extend;
    const unsigned usual_extend;

    __device__ OddsStrip(int extend_score) : usual_extend(Form::factor(extend_score))
    {
        clear(~0u);
    }

    __device__ void next_step()
    {
        extend = usual_extend;
    }

    /* The separators lower H, and this lowers the gap states. */
    __device__ void next_subject(unsigned halves)
    {
        best &= ~halves;
        extend = (extend & ~halves) | (Form::factor(Form::LEAST) & halves);
    }

    __device__ __forceinline__ void clear(unsigned halves)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            h[r] = Form::cleared(h[r], halves);
#pragma unroll
        for (int g = 0; g < GAPS; g++)
            left[g] = Form::cleared(left[g], halves);
    }
};

/* The bound scan. It reads its best score from gap states, which cannot tell scores below the cost
 * of opening a gap apart. So it takes that cost as at most MOST_OPEN. */
template <class Form, int, int> struct OddsBoundStrip : OddsStrip<Form, ROWS> {
    using Pair = typename Form::Pair;
    static constexpr int MOST_OPEN = 16;
    const Pair open, refund;

    __device__ OddsBoundStrip(const sw_gpu_launch &launch)
        : OddsStrip<Form, ROWS>(launch.scan_extend),
          open(Form::factor(max(launch.scan_open, -MOST_OPEN))),
          refund(Form::factor(min(-launch.scan_open, MOST_OPEN)))
    {
    }

    template <int ODD>
    __device__ __forceinline__ unsigned column(OneLetter scores, Pair corner, Pair up)
    {
        Pair highest;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const Pair gap = up.max(this->left[r]);
            const Pair cell = corner.times_plus(Pair::at_least(scores.word(r)), gap);
            corner = this->h[r];
            this->h[r] = cell;
            up = cell.times_plus(open, gap);
            if ((r + ODD) & 1)
                up = up.times_plus(this->extend, Form::ZERO);
            this->left[r] = up;
            if (ODD && r % 2)
                highest = r == 1 ? up : highest.max(up);
        }
        if (ODD)
            this->best = highest.times_plus(refund, 0).max(this->best);
        return up;
    }
};

/* The coarse scan. */
template <class Form, int OPEN, int EXTEND>
struct OddsCoarseStrip : OddsStrip<Form, ROWS / Form::BLOCK> {
    using Pair = typename Form::Pair;
    static constexpr int BLOCK = Form::BLOCK;

    __device__ OddsCoarseStrip(const sw_gpu_launch &) : OddsStrip<Form, ROWS / BLOCK>(-EXTEND)
    {
    }

    template <int ODD, class Scores>
    __device__ __forceinline__ unsigned column(Scores scores, Pair corner, Pair up)
    {
        Pair best = this->best;
#pragma unroll
        for (int b = 0; b < ROWS / BLOCK; b++) {
            up = up.times_plus(Form::factor(-BLOCK * EXTEND), this->left[b]);
#pragma unroll
            for (int r = b * BLOCK; r < (b + 1) * BLOCK; r++) {
                const Pair cell = corner.times_plus(Form::odds_of(scores.word(r / 2), r), up);
                corner = this->h[r];
                this->h[r] = cell;
                up = cell.times_plus(Form::factor(-OPEN), up);
            }
            this->left[b] = up.times_plus(ODD ? Form::factor(-EXTEND) : this->extend, Form::ZERO);
            if (ODD)
                best = best.max(up);
        }
        this->best = best;
        return up;
    }
};
