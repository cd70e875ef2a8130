/* The list of pairs that passed a scan, and their exact 32-bit scores. The scan has found the rows
 * where an alignment may end, so both sequences are read backwards from there, until no path from
 * those rows is above zero. docs/search.md shows why that is enough. */
#pragma once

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

/* A lane after `lane` that no alignment through it can reach, or `limit` if that is less. */
__device__ inline unsigned out_of_reach(const sw_gpu_launch &launch, const sw_gpu_pair &pair,
                                        unsigned lane, unsigned limit)
{
    const uint64_t lanes = sw_gpu_reach(pair.length, launch.rows_a_residue);
    return lane + lanes < limit ? lane + lanes : limit;
}

/* These column blocks, and those that an alignment through them can reach. */
__device__ inline unsigned within_reach(unsigned blocks, unsigned span, unsigned block_columns)
{
    for (unsigned i = 0; i <= min(span / block_columns, SW_GPU_COLUMN_BLOCKS); i++)
        blocks |= blocks << 1;
    return blocks & ((1u << SW_GPU_COLUMN_BLOCKS) - 1);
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

/* The parts of a pair's subject that hold the alignments which end in its column blocks, from the
 * last to the first. Each comes as a pair of its own. */
struct Parts {
    sw_gpu_pair whole;
    unsigned blocks, block_columns, span;

    __device__ Parts(const sw_gpu_launch &launch, const sw_gpu_pair &pair)
        : whole(pair), blocks(pair.column_blocks ? pair.column_blocks : 1),
          block_columns(pair.column_blocks ? launch.block_columns : pair.length),
          span(min(launch.queries[pair.query].span, pair.length))
    {
    }

    __device__ bool next(sw_gpu_pair &part)
    {
        if (!blocks)
            return false;
        const auto last_end = [&] { return (32 - __clz(blocks)) * block_columns; };
        const unsigned end = min(last_end(), whole.length);
        unsigned start;
        do {
            /* A block starts earlier in the later lanes of the wavefront. */
            start = last_end() - min(last_end(), block_columns + SW_GPU_MARGIN + span);
            blocks ^= 1u << (31 - __clz(blocks));
        } while (blocks && last_end() >= start);
        start = min(start, end);
        part = whole;
        part.residues += start;
        part.length = end - start;
        return true;
    }
};

/* A pair as large as all those parts together. */
__device__ inline sw_gpu_pair joined_parts(const sw_gpu_launch &launch, sw_gpu_pair pair)
{
    Parts parts(launch, pair);
    pair.length = 0;
    for (sw_gpu_pair part; parts.next(part);)
        pair.length += part.length;
    return pair;
}

/* Who rescores a pair depends on that size. */
enum Rescorer { BY_WARP, BY_BLOCK, BY_HOST };

__device__ inline Rescorer rescorer_of(const sw_gpu_launch &launch, const sw_gpu_pair &pair)
{
    const uint64_t rows = most_rows(launch, pair), most_warp_cells = launch.most_pair_cells / 128;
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
struct LaneScores {
    unsigned short lanes, first, end; /* how many, and the range of those that reach the floor */
    unsigned short best;
    unsigned blocks; /* as in a pair */
};

/* Add a pair to the list, marked for rescoring unless its score is known to be exact. */
__device__ inline void list_pair(const sw_gpu_launch &launch, const sw_gpu_bundle &bundle,
                                 const sw_gpu_subject &subject, unsigned number, LaneScores seen)
{
    const unsigned long long index = atomicAdd(&launch.counters->pairs, 1ull);
    if (index >= launch.pair_room)
        return;
    const sw_gpu_query query = launch.queries[number];
    sw_gpu_pair pair = {subject.position, bundle.offset + subject.offset,
                        number,           subject.length,
                        seen.best,        seen.first,
                        seen.end};
    const unsigned lanes = (query.length - 1) / SW_GPU_LANE_ROWS + 1;
    if (!query.is_whole) {
        pair.first_lane = 0;
        pair.end_lane = lanes;
    } else if (pair.score >= launch.wraps_from) {
        pair.end_lane = out_of_reach(launch, pair, seen.end, lanes);
        pair.column_blocks = within_reach(seen.blocks, query.span, launch.block_columns);
    } else {
        pair.column_blocks = seen.blocks;
    }
    if (!query.is_whole || pair.score >= launch.trusted_below) {
        pair.score = SW_GPU_UNSCORED;
        const sw_gpu_pair joined = joined_parts(launch, pair);
        const Rescorer rescorer = rescorer_of(launch, joined);
        const unsigned long long rows = min(least_rows(launch, joined), query.length);
        atomicAdd(&launch.counters->unscored_cells, rescorer == BY_HOST
                                                        ? uint64_t{query.length} * pair.length
                                                        : rows * joined.length);
        if (rescorer == BY_BLOCK)
            launch.large_pairs[atomicAdd(&launch.counters->large_pairs, 1ull)] = index;
    }
    launch.pairs[index] = pair;
}

/* A lane's scores against one letter, as int8_t or int16_t. Bytes leave room for more blocks. */
template <class Score> struct alignas(PAIR_ROWS * sizeof(Score)) LetterScores {
    static constexpr int A_WORD = sizeof(int) / sizeof(Score);
    int words[PAIR_ROWS / A_WORD];

    /* Only padding can be too low for a byte. */
    __device__ void set(int row, int score)
    {
        const unsigned bits = sizeof(Score) == 1 ? max(score, INT8_MIN) & 0xff : score & 0xffff;
        words[row / A_WORD] |= bits << 8 * sizeof(Score) * (row % A_WORD);
    }
    /* A dot product unpacks the score and adds it. */
    __device__ int added_to(int row, int sum) const
    {
        const int word = words[row / A_WORD], picker = 1 << 8 * (row % A_WORD);
        return sizeof(Score) == 1 ? __dp4a(word, picker, sum) : __dp2a_lo(word, picker, sum);
    }
};

/* Store the scores of the rows before `end`, for each letter. Only this lane reads them. */
template <class Score>
__device__ void load_pair_rows(const sw_gpu_launch &launch, const sw_gpu_query &query, unsigned end,
                               LetterScores<Score> *scores)
{
    unsigned places[PAIR_ROWS];
#pragma unroll
    for (int r = 0; r < PAIR_ROWS; r++)
        places[r] = end - 1 - r < query.length ? launch.rows[query.first_row + end - 1 - r] * 4 : 0;
#pragma unroll
    for (int part = 0; part < 4; part++) {
        alignas(16) short rows[PAIR_ROWS][8];
#pragma unroll
        for (int r = 0; r < PAIR_ROWS; r++)
            *reinterpret_cast<uint4 *>(rows[r]) = launch.table[places[r] + part];
#pragma unroll
        for (int i = 0; i < 8; i++) {
            LetterScores<Score> column = {};
#pragma unroll
            for (int r = 0; r < PAIR_ROWS; r++)
                column.set(r, rows[r][i]);
            if (part * 8 + i <= SW_GPU_PAD)
                scores[(part * 8 + i) * SW_GPU_WARP] = column;
        }
    }
}

/* A warp writes a column's carry a whole chunk after it starts on it, and reads one chunk ahead. */
constexpr unsigned TEAM_LAG = 3 * SW_GPU_WARP;

/* Paths get this bonus as they leave the rows where the alignment may end, so that no path which
 * starts later can outdo them. */
constexpr int BONUS = 2 * SW_GPU_HIGHEST_RESCORE;

struct Swept {
    int best, last_row; /* the highest score in a lane, and in its last row */
};

/* Sweep one tile over the subject, each lane one column behind the lane before it. The warps of a
 * team sweep consecutive tiles, each TEAM_LAG columns behind the one before. What enters
 * this lane from above is raised by `gain`. */
template <class Score>
__device__ Swept sweep_pair(const sw_gpu_launch &launch, const sw_gpu_pair &pair,
                            const LetterScores<Score> *scores, int2 *carry, bool first, bool last,
                            int gain, unsigned member, unsigned team)
{
    const int lane = threadIdx.x % SW_GPU_WARP;
    const int open = -launch.gap_open - launch.gap_extend, extend = -launch.gap_extend;
    const unsigned char *residues = launch.arena + pair.residues;
    const auto letter_at = [&](unsigned j) {
        return j < pair.length ? residues[pair.length - 1 - j] : SW_GPU_PAD;
    };
    const auto carry_at = [&](unsigned j) { return !first && j < pair.length ? carry[j] : int2{}; };
    int h[PAIR_ROWS] = {}, left[PAIR_ROWS] = {}, best = 0, last_row = 0, diagonal = 0, down = 0;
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
            const LetterScores<Score> column = scores[letter * SW_GPU_WARP];
            letter = letter_at(j + 1);
            const int top_h = __shfl_sync(ALL_LANES, carried.x, step);
            const int top_gap = __shfl_sync(ALL_LANES, carried.y, step);
            const int above_h = __shfl_up_sync(ALL_LANES, h[PAIR_ROWS - 1], 1);
            const int above_gap = __shfl_up_sync(ALL_LANES, down, 1);
            int corner = diagonal, held = 0;
            diagonal = (lane ? above_h : top_h) + gain;
            down = (lane ? above_gap : top_gap) + gain;
#pragma unroll
            for (int r = 0; r < PAIR_ROWS; r++) {
                const int match = column.added_to(r, corner);
                corner = h[r];
                h[r] = __vimax3_s32_relu(match, down, left[r]);
                down = __viaddmax_s32(down, extend, h[r] + open);
                left[r] = __viaddmax_s32(left[r], extend, h[r] + open);
                if (r & 1)
                    best = __vimax3_s32(best, held, match);
                held = match;
            }
            last_row = max(last_row, h[PAIR_ROWS - 1]);
            if (!last && lane == SW_GPU_WARP - 1 && j < pair.length)
                carry[j] = {h[PAIR_ROWS - 1], down};
        }
        if (team > 1)
            __syncthreads();
    }
    __syncwarp();
    return {best, last_row};
}

