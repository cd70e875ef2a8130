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

enum Rescorer { BY_WARP, BY_BLOCK, BY_HOST };

__device__ inline Rescorer rescorer_of(const sw_gpu_launch &launch, unsigned rows, unsigned columns)
{
    const uint64_t cells = uint64_t{rows} * columns, most_warp_cells = 2 << 20;
    const unsigned carry = rows > PAIR_TILE ? columns : 0;
    if (cells > launch.most_pair_cells || carry > SW_GPU_RESCORE_WARPS * warp_carry(launch))
        return BY_HOST;
    return carry > warp_carry(launch) || (carry && cells > most_warp_cells) ? BY_BLOCK : BY_WARP;
}

__device__ inline void list_pair(const sw_gpu_launch &launch, const sw_gpu_bundle &bundle,
                                 const sw_gpu_subject &subject, unsigned query, int score)
{
    const unsigned long long index = atomicAdd(&launch.counters->pairs, 1ull);
    if (index >= launch.pair_room)
        return;
    if (score >= launch.trusted_below || !launch.queries[query].is_whole) {
        score = SW_GPU_UNSCORED;
        const unsigned long long rows = launch.queries[query].length;
        atomicAdd(&launch.counters->unscored_cells, rows * subject.length);
        if (rescorer_of(launch, rows, subject.length) == BY_BLOCK)
            launch.large_pairs[atomicAdd(&launch.counters->large_pairs, 1ull)] = index;
    }
    launch.pairs[index] = {
        subject.position, bundle.offset + subject.offset, subject.length, query, score, 0};
}

#endif
