/* Columns are computed up to the first that reaches the score, and only a state now and then is
 * saved. The path is read back from scores alone, which are the same in any layout.
 *
 * Column j is the one after j subject residues, and row i the one after i query residues. */
#include "kernels/traceback.h"

#include <string.h>

typedef struct {
    sw_traceback *memory;
    uint32_t row, column;
    uint8_t *step;     /* the earliest so far */
    int32_t remaining; /* what the alignment before the walk must score; 0 at its start */
    bool in_gap;       /* among subject residues, with the opening not yet reached */
} walk;

static uint8_t *state_of(const sw_traceback *self, const sw_trace_level *level, uint32_t part)
{
    return level->states.data + part * self->stripes->state_size;
}

static uint32_t sweep(sw_traceback *self, sw_pair_task task)
{
    task.subject = self->subject;
    task.bars = sw_bars_from(&self->bars, task.from, &task.bars_end);
    return sw_stripes_sweep(self->stripes, task);
}

/* Cut `count` columns into parts, and make room for their states. */
static sw_status open_level(sw_traceback *self, sw_trace_level *level, uint32_t from,
                            uint32_t count, sw_error *err)
{
    const size_t size = self->stripes->state_size, most = SW_MAX(self->level_size / size, 3) - 1;
    const uint32_t least = count / 2 > self->part_columns ? self->part_columns : 1;
    level->from = from;
    level->every = (uint32_t)SW_MAX((count + most - 1) / most, least);
    return sw_scratch_reserve(&level->states, ((size_t)count / level->every + 2) * size, err);
}

static int32_t cell(const walk *w, const uint8_t *state, uint32_t row)
{
    return row == 0 ? 0 : sw_stripes_cell(w->memory->stripes, state, row - 1);
}

static void take(walk *w, sw_step step, uint32_t count)
{
    w->step = memset(w->step - count, (int)step, count);
    w->row -= step == SW_STEP_SUBJECT ? 0 : count;
    w->column -= step == SW_STEP_QUERY ? 0 : count;
}

/* Take pairs back to column `to`, whose state is `state`, or to the alignment's start, if they
 * account for the score. Then each cell on the way holds just what they leave, so a pair fits at
 * every one. */
static bool take_pairs(walk *w, const uint8_t *state, uint32_t to)
{
    const sw_profile *profile = w->memory->stripes->profile;
    const uint8_t *subject = w->memory->subject;
    uint32_t row = w->row, column = w->column;
    int32_t before = w->remaining;
    const uint32_t open = sw_bars_open_pairs(&w->memory->bars, row, column, column - to);
    while (before > 0 && w->row - row < open)
        before -= sw_profile_row(profile, --row)->against[subject[--column]];
    if (before != 0 && (column > to || before != cell(w, state, row)))
        return false;
    take(w, SW_STEP_PAIR, w->row - row);
    w->remaining = before;
    return true;
}

static bool take_query_gap(walk *w, const uint8_t *state)
{
    const sw_profile *profile = w->memory->stripes->profile;
    int32_t inside = w->remaining;
    for (uint32_t length = 1; length < w->row; length++) {
        inside += profile->gap_extend;
        const int32_t above = cell(w, state, w->row - length);
        if (above < inside) /* a longer gap would have lifted this cell */
            break;
        if (above == inside + profile->gap_open) {
            take(w, SW_STEP_QUERY, length);
            w->remaining = above;
            return true;
        }
    }
    return false;
}

/* One residue at a time, since the gap may reach past the columns that are kept. */
static void take_subject_gap(walk *w, const uint8_t *state_before)
{
    const sw_profile *profile = w->memory->stripes->profile;
    take(w, SW_STEP_SUBJECT, 1);
    w->remaining += profile->gap_extend;
    w->in_gap = cell(w, state_before, w->row) != w->remaining + profile->gap_open;
    if (!w->in_gap)
        w->remaining += profile->gap_open;
}

/* Walk back through a level. A part with a gap in it is computed again, as the next level. */
static sw_status walk_level(walk *w, sw_trace_level *level, sw_error *err)
{
    sw_traceback *self = w->memory;
    while (w->remaining > 0 && w->column > level->from) {
        const uint32_t part = (w->column - 1 - level->from) / level->every;
        const uint32_t from = level->from + part * level->every;
        const uint8_t *state = state_of(self, level, part);
        if (!w->in_gap && take_pairs(w, state, from))
            continue;
        if (level->every == 1) {
            if (w->in_gap || !take_query_gap(w, state_of(self, level, part + 1)))
                take_subject_gap(w, state);
            continue;
        }
        sw_trace_level *finer = level + 1;
        SW_TRY(open_level(self, finer, from, w->column - from, err));
        sweep(self,
              (sw_pair_task){.from = from,
                             .to = w->column,
                             .states = memcpy(finer->states.data, state, self->stripes->state_size),
                             .every = finer->every,
                             .stop = INT32_MAX});
        SW_TRY(walk_level(w, finer, err));
    }
    return SW_OK;
}