/* Score one part of a pair with a team of warps: this one alone, or all those of the block. */
template <class Score>
__device__ void rescore_part(const sw_gpu_launch &launch, size_t index, const sw_gpu_pair &pair,
                             unsigned team)
{
    const unsigned lane = threadIdx.x % SW_GPU_WARP;
    const unsigned warp = __shfl_sync(ALL_LANES, threadIdx.x / SW_GPU_WARP, 0),
                   member = warp % team;
    const sw_gpu_query query = launch.queries[pair.query];
    auto *scores = reinterpret_cast<LetterScores<Score> *>(shared_scores) +
                   warp * (SW_GPU_PAD + 1) * SW_GPU_WARP + lane;
    int2 *carry = reinterpret_cast<int2 *>(launch.carry) +
                  size_t{blockIdx.x * SW_GPU_RESCORE_WARPS + warp - member} * warp_carry(launch);
    const unsigned end = pair.end_lane * SW_GPU_LANE_ROWS, rows = most_rows(launch, pair);
    const unsigned span = end - pair.first_lane * SW_GPU_LANE_ROWS;
    unsigned done = 0;
    int best = 0;
    for (bool alive = true; alive && done < rows; done += team * PAIR_TILE) {
        const unsigned top = done + member * PAIR_TILE, row = top + lane * PAIR_ROWS;
        const int bonus = row >= span ? BONUS : 0;
        /* A team may have tiles to spare, which get no carry and so must hold only padding. */
        load_pair_rows(launch, query, row < rows ? end - row : 0, scores);
        const Swept swept =
            sweep_pair(launch, pair, scores, carry, top == 0, top + PAIR_TILE >= rows,
                       row == span ? BONUS : 0, member, team);
        best = max(best, swept.best - bonus);
        alive =
            lane == SW_GPU_WARP - 1 && member == team - 1 && (row < span || swept.last_row > BONUS);
        alive = team > 1 ? __syncthreads_or(alive) : __any_sync(ALL_LANES, alive);
    }
    best = warp_max(best);
    if (lane == 0)
        atomicMax(&launch.pairs[index].score, best);
    const long long further =
        (long long)min(min(done, rows), query.length) - least_rows(launch, pair);
    if (lane == 0 && member == 0 && further > 0)
        atomicAdd(&launch.counters->further_cells, further * pair.length);
}

