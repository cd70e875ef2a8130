/* The extension kernel. A few rows at a time, it computes the band of columns in which any lane is
 * above the level. A lane's other cells are computed too, which can only raise its result. Lanes
 * are signed bytes that saturate, and all start equally high. As in the striped kernel, two gaps
 * that touch are followed in one order only. */
#pragma once

#include <string.h>

#include "kernels/extension.h"
#include "kernels/simd/inter_sequence_kernel.h"

/* The same for codes below 16, with the table in each 16 bytes of a vector. */
INLINE vec shuffle(vec table, vec codes);

/* Within each 16 bytes: the bytes of the lower or upper halves of `a` and `b`, in turn. */
INLINE vec interleave(bool upper, vec a, vec b);

/* Of signed bytes. */
INLINE vec add_sat(vec a, vec b);

typedef int8_t byte_lanes __attribute__((vector_size(sizeof(vec))));

enum { SQUARE = 16 }; /* letters of a lane that are transposed at once */
enum { STRIP_ROWS = 4 };

/* One side's sets of bases, a vector for each position. */
typedef struct {
    vec sets[SW_EXTENSION_REACH];
    size_t count;
    const uint8_t *const *starts;
} transposed_side;

static TARGET void transpose_more(const sw_extension_task *task, transposed_side *side)
{
    const ptrdiff_t from =
        task->backward ? -(ptrdiff_t)side->count - SQUARE : (ptrdiff_t)side->count;
    vec square[SQUARE], mixed[SQUARE];
    for (size_t lane = 0; lane < sizeof(vec); lane++)
        memcpy((uint8_t *)&square[lane % SQUARE] + lane / SQUARE * SQUARE,
               side->starts[lane] + from, SQUARE);
    UNROLLED
    for (unsigned round = 0; round < 4; round++) {
        UNROLLED
        for (size_t i = 0; i < SQUARE / 2; i++) {
            mixed[2 * i] = interleave(false, square[i], square[i + SQUARE / 2]);
            mixed[2 * i + 1] = interleave(true, square[i], square[i + SQUARE / 2]);
        }
        memcpy(square, mixed, sizeof square);
    }
    for (size_t i = 0; i < SQUARE; i++)
        side->sets[side->count + (task->backward ? SQUARE - 1 - i : i)] =
            look_up(task->rules->sets, square[i] & splat(1, SW_SCORE_ROW_SIZE - 1));
    side->count += SQUARE;
}

/* All bits in the lanes of `a` that are above `limit`. */
INLINE vec lanes_above(vec a, vec limit)
{
    return (vec)((byte_lanes)a > (byte_lanes)limit);
}

INLINE bool any_above(vec a, vec limit)
{
    return !same(max(1, a, limit), limit);
}

/* The last row: its scores, and the gaps that go on to the next. Column c follows c letters. */
typedef struct {
    vec scores[SW_EXTENSION_REACH], gaps[SW_EXTENSION_REACH];
    size_t first, end;
} band;

/* The rows in hand: their letters, and what they hand to the next column. */
typedef struct {
    vec letters[STRIP_ROWS], paired[STRIP_ROWS], across[STRIP_ROWS];
    vec best; /* of all cells so far */
} row_strip;

typedef struct {
    vec pair_scores; /* by the bases that two letters have in common */
    vec first, extend;
    vec level; /* a cell at or below it leads nowhere */
} extension_costs;

INLINE void add_column(row_strip *rows, const extension_costs *costs, vec letter, vec above,
                       vec down, band *last, size_t column)
{
    UNROLLED
    for (size_t r = 0; r < STRIP_ROWS; r++) {
        const vec here = max(1, rows->paired[r], down), opened = add_sat(here, costs->first);
        rows->paired[r] = add_sat(above, shuffle(costs->pair_scores, rows->letters[r] & letter));
        above = max(1, here, rows->across[r]);
        down = max(1, add_sat(down, costs->extend), opened);
        rows->across[r] = max(1, add_sat(rows->across[r], costs->extend), opened);
        rows->best = max(1, rows->best, here);
    }
    last->scores[column] = above;
    last->gaps[column] = down;
}

