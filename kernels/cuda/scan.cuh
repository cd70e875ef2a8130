/* The scan: each block takes a chain of query tiles and some bundles of subjects, sweeps every
 * tile over them, and lists the pairs that reach their floor. */
#ifndef SW_KERNELS_CUDA_SCAN_CUH
#define SW_KERNELS_CUDA_SCAN_CUH

#include "kernels/cuda/pairs.cuh"
#include "kernels/cuda/sweep.cuh"

/* Only a tile of bytes can be read for two streams at once without starving the arithmetic. */
template <class Form> __device__ unsigned streams_a_group(const sw_gpu_chain &chain)
{
    return Form::ROWS_A_WORD > 1 && chain.is_lone ? 2 : 1;
}

/* Go through the lanes' best scores for one subject, in one half. `reading` is that of the query
 * that came in from the tile before; the result is that of the query that goes on. */
template <class Form>
__device__ Reading select_pairs(const sw_gpu_launch &launch, const sw_gpu_bundle &bundle,
                                unsigned index, const sw_gpu_lane *lanes, unsigned count, int tape,
                                const short *bests, Reading reading)
{
    const sw_gpu_subject subject =
        reinterpret_cast<const sw_gpu_subject *>(launch.arena + bundle.offset)[index];
    const short *floors =
        launch.floors + (sw_gpu_length_class(subject.length) - launch.first_class);
#pragma unroll 4
    for (unsigned t = 0; t < count; t++) {
        const unsigned number = lanes[t].queries[tape];
        const int score = Form::decode(max(bests[2 * t * SW_GPU_STREAM_SUBJECTS], 0));
        if (!number)
            continue;
        if (score >= __ldg(floors + (number - 1) * launch.class_count)) {
            reading.first = reading.end ? reading.first : reading.lanes;
            reading.end = reading.lanes + 1;
            reading.best = max(reading.best, score);
        }
        reading.lanes++;
        if (!lanes[t].ends[tape])
            continue;
        if (reading.end)
            list_pair(launch, bundle, subject, number - 1, reading);
        reading = {};
    }
    return reading;
}

/* One of the streams of an item. */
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
    const unsigned each = streams_a_group<Form>(chain);
    const auto stream_of = [&](unsigned g, unsigned half) {
        return Stream(launch, chain, first, (warp * groups + g) * each + half % each);
    };
    const unsigned busy = __ballot_sync(ALL_LANES, group < groups && stream_of(group, 0).wanted);
    if (!__syncthreads_or(busy))
        return;
    const unsigned first_best =
        (blockIdx.x * SW_GPU_SCAN_THREADS + warp * SW_GPU_WARP) * SW_GPU_STREAM_SUBJECTS;

    /* Only chains of full width have several tiles, and a warp holds at most two of those. So
     * four halves can go on. */
    Reading readings[4] = {};
    for (unsigned tile = 0; tile < chain.tiles; tile++) {
        const unsigned first_lane = chain.first_lane + tile * chain.lanes;
        const sw_gpu_lane *lanes = launch.lanes + first_lane;
        if (loaded != first_lane) {
            __syncthreads();
            load_tile<Form>(launch, lanes, chain.lanes, 2 / each);
            __syncthreads();
            loaded = first_lane;
        }
        if (!busy)
            continue;

        /* A group with no stream of its own repeats that of another. */
        const unsigned leader = busy >> lane & 1 ? lane : __ffs(busy) - 1;
        const Stream stream = stream_of(leader / chain.lanes, 0);
        const sw_gpu_bundle &bundle = *stream.bundle;
        const size_t carry_column =
            size_t{blockIdx.x} * (launch.carry_columns + SW_GPU_CARRY_SLACK) +
            stream.nth * (launch.carry_columns / groups / each) +
            stream.number / each * bundle.stride;
        const unsigned steps = (bundle.stride - SW_GPU_MARGIN) / 2 + chain.lanes;
        Sweep s;
        s.letters =
            reinterpret_cast<const unsigned short *>(launch.arena + bundle.offset +
                                                     sw_gpu_stream_start(&bundle, stream.number)) -
            t;
        s.second = stream_of(leader / chain.lanes, 1).wanted ? bundle.stride / 2 : 0;
        s.steps = warp_max(steps);
        s.spare_steps = s.steps - steps;
        s.keep = t == 0 ? 0 : lanes[t].keep * (each == 2 ? 0x10001 : 1);
        s.best_index = first_best + lane * SW_GPU_STREAM_SUBJECTS;
        s.reads_carry = t == 0 && tile > 0;
        s.writes_carry = t == chain.lanes - 1;
        /* The last lane wrote step n at index n, when it was lanes - 1 pairs behind the first. */
        s.carry = launch.carry + carry_column / 2 + (t == 0 ? chain.lanes - 1 : 0);
        constexpr bool TWO = Form::ROWS_A_WORD > 1;
        if (each == 2 && chain.tiles > 1)
            sweep<Form, Strip, true, TWO>(launch, s);
        else if (each == 2)
            sweep<Form, Strip, false, TWO>(launch, s);
        else if (chain.tiles > 1)
            sweep<Form, Strip, true, false>(launch, s);
        else
            sweep<Form, Strip, false, false>(launch, s);
        __syncwarp();

#pragma unroll 1
        for (unsigned n = 0; n < 2 * groups; n++) {
            const unsigned g = n / 2, half = n % 2;
            const Stream swept = stream_of(g, half);
            const unsigned index = swept.number * swept.bundle->per_stream + lane;
            if (!swept.wanted || lane >= swept.bundle->per_stream ||
                index >= swept.bundle->subjects)
                continue;
            const unsigned *bests =
                launch.bests + first_best + g * chain.lanes * SW_GPU_STREAM_SUBJECTS + lane;
            readings[n % 4] =
                select_pairs<Form>(launch, *swept.bundle, index, lanes, chain.lanes, half / each,
                                   reinterpret_cast<const short *>(bests) + half, readings[n % 4]);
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
        unsigned bundles;
        for (;; c++) {
            if (c == launch.chain_count)
                return;
            chain = launch.chains[c];
            bundles = SW_GPU_WARP / chain.lanes * streams_a_group<Form>(chain);
            const unsigned items = (launch.bundle_count + bundles - 1) / bundles;
            if (taken - first_item < items)
                break;
            first_item += items;
        }
        scan_item<Form, Strip>(launch, chain, (taken - first_item) * bundles, loaded);
    }
}

#endif
