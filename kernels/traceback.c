/* Traceback in two steps: the tiles of the matrix, and the walk back through them. docs/cpu.md
 * draws the tiles. */
#include "kernels/traceback.h"

#include <string.h>

/* ---- Tiles ---- */

/* The best score, and the first row that has it in the first column that does. */
typedef struct {
    int32_t score;
    uint32_t row, column;
} best_cell;

/* How many of `count` columns go into a part, if each has states of `size` bytes. */
static uint32_t part_length(const sw_checkpoints *tiles, uint32_t count, size_t size)
{
    const size_t most = SW_MAX(tiles->level_size / size, 3) - 1;
    const uint32_t least = count / 2 > tiles->part_columns ? tiles->part_columns : 1;
    return (uint32_t)SW_MAX((count + most - 1) / most, least);
}

/* The states of a band follow one another. */
static uint8_t *state_before(const sw_checkpoints *tiles, uint32_t band, uint32_t part)
{
    const size_t index = (size_t)band * (tiles->parts + 1) + part;
    return tiles->states.data + index * tiles->striped->state_size;
}

/* The row above a band, for each column; NULL for the first band and after the last. */
static sw_edge *edge_above(const sw_checkpoints *tiles, uint32_t band)
{
    if (band == 0 || band == tiles->striped->bands)
        return NULL;
    return (sw_edge *)tiles->edges.data + (band - 1) * ((size_t)tiles->length + 1);
}

/* Run the kernel. `task` lacks only the pair and the edge above. */
static uint32_t sweep_band(const sw_checkpoints *tiles, uint32_t band, sw_striped_task task)
{
    task.subject = tiles->subject;
    task.above = edge_above(tiles, band);
    return sw_striped_sweep(tiles->striped, band, task);
}

static uint32_t part_end(const sw_checkpoints *self, uint32_t part)
{
    return (uint32_t)SW_MIN((part + UINT64_C(1)) * self->every, self->length);
}

/* Compute a band from the start of `part`, and keep the borders. */
static uint32_t compute(const sw_checkpoints *self, uint32_t band, uint32_t part, uint32_t to,
                        int32_t stop)
{
    return sweep_band(self, band,
                      (sw_striped_task){.from = part * self->every,
                                        .to = to,
                                        .states = state_before(self, band, part),
                                        .every = self->every,
                                        .stop = stop,
                                        .below = edge_above(self, band + 1)});
}

static best_cell best_cell_of(const sw_checkpoints *self, uint32_t band, const uint8_t *state,
                              uint32_t column)
{
    const uint32_t top = band * sw_striped_band_rows(self->striped);
    return (best_cell){sw_striped_best(self->striped, state),
                       top + sw_striped_best_position(self->striped, state) + 1, column};
}

static sw_status set_pair(sw_checkpoints *self, const sw_striped_profile *striped,
                          const uint8_t *subject, uint32_t length, sw_error *err)
{
    self->striped = striped;
    self->subject = subject;
    self->length = length;
    const size_t size = self->striped->state_size, bands = self->striped->bands;
    self->every = part_length(self, self->length, bands * size);
    self->parts = (self->length - 1) / self->every + 1;
    SW_TRY(sw_scratch_reserve(&self->states, bands * (self->parts + 1) * size, err));
    SW_TRY(sw_scratch_reserve(&self->edges,
                              (bands - 1) * ((size_t)self->length + 1) * sizeof(sw_edge), err));
    for (uint32_t band = 0; band < bands; band++) {
        memset(state_before(self, band, 0), 0, size);
        if (band > 0)
            *edge_above(self, band) = (sw_edge){0};
    }
    return SW_OK;
}

