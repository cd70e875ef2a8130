/* The trace kernel: one warp scores a given pair and finds its alignments, as kernels/reference.c
 * defines them. A sweep finds the best cell and leaves a checkpoint at each section. The way back
 * computes again only the sections that it crosses. docs/search.md has the details. */
#pragma once

#include "kernels/cuda/trace_abi.h"
#include "kernels/cuda/warp.h"
#include "kernels/path.h"

enum { TRACE_ROWS = SW_GPU_TRACE_LANE_ROWS, TRACE_STEPS = SW_GPU_TRACE_STEPS };

/* What a cell tells the way back. The last two are about the gaps that leave it. */
enum { NOT_BY_PAIR = 8, NOT_FROM_ABOVE = 4, DOWN_EXTENDS = 2, ACROSS_EXTENDS = 1 };

enum { USED_CORNER = -(1 << 20) }; /* from which no pair gets above 0 */

/* In step s, lane l computes column s - l of its rows. */
typedef struct {
    int32_t h[TRACE_ROWS], across[TRACE_ROWS];
    int32_t corner, down; /* H above the first row, and the gap that leaves the last */
    int32_t best;
    uint32_t best_step;
} trace_lane;

typedef struct {
    sw_gpu_trace_pair pair;
    const uint8_t *input;
    sw_gpu_trace_shared *shared;
    uint32_t *words;
    uint8_t *sections;
    uint64_t *edges; /* of a lone tile */
    uint32_t word_count;
    uint32_t tile; /* whose scores are in shared memory */
    bool has_used; /* an alignment has been found, so some pairs are used up */
} trace_warp;

typedef struct {
    int32_t score;
    uint32_t row, column;
} trace_cell;

typedef struct {
    alignas(16) int16_t against[8];
} eight_scores;

WARP_FUNCTION uint32_t lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

WARP_FUNCTION sw_gpu_trace_section *section_at(const trace_warp *warp, uint32_t tile,
                                               uint32_t section)
{
    if (warp->pair.only_tile)
        return (sw_gpu_trace_section *)warp->sections;
    const size_t before = warp->pair.sweeps ? tile * sw_gpu_trace_sections(&warp->pair) : 0;
    return (sw_gpu_trace_section *)(warp->sections +
                                    (before + section) * sw_gpu_trace_section_size(&warp->pair));
}

/* Padding scores as low as a byte can, in rows and in columns. */
WARP_FUNCTION void load_eight_letters(const trace_warp *warp, unsigned lane, int first)
{
    const sw_gpu_trace_pair *pair = &warp->pair;
    const eight_scores *table = (const eight_scores *)(warp->input + pair->table) + first / 8;
    sw_gpu_trace_scores packed[8] = {{{0}}};
    UNROLLED(8)
    for (int r = 0; r < TRACE_ROWS; r++) {
        const uint32_t row = warp->tile * SW_GPU_TRACE_TILE + lane * TRACE_ROWS + r;
        const uint32_t at = lesser(row, pair->length - 1);
        const size_t entry = pair->rows ? warp->input[pair->rows + at] : at;
        const eight_scores scores = table[entry * (SW_GPU_ROW_SIZE / 8)];
        UNROLLED(8)
        for (int i = 0; i < 8; i++) {
            const bool is_real = row == at && first + i < SW_GPU_PAD;
            packed[i].words[r / 4] |= (uint32_t)(uint8_t)(is_real ? scores.against[i] : INT8_MIN)
                                      << r % 4 * 8;
        }
    }
    UNROLLED(8)
    for (int i = 0; i < 8; i++)
        if (first + i < SW_GPU_TRACE_LETTERS)
            warp->shared->scores[first + i][lane] = packed[i];
}

WARP_FUNCTION void load_tile(trace_warp *warp, uint32_t tile)
{
    if (warp->tile == tile)
        return;
    warp->tile = tile;
    SYNC_LANES();
    EACH_LANE (lane) {
        UNROLLED(1)
        for (int first = 0; first < SW_GPU_TRACE_LETTERS; first += 8)
            load_eight_letters(warp, lane, first);
    }
}

WARP_FUNCTION uint8_t letter_at(const trace_warp *warp, uint32_t column)
{
    return column < warp->pair.columns ? warp->input[warp->pair.residues + column]
                                       : (uint8_t)SW_GPU_PAD;
}

