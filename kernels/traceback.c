/* Traceback in three steps: the cells that earlier alignments forbid, the tiles of the matrix, and
 * the walk back through them. docs/cpu.md draws the tiles. */
#include "kernels/traceback.h"

#include <string.h>

/* ---- Forbidden cells ---- */

enum { LONGEST_RUN = 32 };

/* Reads a path's runs of pairs between two query positions, last first. */
typedef struct {
    const sw_path *path;
    uint32_t from, to;
    size_t steps; /* before `run` */
    sw_forbidden_run run;
} run_reader;

static bool step_back(run_reader *self)
{
    const uint8_t *steps = self->path->steps;
    sw_forbidden_run *run = &self->run;
    while (self->steps > 0 && run->query_start > self->from) {
        const uint8_t step = steps[self->steps - 1];
        for (run->count = 0;
             run->count < LONGEST_RUN && self->steps > 0 && steps[self->steps - 1] == step;
             self->steps--)
            run->count++;
        run->query_start -= step == SW_STEP_SUBJECT ? 0 : run->count;
        run->subject_start -= step == SW_STEP_QUERY ? 0 : run->count;
        if (step == SW_STEP_PAIR && run->query_start < self->to)
            return true;
    }
    return false;
}

/* Add those of the path's pairs that lie from one query position up to another, and maybe a few
 * more. */
static sw_status add_forbidden(sw_forbidden_cells *forbidden, const sw_path *path, uint32_t from,
                               uint32_t to, sw_error *err)
{
    run_reader read = {
        path, from, to, path->length, {path->query_end, .subject_start = path->subject_end}};
    size_t added = 0, old = forbidden->count;
    for (run_reader counting = read; step_back(&counting);)
        added++;
    SW_TRY(sw_array_reserve(forbidden, added, err));
    forbidden->count += added;
    for (sw_forbidden_run *all = forbidden->items; step_back(&read); all[old + --added] = read.run)
        for (; old > 0 && all[old - 1].subject_start > read.run.subject_start; old--)
            all[old - 1 + added] = all[old - 1];
    return SW_OK;
}

