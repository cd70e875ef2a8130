/* Lays out the tiles, ranks them by their bounds, and computes them. */
#include "kernels/tiles.h"

#include <string.h>

enum {
    MOST_TILES = 1 << 21,
    LONGEST_SIDE = 1 << 13,
    PROFILED_ROWS = 1 << 17,
    WIDTHS = 3,
    ALIGNMENT = 64, /* of any vector */
};

struct sw_tile_borders {
    uint8_t *forbidden; /* the kernel's bits, or NULL */
    sw_edge *below;     /* for each column from 0 */
    int32_t best;       /* the score, when they were computed */
    _Alignas(ALIGNMENT) uint8_t state[];
};

/* ---- Places ---- */

static uint32_t first_part(const sw_tiles *self, uint32_t band)
{
    const uint32_t top = band * self->side;
    return (top - SW_MIN(top, self->spare_rows)) / self->side;
}

sw_tile *sw_tile_at(const sw_tiles *tiles, sw_tile_place place)
{
    if (place.band >= tiles->bands || place.part >= tiles->parts)
        return NULL;
    const uint32_t along = place.part - first_part(tiles, place.band);
    return along < tiles->across ? &tiles->all.items[(size_t)place.band * tiles->across + along]
                                 : NULL;
}

static sw_tile *neighbour(const sw_tiles *self, sw_tile_place place, int down, int right)
{
    return sw_tile_at(self,
                      (sw_tile_place){place.band + (uint32_t)down, place.part + (uint32_t)right});
}

static sw_tile_place place_of(const sw_tiles *self, uint32_t index)
{
    const uint32_t band = index / self->across;
    return (sw_tile_place){band, first_part(self, band) + index % self->across};
}

sw_range sw_corridor_parts(const sw_tiles *tiles, const sw_corridor *corridor, uint32_t band)
{
    const int64_t middle = (int64_t)corridor->through.part + band - corridor->through.band;
    const int64_t first = first_part(tiles, band),
                  end = SW_MIN(first + tiles->across, tiles->parts);
    const int64_t from = SW_MAX(middle - corridor->reach, first);
    const int64_t to = SW_MIN(middle + corridor->reach + 1, end);
    return from < to ? (sw_range){(uint32_t)from, (uint32_t)to} : (sw_range){0};
}

/* ---- The tournament. Tile i is its entry count + i, and entry k the winner of 2k and 2k + 1. ----
 */

static uint64_t first_column(const sw_tiles *self, uint32_t index)
{
    return (uint64_t)place_of(self, index).part * self->side + self->all.items[index].column;
}

static bool beats(const sw_tiles *self, uint32_t a, uint32_t b)
{
    const sw_tile *all = self->all.items;
    if (all[a].bound != all[b].bound || all[a].bound == 0)
        return all[a].bound > all[b].bound;
    const uint64_t column_a = first_column(self, a), column_b = first_column(self, b);
    return column_a != column_b ? column_a < column_b : a < b;
}

static uint32_t winner(const sw_tiles *self, size_t entry)
{
    return entry < self->all.count ? self->winners.items[entry]
                                   : (uint32_t)(entry - self->all.count);
}

static void play(sw_tiles *self, size_t entry)
{
    const uint32_t a = winner(self, 2 * entry), b = winner(self, 2 * entry + 1);
    self->winners.items[entry] = beats(self, b, a) ? b : a;
}

static void demote(sw_tiles *self, const sw_tile *tile)
{
    const size_t index = (size_t)(tile - self->all.items);
    for (size_t entry = (self->all.count + index) / 2; entry > 0 && winner(self, entry) == index;
         entry /= 2)
        play(self, entry);
}

sw_tile_place sw_tiles_top(const sw_tiles *tiles)
{
    return place_of(tiles, winner(tiles, 1));
}

void sw_tiles_rule_out(sw_tiles *tiles, sw_tile_place place, uint32_t columns)
{
    sw_tile *tile = sw_tile_at(tiles, place);
    tile->column = (uint16_t)SW_MAX(tile->column, columns);
    demote(tiles, tile);
}

/* ---- What a tile holds ---- */

static size_t state_room(const sw_tiles *self)
{
    return 2 * ((size_t)self->side * self->width + ALIGNMENT);
}

static size_t borders_room(const sw_tiles *self)
{
    return sizeof(sw_tile_borders) + state_room(self) + self->side * sizeof(sw_edge) + ALIGNMENT;
}

static size_t forbidden_room(const sw_tiles *self)
{
    return (size_t)self->side * self->side / 8;
}

