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
    const short *floors = launch.floors + sw_gpu_length_class(subject.length);
#pragma unroll 4
    for (unsigned t = 0; t < count; t++) {
        const sw_gpu_lane lane = lanes[t];
        running = __vmaxs2(running & lane.keep, bests[t * SW_GPU_STREAM_SUBJECTS]);
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const int score = Form::decode(running >> 16 * half & 0xffff);
            const unsigned query = lane.ends[half] - 1;
            if (lane.ends[half] && score >= floors[query * SW_GPU_LENGTH_CLASSES])
                list_pair(launch, bundle, subject, query, score);
        }
    }
    return running;
}

/* One chain against as many bundles, from `first` on, as its tiles fit into a warp. */
template <class Form, class Strip>
__device__ void scan_item(const sw_gpu_launch &launch, const sw_gpu_chain chain, unsigned first,
                          bool tile_is_loaded)
{
    const unsigned lane = threadIdx.x % SW_GPU_WARP, t = lane % chain.lanes;
    const unsigned warp = __shfl_sync(ALL_LANES, threadIdx.x / SW_GPU_WARP, 0);
    const unsigned groups = SW_GPU_WARP / chain.lanes;
    const unsigned nth = warp * groups / SW_GPU_STREAMS, stream = warp * groups % SW_GPU_STREAMS;
    const sw_gpu_bundle &bundle = launch.bundles[min(first + nth, launch.bundle_count - 1)];
    const unsigned last_stream = (bundle.subjects - 1) / bundle.per_stream;
    const bool idle = first + nth >= launch.bundle_count || stream > last_stream;
    unsigned *bests = launch.bests + (blockIdx.x * SW_GPU_SCAN_THREADS + warp * SW_GPU_WARP) *
                                         SW_GPU_STREAM_SUBJECTS;

    /* Only chains of full width have several tiles, and a warp holds at most two of those. */
    unsigned running[2] = {};
    for (unsigned tile = 0; tile < chain.tiles; tile++) {
        const sw_gpu_lane *lanes = launch.lanes + chain.first_lane + tile * chain.lanes;
        if (!tile_is_loaded) {
            __syncthreads();
            load_tile<Form>(launch, lanes, chain.lanes);
            __syncthreads();
        }
        if (__any_sync(ALL_LANES, idle))
            continue;

        /* A group with no stream of its own repeats the last one. */
        const size_t column = size_t{min(stream + lane / chain.lanes, last_stream)} * bundle.stride;
        const size_t carry_column =
            size_t{blockIdx.x} * (launch.carry_columns + SW_GPU_CARRY_SLACK) +
            nth * (launch.carry_columns / groups) + column;
        Sweep s;
        s.letters = reinterpret_cast<const unsigned short *>(
                        launch.arena + bundle.offset + bundle.subjects * sizeof(sw_gpu_subject) +
                        SW_GPU_MARGIN + column) -
                    t;
        s.steps = __shfl_sync(ALL_LANES, (bundle.stride - SW_GPU_MARGIN) / 2 + chain.lanes, 0);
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

        for (unsigned group = 0; group < groups; group++) {
            const unsigned index = (stream + group) * bundle.per_stream + lane;
            if (lane < bundle.per_stream && index < bundle.subjects) {
                const unsigned going_on =
                    select_pairs<Form>(launch, bundle, index, lanes, chain.lanes,
                                       bests + group * chain.lanes * SW_GPU_STREAM_SUBJECTS + lane,
                                       group ? running[1] : running[0]);
                (group ? running[1] : running[0]) = going_on;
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
        scan_item<Form, Strip>(launch, chain, (taken - first_item) * groups,
                               loaded == c && chain.tiles == 1);
        loaded = c;
    }
}

#endif
