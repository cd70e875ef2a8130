/* Nucleotide subjects as an engine sees them: each frame by itself, in one or more segments. */
#pragma once

#include "format/seq/translation.h"
#include "kernels/segmenter.h"
#include "search/subjects/batches.h"

/* For alignments that cover up to `span` residues, in subjects that have `residues` in all their
 * frames. Similar spans get the same segmenter. */
sw_segmenter sw_segmenter_for(uint64_t span, uint64_t residues, uint32_t gpu_length);

/* Whether to keep one segmenter where another is wanted, since a change restarts the engine. */
static inline bool sw_segmenter_serves(sw_segmenter held, sw_segmenter wanted)
{
    return held.gpu_length == wanted.gpu_length && held.overlap >= wanted.overlap &&
           held.overlap <= wanted.overlap + wanted.overlap / 2;
}

/* An engine knows a segment by its position, which packs these fields and sorts in their order. */
typedef struct {
    uint64_t subject;
    unsigned frame; /* from 0, as for sw_frame_number() */
    uint32_t start;
} sw_segment;

sw_segment sw_segment_at(uint64_t position);

uint64_t sw_segment_position(sw_segment segment);

/* How a subject of `length` bases is read in this frame. `code` is NULL for no translation. */
static inline sw_frame sw_segment_frame(const sw_genetic_code *code, unsigned frame,
                                        uint32_t length)
{
    return (sw_frame){code, sw_frame_number(frame), length};
}

/* Read some residues of a subject's frame, and no more of the database than they need. */
SW_MUST_USE sw_status sw_frame_fetch(sw_db_set_cursor *cursor, uint64_t subject, sw_frame frame,
                                     sw_range residues, uint8_t *out, sw_error *err);

/* The segments of `whole`, which must outlive them. Release *out with sw_subjects_free(), after a
 * failure too. */
SW_MUST_USE sw_status sw_segments_of(const sw_subjects *whole, const sw_genetic_code *code,
                                     sw_segmenter segmenter, sw_subjects *out, sw_error *err);