template <class Score>
__device__ void rescore_pair(const sw_gpu_launch &launch, size_t index, unsigned team)
{
    Parts parts(launch, launch.pairs[index]);
    for (sw_gpu_pair part; parts.next(part);)
        rescore_part<Score>(launch, index, part, team);
}

/* Large pairs go first, so that the small ones fill the gaps at the end. */
template <class Score> __device__ void rescore(const sw_gpu_launch &launch)
{
    sw_gpu_counters *counters = launch.counters;
    const unsigned long long count = counters->pairs, cells = counters->unscored_cells;
    if (count > launch.pair_room || cells == 0 || cells > launch.most_unscored_cells)
        return;
    /* All of the block's shared memory holds scores, so between pairs its first word is borrowed
     * for the index. */
    unsigned *taken = reinterpret_cast<unsigned *>(shared_scores);
    for (;;) {
        if (threadIdx.x == 0)
            *taken = atomicAdd(&counters->next_large_pair, 1ull);
        __syncthreads();
        const unsigned nth = *taken;
        __syncthreads();
        if (nth >= counters->large_pairs)
            break;
        rescore_pair<Score>(launch, launch.large_pairs[nth], SW_GPU_RESCORE_WARPS);
    }
    for (;;) {
        unsigned index = threadIdx.x % SW_GPU_WARP == 0 ? atomicAdd(&counters->next_pair, 1ull) : 0;
        index = __shfl_sync(ALL_LANES, index, 0);
        if (index >= count)
            return;
        const sw_gpu_pair &pair = launch.pairs[index];
        if (pair.score == SW_GPU_UNSCORED &&
            rescorer_of(launch, joined_parts(launch, pair)) == BY_WARP)
            rescore_pair<Score>(launch, index, 1);
    }
}