INLINE vec handed_on(const row_strip *rows)
{
    vec most = splat(1, INT8_MIN);
    UNROLLED
    for (size_t r = 0; r < STRIP_ROWS; r++)
        most = max(1, most, max(1, rows->paired[r], rows->across[r]));
    return most;
}

/* Returns the lanes that went out of reach. */
INLINE vec add_rows(const sw_extension_task *task, row_strip *rows, const extension_costs *costs,
                    transposed_side *columns, band *last)
{
    const vec none = splat(1, INT8_MIN);
    UNROLLED
    for (size_t r = 0; r < STRIP_ROWS; r++)
        rows->paired[r] = rows->across[r] = none;
    size_t first = last->first, end = last->end;
    for (size_t c = first; c < end; c++)
        add_column(rows, costs, columns->sets[c], last->scores[c], last->gaps[c], last, c);
    for (; end < SW_EXTENSION_REACH && any_above(handed_on(rows), costs->level); end++) {
        if (end == columns->count)
            transpose_more(task, columns);
        add_column(rows, costs, columns->sets[end], none, none, last, end);
    }
    while (first < end && !any_above(last->scores[end - 1], costs->level))
        end--;
    while (first < end && !any_above(last->scores[first], costs->level))
        first++;
    last->first = first;
    last->end = end;
    return lanes_above(handed_on(rows), costs->level);
}

/* The row before the first letter. Returns the lanes that went out of reach. */
INLINE vec start_band(band *last, vec start, const extension_costs *costs)
{
    vec gap = add_sat(start, costs->first);
    last->scores[0] = start;
    last->gaps[0] = gap;
    last->first = 0;
    for (last->end = 1; last->end < SW_EXTENSION_REACH && any_above(gap, costs->level);
         last->end++) {
        last->scores[last->end] = gap;
        last->gaps[last->end] = splat(1, INT8_MIN);
        gap = add_sat(gap, costs->extend);
    }
    return lanes_above(gap, costs->level);
}

static TARGET void extend_words(const sw_extension_task *task)
{
    const sw_extension_rules *rules = task->rules;
    const int32_t limit = INT8_MAX - 1, start = limit - rules->most;
    byte_lanes pair_scores = (byte_lanes)splat(1, rules->match);
    for (size_t i = 0; i < sizeof(vec); i += SQUARE)
        pair_scores[i] = (int8_t)-rules->mismatch;
    const extension_costs costs = {(vec)pair_scores, splat(1, -rules->gap_first),
                                   splat(1, -rules->gap_extend),
                                   splat(1, start - rules->depth - 1)};
    transposed_side queries, subjects;
    queries.count = subjects.count = 0;
    queries.starts = task->queries;
    subjects.starts = task->subjects;
    band last;
    row_strip rows = {.best = splat(1, start)};
    vec unbounded = start_band(&last, rows.best, &costs);
    while (subjects.count < last.end)
        transpose_more(task, &subjects);
    for (size_t row = 0; row < SW_EXTENSION_REACH && last.first < last.end; row += STRIP_ROWS) {
        if (queries.count == row)
            transpose_more(task, &queries);
        /* A lane that has gained too much matches no more, so that it soon ends. */
        const vec going = ~lanes_above(rows.best, splat(1, limit));
        UNROLLED
        for (size_t r = 0; r < STRIP_ROWS; r++)
            rows.letters[r] = queries.sets[row + r] & going;
        unbounded |= add_rows(task, &rows, &costs, &subjects, &last);
    }
    for (size_t c = last.first; c < last.end; c++)
        unbounded |= lanes_above(last.scores[c], costs.level);
    const vec gains =
        add(1, rows.best, splat(1, -start)) | unbounded | lanes_above(rows.best, splat(1, limit));
    memcpy(task->gains, &gains, sizeof gains);
}
