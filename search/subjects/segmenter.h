/* Where long subjects are cut, and what the pieces are called. */
#ifndef SW_SEARCH_SUBJECTS_SEGMENTER_H
#define SW_SEARCH_SUBJECTS_SEGMENTER_H

#include <stdbool.h>
#include <stdint.h>

/* In residues of a frame. A piece starts at each multiple of `step`. */
typedef struct {
    uint32_t step, overlap;
    bool for_gpu;
} sw_segmenter;

/* For alignments that cover up to `span` residues, in subjects that have `residues` in all their
 * frames. Similar spans get the same cutting. */
sw_segmenter sw_segmenter_for(uint64_t span, uint64_t residues, bool for_gpu);

/* The most pieces that any cutting makes of a frame. */
uint32_t sw_most_segments(uint32_t length);

/* Whether to keep one cutting where another is wanted, since a change costs an engine's start. */
static inline bool sw_segmenter_serves(sw_segmenter held, sw_segmenter wanted)
{
    return held.for_gpu == wanted.for_gpu && held.overlap >= wanted.overlap &&
           held.overlap <= wanted.overlap + wanted.overlap / 2;
}

/* A piece's position tells what it is, whatever the cutting, and sorts in this order. */
typedef struct {
    uint64_t subject;
    unsigned frame; /* from 0, as for sw_frame_number() */
    uint32_t start;
} sw_segment;

sw_segment sw_segment_at(uint64_t position);

uint64_t sw_segment_position(sw_segment piece);

#endif
