#include "kernels/lanes.h"

#include <string.h>

#include "kernels/kernel_set.h"

/* With higher substitution scores, a few chance matches fill a byte. */
enum { HIGHEST_FOR_BYTES = 24 };

_Static_assert(SW_STRIP == sizeof(uint64_t), "a strip of one subject is transposed as one word");

unsigned sw_lane_count(const sw_isa *isa, unsigned width)
{
    return isa->scan_lanes ? isa->vector_size / width : 0;
}

unsigned sw_lane_width_for(const sw_profile *profile)
{
    return profile->highest <= HIGHEST_FOR_BYTES ? 1 : 2;
}

static size_t column_count(const sw_lanes *lanes)
{
    return ((size_t)lanes->longest + SW_STRIP - 1) / SW_STRIP * SW_STRIP;
}

size_t sw_lanes_size(const sw_lanes *lanes)
{
    return column_count(lanes) * lanes->isa->vector_size;
}

static inline uint64_t strip_of(sw_sequence subject, size_t start)
{
    uint64_t word = SW_PAD_CODE * UINT64_C(0x0101010101010101);
    if (start + SW_STRIP <= subject.length)
        memcpy(&word, subject.residues + start, SW_STRIP);
    else
        for (size_t i = subject.length; i > start; i--)
            word = word << 8 | subject.residues[i - 1];
    return word;
}

/* Swap the off-diagonal squares of side `side` in an 8 by 8 matrix of bytes. */
static inline void swap_squares(uint64_t *words, unsigned side, uint64_t low_halves)
{
#pragma GCC unroll 8
    for (unsigned i = 0; i < SW_STRIP; i++) {
        if (i & side)
            continue;
        const uint64_t change = (words[i] >> 8 * side ^ words[i + side]) & low_halves;
        words[i] ^= change << 8 * side;
        words[i + side] ^= change;
    }
}

void sw_lanes_fill(const sw_lanes *lanes, const sw_sequence *subjects, size_t count)
{
    const size_t size = lanes->isa->vector_size, columns = column_count(lanes);
    sw_sequence by_byte[SW_MAX_LANES] = {0};
    for (size_t byte = 0; byte < count * lanes->width; byte++)
        by_byte[byte] = subjects[byte / lanes->width];
    for (size_t start = 0; start < columns; start += SW_STRIP) {
        for (size_t byte = 0; byte < size; byte += SW_STRIP) {
            uint8_t *out = lanes->columns + start * size + byte;
            uint64_t words[SW_STRIP];
#pragma GCC unroll 8
            for (unsigned i = 0; i < SW_STRIP; i++)
                words[i] = strip_of(by_byte[byte + i], start);
            swap_squares(words, 1, UINT64_C(0x00FF00FF00FF00FF));
            swap_squares(words, 2, UINT64_C(0x0000FFFF0000FFFF));
            swap_squares(words, 4, UINT64_C(0x00000000FFFFFFFF));
#pragma GCC unroll 8
            for (unsigned i = 0; i < SW_STRIP; i++)
                memcpy(out + i * size, &words[i], sizeof words[i]);
        }
    }
}

bool sw_lanes_can_share(const sw_profile *a, const sw_profile *b)
{
    return a->table == b->table && a->table_rows == b->table_rows && a->gap_open == b->gap_open &&
           a->gap_extend == b->gap_extend;
}

sw_status sw_lanes_scan(const sw_lanes *lanes, bool bound, const sw_profile *const *profiles,
                        size_t count, sw_scratch *scratch, int32_t (*scores)[SW_MAX_LANES],
                        sw_error *err)
{
    const unsigned width = lanes->width;
    const size_t vector = lanes->isa->vector_size, table_rows = profiles[0]->table_rows;
    size_t positions = 0;
    for (size_t q = 0; q < count; q++)
        positions += profiles[q]->length;
    const size_t edges_at = count * vector, strip_at = edges_at + 2 * positions * vector;
    const size_t planes_at = strip_at + table_rows * SW_STRIP * vector;
    SW_TRY(sw_scratch_reserve(scratch, planes_at + table_rows * width * SW_SCORE_ROW_SIZE, err));
    memset(scratch->data, 0, strip_at);

    lanes->isa->scan_lanes(&(sw_lane_task){.width = width,
                                           .bound = bound,
                                           .profiles = profiles,
                                           .profile_count = count,
                                           .columns = lanes->columns,
                                           .column_count = column_count(lanes),
                                           .planes = scratch->data + planes_at,
                                           .strip = scratch->data + strip_at,
                                           .edges = scratch->data + edges_at,
                                           .best = scratch->data});

    for (size_t q = 0; q < count; q++) {
        const int32_t limit = sw_lane_limit(width, profiles[q]);
        for (size_t lane = 0; lane < vector / width; lane++) {
            const int32_t best = sw_lane_get(width, scratch->data + q * vector, lane);
            scores[q][lane] = best <= limit ? best : SW_SATURATED;
        }
    }
    return SW_OK;
}
