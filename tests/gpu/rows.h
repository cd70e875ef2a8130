/* The rows of a query in which a pair's good alignments end, by Gotoh's recurrence. */
#pragma once

#include <stdlib.h>

#include "kernels/inter_sequence.h"
#include "search/query/ends.h"

/* From the first with a pair of residues that reaches `floor` to the last. Each such pair also sets
 * its column in `columns`, unless that is NULL. False without memory. */
static inline bool rows_reaching(const sw_profile *query, sw_sequence subject, int32_t floor,
                                 sw_range *out, bool *columns)
{
    struct {
        int32_t score, gap;
    } *above = calloc(subject.length, sizeof *above);
    if (!above)
        return false;
    *out = (sw_range){0};
    for (uint32_t i = 0; i < query->length; i++) {
        const int16_t *against = sw_profile_row(query, i)->against;
        int32_t corner = 0, gap = 0, best = 0;
        for (uint32_t j = 0; j < subject.length; j++) {
            const int32_t pair = SW_MAX(corner + against[subject.residues[j]], 0);
            const int32_t score = SW_MAX(pair, SW_MAX(gap, above[j].gap));
            best = SW_MAX(best, pair);
            if (columns && pair >= floor)
                columns[j] = true;
            corner = above[j].score;
            above[j].score = score;
            above[j].gap = SW_MAX(above[j].gap, score - query->gap_open) - query->gap_extend;
            gap = SW_MAX(gap, score - query->gap_open) - query->gap_extend;
        }
        if (best >= floor)
            *out = (sw_range){out->end ? out->start : i, i + 1};
    }
    free(above);
    return true;
}
