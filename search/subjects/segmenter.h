/* Where long subjects are cut, and what the pieces are called. */
#ifndef SW_SEARCH_SUBJECTS_SEGMENTER_H
#define SW_SEARCH_SUBJECTS_SEGMENTER_H

#include <stdbool.h>
#include <stdint.h>

/* In residues of a frame. A piece starts at each multiple of `step`. */
typedef struct {
    uint32_t step, overlap;
    bool for_gpu;
} sw_cutting;

/* For alignments that cover up to `span` residues, in subjects that have `residues` in all their
 * frames. Similar spans get the same cutting. */
sw_cutting sw_cutting_for(uint64_t span, uint64_t residues, bool for_gpu);

/* The most pieces that any cutting makes of a frame. */
uint32_t sw_most_pieces(uint32_t length);

/* Whether to keep one cutting where another is wanted, since a change costs an engine's start. */
static inline bool sw_cutting_serves(sw_cutting held, sw_cutting wanted)
{
    return held.for_gpu == wanted.for_gpu && held.overlap >= wanted.overlap &&
           held.overlap <= wanted.overlap + wanted.overlap / 2;
}

/* A piece's position tells what it is, whatever the cutting, and sorts in this order. */
typedef struct {
    uint64_t subject;
    unsigned frame; /* from 0, as for sw_frame_number() */
    uint32_t start;
} sw_piece;

sw_piece sw_piece_at(uint64_t position);

uint64_t sw_piece_position(sw_piece piece);

#endif