/* What the tile above has left for a column. */
WARP_FUNCTION sw_gpu_trace_edge edge_above(const trace_warp *warp, uint32_t column)
{
    const uint32_t step = column + SW_GPU_WARP - 1, tag = SW_GPU_TRACE_TAG;
    if (!warp->pair.only_tile)
        return section_at(warp, warp->tile - 1, step / TRACE_STEPS)->carry[step % TRACE_STEPS];
    const uint64_t word = await_bits(&warp->edges[column], ~(tag - 1), (uint64_t)warp->tile * tag);
    const sw_gpu_trace_edge edge = {(int32_t)(word % tag), (int32_t)(word >> 32)};
    return edge;
}

WARP_FUNCTION void hand_on(const trace_warp *warp, const sw_gpu_trace_edge *carry, uint32_t first)
{
    SYNC_LANES();
    EACH_LANE (lane) {
        const uint32_t column = first + lane - (SW_GPU_WARP - 1);
        const uint32_t tag = warp->pair.only_tile * SW_GPU_TRACE_TAG;
        if (column < warp->pair.columns)
            publish(&warp->edges[column],
                    (uint64_t)(uint32_t)carry[lane].down << 32 | (tag + (uint32_t)carry[lane].h));
    }
}

/* Put in shared memory what the steps of a section read. */
WARP_FUNCTION void load_section(const trace_warp *warp, uint32_t section)
{
    sw_gpu_trace_shared *shared = warp->shared;
    SYNC_LANES();
    EACH_LANE (lane) {
        const uint32_t column = section * TRACE_STEPS + lane;
        sw_gpu_trace_edge above = {0, 0};
        if (warp->tile > 0 && column < warp->pair.columns)
            above = edge_above(warp, column);
        shared->above[lane] = above;
        shared->letters[lane] = letter_at(warp, column - SW_GPU_WARP);
        shared->letters[SW_GPU_WARP + lane] = letter_at(warp, column);
        if (warp->has_used)
            shared->used[lane] = section_at(warp, warp->tile, section)->used[lane];
    }
    SYNC_LANES();
}

/* One column of a lane's rows. Returns the moves of its cells, or else their best pair's score. */
WARP_FUNCTION uint32_t advance_lane(const trace_warp *warp, trace_lane *own, unsigned lane,
                                    uint32_t step, bool has_used, bool with_moves)
{
    const sw_gpu_trace_shared *shared = warp->shared;
    const int32_t extend = -warp->pair.gap_extend, open = extend - warp->pair.gap_open;
    const sw_gpu_trace_scores scores =
        shared->scores[shared->letters[SW_GPU_WARP + step - lane]][lane];
    const uint32_t used = has_used ? shared->used[step].lanes[lane] : 0;
    sw_gpu_trace_edge above = {FROM_LANE_BEFORE(own, lane, h[TRACE_ROWS - 1]),
                               FROM_LANE_BEFORE(own, lane, down)};
    if (lane == 0)
        above = shared->above[step];
    int32_t corner = own->corner, down = above.down, best = 0, held = 0;
    uint32_t moves = 0;
    UNROLLED(8)
    for (int r = 0; r < TRACE_ROWS; r++) {
        const int32_t by_pair =
            add_byte(used >> r & 1 ? USED_CORNER : corner, scores.words[r / 4], r % 4);
        const int32_t h = MAX_OF_3_AND_0(by_pair, down, own->across[r]), opened = h + open;
        const int32_t next_down = ADD_THEN_MAX(down, extend, opened);
        own->across[r] = ADD_THEN_MAX(own->across[r], extend, opened);
        moves = append_sign(append_sign(moves, by_pair - h), down - h);
        moves = append_sign(append_sign(moves, opened - next_down), opened - own->across[r]);
        if (r % 2)
            best = MAX_OF_3(best, held, by_pair);
        held = by_pair;
        down = next_down;
        corner = own->h[r];
        own->h[r] = h;
    }
    own->corner = above.h;
    own->down = down;
    return with_moves ? moves : (uint32_t)best;
}

/* ---- The sweep ---- */

/* A gap below 0 is as good as one of 0. */
WARP_FUNCTION uint32_t pack_state(int32_t h, int32_t gap)
{
    return (uint32_t)h << 16 | (uint16_t)(gap > 0 ? gap : 0);
}

WARP_FUNCTION void save_checkpoint(const trace_warp *warp, const trace_lane *lanes,
                                   sw_gpu_trace_section *section)
{
    EACH_LANE (lane) {
        const trace_lane *own = OWN(lanes, lane);
        UNROLLED(8)
        for (int r = 0; r < TRACE_ROWS; r++)
            section->checkpoint[r][lane] = pack_state(own->h[r], own->across[r]);
        section->checkpoint[TRACE_ROWS][lane] = pack_state(own->corner, own->down);
        const sw_gpu_trace_used none = {{0}};
        if (warp->pair.sweeps > 1 && !warp->has_used)
            section->used[lane] = none;
    }
}

