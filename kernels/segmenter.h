/* Cuts a long sequence into segments that overlap by an alignment's span, so that every alignment
 * lies wholly in one of them. */
#pragma once

#include "format/seq/range.h"
#include "kernels/inter_sequence.h"

/* The span: the most residues of the other sequence that an alignment with a score of at least
 * `least` can cover. That is one for each row, and as many in a gap as the rows' best scores can
 * pay for. */
uint64_t sw_span(const sw_profile *profile, int32_t least);

/* The most rows of a query that one subject residue adds to an alignment: the one that it is paired
 * with, and as many in gaps as that pair's score can pay for. */
uint32_t sw_rows_a_residue(int32_t highest, int32_t gap_extend);

/* A segment starts at each multiple of `step`, and runs `overlap` into the next. The last is the
 * first that reaches the sequence's end. */
typedef struct {
    uint32_t step, overlap;
    uint32_t
        gpu_length; /* the longest that suits the GPU that `step` was chosen for; 0 for a CPU */
} sw_segmenter;

/* At most `count` segments of one length, but for the last. */
sw_segmenter sw_segmenter_into(uint64_t count, uint32_t length, uint64_t span);

static inline uint32_t sw_segment_count(sw_segmenter segmenter, uint32_t length)
{
    return length > segmenter.overlap ? (length - segmenter.overlap - 1) / segmenter.step + 1
                                      : length > 0;
}

static inline sw_range sw_segment_from(sw_segmenter segmenter, uint32_t length, uint32_t start)
{
    return (sw_range){start, start + SW_MIN(segmenter.step + segmenter.overlap, length - start)};
}

/* Segments that an engine scans as subjects have a multiple of this for their step and overlap. So
 * none is shorter, and a sequence has at most sw_most_segments() of them. */
enum { SW_SEGMENT_UNIT = 1024 };

/* Every device scans a segment of up to this length at full speed. */
enum { SW_FAST_SEGMENT = 60 * SW_SEGMENT_UNIT };

static inline uint32_t sw_most_segments(uint32_t length)
{
    const sw_segmenter finest = {SW_SEGMENT_UNIT, .overlap = SW_SEGMENT_UNIT};
    return sw_segment_count(finest, SW_MAX(length, 1));
}

/* Working memory for sw_locate(). Each thread needs its own. Start from {.isa}. */
typedef struct {
    const sw_isa *isa;
    sw_stop stop;
    sw_scratch columns, scratch;
} sw_locator;

enum { SW_CALM_LEVEL = 48 };

/* sw_inter_sequence_calm() for `count` pieces of `length` residues, at most one for each lane of a
 * byte. */
SW_MUST_USE sw_status sw_find_calm_pieces(sw_locator *locator, const sw_profile *profile,
                                          const uint8_t *residues, unsigned count, uint32_t length,
                                          int32_t level, int32_t most, uint64_t *calm,
                                          sw_error *err);

/* Append to `found` ranges of `sequence`, moved on by `offset`, so that each alignment that scores
 * at least `least` touches one of them. */
SW_MUST_USE sw_status sw_locate(sw_locator *locator, const sw_profile *profile,
                                sw_sequence sequence, uint32_t offset, int32_t least,
                                sw_ranges *found, sw_error *err);

void sw_locator_free(sw_locator *locator);
