/* The scan's inner loop: a tile of query rows in shared memory, swept over one stream. */
#ifndef SW_KERNELS_CUDA_SWEEP_CUH
#define SW_KERNELS_CUDA_SWEEP_CUH

#include "kernels/cuda/pairs.cuh"
#include "kernels/cuda/strip.cuh"

/* Where a lane's scores start, in 16-byte units, within one letter's part of the tile. */
__device__ inline unsigned lane_place(unsigned lane)
{
    return lane / TILE_GROUP * (TILE_GROUP * ROWS / 4) + lane % TILE_GROUP;
}

/* Interleave the rows of both tapes into shared memory. A tile of few lanes is repeated. */
template <class Form>
__device__ void load_tile(const sw_gpu_launch &launch, const sw_gpu_lane *lanes, unsigned count)
{
    unsigned *words = reinterpret_cast<unsigned *>(shared_scores);
    for (unsigned i = threadIdx.x; i < launch.tile_lanes * ROWS; i += SW_GPU_SCAN_THREADS) {
        const unsigned lane = i / 4 % launch.tile_lanes, r = i / 4 / launch.tile_lanes * 4 + i % 4;
        unsigned *word = words + (lane_place(lane) + r / 4 * TILE_GROUP) * 4 + r % 4;
        alignas(16) short scores[2][SW_GPU_ROW_SIZE];
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const uint4 *row = launch.table + lanes[lane % count].rows[half][r] * 4;
#pragma unroll
            for (int part = 0; part < 4; part++)
                reinterpret_cast<uint4 *>(scores[half])[part] = row[part];
        }
#pragma unroll
        for (int letter = 0; letter < SW_GPU_LETTERS; letter++)
            word[letter * launch.tile_lanes * ROWS] =
                Form::encode(scores[0][letter]) | Form::encode(scores[1][letter]) << 16;
    }
}

/* One thread's part in a sweep. Each lane runs one pair of columns behind the lane before it. */
struct Sweep {
    const unsigned short *letters; /* the pair that this lane starts on */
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

template <class Strip, bool CARRY>
__device__ __forceinline__ void sweep(const sw_gpu_launch &launch, Sweep s)
{
    Strip strip(launch);
    unsigned place =
        __cvta_generic_to_shared(shared_scores + lane_place(threadIdx.x % launch.tile_lanes));
    /* The loads of scores depend on this, so none can move above the loading of the tile. */
    asm volatile("" : "+r"(place)::"memory");
    const unsigned letter_size = launch.tile_lanes * ROWS * sizeof(unsigned);
    /* The last row's H and gap state, in the even and the odd column. */
    uint4 out = {}, carried = {};
    unsigned corner = 0, next = load_letters(s.letters);
    if (CARRY && s.reads_carry)
        carried = *s.carry++;
#pragma unroll 1
    for (int steps = s.steps; steps > 0; steps -= SWEEP_UNROLL) {
#pragma unroll
        for (int step = 0; step < SWEEP_UNROLL; step++) {
            const unsigned letters = next;
            next = load_letters(s.letters + step + 1);
            /* A dot product picks a letter and scales it without using the ALU pipe. */
            const unsigned even = __dp2a_lo(letter_size, letters, place);
            const unsigned odd = __dp2a_lo(letter_size << 16, letters, place);
            const uint4 in = {(__shfl_up_sync(ALL_LANES, out.x, 1) & s.keep) | carried.x,
                              (__shfl_up_sync(ALL_LANES, out.y, 1) & s.keep) | carried.y,
                              (__shfl_up_sync(ALL_LANES, out.z, 1) & s.keep) | carried.z,
                              (__shfl_up_sync(ALL_LANES, out.w, 1) & s.keep) | carried.w};
            if (CARRY && s.reads_carry)
                carried = s.carry[step];
            /* The next subject follows at once, so the wavefront never drains. */
            if (letters == SW_GPU_SEPARATOR * 0x101) {
                launch.bests[s.best_index++] = strip.best;
                strip.next_subject();
            }
            out.y = strip.template column<0>(even, corner, in.y);
            out.x = strip.h[ROWS - 1];
            out.w = strip.template column<1>(odd, in.x, in.w);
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