WARP_FUNCTION void sweep_section(const trace_warp *warp, trace_lane *lanes, uint32_t first,
                                 uint32_t steps, sw_gpu_trace_edge *carry, bool has_used)
{
    UNROLLED(4)
    for (uint32_t step = 0; step < steps; step++)
        EACH_LANE (lane) {
            trace_lane *own = OWN(lanes, lane);
            const int32_t best = (int32_t)advance_lane(warp, own, lane, step, has_used, false);
            own->best_step = best > own->best ? first + step : own->best_step;
            own->best = best > own->best ? best : own->best;
            const sw_gpu_trace_edge edge = {own->h[TRACE_ROWS - 1], own->down};
            if (lane == SW_GPU_WARP - 1)
                carry[step] = edge;
        }
}

WARP_FUNCTION void sweep_tile(const trace_warp *warp, trace_lane *lanes)
{
    const uint32_t rows = warp->pair.length - warp->tile * SW_GPU_TRACE_TILE;
    const uint32_t steps = warp->pair.columns + (lesser(rows, SW_GPU_TRACE_TILE) - 1) / TRACE_ROWS;
    const trace_lane start = {{0}, {0}, 0, 0, 0, 0};
    EACH_LANE (lane)
        *OWN(lanes, lane) = start;
    for (uint32_t first = 0; first < steps; first += TRACE_STEPS) {
        sw_gpu_trace_section *section = section_at(warp, warp->tile, first / TRACE_STEPS);
        load_section(warp, first / TRACE_STEPS);
        if (warp->pair.sweeps > 0)
            save_checkpoint(warp, lanes, section);
        const uint32_t count = lesser(steps - first, TRACE_STEPS);
        if (warp->has_used)
            sweep_section(warp, lanes, first, count, section->carry, true);
        else
            sweep_section(warp, lanes, first, count, section->carry, false);
        if (warp->pair.only_tile && rows > SW_GPU_TRACE_TILE)
            hand_on(warp, section->carry, first);
    }
}

/* The first column with the best score, and there the first row of the first such lane. */
WARP_FUNCTION trace_cell sweep(trace_warp *warp, trace_lane *lanes)
{
    const uint64_t side = SW_GPU_TRACE_SIDE;
    uint64_t rank = 0;
    const uint32_t only = warp->pair.only_tile;
    const uint32_t end_tile = only ? only : sw_gpu_trace_tiles(&warp->pair);
    for (uint32_t tile = only ? only - 1 : 0; tile < end_tile; tile++) {
        load_tile(warp, tile);
        sweep_tile(warp, lanes);
        EACH_LANE (lane) {
            const trace_lane *own = OWN(lanes, lane);
            const uint32_t row = tile * SW_GPU_TRACE_TILE + lane * TRACE_ROWS;
            const uint64_t place = ~(own->best_step - lane) % side * side + ~row % side;
            rank = highest_of_lanes(rank, (uint64_t)own->best * side * side + place);
        }
    }
    const trace_cell end = {(int32_t)(rank / side / side), (uint32_t)(~rank % side),
                            (uint32_t)(~rank / side % side)};
    return end;
}

/* ---- The way back ---- */

WARP_FUNCTION uint32_t lane_of(trace_cell cell)
{
    return cell.row / TRACE_ROWS % SW_GPU_WARP;
}

WARP_FUNCTION uint32_t step_of(trace_cell cell)
{
    return cell.column + lane_of(cell);
}

WARP_FUNCTION void record_moves(const trace_warp *warp, trace_lane *lanes, uint32_t steps,
                                bool has_used)
{
    UNROLLED(2)
    for (uint32_t step = 0; step < steps; step++)
        EACH_LANE (lane)
            warp->shared->moves[step][lane] =
                advance_lane(warp, OWN(lanes, lane), lane, step, has_used, true);
}