static void release(sw_tiles *self, sw_tile *tile)
{
    if (!tile->borders)
        return;
    self->held -= borders_room(self) + (tile->borders->forbidden ? forbidden_room(self) : 0);
    free(tile->borders->forbidden);
    free(tile->borders);
    tile->borders = NULL;
}

static void release_all(sw_tiles *self)
{
    for (size_t i = 0; self->held > 0; i++)
        release(self, &self->all.items[i]);
}

static void release_band(sw_tiles *self, const sw_corridor *corridor, uint32_t band)
{
    const sw_range parts = sw_corridor_parts(self, corridor, band);
    for (uint32_t part = parts.start; part < parts.end; part++)
        release(self, sw_tile_at(self, (sw_tile_place){band, part}));
}

static sw_status band_profile(sw_tiles *self, uint32_t band, const sw_striped_profile **out,
                              sw_error *err)
{
    const size_t index = (band & (PROFILED_ROWS / self->side - 1)) * WIDTHS + self->width / 2;
    sw_band_profile *slot = &self->profiles.items[index];
    *out = &slot->striped;
    if (slot->band == band + 1)
        return SW_OK;
    const uint32_t top = band * self->side;
    slot->band = 0;
    slot->rows =
        sw_profile_part(self->profile, top, SW_MIN(self->side, self->profile->length - top));
    SW_TRY(sw_striped_build(&slot->striped, self->isa, &slot->rows, self->width, 1, err));
    slot->band = band + 1;
    return SW_OK;
}

static sw_status set_bits(sw_tiles *self, sw_tile_borders *borders, const sw_pair_run *run,
                          sw_error *err)
{
    const sw_striped_profile *striped;
    SW_TRY(band_profile(self, run->query_start / self->side, &striped, err));
    if (!borders->forbidden) {
        borders->forbidden = aligned_alloc(ALIGNMENT, forbidden_room(self));
        if (!borders->forbidden)
            return sw_out_of_memory(err);
        memset(borders->forbidden, 0, forbidden_room(self));
        self->held += forbidden_room(self);
    }
    const uint32_t row = run->query_start % self->side, column = run->subject_start % self->side;
    for (uint32_t k = 0; k < run->count; k++) {
        const size_t bit = sw_striped_forbidden_bit(striped, row + k, column + k);
        borders->forbidden[bit / 8] |= (uint8_t)(1U << bit % 8);
    }
    return SW_OK;
}

static sw_status give_borders(sw_tiles *self, sw_tile *tile, sw_error *err)
{
    tile->borders = aligned_alloc(ALIGNMENT, borders_room(self));
    if (!tile->borders)
        return sw_out_of_memory(err);
    self->held += borders_room(self);
    tile->borders->forbidden = NULL;
    tile->borders->below = (sw_edge *)(tile->borders->state + state_room(self));
    const sw_pair_run *runs = self->forbidden_by_tile.items;
    for (uint32_t run = tile->last_run; run > 0; run = runs[run - 1].earlier)
        SW_TRY(set_bits(self, tile->borders, &runs[run - 1], err));
    return SW_OK;
}

/* ---- Forbidden pairs ---- */

static sw_status share_among_tiles(sw_tiles *self, sw_pair_run rest, sw_error *err)
{
    const uint32_t side = self->side;
    while (rest.count > 0) {
        sw_pair_run run = rest;
        run.count =
            SW_MIN(run.count, side - SW_MAX(run.query_start % side, run.subject_start % side));
        rest = (sw_pair_run){run.query_start + run.count, run.subject_start + run.count,
                             .count = rest.count - run.count};
        sw_tile *tile =
            sw_tile_at(self, (sw_tile_place){run.query_start / side, run.subject_start / side});
        if (!tile)
            continue;
        run.earlier = tile->last_run;
        SW_TRY(sw_array_push(&self->forbidden_by_tile, err, run));
        tile->last_run = (uint32_t)self->forbidden_by_tile.count;
        tile->stale = true;
        if (tile->borders)
            SW_TRY(set_bits(self, tile->borders, &run, err));
    }
    return SW_OK;
}

sw_status sw_tiles_forbid(sw_tiles *tiles, const sw_path *path, sw_error *err)
{
    sw_pair_run run = {path->query_start, .subject_start = path->subject_start};
    for (size_t at = 0; at < path->length; at += run.count) {
        const uint8_t step = path->steps[at];
        for (run.count = 1; at + run.count < path->length && path->steps[at + run.count] == step;)
            run.count++;
        if (step == SW_STEP_PAIR)
            SW_TRY(sw_array_push(&tiles->forbidden, err, run));
        if (step == SW_STEP_PAIR && tiles->bands > 0)
            SW_TRY(share_among_tiles(tiles, run, err));
        run.query_start += step == SW_STEP_SUBJECT ? 0 : run.count;
        run.subject_start += step == SW_STEP_QUERY ? 0 : run.count;
    }
    return SW_OK;
}

