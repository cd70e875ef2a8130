/* The span of an alignment, and the search for the segments that hold good ones. */
#include "kernels/segmenter.h"

#include "kernels/kernel_set.h"

enum {
    /* Each lane scans a span at least, so the more lanes, the more spans it takes to pay. */
    FEWEST_SPANS = 4,
    LANES_PER_SPAN = 5,
    LONGEST_STEP = 8,     /* in spans */
    SHORTEST_PIECE = 320, /* with proteins, much shorter ones often fail to be calm by chance */
    FEWEST_PIECES = 10,   /* fewer fill too few lanes to beat the striped kernel */
    LONGEST_PIECE = 2 * SHORTEST_PIECE,
};

static int16_t best_of(const sw_score_row *row)
{
    int16_t best = 0;
    for (int code = 0; code < SW_SCORE_ROW_SIZE; code++)
        best = SW_MAX(best, row->against[code]);
    return best;
}

uint64_t sw_span(const sw_profile *profile, int32_t least)
{
    if (profile->gap_extend == 0)
        return UINT32_MAX;
    int64_t spare = -(int64_t)least - profile->gap_open;
    int16_t bests[SW_MAX_SCORE_ROWS];
    const bool repeats_rows = profile->rows && profile->length > profile->table_rows;
    for (uint32_t row = 0; repeats_rows && row < profile->table_rows; row++)
        bests[row] = best_of(&profile->table[row]);
    for (uint32_t i = 0; i < profile->length; i++)
        spare += repeats_rows ? bests[profile->rows[i]] : best_of(sw_profile_row(profile, i));
    return profile->length + (uint64_t)SW_MAX(spare, 0) / (uint64_t)profile->gap_extend;
}

uint32_t sw_rows_a_residue(int32_t highest, int32_t gap_extend)
{
    return gap_extend > 0 ? 1 + (uint32_t)((SW_MAX(highest, 0) + gap_extend - 1) / gap_extend)
                          : UINT32_MAX;
}

sw_segmenter sw_segmenter_into(uint64_t count, uint32_t length, uint64_t span)
{
    if (span >= length)
        return (sw_segmenter){.step = length};
    return (sw_segmenter){(uint32_t)((length - span - 1) / count + 1), .overlap = (uint32_t)span};
}

sw_status sw_find_calm_pieces(sw_locator *locator, const sw_profile *profile,
                              const uint8_t *residues, unsigned count, uint32_t length,
                              int32_t level, int32_t most, uint64_t *calm, sw_error *err)
{
    sw_sequence pieces[SW_MAX_LANES];
    for (size_t i = 0; i < count; i++)
        pieces[i] = (sw_sequence){residues + i * length, length};
    sw_transposed group = {locator->isa, 1, length, NULL, locator->stop};
    SW_TRY(sw_scratch_reserve(&locator->columns, sw_transposed_size(&group), err));
    group.columns = locator->columns.data;
    sw_transpose(&group, pieces, count);
    return sw_inter_sequence_calm(&group, profile, level, most, &locator->scratch, calm, err);
}

/* An alignment that touches only calm pieces enters each below the level, and so never reaches
 * `least`. Unlike segments they need no overlap, but a low `least` leaves few of them calm. */
static sw_status locate_in_pieces(sw_locator *locator, const sw_profile *profile,
                                  sw_sequence sequence, uint32_t offset, int32_t least,
                                  sw_ranges *found, sw_error *err)
{
    const unsigned lanes = sw_lane_count(locator->isa, 1);
    uint32_t end = sequence.length;
    for (unsigned count; (count = SW_MIN(lanes, end / SHORTEST_PIECE)) >= FEWEST_PIECES;) {
        const uint32_t rounds = (end - 1) / count / LONGEST_PIECE + 1;
        const uint32_t length = end / count / rounds / SW_STRIP * SW_STRIP;
        end -= count * length;
        uint64_t calm;
        SW_TRY(sw_find_calm_pieces(locator, profile, sequence.residues + end, count, length,
                                   SW_MIN(least / 2, SW_CALM_LEVEL), least - 1, &calm, err));
        for (uint32_t i = 0, start = offset + end; i < count; i++, start += length)
            if (!(calm >> i & 1))
                SW_TRY(sw_array_push(found, err, (sw_range){start, start + length}));
    }
    return end > 0 ? sw_array_push(found, err, (sw_range){offset, offset + end}) : SW_OK;
}

/* The segments are scored side by side in the lanes of a vector, as subjects are. */
sw_status sw_locate(sw_locator *locator, const sw_profile *profile, sw_sequence sequence,
                    uint32_t offset, int32_t least, sw_ranges *found, sw_error *err)
{
    const unsigned width = sw_lane_width_for(profile), lanes = sw_lane_count(locator->isa, width);
    const uint32_t spans = FEWEST_SPANS + lanes / LANES_PER_SPAN;
    const bool may_pay = sequence.length / spans >= profile->length;
    const uint64_t span = may_pay ? sw_span(profile, least) : UINT32_MAX;
    if (lanes == 0 || sequence.length < spans * span)
        return locate_in_pieces(locator, profile, sequence, offset, least, found, err);
    sw_segmenter segmenter = sw_segmenter_into(lanes, sequence.length, span);
    segmenter.step = (uint32_t)SW_MAX(SW_MIN(segmenter.step, LONGEST_STEP * span), 1);
    const uint32_t total = sw_segment_count(segmenter, sequence.length);
    for (uint32_t first = 0; first < total; first += lanes) {
        const uint32_t count = SW_MIN(lanes, total - first);
        sw_sequence segments[SW_MAX_LANES];
        int32_t scores[SW_MAX_LANES];
        for (uint32_t i = 0; i < count; i++) {
            const sw_range range =
                sw_segment_from(segmenter, sequence.length, (first + i) * segmenter.step);
            segments[i] = (sw_sequence){sequence.residues + range.start, range.end - range.start};
        }
        sw_transposed group = {locator->isa, width, segments->length, NULL, locator->stop};
        SW_TRY(sw_scratch_reserve(&locator->columns, sw_transposed_size(&group), err));
        group.columns = locator->columns.data;
        sw_transpose(&group, segments, count);
        SW_TRY(sw_inter_sequence_scan(&group, false, &profile, 1, &locator->scratch, &scores, NULL,
                                      err));
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t start = offset + (first + i) * segmenter.step;
            if (scores[i] >= least)
                SW_TRY(sw_array_push(found, err, (sw_range){start, start + segments[i].length}));
        }
    }
    return SW_OK;
}

void sw_locator_free(sw_locator *locator)
{
    sw_scratch_free(&locator->columns);
    sw_scratch_free(&locator->scratch);
}