/* Compute the cell's section again, up to the cell's step. */
WARP_FUNCTION void recompute(trace_warp *warp, trace_lane *lanes, trace_cell cell)
{
    const uint32_t step = step_of(cell);
    load_tile(warp, cell.row / SW_GPU_TRACE_TILE);
    const sw_gpu_trace_section *section = section_at(warp, warp->tile, step / TRACE_STEPS);
    EACH_LANE (lane) {
        trace_lane *own = OWN(lanes, lane);
        UNROLLED(8)
        for (int r = 0; r < TRACE_ROWS; r++) {
            own->h[r] = (int32_t)(section->checkpoint[r][lane] >> 16);
            own->across[r] = (uint16_t)section->checkpoint[r][lane];
        }
        own->corner = (int32_t)(section->checkpoint[TRACE_ROWS][lane] >> 16);
        own->down = (uint16_t)section->checkpoint[TRACE_ROWS][lane];
    }
    load_section(warp, step / TRACE_STEPS);
    if (warp->has_used)
        record_moves(warp, lanes, step % TRACE_STEPS + 1, true);
    else
        record_moves(warp, lanes, step % TRACE_STEPS + 1, false);
    SYNC_LANES();
}

/* After recompute(): how many rows of the cell's lane come before the first with its score. */
WARP_FUNCTION uint32_t rows_before(const trace_lane *lanes, trace_cell cell)
{
    uint64_t found = 0;
    EACH_LANE (lane) {
        uint32_t rows = 0;
        UNROLLED(8)
        for (int r = TRACE_ROWS - 1; r >= 0; r--)
            rows = OWN(lanes, lane)->h[r] == cell.score ? (uint32_t)r : rows;
        found = highest_of_lanes(found, lane == lane_of(cell) ? rows : 0);
    }
    return (uint32_t)found;
}

/* Words beyond the room are only counted. */
WARP_FUNCTION void put_word(trace_warp *warp, uint32_t word)
{
    if (IS_FIRST_LANE && warp->word_count < SW_GPU_TRACE_WORDS)
        warp->words[warp->word_count] = word;
    warp->word_count++;
}

/* `run` holds the steps since the last turn. The cell's score is what is left of the alignment's.
 */
WARP_FUNCTION void step_back(trace_warp *warp, trace_cell *cell, uint32_t *run)
{
    const sw_gpu_trace_shared *shared = warp->shared;
    const uint32_t lane = lane_of(*cell), r = cell->row % TRACE_ROWS;
    const uint32_t step = step_of(*cell) % TRACE_STEPS, last = *run % SW_RUN_UNIT;
    const uint32_t moves = shared->moves[step][lane] >> 4 * (TRACE_ROWS - 1 - r);
    const uint8_t letter = shared->letters[SW_GPU_WARP + step - lane];
    /* NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a score */
    const int32_t gain = (int8_t)(shared->scores[letter][lane].words[r / 4] >> r % 4 * 8);
    uint32_t next = last;
    if (last == SW_STEP_PAIR ||
        !(moves & (last == SW_STEP_QUERY ? DOWN_EXTENDS : ACROSS_EXTENDS))) {
        cell->score += last == SW_STEP_PAIR ? 0 : warp->pair.gap_open;
        next = !(moves & NOT_BY_PAIR)      ? SW_STEP_PAIR
               : !(moves & NOT_FROM_ABOVE) ? SW_STEP_QUERY
                                           : SW_STEP_SUBJECT;
    }
    if (next != last) {
        put_word(warp, *run);
        *run = next;
    }
    if (next == SW_STEP_PAIR && warp->pair.sweeps > 1 && IS_FIRST_LANE)
        section_at(warp, warp->tile, step_of(*cell) / TRACE_STEPS)->used[step].lanes[lane] =
            (uint8_t)((warp->has_used ? shared->used[step].lanes[lane] : 0) | 1 << r);
    *run += SW_RUN_UNIT;
    cell->score += next == SW_STEP_PAIR ? -gain : warp->pair.gap_extend;
    cell->row -= next != SW_STEP_SUBJECT;
    cell->column -= next != SW_STEP_QUERY;
}

/* Add the words of the alignment that ends in the cell's lane. Returns whether it covers both
 * sequences. */
WARP_FUNCTION bool trace_back(trace_warp *warp, trace_lane *lanes, trace_cell cell)
{
    const sw_gpu_trace_pair *pair = &warp->pair;
    uint32_t run = SW_STEP_PAIR;
    bool ends_last = false;
    while (cell.score > 0 && cell.row < pair->length && cell.column < pair->columns) {
        recompute(warp, lanes, cell);
        if (run == SW_STEP_PAIR) { /* no step yet */
            cell.row += rows_before(lanes, cell);
            ends_last = cell.row + 1 == pair->length && cell.column + 1 == pair->columns;
            put_word(warp, (uint32_t)cell.score);
            put_word(warp, cell.row + 1);
            put_word(warp, cell.column + 1);
        }
        const uint32_t section = step_of(cell) / TRACE_STEPS;
        do
            step_back(warp, &cell, &run);
        while (cell.score > 0 && cell.row / SW_GPU_TRACE_TILE == warp->tile &&
               step_of(cell) / TRACE_STEPS == section);
    }
    put_word(warp, run);
    put_word(warp, 0);
    return ends_last && cell.row + 1 == 0 && cell.column + 1 == 0;
}