/* ---- Computing one tile ---- */

static int32_t bound_of(const sw_tile *tile)
{
    return tile ? tile->bound : 0;
}

static void read_left(const sw_tile *left, const sw_striped_profile *striped, uint8_t *state)
{
    if (left && left->borders)
        memcpy(state, left->borders->state, striped->state_size);
    else
        sw_striped_fill(striped, state, bound_of(left));
}

static const sw_edge *read_above(const sw_tiles *self, sw_tile_place place, uint32_t columns)
{
    const sw_tile *above = neighbour(self, place, -1, 0), *corner = neighbour(self, place, -1, -1);
    const bool held = above && above->borders;
    sw_edge *edge = held ? above->borders->below : (sw_edge *)self->edges.data;
    const int32_t bound = bound_of(above);
    for (uint32_t column = 1; !held && column <= columns; column++)
        edge[column] = (sw_edge){bound, bound};
    edge->best =
        corner && corner->borders ? corner->borders->below[self->side].best : bound_of(corner);
    return edge;
}

sw_status sw_tile_open(sw_tiles *tiles, sw_tile_place place, sw_tile_view *out, sw_error *err)
{
    const uint32_t left = place.part * tiles->side;
    SW_TRY(sw_stop_check(tiles->stop, err));
    SW_TRY(band_profile(tiles, place.band, &out->striped, err));
    out->subject = tiles->subject.residues + left;
    out->columns = SW_MIN(tiles->side, tiles->subject.length - left);
    out->states = tiles->states.data;
    out->above = read_above(tiles, place, out->columns);
    out->forbidden = sw_tile_at(tiles, place)->borders->forbidden;
    read_left(neighbour(tiles, place, 0, -1), out->striped, out->states);
    return SW_OK;
}

static uint32_t sweep(const sw_tile_view *view, sw_striped_task task)
{
    task.subject = view->subject;
    task.states = view->states;
    task.above = view->above;
    task.forbidden = view->forbidden;
    return sw_striped_sweep(view->striped, 0, task);
}

void sw_tile_fill(const sw_tile_view *view, uint32_t columns)
{
    sweep(view, (sw_striped_task){.to = columns, .every = 1, .stop = INT32_MAX});
}

uint32_t sw_tile_find(const sw_tile_view *view, int32_t score)
{
    return sweep(view, (sw_striped_task){.to = view->columns, .stop = score});
}

static void make_stale(sw_tile *tile)
{
    if (tile)
        tile->stale = true;
}

static void hand_down(const sw_tiles *self, sw_tile_place place, bool is_new, const sw_edge *fresh,
                      uint32_t columns)
{
    sw_edge *old = sw_tile_at(self, place)->borders->below;
    if (is_new || memcmp(old + 1, fresh + 1, columns * sizeof *old) != 0)
        make_stale(neighbour(self, place, 1, 0));
    if (is_new || old[columns].best != fresh[columns].best)
        make_stale(neighbour(self, place, 1, 1));
    memcpy(old + 1, fresh + 1, columns * sizeof *old);
}

/* Bring a tile's borders up to date, and mark the neighbours that they change. It ends early, with
 * its borders of no use, once a score reaches `stop`. */
static sw_status compute(sw_tiles *self, sw_tile_place place, int32_t stop, sw_error *err)
{
    sw_tile *tile = sw_tile_at(self, place);
    const bool is_new = !tile->borders;
    if (is_new)
        SW_TRY(give_borders(self, tile, err));
    sw_tile_view view;
    SW_TRY(sw_tile_open(self, place, &view, err));
    const bool is_last = place.band + 1 == self->bands;
    sw_edge *fresh = is_last ? NULL : (sw_edge *)self->edges.data + self->side + 1;
    sweep(&view, (sw_striped_task){.to = view.columns, .stop = stop, .below = fresh});
    const size_t size = view.striped->state_size;
    if (is_new || memcmp(tile->borders->state, view.states, size - self->isa->vector_size) != 0)
        make_stale(neighbour(self, place, 0, 1));
    memcpy(tile->borders->state, view.states, size);
    if (fresh)
        hand_down(self, place, is_new, fresh, view.columns);
    tile->stale = false;
    self->computed++;
    int32_t best = sw_striped_best(view.striped, view.states);
    for (uint32_t column = 1; column <= view.columns; column++) /* which the kernel leaves out */
        best = SW_MAX(best, view.above[column].gap);
    tile->borders->best = best;
    return SW_OK;
}

