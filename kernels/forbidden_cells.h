/* The pairs of residues that earlier alignments have used up: a buffer of sw_bar, in order of
 * subject_start. */
#ifndef SW_KERNELS_FORBIDDEN_CELLS_H
#define SW_KERNELS_FORBIDDEN_CELLS_H

#include "format/base/buffer.h"
#include "kernels/aligner.h"

/* A short run of pairs along a diagonal. */
typedef struct sw_bar sw_bar;
struct sw_bar {
    uint32_t query_start, subject_start, count;
    /* For the kernel: the score that it hides, where that is, and the column's next bar. */
    int32_t hidden;
    size_t place;
    const sw_bar *also_set;
};

/* Add those of the path's pairs that lie from one query position up to another, and maybe a few
 * more. */
SW_MUST_USE sw_status sw_bars_add(sw_buffer *bars, const sw_path *path, uint32_t from, uint32_t to,
                                  sw_error *err);

/* No bar before the one returned reaches this subject position. */
sw_bar *sw_bars_from(const sw_buffer *bars, uint32_t position, sw_bar **end);

/* How many pairs in a row are free before these two positions, up to `most`. */
uint32_t sw_bars_open_pairs(const sw_buffer *bars, uint32_t query_end, uint32_t subject_end,
                            uint32_t most);

#endif
