/* The scan's inner loop: a tile of query rows in shared memory, swept over one stream. */
#ifndef SW_KERNELS_CUDA_SWEEP_CUH
#define SW_KERNELS_CUDA_SWEEP_CUH

#include "kernels/cuda/pairs.cuh"
#include "kernels/cuda/strip.cuh"

template <class Form> constexpr int LANE_WORDS = ROWS / Form::ROWS_A_WORD;

/* Where a lane's scores start, in 16-byte units, within one letter's part of the tile. */
template <class Form> __device__ unsigned lane_place(unsigned lane)
{
    return lane / TILE_GROUP * (TILE_GROUP * LANE_WORDS<Form> / 4) + lane % TILE_GROUP;
}

/* Interleave the rows of the first `tapes` into shared memory. A tile of few lanes is repeated.
 * Padding columns may wipe out a score only where both halves meet them together. */
template <class Form>
__device__ void load_tile(const sw_gpu_launch &launch, const sw_gpu_lane *lanes, unsigned count,
                          int tapes)
{
    const unsigned letter_words = launch.tile_lanes * LANE_WORDS<Form>;
    for (unsigned i = threadIdx.x; i < letter_words; i += SW_GPU_SCAN_THREADS) {
        const unsigned lane = i / 4 % launch.tile_lanes, w = i / 4 / launch.tile_lanes * 4 + i % 4;
        unsigned words[SW_GPU_LETTERS] = {};
#pragma unroll 1
        for (int n = 0; n < tapes * Form::ROWS_A_WORD; n++) {
            const int half = n / Form::ROWS_A_WORD,
                      r = w * Form::ROWS_A_WORD + n % Form::ROWS_A_WORD;
            const uint4 *row = launch.table + lanes[lane % count].rows[half][r] * 4;
            alignas(16) short scores[SW_GPU_ROW_SIZE];
#pragma unroll
            for (int part = 0; part < 4; part++)
                reinterpret_cast<uint4 *>(scores)[part] = row[part];
#pragma unroll
            for (int letter = 0; letter < SW_GPU_LETTERS; letter++)
                words[letter] +=
                    Form::pack(scores[letter], tapes == 2 && letter >= SW_GPU_PAD, r, half);
        }
        unsigned *first = reinterpret_cast<unsigned *>(shared_scores + lane_place<Form>(lane) +
                                                       w / 4 * TILE_GROUP) +
                          w % 4;
#pragma unroll
        for (int letter = 0; letter < SW_GPU_LETTERS; letter++)
            first[letter * letter_words] = words[letter];
    }
}

/* One thread's part in a sweep. Each lane runs one pair of columns behind the lane before it. */
struct Sweep {
    const unsigned short *letters; /* the pair that this lane starts on */
    unsigned second;               /* how far on the high half has its own stream, if it has */
    unsigned steps;
    int spare_steps; /* that only the warp's longer streams need */
    unsigned keep;
    unsigned best_index; /* of the next word in `bests`; each subject gets one */
    uint4 *carry;
    bool reads_carry, writes_carry;
};

constexpr int SWEEP_UNROLL = 4;

/* Read in C++, the pair stays 16 bits wide and is converted at each use. */
__device__ __forceinline__ unsigned load_letters(const unsigned short *pair)
{
    unsigned letters;
    asm("ld.global.nc.u16 %0, [%1];" : "=r"(letters) : "l"(pair));
    return letters;
}

/* With TWO, each half has a stream of its own. */
template <class Form, class Strip, bool CARRY, bool TWO>
__device__ __forceinline__ void sweep(const sw_gpu_launch &launch, Sweep s)
{
    Strip strip(launch);
    unsigned place =
        __cvta_generic_to_shared(shared_scores + lane_place<Form>(threadIdx.x % launch.tile_lanes));
    /* The loads of scores depend on this, so none can move above the loading of the tile. */
    asm volatile("" : "+r"(place)::"memory");
    const unsigned letter_size = launch.tile_lanes * LANE_WORDS<Form> * sizeof(unsigned);
    /* The last row's H and gap state, in the even and the odd column. */
    uint4 out = {}, carried = {};
    unsigned corner = 0, next = load_letters(s.letters);
    unsigned next_high = TWO ? load_letters(s.letters + s.second) : 0, high_index = s.best_index;
    unsigned short *halves = reinterpret_cast<unsigned short *>(launch.bests);
    if (CARRY && s.reads_carry)
        carried = *s.carry++;
#pragma unroll 1
    for (int steps = s.steps; steps > 0; steps -= SWEEP_UNROLL) {
#pragma unroll
        for (int step = 0; step < SWEEP_UNROLL; step++) {
            const unsigned letters = next, high = next_high;
            next = load_letters(s.letters + step + 1);
            if (TWO)
                next_high = load_letters(s.letters + s.second + step + 1);
            /* A dot product picks a letter and scales it without using the ALU pipe. */
            const auto scores = [&](int odd) {
                const OneLetter low = {__dp2a_lo(letter_size << 16 * odd, letters, place)};
                if constexpr (TWO)
                    return TwoLetters{low,
                                      {__dp2a_lo(letter_size << 16 * odd, high, place)},
                                      launch.unit * launch.unit};
                else
                    return low;
            };
            const uint4 in = {(__shfl_up_sync(ALL_LANES, out.x, 1) & s.keep) | carried.x,
                              (__shfl_up_sync(ALL_LANES, out.y, 1) & s.keep) | carried.y,
                              (__shfl_up_sync(ALL_LANES, out.z, 1) & s.keep) | carried.z,
                              (__shfl_up_sync(ALL_LANES, out.w, 1) & s.keep) | carried.w};
            if (CARRY && s.reads_carry)
                carried = s.carry[step];
            /* The next subject follows at once, so the wavefront never drains. */
            strip.next_step();
            if (letters == SW_GPU_SEPARATOR * 0x101) {
                if (TWO)
                    halves[2 * s.best_index++] = strip.best;
                else
                    launch.bests[s.best_index++] = strip.best;
                strip.next_subject(TWO ? 0xffff : ~0u);
            }
            if (TWO && high == SW_GPU_SEPARATOR * 0x101) {
                halves[2 * high_index++ + 1] = strip.best >> 16;
                strip.next_subject(0xffff0000);
            }
            out.y = strip.template column<0>(scores(0), corner, in.y);
            out.x = strip.h[ROWS - 1];
            out.w = strip.template column<1>(scores(1), in.x, in.w);
            out.z = strip.h[ROWS - 1];
            corner = in.z;
            if (CARRY && s.writes_carry)
                s.carry[step] = out;
        }
        /* A lane whose stream has ended stays in its margin. */
        s.letters += CARRY || steps > s.spare_steps ? SWEEP_UNROLL : 0;
        s.carry += SWEEP_UNROLL;
    }
}

#endif
