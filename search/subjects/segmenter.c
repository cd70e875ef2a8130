#include "search/subjects/segmenter.h"

#include <math.h>

#include "format/base/status.h"
#include "format/seq/record.h"
#include "search/score/statistics.h"

enum {
    FRAME_BITS = 3,
    START_BITS = 21,
    START_UNIT = SW_SHORTEST_SEGMENT,
    /* Both engines scan a subject of up to this length at full speed. */
    LONGEST_FAST = 60 * START_UNIT,
    OVERLAPS_A_STEP = 7, /* where no piece can be that short */
    LANES = 64,
    TAILS = 6, /* the shorter pieces that end a subject's frames */
    /* A GPU scores a piece again, whole, if its bound is high. For each query that costs about as
     * much as scanning so many pieces. The CPU scores only a part of it. */
    RESCORED_PIECES = 200,
};

static uint64_t whole_units(uint64_t length)
{
    return (length / START_UNIT + 1) * START_UNIT;
}

/* The longest step, up to `most`, at which the pieces fill whole vectors. */
static uint64_t filling_step(uint64_t most, uint64_t residues)
{
    const uint64_t vectors = (residues / most + TAILS) / LANES + 1;
    return whole_units(residues / (vectors * LANES - TAILS));
}

sw_segmenter sw_segmenter_for(uint64_t span, uint64_t residues, bool for_gpu)
{
    uint64_t overlap = START_UNIT;
    while (overlap < span && overlap < SW_MAX_SEQUENCE_LENGTH)
        overlap += SW_MAX(overlap / 4 / START_UNIT, 1) * START_UNIT;
    if (2 * overlap > SW_MAX_SEQUENCE_LENGTH)
        return (sw_segmenter){UINT32_MAX, 0, for_gpu};
    uint64_t step =
        2 * overlap <= LONGEST_FAST ? LONGEST_FAST - overlap : OVERLAPS_A_STEP * overlap;
    /* At this step, overlaps and rescoring cost the same, and their sum is least. */
    const uint64_t even = (uint64_t)sqrt((double)overlap * (double)residues / RESCORED_PIECES);
    step = SW_MIN(step, filling_step(step, residues));
    if (for_gpu)
        step = SW_MIN(step, whole_units(even));
    step = SW_MIN(SW_MAX(step, overlap), SW_MAX_SEQUENCE_LENGTH - overlap);
    return (sw_segmenter){(uint32_t)step, (uint32_t)overlap, for_gpu};
}

uint32_t sw_most_segments(uint32_t length)
{
    return length > START_UNIT ? (length - 1) / START_UNIT : 1;
}

uint64_t sw_segment_position(sw_segment piece)
{
    return (piece.subject << FRAME_BITS | piece.frame) << START_BITS | piece.start / START_UNIT;
}

sw_segment sw_segment_at(uint64_t position)
{
    return (sw_segment){position >> (START_BITS + FRAME_BITS),
                        (unsigned)(position >> START_BITS) % (1U << FRAME_BITS),
                        (uint32_t)(position % (1U << START_BITS)) * START_UNIT};
}
