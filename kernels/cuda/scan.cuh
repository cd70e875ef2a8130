/* The scan: each block takes a chain of query tiles and some bundles of subjects, loads each tile
 * into shared memory, sweeps it over the subjects, and lists the pairs that reach their floor. */
#pragma once

#include "kernels/cuda/odds.cuh"
#include "kernels/cuda/recurrences.cuh"
#include "kernels/cuda/rescore.cuh"

template <class Form> constexpr int LANE_WORDS = ROWS / Form::ROWS_A_WORD;

/* Where a lane's scores start, in 16-byte units, within one letter's part of the tile. */
template <class Form> __device__ unsigned lane_place(unsigned lane)
{
    return lane / TILE_GROUP * (TILE_GROUP * LANE_WORDS<Form> / 4) + lane % TILE_GROUP;
}

/* Interleave the rows of one or both halves into shared memory. A tile of few lanes is repeated.
 * Padding columns may clear a score only where both halves meet them together. */
template <class Form>
__device__ void load_tile(const sw_gpu_launch &launch, const sw_gpu_lane *lanes, unsigned count,
                          int halves_used)
{
    const unsigned letter_words = launch.tile_lanes * LANE_WORDS<Form>;
    for (unsigned i = threadIdx.x; i < letter_words; i += SW_GPU_SCAN_THREADS) {
        const unsigned lane = i / 4 % launch.tile_lanes, w = i / 4 / launch.tile_lanes * 4 + i % 4;
        unsigned words[SW_GPU_LETTERS] = {};
#pragma unroll 1
        for (int n = 0; n < halves_used * Form::ROWS_A_WORD; n++) {
            const int half = n / Form::ROWS_A_WORD,
                      r = w * Form::ROWS_A_WORD + n % Form::ROWS_A_WORD;
            const unsigned place = sw_gpu_lane_row(lanes + lane % count, half, r);
            const uint4 *row = launch.table + (place ? launch.rows[place - 1] * 4 : 0);
            alignas(16) short scores[SW_GPU_ROW_SIZE];
#pragma unroll
            for (int part = 0; part < 4; part++)
                reinterpret_cast<uint4 *>(scores)[part] = row[part];
#pragma unroll
            for (int letter = 0; letter < SW_GPU_LETTERS; letter++)
                words[letter] +=
                    Form::pack(scores[letter], halves_used == 2 && letter >= SW_GPU_PAD, r, half);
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
    bool in_blocks; /* each column block gets a word in `bests` too */
};

constexpr int SWEEP_UNROLL = 4;

/* Read in C++, the pair stays 16 bits wide and is converted at each use. */
__device__ __forceinline__ unsigned load_letters(const unsigned short *pair)
{
    unsigned letters;
    asm("ld.global.nc.u16 %0, [%1];" : "=r"(letters) : "l"(pair));
    return letters;
}

/* With TWO, each half has a stream of its own. Returns where its words in `bests` end. */
template <class Form, class Strip, bool CARRY, bool TWO>
__device__ __forceinline__ unsigned sweep(const sw_gpu_launch &launch, Sweep s)
{
    Strip strip(launch);
    unsigned place =
        __cvta_generic_to_shared(shared_scores + lane_place<Form>(threadIdx.x % launch.tile_lanes));
    /* The loads of scores depend on this, so none can move above the loading of the tile. */
    asm volatile("" : "+r"(place)::"memory");
    const unsigned letter_size = launch.tile_lanes * LANE_WORDS<Form> * sizeof(unsigned);
    /* The last row's H and gap state, in the even and the odd column. */
    uint4 out = {Form::ZERO, 0, Form::ZERO, 0};
    /* A query's first row has a score of 0 above it. */
    uint4 carried = {Form::ZERO & ~s.keep, 0, Form::ZERO & ~s.keep, 0};
    unsigned corner = Form::ZERO, next = load_letters(s.letters);
    unsigned next_high = TWO ? load_letters(s.letters + s.second) : 0, high_index = s.best_index;
    unsigned short *halves = reinterpret_cast<unsigned short *>(launch.bests);
    if (CARRY && s.reads_carry)
        carried = *s.carry++;
    int block_ends = s.steps - launch.block_columns / 2; /* when this many steps are left */
#pragma unroll 1
    for (int steps = s.steps; steps > 0; steps -= SWEEP_UNROLL) {
        if (steps == block_ends) {
            block_ends -= launch.block_columns / 2;
            if (s.in_blocks && TWO) {
                halves[2 * s.best_index++] = strip.best;
                halves[2 * high_index++ + 1] = strip.best >> 16;
            } else if (s.in_blocks) {
                launch.bests[s.best_index++] = strip.best;
            }
            strip.best = s.in_blocks ? 0 : strip.best;
        }
        /* Infinity would spread over all later rows and subjects. So it starts again from 0, much
         * as an integer wraps. Any infinite gap state shows in the last one. */
        if constexpr (Form::REACHES_INFINITY) {
            if (const unsigned infinite = Form::infinite_halves(out.w)) {
                const auto cleared = [&](unsigned bits) { return Form::cleared(bits, infinite); };
                strip.clear(infinite);
                out = {cleared(out.x), cleared(out.y), cleared(out.z), cleared(out.w)};
                corner = cleared(corner);
            }
        }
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
    return s.best_index;
}

/* The bests of a thread's column blocks follow the place for that of the whole subject. */
__device__ inline void sum_up_blocks(unsigned *bests, unsigned end)
{
    unsigned best = 0;
    for (unsigned i = 1; i < SW_GPU_STREAM_SUBJECTS; i++) {
        bests[i] = i < end ? bests[i] : 0;
        best = __vmaxs2(best, bests[i]);
    }
    *bests = best;
}

__device__ inline bool has_column_blocks(const sw_gpu_bundle &bundle)
{
    return bundle.per_stream == 1 && bundle.stride >= SW_GPU_BLOCKED_STRIDE;
}

/* A bit for each column block in which one half of a thread reached `floor`. */
template <class Form> __device__ unsigned blocks_reaching(const short *bests, int floor)
{
    unsigned blocks = 0;
#pragma unroll 1
    for (unsigned i = 1; i < SW_GPU_STREAM_SUBJECTS; i++)
        blocks |= unsigned{Form::decode(max(bests[2 * i], 0)) >= floor} << (i - 1);
    return blocks;
}

/* Only a tile of bytes can be read for two streams at once without slowing the arithmetic. */
template <class Form> __device__ unsigned streams_a_group(const sw_gpu_chain &chain)
{
    return Form::ROWS_A_WORD > 1 && chain.one_half ? 2 : 1;
}

/* Go through the lanes' best scores for one subject, in one half. `seen` is that of the query
 * that came in from the tile before; the result is that of the query that goes on. */
template <class Form>
__device__ LaneScores select_pairs(const sw_gpu_launch &launch, const sw_gpu_bundle &bundle,
                                   unsigned index, const sw_gpu_lane *lanes, unsigned count,
                                   int query_half, const short *bests, LaneScores seen)
{
    const sw_gpu_subject subject =
        reinterpret_cast<const sw_gpu_subject *>(launch.arena + bundle.offset)[index];
    const short *floors =
        launch.floors + (sw_gpu_length_class(subject.length) - launch.first_class);
    const auto floor_of = [&](unsigned number) {
        return sw_gpu_floor(__ldg(floors + (number - 1) * launch.class_count), subject.position,
                            launch.wraps_from);
    };
#pragma unroll 4
    for (unsigned t = 0; t < count; t++) {
        const unsigned number = lanes[t].queries[query_half];
        const int score = Form::decode(max(bests[2 * t * SW_GPU_STREAM_SUBJECTS], 0));
        if (!number)
            continue;
        const int floor = floor_of(number);
        if (score >= floor) {
            if (has_column_blocks(bundle))
                seen.blocks |= blocks_reaching<Form>(bests + 2 * t * SW_GPU_STREAM_SUBJECTS, floor);
            seen.first = seen.end ? seen.first : seen.lanes;
            seen.end = seen.lanes + 1;
            seen.best = max(seen.best, score);
        }
        seen.lanes++;
        if (!lanes[t].ends[query_half])
            continue;
        if (seen.end)
            list_pair(launch, bundle, subject, number - 1, seen);
        seen = {};
        const unsigned second = lanes[t].second[query_half].query;
        if (second && score >= floor_of(second))
            list_pair(launch, bundle, subject, second - 1, seen);
    }
    return seen;
}

/* A work item is one chain against a few bundles. This is one of its streams. */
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
                 bundle->shortest <= chain.longest &&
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
    unsigned longest = 0;
    for (unsigned i = first; chain.lead && i < min(first + groups * each, launch.bundle_count); i++)
        longest = max(longest, launch.bundles[i].longest);
    const unsigned skipped = sw_gpu_skipped_tiles(&chain, longest, launch.rows_a_residue);
    const LaneScores start = {static_cast<unsigned short>(skipped * chain.lanes)};
    LaneScores so_far[4] = {start, start, start, start};
    for (unsigned tile = skipped; tile < chain.tiles; tile++) {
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
        const unsigned own_best = first_best + lane * SW_GPU_STREAM_SUBJECTS;
        const bool in_blocks = has_column_blocks(bundle);
        s.best_index = own_best + in_blocks;
        s.in_blocks = in_blocks;
        s.reads_carry = t == 0 && tile > skipped;
        s.writes_carry = t == chain.lanes - 1;
        /* The last lane wrote step n at index n, when it was lanes - 1 pairs behind the first. */
        s.carry = launch.carry + carry_column / 2 + (t == 0 ? chain.lanes - 1 : 0);
        constexpr bool TWO = Form::ROWS_A_WORD > 1;
        unsigned end;
        if (each == 2 && chain.tiles > 1)
            end = sweep<Form, Strip, true, TWO>(launch, s);
        else if (each == 2)
            end = sweep<Form, Strip, false, TWO>(launch, s);
        else if (chain.tiles > 1)
            end = sweep<Form, Strip, true, false>(launch, s);
        else
            end = sweep<Form, Strip, false, false>(launch, s);
        if (in_blocks)
            sum_up_blocks(launch.bests + own_best, end - own_best);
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
            so_far[n % 4] =
                select_pairs<Form>(launch, *swept.bundle, index, lanes, chain.lanes, half / each,
                                   reinterpret_cast<const short *>(bests) + half, so_far[n % 4]);
        }
        __syncwarp();
    }
}

/* Work items are numbered chain by chain. The host puts long chains and long bundles first. */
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
