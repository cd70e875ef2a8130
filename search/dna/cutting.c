#include "search/dna/cutting.h"

#include "format/base/status.h"
#include "format/record.h"
#include "search/scoring/statistics.h"

enum {
    FRAME_BITS = 3,
    START_BITS = 21,
    START_UNIT = SW_SHORTEST_PIECE,
    /* Both engines scan a subject of up to this length at full speed. */
    LONGEST_FAST = 60 * START_UNIT,
    OVERLAPS_A_STEP = 7,
    ENOUGH_PIECES = 64, /* to fill the lanes of a vector */
};

sw_cutting sw_cutting_for(uint64_t span, uint64_t residues)
{
    uint64_t overlap = START_UNIT;
    while (overlap < span && overlap < SW_MAX_SEQUENCE_LENGTH)
        overlap += SW_MAX(overlap / 4 / START_UNIT, 1) * START_UNIT;
    if (2 * overlap > SW_MAX_SEQUENCE_LENGTH)
        return (sw_cutting){UINT32_MAX, 0};
    uint64_t step = OVERLAPS_A_STEP * overlap;
    if (2 * overlap <= LONGEST_FAST)
        step = SW_MIN(step, LONGEST_FAST - overlap);
    step = SW_MIN(step, residues / ENOUGH_PIECES / START_UNIT * START_UNIT + START_UNIT);
    step = SW_MIN(SW_MAX(step, overlap), SW_MAX_SEQUENCE_LENGTH - overlap);
    return (sw_cutting){(uint32_t)step, (uint32_t)overlap};
}

uint64_t sw_piece_position(sw_piece piece)
{
    return (piece.subject << FRAME_BITS | piece.frame) << START_BITS | piece.start / START_UNIT;
}

sw_piece sw_piece_at(uint64_t position)
{
    return (sw_piece){position >> (START_BITS + FRAME_BITS),
                      (unsigned)(position >> START_BITS) % (1U << FRAME_BITS),
                      (uint32_t)(position % (1U << START_BITS)) * START_UNIT};
}
