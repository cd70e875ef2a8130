#include "kernels/reference.h"

#include <stdlib.h>

typedef struct {
    int32_t best; /* of alignments that end here */
    int32_t gap;  /* of those that go on into a gap in the next column */
} cell;

sw_status sw_reference_score(const sw_profile *profile, const uint8_t *subject, uint32_t length,
                             int32_t *score, sw_error *err)
{
    cell *column = calloc(profile->length, sizeof *column);
    if (!column)
        return sw_out_of_memory(err);
    const int32_t extend = profile->gap_extend, first = profile->gap_open + extend;
    int32_t best = 0;
    for (uint32_t j = 0; j < length; j++) {
        int32_t corner = 0, down = 0;
        for (uint32_t i = 0; i < profile->length; i++) {
            const int32_t pair = corner + sw_profile_row(profile, i)->against[subject[j]];
            const int32_t across = column[i].gap;
            const int32_t here = SW_MAX(SW_MAX(pair, 0), SW_MAX(down, across));
            corner = column[i].best;
            column[i] = (cell){here, SW_MAX(across - extend, here - first)};
            down = SW_MAX(down - extend, here - first);
            best = SW_MAX(best, here);
        }
    }
    free(column);
    *score = best;
    return SW_OK;
}
