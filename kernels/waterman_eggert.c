/* Forbidding pairs only lowers scores, so what the tiles hold stays an upper bound. A walk back
 * from the highest bound that accounts for all of it has found a real alignment, and so the best.
 * It is the reference's too: a step that does not fit the bounds does not fit the true scores
 * either.
 *
 * So only a corridor along the diagonal of the top tile is brought up to date. It doubles until the
 * walk succeeds or the bound falls. docs/cpu.md has the costs. */
#include "kernels/waterman_eggert.h"

#include <string.h>

/* Once so many sweeps' worth has been computed again, smaller tiles pay for another sweep. */
enum { SWEEPS_BEFORE_REFINING = 3, FEWEST_BEFORE_REFINING = 4, REFINEMENT = 4 };

/* ---- The walk back ---- */

typedef struct {
    const sw_profile *profile;
    uint32_t row, column; /* within the tile */
    uint8_t *step;        /* the earliest so far */
    int32_t remaining;    /* what the alignment before the walk must score; 0 at its start */
    sw_step gap;          /* whose opening is not yet reached; otherwise SW_STEP_PAIR */
    sw_tile_view tile;
} walk;

static int32_t pair_score(const walk *w, uint32_t row, uint32_t column)
{
    return sw_profile_row(w->tile.striped->profile, row - 1)->against[w->tile.subject[column - 1]];
}

static void take(walk *w, sw_step step, uint32_t count)
{
    w->step = memset(w->step - count, (int)step, count);
    w->row -= step == SW_STEP_SUBJECT ? 0 : count;
    w->column -= step == SW_STEP_QUERY ? 0 : count;
}

/* Take up to `most` pairs, if they account for the score. */
static bool take_pairs(walk *w, uint32_t most)
{
    uint32_t row = w->row, column = w->column;
    int32_t before = w->remaining;
    for (; before > 0 && w->row - row < most; row--, column--) {
        if (!sw_tile_allows(&w->tile, row, column))
            return false;
        before -= pair_score(w, row, column);
    }
    if (before < 0 || (before > 0 && before != sw_tile_cell(&w->tile, row, column)))
        return false;
    take(w, SW_STEP_PAIR, w->row - row);
    w->remaining = before;
    return true;
}

static bool query_gap_fits(const walk *w)
{
    int32_t inside = w->remaining;
    for (uint32_t row = w->row - 1; row > 0; row--) {
        inside += w->profile->gap_extend;
        const int32_t above = sw_tile_cell(&w->tile, row, w->column);
        if (above < inside) /* a longer gap would have lifted this cell */
            return false;
        if (above - w->profile->gap_open == inside)
            return true;
    }
    return w->tile.above[w->column].gap == inside;
}

/* False if the cells do not bear the walk out. */
static bool take_step(walk *w)
{
    if (w->gap == SW_STEP_PAIR) {
        if (sw_tile_cell(&w->tile, w->row, w->column) != w->remaining)
            return false;
        if (take_pairs(w, 1))
            return true;
        w->gap = query_gap_fits(w) ? SW_STEP_QUERY : SW_STEP_SUBJECT;
    }
    take(w, w->gap, 1);
    w->remaining += w->profile->gap_extend;
    const int32_t surplus = sw_tile_cell(&w->tile, w->row, w->column) - w->remaining;
    if (surplus == w->profile->gap_open) {
        w->remaining += surplus;
        w->gap = SW_STEP_PAIR;
    }
    return surplus >= 0 && surplus <= w->profile->gap_open;
}

static bool cross_tile(walk *w)
{
    if (w->gap == SW_STEP_PAIR && take_pairs(w, SW_MIN(w->row, w->column)))
        return true;
    sw_tile_fill(&w->tile, w->column);
    while (w->remaining > 0 && w->row > 0 && w->column > 0)
        if (!take_step(w))
            return false;
    return true;
}

/* `path` comes with its end. It gets its steps only if an alignment with `score` ends there. */
static sw_status walk_back(sw_waterman_eggert *self, sw_corridor *corridor, int32_t score,
                           sw_path *path, sw_error *err)
{
    sw_tiles *tiles = &self->tiles;
    const size_t most_steps = (size_t)path->query_end + path->subject_end;
    SW_TRY(sw_scratch_reserve(&self->steps, most_steps, err));
    uint8_t *last_step = self->steps.data + most_steps;
    walk w = {tiles->profile, .step = last_step, .remaining = score, .gap = SW_STEP_PAIR};
    uint32_t row = path->query_end, column = path->subject_end;
    while (w.remaining > 0) {
        const sw_tile_place place = {(row - 1) / tiles->side, (column - 1) / tiles->side};
        const sw_tile *tile = sw_tile_at(tiles, place);
        SW_TRY(sw_tiles_restore(tiles, corridor, place, err));
        if (!tile || !tile->borders)
            return SW_OK;
        SW_TRY(sw_tile_open(tiles, place, &w.tile, err));
        w.row = row - place.band * tiles->side;
        w.column = column - place.part * tiles->side;
        if (!cross_tile(&w))
            return SW_OK;
        row = place.band * tiles->side + w.row;
        column = place.part * tiles->side + w.column;
    }
    *path = (sw_path){
        row, path->query_end, column, path->subject_end, w.step, (size_t)(last_step - w.step)};
    return SW_OK;
}

/* ---- Corridors ---- */

/* It goes back further than the fewest pairs that could give the tile's bound. */
static sw_corridor corridor_to(const sw_tiles *tiles, sw_tile_place end, unsigned doublings)
{
    const uint64_t reach = UINT64_C(1) << SW_MIN(doublings, 31);
    const uint64_t pairs = (uint64_t)(sw_tile_at(tiles, end)->bound / tiles->profile->highest);
    const uint64_t back = pairs * (3 + 2 * doublings) / 2 / tiles->side + reach;
    return (sw_corridor){end, end.band - (uint32_t)SW_MIN(back, end.band),
                         (uint32_t)SW_MIN(end.band + reach - 1, tiles->bands - 1),
                         .reach = (uint32_t)reach};
}

