/* The matrix of one pair, cut into bands of the query and parts of the subject. Only the borders of
 * each tile are kept, from which it can be computed again by itself.
 *
 * Column j is the one after j subject residues, and row i the one after i query residues. */
#ifndef SW_KERNELS_TILES_H
#define SW_KERNELS_TILES_H

#include "kernels/stop.h"
#include "kernels/striped.h"

enum { SW_MOST_BANDS = 64 };

/* Start from {0}, and set the first two fields, which change only the speed. */
typedef struct {
    size_t level_size;     /* in bytes of states; however low it is, a band has three */
    uint32_t part_columns; /* the fewest in a part, unless it is a single one */
    sw_stop stop;          /* asked between tiles */

    const sw_stripes *stripes;
    const uint8_t *subject;
    uint32_t length;
    uint32_t every, parts; /* a part has so many columns */
    uint32_t whole_parts;  /* that have been computed to their end, in all bands */
    sw_scratch states, edges, spare;
    sw_buffer bars[SW_MOST_BANDS];
} sw_tiles;

/* The best score, and the first row that has it in the first column that does. */
typedef struct {
    int32_t score;
    uint32_t row, column;
} sw_peak_cell;

/* Start on a pair, and compute it up to the first column that reaches `score`. *out has a score of
 * 0 if none does. */
SW_MUST_USE sw_status sw_tiles_start(sw_tiles *tiles, const sw_stripes *stripes,
                                     const uint8_t *subject, uint32_t length, int32_t score,
                                     sw_peak_cell *out, sw_error *err);

/* Bar the pairs of `path`, and bring the tiles up to date. *out has a score of 0 if the best that
 * is left is below `least`. */
SW_MUST_USE sw_status sw_tiles_bar(sw_tiles *tiles, const sw_path *path, int32_t least,
                                   sw_peak_cell *out, sw_error *err);

/* How many of `count` columns go into a part, if each has states of `size` bytes. */
uint32_t sw_tiles_part_length(const sw_tiles *tiles, uint32_t count, size_t size);

/* The state before a part. Those of a band follow one another. */
uint8_t *sw_tiles_state(const sw_tiles *tiles, uint32_t band, uint32_t part);

/* The row above a band, for each column; NULL for the first band and after the last. */
sw_edge *sw_tiles_edge(const sw_tiles *tiles, uint32_t band);

/* Run the kernel in one band. `task` lacks only the pair, the bars and the edge above. */
uint32_t sw_tiles_sweep(const sw_tiles *tiles, uint32_t band, sw_pair_task task);

void sw_tiles_free(sw_tiles *tiles);

#endif
