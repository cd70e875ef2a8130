/* The best alignment that uses no forbidden pair, without keeping the whole matrix up to date. */
#pragma once

#include "kernels/tiles.h"

/* Start from {0}, set `first_side`, and see sw_tiles. */
typedef struct {
    sw_tiles tiles;
    uint32_t first_side; /* of a tile, if that is affordable; it changes only the speed */
    uint32_t turn;
    sw_scratch steps;
} sw_waterman_eggert;

/* Lay the tiles for alignments of at least `least`. If there is one, *best is the best score, and
 * otherwise no more than that. */
SW_MUST_USE sw_status sw_waterman_eggert_start(sw_waterman_eggert *self, int32_t least,
                                               int32_t *best, sw_error *err);

/* The best alignment as the reference has it, or a *score of 0 if that is below `least`, which is
 * never lower than in the call before. *out is valid until the next call. */
SW_MUST_USE sw_status sw_waterman_eggert_best(sw_waterman_eggert *self, int32_t least,
                                              int32_t *score, sw_path *out, sw_error *err);

void sw_waterman_eggert_free(sw_waterman_eggert *self);