/* ---- Computing many ---- */

static bool fits(const sw_tiles *self, const sw_corridor *corridor)
{
    const uint64_t across = SW_MIN(2 * (uint64_t)corridor->reach + 1, self->across);
    const uint64_t count = (corridor->last - corridor->first + 1) * across;
    return count * borders_room(self) +
               SW_MIN(count, self->forbidden_by_tile.count) * forbidden_room(self) <=
           self->borders_size / 2;
}

/* So many bands make a stretch, whose last one keeps its borders. */
static uint32_t stretch_of(const sw_tiles *self, const sw_corridor *corridor)
{
    uint32_t stretch = 1;
    while (!fits(self, corridor) && stretch * stretch <= corridor->last - corridor->first)
        stretch++;
    return stretch;
}

static sw_status refresh_band(sw_tiles *self, uint32_t band, sw_range parts, sw_error *err)
{
    for (sw_tile_place at = {band, parts.start}; at.part < parts.end; at.part++) {
        sw_tile *tile = sw_tile_at(self, at);
        if (tile->bound == 0 || (tile->borders && !tile->stale))
            continue;
        SW_TRY(compute(self, at, INT32_MAX, err));
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a computed tile has borders */
        if (tile->borders->best < tile->bound) {
            tile->bound = tile->borders->best;
            tile->column = 0;
            demote(self, tile);
        }
    }
    return SW_OK;
}

sw_status sw_tiles_refresh(sw_tiles *tiles, sw_corridor *corridor, int32_t *reached, sw_error *err)
{
    if (tiles->held > tiles->borders_size)
        release_all(tiles);
    corridor->stretch = stretch_of(tiles, corridor);
    corridor->restored = corridor->stretch > 1 ? corridor->through.band + 1 : 0;
    const sw_tile *through = sw_tile_at(tiles, corridor->through);
    for (uint32_t band = corridor->first; band <= corridor->last; band++) {
        SW_TRY(refresh_band(tiles, band, sw_corridor_parts(tiles, corridor, band), err));
        if (band == corridor->through.band)
            *reached = through->borders ? through->borders->best : 0;
        if ((band - corridor->first) % corridor->stretch != 0)
            release_band(tiles, corridor, band - 1);
    }
    return SW_OK;
}

sw_status sw_tiles_restore(sw_tiles *tiles, sw_corridor *corridor, sw_tile_place place,
                           sw_error *err)
{
    if (place.band >= corridor->restored || place.band < corridor->first)
        return SW_OK;
    for (uint32_t band = place.band + 1; band <= corridor->last; band++)
        release_band(tiles, corridor, band);
    corridor->last = place.band;
    corridor->restored = place.band - (place.band - corridor->first) % corridor->stretch;
    for (uint32_t band = corridor->restored; band <= place.band; band++) {
        sw_range parts = sw_corridor_parts(tiles, corridor, band);
        parts.end = SW_MIN(parts.end, place.part + 1);
        SW_TRY(refresh_band(tiles, band, parts, err));
    }
    return SW_OK;
}

/* The most that an alignment through a tile can score, from the bounds of the tiles before it. */
static int64_t best_through(const sw_tiles *self, sw_tile_place place)
{
    const int32_t beside =
        SW_MAX(bound_of(neighbour(self, place, -1, 0)), bound_of(neighbour(self, place, 0, -1)));
    const int64_t pairs = SW_MIN(self->profile->length - place.band * self->side,
                                 self->subject.length - place.part * self->side);
    return SW_MAX(beside, bound_of(neighbour(self, place, -1, -1))) +
           pairs * self->profile->highest;
}

/* The score for which lanes are too narrow. They must hold twice the best score, since an alignment
 * may later be computed on top of a bound. */
static int32_t beyond_lanes(const sw_tiles *self, unsigned width)
{
    if (width == 4)
        return INT32_MAX;
    return self->isa->inter_sequence ? sw_striped_limit(width, self->profile) / 2 : 0;
}

/* Give each tile its first bound, unless the lanes are too narrow. */
static sw_status sweep_all(sw_tiles *self, int32_t least, bool *too_narrow, sw_error *err)
{
    const sw_corridor whole = {.last = self->bands - 1, .reach = UINT32_MAX};
    const bool hold = fits(self, &whole);
    const int32_t stop = beyond_lanes(self, self->width);
    for (uint32_t band = 0; band < self->bands; band++) {
        const sw_range parts = sw_corridor_parts(self, &whole, band);
        for (sw_tile_place at = {band, parts.start}; at.part < parts.end; at.part++) {
            sw_tile *tile = sw_tile_at(self, at);
            if (best_through(self, at) < least)
                continue;
            SW_TRY(compute(self, at, stop, err));
            tile->bound = tile->borders->best;
            if ((*too_narrow = tile->bound >= stop))
                return SW_OK;
        }
        if (!hold && band > 0)
            release_band(self, &whole, band - 1);
    }
    return SW_OK;
}

