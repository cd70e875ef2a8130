/* The list of pairs that passes from the scan to the rescoring, and what else the two share. */
#ifndef SW_KERNELS_CUDA_PAIRS_CUH
#define SW_KERNELS_CUDA_PAIRS_CUH

#include "kernels/cuda/abi.h"

extern __shared__ uint4 shared_scores[];

constexpr unsigned ALL_LANES = ~0u;
constexpr int PAIR_ROWS = SW_GPU_RESCORE_LANE_ROWS, PAIR_TILE = PAIR_ROWS * SW_GPU_WARP;

/* The compiler can tell that all lanes get the same result. */
__device__ inline int warp_max(int value)
{
    for (int distance = SW_GPU_WARP / 2; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(ALL_LANES, value, distance));
    return __shfl_sync(ALL_LANES, value, 0);
}

/* The rescoring has as many warps as the scan, and they share out its carry memory. */
__device__ inline unsigned warp_carry(const sw_gpu_launch &launch)
{
    return launch.carry_columns / SW_GPU_STREAMS;
}

/* So many lanes on from `lane` lie beyond any alignment that touches it, or else `limit`. */
__device__ inline unsigned out_of_reach(const sw_gpu_launch &launch, const sw_gpu_pair &pair,
                                        unsigned lane, unsigned limit)
{
    const uint64_t lanes = uint64_t{pair.length} * launch.rows_a_residue / SW_GPU_LANE_ROWS + 2;
    return lane + lanes < limit ? lane + lanes : limit;
}

/* The rows that rescoring may take. */
__device__ inline unsigned most_rows(const sw_gpu_launch &launch, const sw_gpu_pair &pair)
{
    return out_of_reach(launch, pair, pair.end_lane - pair.first_lane, pair.end_lane) *
           SW_GPU_LANE_ROWS;
}

/* Those that it takes in any case: where the alignment may end, and on to the end of a tile. */
__device__ inline unsigned least_rows(const sw_gpu_launch &launch, const sw_gpu_pair &pair)
{
    const unsigned span = (pair.end_lane - pair.first_lane) * SW_GPU_LANE_ROWS;
    return min((span / PAIR_TILE + 1) * PAIR_TILE, most_rows(launch, pair));
}

enum Rescorer { BY_WARP, BY_BLOCK, BY_HOST };

__device__ inline Rescorer rescorer_of(const sw_gpu_launch &launch, const sw_gpu_pair &pair)
{
    const uint64_t rows = most_rows(launch, pair), most_warp_cells = 2 << 20;
    const unsigned carry = rows > PAIR_TILE ? pair.length : 0;
    if (rows * pair.length > launch.most_pair_cells ||
        carry > SW_GPU_RESCORE_WARPS * warp_carry(launch))
        return BY_HOST;
    return carry > warp_carry(launch) ||
                   uint64_t{least_rows(launch, pair)} * carry > most_warp_cells
               ? BY_BLOCK
               : BY_WARP;
}

/* What a query's lanes have scored against a subject so far. */
struct Reading {
    unsigned short lanes, first, end; /* how many, and the range of those that reach the floor */
    unsigned short best;
};

__device__ inline void list_pair(const sw_gpu_launch &launch, const sw_gpu_bundle &bundle,
                                 const sw_gpu_subject &subject, unsigned number, Reading reading)
{
    const unsigned long long index = atomicAdd(&launch.counters->pairs, 1ull);
    if (index >= launch.pair_room)
        return;
    const sw_gpu_query query = launch.queries[number];
    sw_gpu_pair pair = {subject.position, bundle.offset + subject.offset,
                        subject.length,   number,
                        reading.best,     reading.first,
                        reading.end};
    const unsigned lanes = (query.length - 1) / SW_GPU_LANE_ROWS + 1;
    if (!query.is_whole) {
        pair.first_lane = 0;
        pair.end_lane = lanes;
    } else if (pair.score >= launch.wraps_from) {
        pair.end_lane = out_of_reach(launch, pair, reading.end, lanes);
    }
    if (!query.is_whole || pair.score >= launch.trusted_below) {
        pair.score = SW_GPU_UNSCORED;
        const Rescorer rescorer = rescorer_of(launch, pair);
        const unsigned long long rows =
            rescorer == BY_HOST ? query.length : min(least_rows(launch, pair), query.length);
        atomicAdd(&launch.counters->unscored_cells, rows * subject.length);
        if (rescorer == BY_BLOCK)
            launch.large_pairs[atomicAdd(&launch.counters->large_pairs, 1ull)] = index;
    }
    launch.pairs[index] = pair;
}

#endif
