/* The scan: each block takes a chain of query tiles and some bundles of subjects, sweeps every
 * tile over them, and lists the pairs that reach their floor. */
#ifndef SW_KERNELS_CUDA_SCAN_CUH
#define SW_KERNELS_CUDA_SCAN_CUH

#include "kernels/cuda/pairs.cuh"
#include "kernels/cuda/sweep.cuh"

/* Join the lanes' best scores for one subject into the queries' scores. `running` holds those of
 * the queries that came in from the tile before; the result holds those that go on. */
template <class Form>
__device__ unsigned select_pairs(const sw_gpu_launch &launch, const sw_gpu_bundle &bundle,
                                 unsigned index, const sw_gpu_lane *lanes, unsigned count,
                                 const unsigned *bests, unsigned running)
{
    const sw_gpu_subject subject =
        reinterpret_cast<const sw_gpu_subject *>(launch.arena + bundle.offset)[index];
    const short *floors =
        launch.floors + (sw_gpu_length_class(subject.length) - launch.first_class);
#pragma unroll 4
    for (unsigned t = 0; t < count; t++) {
        const sw_gpu_lane &lane = lanes[t];
        running = __vmaxs2(running & lane.keep, bests[t * SW_GPU_STREAM_SUBJECTS]);
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const int score = Form::decode(running >> 16 * half & 0xffff);
            const unsigned query = lane.ends[half] - 1;
            if (lane.ends[half] && score >= floors[query * launch.class_count])
                list_pair(launch, bundle, subject, query, score);
        }
    }
    return running;
}

/* The stream that one group of a warp's lanes sweeps. */
struct Stream {
    const sw_gpu_bundle *bundle;
    unsigned nth, number; /* its bundle in the item, and its place there */
    bool wanted;

    __device__ Stream(const sw_gpu_launch &launch, const sw_gpu_chain &chain, unsigned first,
                      unsigned index)
        : nth(index / SW_GPU_STREAMS), number(index % SW_GPU_STREAMS)
    {
        bundle = launch.bundles + min(first + nth, launch.bundle_count - 1);
        wanted = first + nth < launch.bundle_count && bundle->longest >= chain.shortest &&
                 number * bundle->per_stream < bundle->subjects;
    }
};

/* One chain against as many bundles, from `first` on, as its tiles fit into a warp. `loaded` is the
 * tile that is in shared memory. */
template <class Form, class Strip>
__device__ void scan_item(const sw_gpu_launch &launch, const sw_gpu_chain chain, unsigned first,
                          unsigned &loaded)
{
    const unsigned lane = threadIdx.x % SW_GPU_WARP, t = lane % chain.lanes;
    const unsigned warp = __shfl_sync(ALL_LANES, threadIdx.x / SW_GPU_WARP, 0);
    const unsigned groups = SW_GPU_WARP / chain.lanes, group = lane / chain.lanes;
    const unsigned busy = __ballot_sync(
        ALL_LANES, group < groups && Stream(launch, chain, first, warp * groups + group).wanted);
    if (!__syncthreads_or(busy))
        return;
    unsigned *bests = launch.bests + (blockIdx.x * SW_GPU_SCAN_THREADS + warp * SW_GPU_WARP) *
                                         SW_GPU_STREAM_SUBJECTS;

    /* Only chains of full width have several tiles, and a warp holds at most two of those. */
    unsigned running[2] = {};
    for (unsigned tile = 0; tile < chain.tiles; tile++) {
        const unsigned first_lane = chain.first_lane + tile * chain.lanes;
        const sw_gpu_lane *lanes = launch.lanes + first_lane;
        if (loaded != first_lane) {
            __syncthreads();
            load_tile<Form>(launch, lanes, chain.lanes);
            __syncthreads();
            loaded = first_lane;
        }
        if (!busy)
            continue;

        /* A group with no stream of its own repeats that of another. */
        const unsigned leader = busy >> lane & 1 ? lane : __ffs(busy) - 1;
        const Stream stream(launch, chain, first, warp * groups + leader / chain.lanes);
        const sw_gpu_bundle &bundle = *stream.bundle;
        const size_t carry_column =
            size_t{blockIdx.x} * (launch.carry_columns + SW_GPU_CARRY_SLACK) +
            stream.nth * (launch.carry_columns / groups) + stream.number * bundle.stride;
        const unsigned steps = (bundle.stride - SW_GPU_MARGIN) / 2 + chain.lanes;
        Sweep s;
        s.letters =
            reinterpret_cast<const unsigned short *>(launch.arena + bundle.offset +
                                                     sw_gpu_stream_start(&bundle, stream.number)) -
            t;
        s.steps = warp_max(steps);
        s.spare_steps = s.steps - steps;
        s.keep = t == 0 ? 0 : lanes[t].keep;
        s.best_index = (blockIdx.x * SW_GPU_SCAN_THREADS + threadIdx.x) * SW_GPU_STREAM_SUBJECTS;
        s.reads_carry = t == 0 && tile > 0;
        s.writes_carry = t == chain.lanes - 1;
        /* The last lane wrote step n at index n, when it was lanes - 1 pairs behind the first. */
        s.carry = launch.carry + carry_column / 2 + (t == 0 ? chain.lanes - 1 : 0);
        if (chain.tiles > 1)
            sweep<Strip, true>(launch, s);
        else
            sweep<Strip, false>(launch, s);
        __syncwarp();

        for (unsigned g = 0; g < groups; g++) {
            const Stream swept(launch, chain, first, warp * groups + g);
            const unsigned index = swept.number * swept.bundle->per_stream + lane;
            if (swept.wanted && lane < swept.bundle->per_stream && index < swept.bundle->subjects) {
                const unsigned going_on =
                    select_pairs<Form>(launch, *swept.bundle, index, lanes, chain.lanes,
                                       bests + g * chain.lanes * SW_GPU_STREAM_SUBJECTS + lane,
                                       g ? running[1] : running[0]);
                (g ? running[1] : running[0]) = going_on;
            }
        }
        __syncwarp();
    }
}

/* Items are numbered chain by chain. The host puts long chains and long bundles first. */
template <class Form, class Strip> __device__ void scan(const sw_gpu_launch &launch)
{
    __shared__ unsigned long long taken;
    unsigned long long first_item = 0;
    unsigned loaded = ~0u;
    for (unsigned c = 0;;) {
        __syncthreads();
        if (threadIdx.x == 0)
            taken = atomicAdd(&launch.counters->next_item, 1ull);
        __syncthreads();
        sw_gpu_chain chain;
        unsigned groups;
        for (;; c++) {
            if (c == launch.chain_count)
                return;
            chain = launch.chains[c];
            groups = SW_GPU_WARP / chain.lanes;
            const unsigned items = (launch.bundle_count + groups - 1) / groups;
            if (taken - first_item < items)
                break;
            first_item += items;
        }
        scan_item<Form, Strip>(launch, chain, (taken - first_item) * groups, loaded);
    }
}

#endif
