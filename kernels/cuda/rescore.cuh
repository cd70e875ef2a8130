/* Exact 32-bit scores for the pairs that a scan left unscored. One warp takes one pair. */
#ifndef SW_KERNELS_CUDA_RESCORE_CUH
#define SW_KERNELS_CUDA_RESCORE_CUH

#include "kernels/cuda/scan.cuh"

constexpr int PAIR_ROWS = SW_GPU_RESCORE_LANE_ROWS, PAIR_TILE = PAIR_ROWS * SW_GPU_WARP;

/* Turn this lane's rows into one 16-byte word for each letter. Only this lane reads them. */
__device__ inline void load_pair_rows(const sw_gpu_launch &launch, size_t first_row, uint4 *scores)
{
#pragma unroll
    for (int part = 0; part < 4; part++) {
        alignas(16) short rows[PAIR_ROWS][8];
#pragma unroll
        for (int r = 0; r < PAIR_ROWS; r++)
            *reinterpret_cast<uint4 *>(rows[r]) = launch.rows[(first_row + r) * 4 + part];
#pragma unroll
        for (int i = 0; i < 8; i++) {
            alignas(16) short column[PAIR_ROWS];
#pragma unroll
            for (int r = 0; r < PAIR_ROWS; r++)
                column[r] = rows[r][i];
            if (part * 8 + i <= SW_GPU_PAD)
                scores[(part * 8 + i) * SW_GPU_WARP] = *reinterpret_cast<uint4 *>(column);
        }
    }
}

/* Sweep one tile over the subject, each lane one column behind the lane before it. */
__device__ inline int sweep_pair(const sw_gpu_launch &launch, const sw_gpu_pair &pair,
                                 const uint4 *scores, int2 *carry, bool first, bool last)
{
    const int lane = threadIdx.x % SW_GPU_WARP;
    const int open = -launch.gap_open - launch.gap_extend, extend = -launch.gap_extend;
    const unsigned char *residues = launch.arena + pair.residues;
    const auto letter_at = [&](unsigned j) { return j < pair.length ? residues[j] : SW_GPU_PAD; };
    const auto carry_at = [&](unsigned j) { return !first && j < pair.length ? carry[j] : int2{}; };
    int h[PAIR_ROWS] = {}, left[PAIR_ROWS] = {}, best = 0, diagonal = 0, down = 0;
    unsigned letter = letter_at(-lane);
    int2 ahead = carry_at(lane);
    for (unsigned base = 0; base < pair.length + SW_GPU_WARP - 1; base += SW_GPU_WARP) {
        /* The warp fetches the carry of 32 columns at once, well before it is needed. */
        const int2 carried = ahead;
        ahead = carry_at(base + SW_GPU_WARP + lane);
#pragma unroll 4
        for (int step = 0; step < SW_GPU_WARP; step++) {
            const unsigned j = base + step - lane;
            const uint4 eight = scores[letter * SW_GPU_WARP];
            const unsigned words[] = {eight.x, eight.y, eight.z, eight.w};
            letter = letter_at(j + 1);
            const int top_h = __shfl_sync(ALL_LANES, carried.x, step);
            const int top_gap = __shfl_sync(ALL_LANES, carried.y, step);
            const int above_h = __shfl_up_sync(ALL_LANES, h[PAIR_ROWS - 1], 1);
            const int above_gap = __shfl_up_sync(ALL_LANES, down, 1);
            int corner = diagonal, held = 0;
            diagonal = lane ? above_h : top_h;
            down = lane ? above_gap : top_gap;
#pragma unroll
            for (int r = 0; r < PAIR_ROWS; r++) {
                /* The dot product unpacks the score and adds it. */
                const int match = __dp2a_lo((int)words[r / 2], r & 1 ? 0x100 : 1, corner);
                corner = h[r];
                h[r] = __vimax3_s32_relu(match, down, left[r]);
                down = __viaddmax_s32(down, extend, h[r] + open);
                left[r] = __viaddmax_s32(left[r], extend, h[r] + open);
                if (r & 1)
                    best = __vimax3_s32(best, held, match);
                held = match;
            }
            if (!last && lane == SW_GPU_WARP - 1 && j < pair.length)
                carry[j] = {h[PAIR_ROWS - 1], down};
        }
    }
    __syncwarp();
    return best;
}

__device__ inline void rescore(const sw_gpu_launch &launch)
{
    sw_gpu_counters *counters = launch.counters;
    const unsigned long long count = counters->pairs, cells = counters->unscored_cells;
    if (count > launch.pair_room || cells == 0 || cells > launch.most_unscored_cells)
        return;
    const unsigned lane = threadIdx.x % SW_GPU_WARP, warp = threadIdx.x / SW_GPU_WARP;
    uint4 *scores = shared_scores + warp * (SW_GPU_PAD + 1) * SW_GPU_WARP + lane;
    /* The grid has as many warps as the scan's, and they share out its carry memory. */
    const unsigned room = launch.carry_columns / SW_GPU_STREAMS;
    int2 *carry = reinterpret_cast<int2 *>(launch.carry) + size_t{blockIdx.x * SW_GPU_RESCORE_WARPS + warp} * room;
    for (;;) {
        unsigned long long index = lane == 0 ? atomicAdd(&counters->next_pair, 1ull) : 0;
        index = __shfl_sync(ALL_LANES, index, 0);
        if (index >= count)
            return;
        const sw_gpu_pair pair = launch.pairs[index];
        const sw_gpu_query query = launch.queries[pair.query];
        if (pair.score != SW_GPU_UNSCORED || (query.length > PAIR_TILE && pair.length > room) ||
            uint64_t{query.length} * pair.length > launch.most_pair_cells)
            continue;
        int best = 0;
        for (unsigned top = 0; top < query.length; top += PAIR_TILE) {
            const unsigned row = top + lane * PAIR_ROWS;
            load_pair_rows(launch, row < query.length ? query.first_row + row : 0, scores);
            best = max(best, sweep_pair(launch, pair, scores, carry, top == 0,
                                        top + PAIR_TILE >= query.length));
        }
        for (int distance = SW_GPU_WARP / 2; distance > 0; distance /= 2)
            best = max(best, __shfl_xor_sync(ALL_LANES, best, distance));
        if (lane == 0)
            launch.pairs[index].score = best;
    }
}

#endif