/* `state` is that of `column`, the first to reach the score. */
static sw_status walk_from(sw_traceback *self, const uint8_t *state, uint32_t column, sw_path *out,
                           sw_error *err)
{
    const uint32_t row = sw_stripes_best_position(self->stripes, state) + 1;
    const size_t most_steps = (size_t)row + column;
    SW_TRY(sw_scratch_reserve(&self->steps, most_steps, err));
    uint8_t *end = self->steps.data + most_steps;
    walk w = {self, row, column, .step = end, .remaining = sw_stripes_best(self->stripes, state)};
    SW_TRY(walk_level(&w, self->levels, err));
    *out = self->last = (sw_path){w.row, row, w.column, column, w.step, (size_t)(end - w.step)};
    return SW_OK;
}

sw_status sw_trace(sw_traceback *traceback, const sw_stripes *stripes, const uint8_t *subject,
                   uint32_t length, int32_t score, sw_path *out, sw_error *err)
{
    sw_trace_level *top = traceback->levels;
    traceback->stripes = stripes;
    traceback->subject = subject;
    traceback->length = length;
    traceback->bars.size = 0;
    SW_TRY(open_level(traceback, top, 0, length, err));
    const uint32_t column =
        sweep(traceback, (sw_pair_task){.to = length,
                                        .states = memset(top->states.data, 0, stripes->state_size),
                                        .every = top->every,
                                        .stop = score});
    traceback->whole_parts = column / top->every;
    const uint8_t *state = state_of(traceback, top, (column + top->every - 1) / top->every);
    if (sw_stripes_best(stripes, state) != score)
        return sw_fail(err, SW_EDEVICE,
                       "a hit was given the score %d, but its best alignment has another; "
                       "suspect the hardware, and report this if it happens again",
                       score);
    return walk_from(traceback, state, column, out, err);
}

static sw_pair_task part_task(const sw_traceback *self, uint32_t part)
{
    const uint32_t every = self->levels->every, from = part * every;
    return (sw_pair_task){.from = from,
                          .to = from + SW_MIN(every, self->length - from),
                          .states = state_of(self, self->levels, part),
                          .every = every,
                          .stop = INT32_MAX};
}

/* Bring the first level up to date with the last path's bars. Nothing changes before that path, nor
 * after it once a state comes out as it was. */
static void sweep_again(sw_traceback *self, uint32_t parts)
{
    const size_t size = self->stripes->state_size;
    for (uint32_t part = self->last.subject_start / self->levels->every; part < parts;) {
        const sw_pair_task task = part_task(self, part++);
        const uint8_t *after = state_of(self, self->levels, part);
        const bool may_settle = part < self->whole_parts && task.to >= self->last.subject_end;
        if (may_settle)
            memcpy(self->spare.data, after, size);
        sweep(self, task);
        if (may_settle && memcmp(self->spare.data, after, size) == 0)
            part = self->whole_parts;
    }
    self->whole_parts = parts;
}

sw_status sw_trace_next(sw_traceback *traceback, int32_t least, int32_t *score, sw_path *out,
                        sw_error *err)
{
    const sw_stripes *stripes = traceback->stripes;
    const uint32_t parts = (traceback->length - 1) / traceback->levels->every + 1;
    *score = 0;
    SW_TRY(sw_bars_add(&traceback->bars, &traceback->last, err));
    SW_TRY(sw_scratch_reserve(&traceback->spare, stripes->state_size, err));
    sweep_again(traceback, parts);

    uint32_t best_part = 0;
    for (uint32_t part = 0; part < parts; part++) {
        const int32_t best =
            sw_stripes_best(stripes, state_of(traceback, traceback->levels, part + 1));
        if (best >= least && best > *score) {
            *score = best;
            best_part = part;
        }
    }
    if (*score == 0)
        return SW_OK;
    sw_pair_task task = part_task(traceback, best_part);
    task.states = memcpy(traceback->spare.data, task.states, stripes->state_size);
    task.every = 0;
    task.stop = *score;
    return walk_from(traceback, task.states, sweep(traceback, task), out, err);
}

void sw_traceback_free(sw_traceback *traceback)
{
    for (size_t i = 0; i < SW_TRACE_LEVELS; i++)
        sw_scratch_free(&traceback->levels[i].states);
    sw_scratch_free(&traceback->spare);
    sw_scratch_free(&traceback->steps);
    sw_buffer_free(&traceback->bars);
}