/* Compute a pair up to the first column that reaches `score`. *out scores 0 if none does. */
static sw_status start_pair(sw_checkpoints *tiles, const sw_striped_profile *striped,
                            const uint8_t *subject, uint32_t length, int32_t score, best_cell *out,
                            sw_error *err)
{
    SW_TRY(set_pair(tiles, striped, subject, length, err));
    *out = (best_cell){0};
    const uint32_t at_once =
        striped->bands > 1 ? 1
                           : SW_CELLS_BETWEEN_STOPS / striped->profile->length / tiles->every + 1;
    for (uint32_t part = 0; out->score == 0 && part < tiles->parts; part += at_once) {
        uint32_t to = part_end(tiles, part + at_once - 1);
        for (uint32_t band = 0; band < striped->bands && to > part * tiles->every; band++) {
            SW_TRY(sw_stop_check(tiles->stop, err));
            const uint32_t column = compute(tiles, band, part, to, score);
            const uint8_t *state = state_before(tiles, band, (column - 1) / tiles->every + 1);
            if (sw_striped_best(striped, state) >= score) {
                *out = best_cell_of(tiles, band, state, column);
                to = column - 1;
            }
        }
    }
    return SW_OK;
}

/* ---- The walk back ---- */

/* The path is read from scores alone, which are the same in any layout. */
typedef struct {
    const sw_checkpoints *tiles;
    const sw_profile *profile;
    uint32_t row, column;
    uint32_t band, top; /* which holds the row, and the row above it */
    const sw_edge *edge;
    uint8_t *step;     /* the earliest so far */
    int32_t remaining; /* what the alignment before the walk must score; 0 at its start */
    sw_step gap;       /* whose opening is not yet reached; otherwise SW_STEP_PAIR */
} walk;

/* States of the band: the one before column `from`, and one after each `every` columns. */
typedef struct {
    const uint8_t *states;
    uint32_t from, every;
} level;

/* `state` is that of `column`. */
static int32_t cell(const walk *w, const uint8_t *state, uint32_t row, uint32_t column)
{
    if (row > w->top)
        return sw_striped_cell(w->tiles->striped, state, row - w->top - 1);
    return w->edge ? w->edge[column].best : 0;
}

static void take(walk *w, sw_step step, uint32_t count)
{
    w->step = memset(w->step - count, (int)step, count);
    w->row -= step == SW_STEP_SUBJECT ? 0 : count;
    w->column -= step == SW_STEP_QUERY ? 0 : count;
}

/* Take pairs back to column `to`, whose state is `state`, to the band's edge or to the alignment's
 * start, if they account for the score. Then each cell on the way holds just what they leave, so a
 * pair fits at every one. */
static bool take_pairs(walk *w, const uint8_t *state, uint32_t to)
{
    const uint8_t *subject = w->tiles->subject;
    uint32_t row = w->row, column = w->column;
    const uint32_t most = SW_MIN(column - to, row - w->top);
    int32_t before = w->remaining;
    while (before > 0 && w->row - row < most)
        before -= sw_profile_row(w->profile, --row)->against[subject[--column]];
    if (before != 0 && before != cell(w, state, row, column))
        return false;
    take(w, SW_STEP_PAIR, w->row - row);
    w->remaining = before;
    return true;
}

static bool query_gap_fits(const walk *w, const uint8_t *state)
{
    int32_t inside = w->remaining;
    for (uint32_t row = w->row - 1; row > w->top; row--) {
        inside += w->profile->gap_extend;
        const int32_t above = cell(w, state, row, w->column);
        if (above < inside) /* a longer gap would have lifted this cell */
            return false;
        if (above == inside + w->profile->gap_open)
            return true;
    }
    return w->edge && w->edge[w->column].gap == inside;
}

/* One residue at a time, since the gap may reach past the states in hand. `before` is the state of
 * the column before the walk's, and the walk's own follows it. */
static void take_gap(walk *w, const uint8_t *before)
{
    const uint8_t *own = before + w->tiles->striped->state_size;
    if (w->gap == SW_STEP_PAIR)
        w->gap = query_gap_fits(w, own) ? SW_STEP_QUERY : SW_STEP_SUBJECT;
    take(w, w->gap, 1);
    w->remaining += w->profile->gap_extend;
    const int32_t reached = cell(w, w->gap == SW_STEP_QUERY ? own : before, w->row, w->column);
    if (reached == w->remaining + w->profile->gap_open) {
        w->remaining = reached;
        w->gap = SW_STEP_PAIR;
    }
}

/* Walk back through a level. A part with a gap in it is computed again, as a finer level that lies
 * in `room`. */
