#include "kernels/stripes.h"

#include <string.h>

#include "format/alphabet.h"

/* Write one query position's scores, `apart` lanes from one residue code to the next. */
static void spread_row(const sw_stripes *stripes, const int16_t *against, size_t at, size_t apart)
{
    void *scores = stripes->scores.data;
    if (stripes->width == 2)
        for (size_t code = 0; code < SW_ALPHABET_SIZE; code++)
            ((int16_t *)scores)[at + code * apart] = against[code];
    else
        for (size_t code = 0; code < SW_ALPHABET_SIZE; code++)
            ((int32_t *)scores)[at + code * apart] = against[code];
}

sw_status sw_stripes_build(sw_stripes *stripes, const sw_isa *isa, const sw_profile *profile,
                           unsigned width, sw_error *err)
{
    /* Past the query's end nothing is gained, so no cell there beats the real ones. */
    static const sw_score_row padding;
    const size_t vector = isa->vector_size, lanes = vector / width;
    const size_t segments = (profile->length + lanes - 1) / lanes;
    SW_TRY(sw_scratch_reserve(&stripes->scores, SW_ALPHABET_SIZE * segments * vector, err));
    *stripes = (sw_stripes){.isa = isa,
                            .profile = profile,
                            .width = width,
                            .segments = (uint32_t)segments,
                            .column_size = (segments + 1) * vector,
                            .state_size = (2 * segments + 1) * vector,
                            .scores = stripes->scores};
    for (size_t k = 0; k < segments; k++) {
        for (size_t lane = 0; lane < lanes; lane++) {
            const size_t position = lane * segments + k;
            const sw_score_row *row =
                position < profile->length ? sw_profile_row(profile, (uint32_t)position) : &padding;
            spread_row(stripes, row->against, k * lanes + lane, segments * lanes);
        }
    }
    return SW_OK;
}

sw_pair_result sw_stripes_sweep(const sw_stripes *stripes, uint8_t *state, const uint8_t *subject,
                                uint32_t length, int32_t stop, uint8_t *kept)
{
    return stripes->isa->sweep_pair(
        &(sw_pair_task){.profile = stripes->profile,
                        .width = stripes->width,
                        .segments = stripes->segments,
                        .scores = stripes->scores.data,
                        .subject = subject,
                        .length = length,
                        .column = kept ? memcpy(kept, state, stripes->column_size) : state,
                        .keep = kept != NULL,
                        .gaps = state + stripes->column_size,
                        .stop = stop});
}
