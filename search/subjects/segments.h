/* Nucleotide subjects as an engine sees them: each frame by itself, and a long one in pieces that
 * overlap, so that every alignment lies wholly in one piece at least. */
#ifndef SW_SEARCH_SUBJECTS_SEGMENTS_H
#define SW_SEARCH_SUBJECTS_SEGMENTS_H

#include "format/seq/frames.h"
#include "search/subjects/batches.h"
#include "search/subjects/segmenter.h"

/* How a subject of `length` bases is read in this frame. `code` is NULL for no translation. */
static inline sw_frame sw_segment_frame(const sw_genetic_code *code, unsigned frame,
                                        uint32_t length)
{
    return (sw_frame){code, sw_frame_number(frame), length};
}

/* Read some residues of a subject's frame, and no more of the database than they need. */
SW_MUST_USE sw_status sw_frame_fetch(sw_db_set_cursor *cursor, uint64_t subject, sw_frame frame,
                                     sw_range residues, uint8_t *out, sw_error *err);

/* The pieces of `whole`, which must outlive them. Release *out with sw_subjects_free(), after a
 * failure too. */
SW_MUST_USE sw_status sw_segments_of(const sw_subjects *whole, const sw_genetic_code *code,
                                     sw_segmenter cutting, sw_subjects *out, sw_error *err);

/* For search/subjects/batches.c, where `subjects` has pieces. */
SW_MUST_USE sw_status sw_segments_read(const sw_subjects *subjects, size_t index, uint8_t *space,
                                       sw_batch *out, sw_error *err);
SW_MUST_USE sw_status sw_segments_fetch(const sw_segments *pieces, sw_db_set_cursor *cursor,
                                        uint64_t position, sw_record *out, sw_error *err);
void sw_segments_free(sw_segments *pieces);

#endif