static sw_status walk_level(walk *w, level here, sw_scratch *room, sw_error *err)
{
    const size_t size = w->tiles->striped->state_size;
    while (w->remaining > 0 && w->column > here.from && w->row > w->top) {
        const uint32_t part = (w->column - 1 - here.from) / here.every;
        const uint32_t from = here.from + part * here.every, count = w->column - from;
        const uint8_t *state = here.states + part * size;
        if (w->gap == SW_STEP_PAIR && take_pairs(w, state, from))
            continue;
        if (here.every == 1) {
            take_gap(w, state);
            continue;
        }
        SW_TRY(sw_stop_check(w->tiles->stop, err));
        const uint32_t every = part_length(w->tiles, count, size);
        SW_TRY(sw_scratch_reserve(room, ((size_t)count / every + 2) * size, err));
        sweep_band(w->tiles, w->band,
                   (sw_striped_task){.from = from,
                                     .to = w->column,
                                     .states = memcpy(room->data, state, size),
                                     .every = every,
                                     .stop = INT32_MAX});
        SW_TRY(walk_level(w, (level){room->data, from, every}, room + 1, err));
    }
    return SW_OK;
}

static sw_status walk_from(sw_traceback *self, best_cell end, sw_path *out, sw_error *err)
{
    const sw_checkpoints *tiles = &self->tiles;
    const size_t most_steps = (size_t)end.row + end.column;
    SW_TRY(sw_scratch_reserve(&self->steps, most_steps, err));
    uint8_t *last_step = self->steps.data + most_steps;
    walk w = {tiles,
              tiles->striped->profile,
              end.row,
              end.column,
              .step = last_step,
              .remaining = end.score,
              .gap = SW_STEP_PAIR};
    while (w.remaining > 0) {
        w.band = (w.row - 1) / sw_striped_band_rows(tiles->striped);
        w.top = w.band * sw_striped_band_rows(tiles->striped);
        w.edge = edge_above(tiles, w.band);
        SW_TRY(walk_level(&w, (level){state_before(tiles, w.band, 0), 0, tiles->every},
                          self->levels, err));
    }
    *out = (sw_path){w.row, end.row, w.column, end.column, w.step, (size_t)(last_step - w.step)};
    return SW_OK;
}

sw_status sw_wrong_score(int32_t score, sw_error *err)
{
    return sw_fail(err, SW_EDEVICE,
                   "a hit was given the score %d, but its best alignment has another; "
                   "suspect the hardware, and report this if it happens again",
                   score);
}

sw_status sw_trace(sw_traceback *traceback, const sw_striped_profile *striped,
                   const uint8_t *subject, uint32_t length, int32_t score, sw_path *out,
                   sw_error *err)
{
    best_cell end;
    SW_TRY(start_pair(&traceback->tiles, striped, subject, length, score, &end, err));
    if (end.score != score)
        return sw_wrong_score(score, err);
    return walk_from(traceback, end, out, err);
}

sw_status sw_trace_best(sw_traceback *traceback, const sw_striped_profile *striped,
                        const uint8_t *subject, uint32_t length, int32_t *score, sw_path *out,
                        sw_error *err)
{
    sw_checkpoints *tiles = &traceback->tiles;
    SW_TRY(set_pair(tiles, striped, subject, length, err));
    compute(tiles, 0, 0, length, INT32_MAX);
    uint32_t first = 0; /* of the parts with the best score */
    *score = 0;
    for (uint32_t part = 0; part < tiles->parts; part++) {
        const int32_t best = sw_striped_best(striped, state_before(tiles, 0, part + 1));
        first = best > *score ? part : first;
        *score = SW_MAX(*score, best);
    }
    if (*score == 0)
        return SW_OK;
    const uint32_t column = compute(tiles, 0, first, part_end(tiles, first), *score);
    return walk_from(traceback, best_cell_of(tiles, 0, state_before(tiles, 0, first + 1), column),
                     out, err);
}

void sw_traceback_free(sw_traceback *traceback)
{
    sw_scratch_free(&traceback->tiles.states);
    sw_scratch_free(&traceback->tiles.edges);
    for (size_t i = 0; i < SW_TRACE_LEVELS; i++)
        sw_scratch_free(&traceback->levels[i]);
    sw_scratch_free(&traceback->steps);
}
