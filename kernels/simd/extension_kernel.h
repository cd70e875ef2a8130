/* The extension kernel. Row by row, it computes the band of columns in which any lane is above the
 * level. A lane's other cells are computed too, which can only raise its result. Lanes are bytes
 * without a sign, and all start equally high. As in the striped kernel, two gaps that touch are
 * followed in one order only. */
#pragma once

#include <string.h>

#include "kernels/extension.h"
#include "kernels/simd/operations.h"

/* Of `table`'s 32 bytes, the one at each of `codes`. */
INLINE vec look_up(const uint8_t *table, vec codes);

/* Within each 16 bytes: the bytes of the lower or upper halves of `a` and `b`, in turn. */
INLINE vec interleave(bool upper, vec a, vec b);

typedef uint8_t byte_lanes __attribute__((vector_size(sizeof(vec))));

enum { SQUARE = 16 }; /* letters of a lane that are transposed at once */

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
    return !same(max_bytes(a, limit), limit);
}

/* The last row: its scores, and the gaps that go on to the next. Column c follows c letters. */
typedef struct {
    vec scores[SW_EXTENSION_REACH + 1], gaps[SW_EXTENSION_REACH + 1];
    size_t first, end;
    vec level;     /* a cell at or below it leads nowhere */
    vec best;      /* of all cells */
    vec unbounded; /* the lanes that went out of reach */
} band;

/* Follow the row's gap beyond the band, and then drop the columns that lead nowhere. */
INLINE void fit_band(band *self, vec across, vec extend)
{
    for (; self->end < SW_EXTENSION_REACH && any_above(across, self->level); self->end++) {
        self->scores[self->end] = across;
        self->gaps[self->end] = splat(1, 0);
        across = sub_sat(1, across, extend);
    }
    for (; self->end >= SW_EXTENSION_REACH; self->end--)
        self->unbounded |= lanes_above(self->scores[self->end - 1], self->level);
    while (self->first < self->end && !any_above(self->scores[self->end - 1], self->level))
        self->end--;
    while (self->first < self->end && !any_above(self->scores[self->first], self->level))
        self->first++;
}

INLINE void add_row(band *self, const sw_extension_rules *rules, vec letter, const vec *columns)
{
    const vec reward = splat(1, rules->match + rules->mismatch), cost = splat(1, rules->mismatch);
    const vec first = splat(1, rules->gap_first), extend = splat(1, rules->gap_extend);
    vec paired = splat(1, 0), across = paired, best = self->best;
    self->scores[self->end] = self->gaps[self->end] = paired;
    const size_t end = ++self->end;
    UNROLLED_TWICE
    for (size_t c = self->first; c < end; c++) {
        const vec down = self->gaps[c], here = max_bytes(paired, down);
        const vec opened = sub_sat(1, here, first);
        const vec matches = (vec)((byte_lanes)(letter & columns[c]) != 0);
        paired = sub_sat(1, add(1, self->scores[c], matches & reward), cost);
        self->scores[c] = max_bytes(here, across);
        self->gaps[c] = max_bytes(sub_sat(1, down, extend), opened);
        across = max_bytes(sub_sat(1, across, extend), opened);
        best = max_bytes(best, here);
    }
    self->best = best;
    fit_band(self, across, extend);
}

static TARGET void extend_words(const sw_extension_task *task)
{
    const sw_extension_rules rules = *task->rules;
    const int32_t start = UINT8_MAX - rules.most - rules.match - rules.mismatch;
    const vec limit = splat(1, start + rules.most),
              opened = splat(1, SW_MAX(start - rules.gap_first, 0));
    transposed_side rows, columns;
    rows.count = columns.count = 0;
    rows.starts = task->queries;
    columns.starts = task->subjects;
    band self;
    self.first = 0;
    self.end = 1;
    self.level = splat(1, start - rules.depth - 1);
    self.best = self.scores[0] = splat(1, start);
    self.gaps[0] = opened;
    self.unbounded = splat(1, 0);
    fit_band(&self, opened, splat(1, rules.gap_extend));
    for (size_t row = 0; row < SW_EXTENSION_REACH && self.first < self.end; row++) {
        if (rows.count == row)
            transpose_more(task, &rows);
        while (columns.count <= self.end)
            transpose_more(task, &columns);
        /* A lane that has gained too much matches no more, so it never wraps. */
        add_row(&self, &rules, rows.sets[row] & ~lanes_above(self.best, limit), columns.sets);
    }
    for (size_t c = self.first; c < self.end; c++)
        self.unbounded |= lanes_above(self.scores[c], self.level);
    const vec gains =
        sub_sat(1, self.best, splat(1, start)) | self.unbounded | lanes_above(self.best, limit);
    memcpy(task->gains, &gains, sizeof gains);
}
