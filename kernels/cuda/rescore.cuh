/* Exact 32-bit scores for the pairs that a scan left unscored. */
#ifndef SW_KERNELS_CUDA_RESCORE_CUH
#define SW_KERNELS_CUDA_RESCORE_CUH

#include "kernels/cuda/pairs.cuh"

/* Turn this lane's rows into one 16-byte word for each letter. Only this lane reads them. */
__device__ inline void load_pair_rows(const sw_gpu_launch &launch, const sw_gpu_query &query,
                                      unsigned first, uint4 *scores)
{
    unsigned places[PAIR_ROWS];
#pragma unroll
    for (int r = 0; r < PAIR_ROWS; r++)
        places[r] = first + r < query.length ? launch.rows[query.first_row + first + r] * 4 : 0;
#pragma unroll
    for (int part = 0; part < 4; part++) {
        alignas(16) short rows[PAIR_ROWS][8];
#pragma unroll
        for (int r = 0; r < PAIR_ROWS; r++)
            *reinterpret_cast<uint4 *>(rows[r]) = launch.table[places[r] + part];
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

/* A warp writes a column's carry a whole chunk after it starts on it, and reads one chunk ahead. */
constexpr unsigned TEAM_LAG = 3 * SW_GPU_WARP;

/* Sweep one tile over the subject, each lane one column behind the lane before it. The warps of a
 * team sweep consecutive tiles, each TEAM_LAG columns behind the one before. */
__device__ inline int sweep_pair(const sw_gpu_launch &launch, const sw_gpu_pair &pair,
                                 const uint4 *scores, int2 *carry, bool first, bool last,
                                 unsigned member, unsigned team)
{
    const int lane = threadIdx.x % SW_GPU_WARP;
    const int open = -launch.gap_open - launch.gap_extend, extend = -launch.gap_extend;
    const unsigned char *residues = launch.arena + pair.residues;
    const auto letter_at = [&](unsigned j) { return j < pair.length ? residues[j] : SW_GPU_PAD; };
    const auto carry_at = [&](unsigned j) { return !first && j < pair.length ? carry[j] : int2{}; };
    int h[PAIR_ROWS] = {}, left[PAIR_ROWS] = {}, best = 0, diagonal = 0, down = 0;
    const unsigned lag = member * TEAM_LAG;
    unsigned letter = letter_at(-lag - lane);
    int2 ahead = carry_at(lane - lag);
    const unsigned steps = pair.length + SW_GPU_WARP - 1 + (team - 1) * TEAM_LAG;
    for (unsigned done = 0; done < steps; done += SW_GPU_WARP) {
        const unsigned base = done - lag;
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
        if (team > 1)
            __syncthreads();
    }
    __syncwarp();
    return best;
}

/* Score one pair with a team of warps: this one alone, or all those of the block. */
__device__ inline void rescore_pair(const sw_gpu_launch &launch, size_t index, unsigned team)
{
    const unsigned lane = threadIdx.x % SW_GPU_WARP;
    const unsigned warp = __shfl_sync(ALL_LANES, threadIdx.x / SW_GPU_WARP, 0),
                   member = warp % team;
    const sw_gpu_pair pair = launch.pairs[index];
    const sw_gpu_query query = launch.queries[pair.query];
    uint4 *scores = shared_scores + warp * (SW_GPU_PAD + 1) * SW_GPU_WARP + lane;
    int2 *carry = reinterpret_cast<int2 *>(launch.carry) +
                  size_t{blockIdx.x * SW_GPU_RESCORE_WARPS + warp - member} * warp_carry(launch);
    int best = 0;
    for (unsigned done = 0; done < query.length; done += team * PAIR_TILE) {
        const unsigned top = done + member * PAIR_TILE;
        load_pair_rows(launch, query, top + lane * PAIR_ROWS, scores);
        best = max(best, sweep_pair(launch, pair, scores, carry, top == 0,
                                    top + PAIR_TILE >= query.length, member, team));
    }
    best = warp_max(best);
    if (lane == 0)
        atomicMax(&launch.pairs[index].score, best);
}

/* Large pairs go first, so that the small ones fill the gaps at the end. */
__device__ inline void rescore(const sw_gpu_launch &launch)
{
    sw_gpu_counters *counters = launch.counters;
    const unsigned long long count = counters->pairs, cells = counters->unscored_cells;
    if (count > launch.pair_room || cells == 0 || cells > launch.most_unscored_cells)
        return;
    /* All of the block's shared memory holds scores, so the first word stands in between pairs. */
    unsigned *taken = reinterpret_cast<unsigned *>(shared_scores);
    for (;;) {
        if (threadIdx.x == 0)
            *taken = atomicAdd(&counters->next_large_pair, 1ull);
        __syncthreads();
        const unsigned nth = *taken;
        __syncthreads();
        if (nth >= counters->large_pairs)
            break;
        rescore_pair(launch, launch.large_pairs[nth], SW_GPU_RESCORE_WARPS);
    }
    for (;;) {
        unsigned index = threadIdx.x % SW_GPU_WARP == 0 ? atomicAdd(&counters->next_pair, 1ull) : 0;
        index = __shfl_sync(ALL_LANES, index, 0);
        if (index >= count)
            return;
        const sw_gpu_pair &pair = launch.pairs[index];
        if (pair.score == SW_GPU_UNSCORED &&
            rescorer_of(launch, launch.queries[pair.query].length, pair.length) == BY_WARP)
            rescore_pair(launch, index, 1);
    }
}

#endif
