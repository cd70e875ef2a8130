/* The sequence is cut into strips that overlap by one alignment's span, and the strips are scored
 * side by side in the lanes of a vector, as subjects are. */
#include "search/subjects/locator.h"

#include <stdlib.h>

enum {
    /* Each lane scans a span at least, so the more lanes, the more spans it takes to pay. */
    WORTH_CUTTING = 4, /* spans */
    LANES_A_SPAN = 5,
    LONGEST_STEP = 8, /* spans */
};

uint64_t sw_span(const sw_profile *profile, int32_t least)
{
    if (profile->gap_extend == 0)
        return UINT32_MAX;
    int64_t spare = -(int64_t)least - profile->gap_open;
    for (uint32_t i = 0; i < profile->length; i++) {
        const sw_score_row *row = sw_profile_row(profile, i);
        int16_t best = 0;
        for (int code = 0; code < SW_SCORE_ROW_SIZE; code++)
            best = SW_MAX(best, row->against[code]);
        spare += best;
    }
    return profile->length + (uint64_t)SW_MAX(spare, 0) / (uint64_t)profile->gap_extend;
}

static sw_status score_strips(sw_locator *locator, const sw_profile *profile, unsigned width,
                              const sw_sequence *strips, size_t count,
                              int32_t (*scores)[SW_MAX_LANES], sw_error *err)
{
    sw_lanes lanes = {locator->isa, width, strips->length, NULL, locator->stop};
    SW_TRY(sw_scratch_reserve(&locator->columns, sw_lanes_size(&lanes), err));
    lanes.columns = locator->columns.data;
    sw_lanes_fill(&lanes, strips, count);
    return sw_lanes_scan(&lanes, false, &profile, 1, &locator->scratch, scores, err);
}

sw_status sw_locate(sw_locator *locator, const sw_profile *profile, sw_sequence sequence,
                    uint32_t offset, int32_t least, sw_ranges *found, sw_error *err)
{
    const unsigned width = sw_lane_width_for(profile), lanes = sw_lane_count(locator->isa, width);
    const uint32_t spans = WORTH_CUTTING + lanes / LANES_A_SPAN;
    const bool may_pay = sequence.length / spans >= profile->length;
    const uint64_t span = may_pay ? sw_span(profile, least) : UINT32_MAX;
    if (lanes == 0 || sequence.length < spans * span) {
        const sw_range whole = {offset, offset + sequence.length};
        return sw_array_push(found, err, whole);
    }
    const uint64_t starts = sequence.length - span;
    const uint64_t step = SW_MIN((starts + lanes - 1) / lanes, LONGEST_STEP * span);
    for (uint64_t at = 0; at < starts;) {
        sw_sequence strips[SW_MAX_LANES];
        int32_t scores[SW_MAX_LANES];
        size_t count = 0;
        for (; count < lanes && at < starts; at += step)
            strips[count++] = (sw_sequence){sequence.residues + at,
                                            (uint32_t)SW_MIN(step + span, sequence.length - at)};
        SW_TRY(score_strips(locator, profile, width, strips, count, &scores, err));
        for (size_t i = 0; i < count; i++) {
            const uint32_t start = offset + (uint32_t)(strips[i].residues - sequence.residues);
            const sw_range strip = {start, start + strips[i].length};
            if (scores[i] >= least)
                SW_TRY(sw_array_push(found, err, strip));
        }
    }
    return SW_OK;
}

void sw_locator_free(sw_locator *locator)
{
    sw_scratch_free(&locator->columns);
    sw_scratch_free(&locator->scratch);
}