/* ---- Pairs ---- */

/* Sets the pair's score, and returns whether its words hold all that is wanted. */
WARP_FUNCTION bool align_pair(trace_warp *warp, int32_t *score)
{
    trace_lane lanes[LANES_HELD];
    for (uint32_t sweeps = 1;; sweeps++) {
        const trace_cell end = sweep(warp, lanes);
        *score = sweeps == 1 ? end.score : *score;
        if (warp->pair.sweeps == 0 || end.score > SW_GPU_TRACE_HIGHEST)
            return false;
        /* All others would lie within an alignment that covers both sequences. */
        if (end.score < warp->pair.least || trace_back(warp, lanes, end) || warp->pair.sweeps == 1)
            break;
        if (sweeps == warp->pair.sweeps || warp->word_count >= SW_GPU_TRACE_WORDS)
            return false;
        warp->has_used = true;
    }
    put_word(warp, 0);
    return warp->word_count <= SW_GPU_TRACE_WORDS;
}

/* The launch, with its arrays as pointers on the host too. */
typedef struct {
    uint8_t *input;
    const sw_gpu_trace_pair *pairs;
    sw_gpu_trace_answer *answers;
    uint32_t *words;
    uint8_t *scratch;
} trace_arrays;

WARP_FUNCTION void answer_pair(const trace_arrays *arrays, uint32_t word_room, uint32_t index,
                               uint32_t slot, sw_gpu_trace_shared *shared)
{
    uint32_t *words = (uint32_t *)(arrays->scratch + (size_t)slot * SW_GPU_TRACE_UNIT);
    trace_warp warp = {
        arrays->pairs[index],
        arrays->input,
        shared,
        words,
        (uint8_t *)(words + SW_GPU_TRACE_WORDS),
        (uint64_t *)(arrays->scratch + (size_t)arrays->pairs[index].edges * SW_GPU_TRACE_UNIT),
        0,
        UINT32_MAX,
        false};
    sw_gpu_trace_answer answer = {0, 0, 0};
    if (align_pair(&warp, &answer.score)) {
        answer.first_word =
            add_once(&((sw_gpu_trace_counters *)arrays->input)->words, warp.word_count);
        answer.words = answer.first_word + warp.word_count <= word_room ? warp.word_count : 0;
    }
    SYNC_LANES();
    EACH_LANE (lane)
        for (uint32_t i = lane; i < answer.words; i += SW_GPU_WARP)
            arrays->words[answer.first_word + i] = words[i];
    if (IS_FIRST_LANE)
        arrays->answers[index] = answer;
}

/* The work of the warp with this number. It takes lone tiles, then large pairs if it has a slot for
 * them, and then small ones. A tile waits only for one that a running warp has taken. */
WARP_FUNCTION void trace_pairs(const sw_gpu_trace_launch *launch, const trace_arrays *arrays,
                               uint32_t number, sw_gpu_trace_shared *shared)
{
    if (number >= launch->warps)
        return;
    sw_gpu_trace_counters *counters = (sw_gpu_trace_counters *)arrays->input;
    bool tiles_left = launch->first_tile < launch->count;
    bool large_left = number < launch->large_warps, has_had_own = false;
    const uint32_t slot =
        large_left ? arrays->pairs[number].slot : launch->edge_units + number * launch->small_units;
    for (;;) {
        uint32_t index = 0;
        if (tiles_left) {
            index = launch->first_tile + add_once(&counters->next_tile, 1);
            tiles_left = index < launch->count;
        }
        if (!tiles_left && large_left) {
            index = has_had_own ? launch->large_warps + add_once(&counters->next_large, 1) : number;
            large_left = index < launch->large_count;
            has_had_own = true;
        }
        if (!tiles_left && !large_left) {
            index = launch->large_count + add_once(&counters->next_small, 1);
            if (index >= launch->first_tile)
                return;
        }
        answer_pair(arrays, launch->word_room, index, slot, shared);
    }
}
