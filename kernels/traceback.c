/* The path is read back from scores alone, which are the same in any layout. */
#include "kernels/traceback.h"

#include <string.h>

typedef struct {
    const sw_tiles *tiles;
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
        return sw_stripes_cell(w->tiles->stripes, state, row - w->top - 1);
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
    const uint32_t open = sw_bars_open_pairs(&w->tiles->bars[w->band], row, column, most);
    int32_t before = w->remaining;
    while (before > 0 && w->row - row < open)
        before -= sw_profile_row(w->profile, --row)->against[subject[--column]];
    if (before != 0 && (open < most || before != cell(w, state, row, column)))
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
    const uint8_t *own = before + w->tiles->stripes->state_size;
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
    const size_t size = w->tiles->stripes->state_size;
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
        const uint32_t every = sw_tiles_part_length(w->tiles, count, size);
        SW_TRY(sw_scratch_reserve(room, ((size_t)count / every + 2) * size, err));
        sw_tiles_sweep(w->tiles, w->band,
                       (sw_pair_task){.from = from,
                                      .to = w->column,
                                      .states = memcpy(room->data, state, size),
                                      .every = every,
                                      .stop = INT32_MAX});
        SW_TRY(walk_level(w, (level){room->data, from, every}, room + 1, err));
    }
    return SW_OK;
}

static sw_status walk_from(sw_traceback *self, sw_peak_cell end, sw_path *out, sw_error *err)
{
    const sw_tiles *tiles = &self->tiles;
    const size_t most_steps = (size_t)end.row + end.column;
    SW_TRY(sw_scratch_reserve(&self->steps, most_steps, err));
    uint8_t *last_step = self->steps.data + most_steps;
    walk w = {tiles,
              tiles->stripes->profile,
              end.row,
              end.column,
              .step = last_step,
              .remaining = end.score,
              .gap = SW_STEP_PAIR};
    while (w.remaining > 0) {
        w.band = (w.row - 1) / sw_stripes_band_rows(tiles->stripes);
        w.top = w.band * sw_stripes_band_rows(tiles->stripes);
        w.edge = sw_tiles_edge(tiles, w.band);
        SW_TRY(walk_level(&w, (level){sw_tiles_state(tiles, w.band, 0), 0, tiles->every},
                          self->levels, err));
    }
    *out = self->last =
        (sw_path){w.row, end.row, w.column, end.column, w.step, (size_t)(last_step - w.step)};
    return SW_OK;
}

sw_status sw_trace(sw_traceback *traceback, const sw_stripes *stripes, const uint8_t *subject,
                   uint32_t length, int32_t score, sw_path *out, sw_error *err)
{
    sw_peak_cell end;
    SW_TRY(sw_tiles_start(&traceback->tiles, stripes, subject, length, score, &end, err));
    if (end.score != score)
        return sw_fail(err, SW_EDEVICE,
                       "a hit was given the score %d, but its best alignment has another; "
                       "suspect the hardware, and report this if it happens again",
                       score);
    return walk_from(traceback, end, out, err);
}

sw_status sw_trace_next(sw_traceback *traceback, int32_t least, int32_t *score, sw_path *out,
                        sw_error *err)
{
    sw_peak_cell end;
    SW_TRY(sw_tiles_bar(&traceback->tiles, &traceback->last, least, &end, err));
    *score = end.score;
    return end.score > 0 ? walk_from(traceback, end, out, err) : SW_OK;
}

void sw_traceback_free(sw_traceback *traceback)
{
    sw_tiles_free(&traceback->tiles);
    for (size_t i = 0; i < SW_TRACE_LEVELS; i++)
        sw_scratch_free(&traceback->levels[i]);
    sw_scratch_free(&traceback->steps);
}
