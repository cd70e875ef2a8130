/* The matrix of one pair in square tiles, each with an upper bound on the scores in it.
 *
 * Row i is the one after i query residues, and column j the one after j subject residues. A band is
 * a row of tiles, and a part a column of them. A tile is computed from the borders of its
 * neighbours above and to the left. Where those are not held, the neighbour's bound stands in for
 * each of their cells, and where they are out of date they are too high. So whatever is computed,
 * in whatever order, is an upper bound. */
#pragma once

#include "format/base/buffer.h"
#include "format/seq/range.h"
#include "kernels/inter_sequence.h"
#include "kernels/path.h"
#include "kernels/striped.h"

enum { SW_TILE_UNIT = 64 }; /* a side is a multiple of this, and so of every number of lanes */

typedef struct {
    uint32_t band, part;
} sw_tile_place;

typedef struct sw_tile_borders sw_tile_borders;

typedef struct {
    int32_t bound;
    uint16_t column; /* so many of its first columns are known to fall short of the bound */
    bool stale;      /* its borders would come out otherwise now */
    uint8_t doublings;
    uint32_t turn;     /* both are the caller's, and start at 0 */
    uint32_t last_run; /* of its forbidden pairs, from 1 */
    sw_tile_borders *borders;
} sw_tile;

/* Pairs along a diagonal. */
typedef struct {
    uint32_t query_start, subject_start, count;
    uint32_t earlier; /* the tile's run before this one */
} sw_pair_run;

typedef struct {
    sw_profile rows;
    sw_striped_profile striped;
    uint32_t band; /* from 1; 0 for none */
} sw_band_profile;

/* Start from {0}, and set the first three fields. */
typedef struct {
    const sw_isa *isa;
    size_t borders_size; /* in bytes: how many are worth holding */
    sw_stop stop;        /* asked between tiles */

    const sw_profile *profile;
    sw_sequence subject;
    unsigned width;
    uint32_t side, bands, parts;
    uint32_t spare_rows, across; /* a band has only the parts that a wanted alignment can reach */
    SW_ARRAY(sw_tile) all;
    SW_ARRAY(uint32_t) winners; /* of a tournament among them */
    SW_ARRAY(sw_pair_run) forbidden, forbidden_by_tile;
    SW_ARRAY(sw_band_profile) profiles; /* of the bands last used, in each width */
    size_t held;                        /* bytes of borders */
    uint64_t computed;                  /* tiles, since the first sweep */
    sw_scratch states, edges;
} sw_tiles;

void sw_tiles_free(sw_tiles *tiles);

void sw_tiles_set_query(sw_tiles *tiles, const sw_profile *profile);

/* Start a pair, with nothing forbidden and no tiles. */
void sw_tiles_set_subject(sw_tiles *tiles, sw_sequence subject);

/* The shortest side that gives no more tiles than are affordable. */
uint32_t sw_tiles_finest_side(const sw_tiles *tiles, int32_t least);

/* Cut the matrix into tiles, and compute those through which an alignment can reach `least`. The
 * highest bound is then the best score if it is at least that. */
SW_MUST_USE sw_status sw_tiles_lay(sw_tiles *tiles, uint32_t side, int32_t least, sw_error *err);

/* No alignment may use the path's pairs from now on. The bounds stay as they are. */
SW_MUST_USE sw_status sw_tiles_forbid(sw_tiles *tiles, const sw_path *path, sw_error *err);

/* NULL where there is none. Band and part may have wrapped below 0. */
sw_tile *sw_tile_at(const sw_tiles *tiles, sw_tile_place place);

/* The tile with the highest bound; of equals, the first by column and then by row. */
sw_tile_place sw_tiles_top(const sw_tiles *tiles);

/* Record that so many of the tile's first columns fall short of its bound. */
void sw_tiles_rule_out(sw_tiles *tiles, sw_tile_place place, uint32_t columns);

/* In bands `first` to `last`, the tiles up to `reach` parts from the diagonal through `through`. */
typedef struct {
    sw_tile_place through;
    uint32_t first, last, reach;
    uint32_t stretch;  /* set by a refresh: only one in so many bands has kept its borders */
    uint32_t restored; /* but from this band on, all have */
} sw_corridor;

/* The parts of one of its bands. */
sw_range sw_corridor_parts(const sw_tiles *tiles, const sw_corridor *corridor, uint32_t band);

/* Compute those of its tiles that are stale or have no borders, which may lower their bounds.
 * *reached is the best score found in `through`. */
SW_MUST_USE sw_status sw_tiles_refresh(sw_tiles *tiles, sw_corridor *corridor, int32_t *reached,
                                       sw_error *err);

/* On the way back through a refreshed corridor: give this tile and those before it in its stretch
 * their borders again. The corridor loses its later bands. */
SW_MUST_USE sw_status sw_tiles_restore(sw_tiles *tiles, sw_corridor *corridor, sw_tile_place place,
                                       sw_error *err);

/* The cells of one tile. Rows and columns count from its corner, and number 0 is its neighbour's.
 * Valid until the next call on the tiles. */
typedef struct {
    const sw_striped_profile *striped;
    const uint8_t *subject;
    uint32_t columns;
    uint8_t *states;
    const sw_edge *above;
    const void *forbidden;
} sw_tile_view;

/* Gives row 0 and column 0 of a tile that holds its borders. */
SW_MUST_USE sw_status sw_tile_open(sw_tiles *tiles, sw_tile_place place, sw_tile_view *out,
                                   sw_error *err);

/* Gives the columns up to this one. */
void sw_tile_fill(const sw_tile_view *view, uint32_t columns);

/* The first column that reaches `score`, or else the last. Its state replaces that of column 0. */
uint32_t sw_tile_find(const sw_tile_view *view, int32_t score);

static inline int32_t sw_tile_cell(const sw_tile_view *view, uint32_t row, uint32_t column)
{
    const uint8_t *state = view->states + column * view->striped->state_size;
    return row > 0 ? sw_striped_cell(view->striped, state, row - 1) : view->above[column].best;
}

/* Whether the pair that leads to this cell may be used. */
static inline bool sw_tile_allows(const sw_tile_view *view, uint32_t row, uint32_t column)
{
    if (!view->forbidden)
        return true;
    const size_t bit = sw_striped_forbidden_bit(view->striped, row - 1, column - 1);
    return !(((const uint8_t *)view->forbidden)[bit / 8] >> bit % 8 & 1);
}