/* If one of the corridor's tiles comes to the top in this turn, it was too narrow. */
static void note_width(sw_waterman_eggert *self, const sw_corridor *corridor, unsigned doublings)
{
    for (uint32_t band = corridor->first; band <= corridor->last; band++) {
        const sw_range parts = sw_corridor_parts(&self->tiles, corridor, band);
        for (sw_tile_place at = {band, parts.start}; at.part < parts.end; at.part++) {
            sw_tile *tile = sw_tile_at(&self->tiles, at);
            const unsigned noted = tile->turn == self->turn ? tile->doublings : 0;
            tile->doublings = (uint8_t)SW_MAX(noted, doublings + 1);
            tile->turn = self->turn;
        }
    }
}

/* The scores around a forbidden alignment are too high as far as it could pay for a gap, and would
 * only creep down in narrow corridors. */
static sw_status refresh_widely(sw_waterman_eggert *self, sw_tile_place end, sw_error *err)
{
    sw_tiles *tiles = &self->tiles;
    const sw_tile *tile = sw_tile_at(tiles, end);
    const uint64_t gap = (uint64_t)(tile->bound / SW_MAX(tiles->profile->gap_extend, 1));
    unsigned doublings = tile->turn == self->turn ? tile->doublings : 0;
    while (doublings > 0 && (uint64_t)tiles->side << (doublings - 1) > gap)
        doublings--;
    if (doublings == 0)
        return SW_OK;
    sw_corridor corridor = corridor_to(tiles, end, doublings);
    int32_t reached;
    note_width(self, &corridor, doublings);
    return sw_tiles_refresh(tiles, &corridor, &reached, err);
}

static bool is_top(const sw_tiles *tiles, sw_tile_place place, int32_t score)
{
    const sw_tile_place top = sw_tiles_top(tiles);
    return top.band == place.band && top.part == place.part &&
           sw_tile_at(tiles, top)->bound == score;
}

/* Walk back from the tile's first cell with `score`, unless another tile may have an earlier one.
 */
static sw_status try_end(sw_waterman_eggert *self, sw_corridor *corridor, int32_t score,
                         sw_path *out, sw_error *err)
{
    sw_tiles *tiles = &self->tiles;
    const sw_tile_place end = corridor->through;
    sw_tile_view view;
    SW_TRY(sw_tiles_restore(tiles, corridor, end, err));
    SW_TRY(sw_tile_open(tiles, end, &view, err));
    const uint32_t column = sw_tile_find(&view, score);
    sw_tiles_rule_out(tiles, end, column - 1);
    if (sw_striped_best(view.striped, view.states) != score || !is_top(tiles, end, score))
        return SW_OK;
    const uint32_t row = sw_striped_best_position(view.striped, view.states) + 1;
    *out = (sw_path){.query_end = end.band * tiles->side + row,
                     .subject_end = end.part * tiles->side + column};
    return row <= view.striped->profile->length ? walk_back(self, corridor, score, out, err)
                                                : SW_OK;
}

/* Either find the alignment that the top tile promises, or take that tile from the top. */
static sw_status settle(sw_waterman_eggert *self, sw_tile_place end, int32_t score, sw_path *out,
                        sw_error *err)
{
    sw_tiles *tiles = &self->tiles;
    SW_TRY(refresh_widely(self, end, err));
    for (unsigned doublings = 0; !out->steps && is_top(tiles, end, score); doublings++) {
        sw_corridor corridor = corridor_to(tiles, end, doublings);
        int32_t reached = 0;
        note_width(self, &corridor, doublings);
        SW_TRY(sw_tiles_refresh(tiles, &corridor, &reached, err));
        if (reached == score)
            SW_TRY(try_end(self, &corridor, score, out, err));
    }
    return SW_OK;
}

static int32_t top_bound(const sw_tiles *tiles)
{
    const sw_tile *top = sw_tile_at(tiles, sw_tiles_top(tiles));
    return top ? top->bound : 0;
}

sw_status sw_waterman_eggert_start(sw_waterman_eggert *self, int32_t least, int32_t *best,
                                   sw_error *err)
{
    const uint32_t side = SW_MAX(sw_tiles_finest_side(&self->tiles, least), self->first_side);
    SW_TRY(sw_tiles_lay(&self->tiles, side, least, err));
    self->turn = 0;
    *best = top_bound(&self->tiles);
    return SW_OK;
}

sw_status sw_waterman_eggert_best(sw_waterman_eggert *self, int32_t least, int32_t *score,
                                  sw_path *out, sw_error *err)
{
    sw_tiles *tiles = &self->tiles;
    const uint32_t finest =
        SW_MAX(sw_tiles_finest_side(tiles, least), self->first_side / REFINEMENT);
    if (finest < tiles->side &&
        tiles->computed > SWEEPS_BEFORE_REFINING * tiles->all.count + FEWEST_BEFORE_REFINING)
        SW_TRY(sw_tiles_lay(tiles, finest, least, err));
    self->turn++;
    for (*out = (sw_path){0}; !out->steps;) {
        *score = top_bound(tiles);
        if (*score < SW_MAX(least, 1)) {
            *score = 0;
            break;
        }
        SW_TRY(settle(self, sw_tiles_top(tiles), *score, out, err));
    }
    return SW_OK;
}

void sw_waterman_eggert_free(sw_waterman_eggert *self)
{
    sw_tiles_free(&self->tiles);
    sw_scratch_free(&self->steps);
}