/* No run before the one returned reaches this subject position. */
static sw_forbidden_run *forbidden_from(const sw_forbidden_cells *forbidden, uint32_t position,
                                        sw_forbidden_run **end)
{
    sw_forbidden_run *low = forbidden->items;
    *end = low ? low + forbidden->count : NULL;
    for (sw_forbidden_run *high = *end; low != high;) {
        sw_forbidden_run *middle = low + (high - low) / 2;
        if ((uint64_t)middle->subject_start + LONGEST_RUN <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* How many pairs in a row are allowed before these two positions, up to `most`. */
static uint32_t allowed_pairs(const sw_forbidden_cells *forbidden, uint32_t query_end,
                              uint32_t subject_end, uint32_t most)
{
    uint32_t open = SW_MIN(most, query_end);
    sw_forbidden_run *end;
    for (const sw_forbidden_run *run = forbidden_from(forbidden, subject_end - open, &end);
         run != end && run->subject_start < subject_end; run++)
        if (run->query_start - run->subject_start == query_end - subject_end)
            open = SW_MIN(open, subject_end - SW_MIN(run->subject_start + run->count, subject_end));
    return open;
}

/* ---- Tiles ---- */

/* The best score, and the first row that has it in the first column that does. */
typedef struct {
    int32_t score;
    uint32_t row, column;
} best_cell;

/* How many of `count` columns go into a part, if each has states of `size` bytes. */
static uint32_t part_length(const sw_tiles *tiles, uint32_t count, size_t size)
{
    const size_t most = SW_MAX(tiles->level_size / size, 3) - 1;
    const uint32_t least = count / 2 > tiles->part_columns ? tiles->part_columns : 1;
    return (uint32_t)SW_MAX((count + most - 1) / most, least);
}

/* The states of a band follow one another. */
static uint8_t *state_before(const sw_tiles *tiles, uint32_t band, uint32_t part)
{
    const size_t index = (size_t)band * (tiles->parts + 1) + part;
    return tiles->states.data + index * tiles->striped->state_size;
}

/* The row above a band, for each column; NULL for the first band and after the last. */
static sw_edge *edge_above(const sw_tiles *tiles, uint32_t band)
{
    if (band == 0 || band == tiles->striped->bands)
        return NULL;
    return (sw_edge *)tiles->edges.data + (band - 1) * ((size_t)tiles->length + 1);
}

/* Run the kernel. `task` lacks only the pair, the forbidden cells and the edge above. */
static uint32_t sweep_band(const sw_tiles *tiles, uint32_t band, sw_striped_task task)
{
    task.subject = tiles->subject;
    task.above = edge_above(tiles, band);
    task.forbidden = forbidden_from(&tiles->forbidden[band], task.from, &task.forbidden_end);
    return sw_striped_sweep(tiles->striped, band, task);
}

static uint32_t part_end(const sw_tiles *self, uint32_t part)
{
    return (uint32_t)SW_MIN((part + UINT64_C(1)) * self->every, self->length);
}

/* Compute a band from the start of `part`, and keep the borders. */
static uint32_t compute(const sw_tiles *self, uint32_t band, uint32_t part, uint32_t to,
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

static best_cell best_cell_of(const sw_tiles *self, uint32_t band, const uint8_t *state,
                              uint32_t column)
{
    const uint32_t top = band * sw_striped_band_rows(self->striped);
    return (best_cell){sw_striped_best(self->striped, state),
                       top + sw_striped_best_position(self->striped, state) + 1, column};
}

static sw_status make_room(sw_tiles *self, sw_error *err)
{
    const size_t size = self->striped->state_size, bands = self->striped->bands;
    self->every = part_length(self, self->length, bands * size);
    self->parts = (self->length - 1) / self->every + 1;
    SW_TRY(sw_scratch_reserve(&self->states, bands * (self->parts + 1) * size, err));
    SW_TRY(sw_scratch_reserve(&self->edges,
                              (bands - 1) * ((size_t)self->length + 1) * sizeof(sw_edge), err));
    SW_TRY(sw_scratch_reserve(&self->spare, size + self->every * sizeof(sw_edge), err));
    for (uint32_t band = 0; band < bands; band++) {
        memset(state_before(self, band, 0), 0, size);
        self->forbidden[band].count = 0;
        if (band > 0)
            *edge_above(self, band) = (sw_edge){0};
    }
    return SW_OK;
}

/* Compute a pair up to the first column that reaches `score`. *out scores 0 if none does. */
static sw_status start_pair(sw_tiles *tiles, const sw_striped_profile *striped,
                            const uint8_t *subject, uint32_t length, int32_t score, best_cell *out,
                            sw_error *err)
{
    tiles->striped = striped;
    tiles->subject = subject;
    tiles->length = length;
    SW_TRY(make_room(tiles, err));
    *out = (best_cell){0};
    const uint32_t at_once =
        striped->bands > 1 ? 1
                           : SW_CELLS_BETWEEN_STOPS / striped->profile->length / tiles->every + 1;
    for (uint32_t part = 0; out->score == 0 && part < tiles->parts; part += at_once) {
        uint32_t to = part_end(tiles, part + at_once - 1);
        for (uint32_t band = 0; band < striped->bands && to > part * tiles->every; band++) {
            SW_TRY(sw_stop_check(tiles->stop, err));
            const uint32_t column = compute(tiles, band, part, to, score);
            tiles->whole_parts = (column - 1) / tiles->every;
            const uint8_t *state = state_before(tiles, band, tiles->whole_parts + 1);
            if (sw_striped_best(striped, state) >= score) {
                *out = best_cell_of(tiles, band, state, column);
                to = column - 1;
            }
        }
    }
    return SW_OK;
}

/* Sets of bands, a bit for each. */
typedef struct {
    uint64_t now, next; /* that are out of date in this part, and in the next */
} stale_bands;

/* Compute a tile again, and mark the neighbours that it changes. */
static void recompute(const sw_tiles *self, uint32_t band, uint32_t part, stale_bands *stale)
{
    const uint64_t own = UINT64_C(1) << band, lower = own << 1;
    const uint32_t from = part * self->every, count = part_end(self, part) - from;
    const size_t size = self->striped->state_size - self->striped->isa->vector_size;
    const uint8_t *state = state_before(self, band, part + 1);
    const sw_edge *edge = part < self->whole_parts ? edge_above(self, band + 1) : NULL;
    sw_edge *old_edge = (sw_edge *)(self->spare.data + size);
    if (!(stale->next & own))
        memcpy(self->spare.data, state, size);
    if (edge)
        memcpy(old_edge, edge + from + 1, count * sizeof *edge);
    compute(self, band, part, from + count, INT32_MAX);
    if (!(stale->next & own) && memcmp(self->spare.data, state, size) != 0)
        stale->next |= own;
    if (edge && memcmp(old_edge, edge + from + 1, count * sizeof *edge) != 0)
        stale->now |= lower;
    if (edge && old_edge[count - 1].best != edge[from + count].best)
        stale->next |= lower;
}

/* `crossed` are the bands of `path`. */
static uint64_t surely_stale(const sw_tiles *self, const sw_path *path, uint64_t crossed,
                             uint32_t part)
{
    return part >= self->whole_parts                ? UINT64_MAX
           : part * self->every < path->subject_end ? crossed
                                                    : 0;
}

static sw_status recompute_stale(sw_tiles *self, const sw_path *path, uint64_t crossed,
                                 sw_error *err)
{
    uint32_t part = path->subject_start / self->every;
    for (stale_bands stale = {.next = surely_stale(self, path, crossed, part)}; part < self->parts;
         part++) {
        stale = (stale_bands){stale.next, surely_stale(self, path, crossed, part + 1)};
        for (uint32_t band = 0; band < self->striped->bands && stale.now >> band; band++) {
            SW_TRY(sw_stop_check(self->stop, err));
            if (stale.now >> band & 1)
                recompute(self, band, part, &stale);
        }
    }
    self->whole_parts = self->parts;
    return SW_OK;
}

static int32_t best_in(const sw_tiles *self, uint32_t band, uint32_t part)
{
    return sw_striped_best(self->striped, state_before(self, band, part + 1));
}

static best_cell find_best_cell(const sw_tiles *self, int32_t least)
{
    int32_t best = 0;
    uint32_t first = 0;
    for (uint32_t part = 0; part < self->parts; part++) {
        for (uint32_t band = 0; band < self->striped->bands; band++) {
            first = best_in(self, band, part) > best ? part : first;
            best = SW_MAX(best, best_in(self, band, part));
        }
    }
    best_cell found = {0};
    for (uint32_t band = 0; best > 0 && best >= least && band < self->striped->bands; band++) {
        if (best_in(self, band, first) < best)
            continue;
        uint8_t *state =
            memcpy(self->spare.data, state_before(self, band, first), self->striped->state_size);
        const uint32_t column = sweep_band(
            self, band,
            (sw_striped_task){
                .from = first * self->every, .to = self->length, .states = state, .stop = best});
        if (found.score == 0 || column < found.column)
            found = best_cell_of(self, band, state, column);
    }
    return found;
}

/* Forbid the pairs of `path`, and bring the tiles up to date. *out scores 0 if the best that is
 * left is below `least`. */
static sw_status forbid_path(sw_tiles *tiles, const sw_path *path, int32_t least, best_cell *out,
                             sw_error *err)
{
    const uint32_t rows = sw_striped_band_rows(tiles->striped);
    uint64_t crossed = 0;
    for (uint32_t band = path->query_start / rows; band <= (path->query_end - 1) / rows; band++) {
        SW_TRY(add_forbidden(&tiles->forbidden[band], path, band * rows, (band + 1) * rows, err));
        crossed |= UINT64_C(1) << band;
    }
    SW_TRY(recompute_stale(tiles, path, crossed, err));
    *out = find_best_cell(tiles, least);
    return SW_OK;
}

/* ---- The walk back ---- */

/* The path is read from scores alone, which are the same in any layout. */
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
    const uint32_t open = allowed_pairs(&w->tiles->forbidden[w->band], row, column, most);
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
    const sw_tiles *tiles = &self->tiles;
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
    *out = self->last =
        (sw_path){w.row, end.row, w.column, end.column, w.step, (size_t)(last_step - w.step)};
    return SW_OK;
}

sw_status sw_trace(sw_traceback *traceback, const sw_striped_profile *striped,
                   const uint8_t *subject, uint32_t length, int32_t score, sw_path *out,
                   sw_error *err)
{
    best_cell end;
    SW_TRY(start_pair(&traceback->tiles, striped, subject, length, score, &end, err));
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
    best_cell end;
    SW_TRY(forbid_path(&traceback->tiles, &traceback->last, least, &end, err));
    *score = end.score;
    return end.score > 0 ? walk_from(traceback, end, out, err) : SW_OK;
}

void sw_traceback_free(sw_traceback *traceback)
{
    sw_scratch_free(&traceback->tiles.states);
    sw_scratch_free(&traceback->tiles.edges);
    sw_scratch_free(&traceback->tiles.spare);
    for (size_t band = 0; band < SW_MOST_BANDS; band++)
        sw_array_free(&traceback->tiles.forbidden[band]);
    for (size_t i = 0; i < SW_TRACE_LEVELS; i++)
        sw_scratch_free(&traceback->levels[i]);
    sw_scratch_free(&traceback->steps);
}