/* ---- Laying them out ---- */

/* An alignment that reaches `least` has so many pairs, and so keeps away from two of the corners.
 */
static uint32_t fewest_pairs(const sw_tiles *self, int32_t least)
{
    const uint32_t pairs = (uint32_t)(least / SW_MAX(self->profile->highest, 1));
    return SW_MIN(pairs, SW_MIN(self->profile->length, self->subject.length));
}

static uint32_t parts_in_reach(const sw_tiles *self, uint32_t side, int32_t least)
{
    const uint64_t diagonals = (uint64_t)self->profile->length + self->subject.length -
                               2 * (uint64_t)fewest_pairs(self, least);
    return (uint32_t)SW_MIN(diagonals / side + 3, (self->subject.length - 1) / side + 1);
}

uint32_t sw_tiles_finest_side(const sw_tiles *tiles, int32_t least)
{
    uint32_t side = SW_TILE_UNIT;
    while (side < LONGEST_SIDE &&
           (tiles->profile->length / side + UINT64_C(1)) * parts_in_reach(tiles, side, least) >
               MOST_TILES)
        side *= 2;
    return side;
}

static void forget_profiles(sw_tiles *self)
{
    for (size_t i = 0; i < self->profiles.count; i++)
        sw_scratch_free(&self->profiles.items[i].striped.scores);
    self->profiles.count = 0;
}

static sw_status make_room(sw_tiles *self, uint32_t side, unsigned width, int32_t least,
                           sw_error *err)
{
    release_all(self);
    if (side != self->side)
        forget_profiles(self);
    self->side = side;
    self->width = width;
    self->bands = (self->profile->length - 1) / side + 1;
    self->parts = (self->subject.length - 1) / side + 1;
    self->spare_rows = self->profile->length - fewest_pairs(self, least);
    self->across = parts_in_reach(self, side, least);
    while (self->profiles.count < WIDTHS * (size_t)SW_MIN(self->bands, PROFILED_ROWS / side))
        SW_TRY(sw_array_push(&self->profiles, err, (sw_band_profile){0}));
    const size_t count = (size_t)self->bands * self->across;
    self->all.count = self->forbidden_by_tile.count = 0;
    SW_TRY(sw_array_reserve(&self->all, count, err));
    SW_TRY(sw_array_reserve(&self->winners, count, err));
    memset(self->all.items, 0, count * sizeof *self->all.items);
    self->all.count = count;
    SW_TRY(sw_scratch_reserve(&self->states, (side + 1) * state_room(self), err));
    SW_TRY(sw_scratch_reserve(&self->edges, 2 * sizeof(sw_edge) * (side + 1), err));
    for (size_t i = 0; i < self->forbidden.count; i++)
        SW_TRY(share_among_tiles(self, self->forbidden.items[i], err));
    return SW_OK;
}

sw_status sw_tiles_lay(sw_tiles *tiles, uint32_t side, int32_t least, sw_error *err)
{
    bool too_narrow = true;
    for (unsigned width = 1; too_narrow; width *= 2) {
        if (beyond_lanes(tiles, width) <= SW_MAX(least, 1))
            continue;
        SW_TRY(make_room(tiles, side, width, least, err));
        SW_TRY(sweep_all(tiles, least, &too_narrow, err));
    }
    for (size_t entry = tiles->all.count - 1; entry > 0; entry--)
        play(tiles, entry);
    tiles->computed = 0;
    return SW_OK;
}

void sw_tiles_set_query(sw_tiles *tiles, const sw_profile *profile)
{
    tiles->profile = profile;
    forget_profiles(tiles);
}

void sw_tiles_set_subject(sw_tiles *tiles, sw_sequence subject)
{
    release_all(tiles);
    tiles->subject = subject;
    tiles->forbidden.count = tiles->bands = 0;
}

void sw_tiles_free(sw_tiles *tiles)
{
    release_all(tiles);
    forget_profiles(tiles);
    sw_array_free(&tiles->all);
    sw_array_free(&tiles->winners);
    sw_array_free(&tiles->forbidden);
    sw_array_free(&tiles->forbidden_by_tile);
    sw_array_free(&tiles->profiles);
    sw_scratch_free(&tiles->states);
    sw_scratch_free(&tiles->edges);
}
