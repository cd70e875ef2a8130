#include "kernels/striped.h"

#include "format/seq/alphabet.h"

/* Write one query position's scores, `apart` lanes from one residue code to the next. */
static void spread_row(const sw_stripes *stripes, const int16_t *against, size_t at, size_t apart)
{
    void *scores = stripes->scores.data;
    const int32_t highest = SW_MAX(stripes->profile->highest, 0);
    if (stripes->width == 1)
        for (size_t code = 0; code < SW_ALPHABET_SIZE; code++)
            sw_pair_set(1, scores, at + code * apart, SW_MIN(highest - against[code], UINT8_MAX));
    else if (stripes->width == 2)
        for (size_t code = 0; code < SW_ALPHABET_SIZE; code++)
            sw_pair_set(2, scores, at + code * apart, against[code]);
    else
        for (size_t code = 0; code < SW_ALPHABET_SIZE; code++)
            sw_pair_set(4, scores, at + code * apart, against[code]);
}

sw_status sw_stripes_build(sw_stripes *stripes, const sw_isa *isa, const sw_profile *profile,
                           unsigned width, uint32_t most_bands, sw_error *err)
{
    /* Past the query's end nothing is gained, so no cell there beats the real ones. */
    static const sw_score_row padding;
    const size_t vector = isa->vector_size, lanes = vector / width;
    const size_t segments = (profile->length - 1) / (lanes * most_bands) + 1;
    const size_t rows = segments * lanes, bands = (profile->length - 1) / rows + 1;
    SW_TRY(sw_scratch_reserve(&stripes->scores, bands * SW_ALPHABET_SIZE * rows * width, err));
    *stripes = (sw_stripes){.isa = isa,
                            .profile = profile,
                            .width = width,
                            .segments = (uint32_t)segments,
                            .lanes = (uint32_t)lanes,
                            .most_bands = most_bands,
                            .bands = (uint32_t)bands,
                            .state_size = (2 * segments + 2) * vector,
                            .scores = stripes->scores};
    for (size_t first = 0; first < profile->length; first += rows) {
        for (size_t k = 0; k < segments; k++) {
            for (size_t lane = 0; lane < lanes; lane++) {
                const size_t position = first + lane * segments + k;
                const sw_score_row *row = position < profile->length
                                              ? sw_profile_row(profile, (uint32_t)position)
                                              : &padding;
                spread_row(stripes, row->against, first * SW_ALPHABET_SIZE + k * lanes + lane,
                           rows);
            }
        }
    }
    return SW_OK;
}

uint32_t sw_stripes_sweep(const sw_stripes *stripes, uint32_t band, sw_pair_task task)
{
    task.profile = stripes->profile;
    task.width = stripes->width;
    task.segments = stripes->segments;
    task.first_row = band * sw_stripes_band_rows(stripes);
    task.scores = stripes->scores.data + (size_t)task.first_row * SW_ALPHABET_SIZE * stripes->width;
    return stripes->isa->sweep_pair(&task);
}

uint32_t sw_stripes_best_position(const sw_stripes *stripes, const uint8_t *state)
{
    const size_t step = 2 * (size_t)stripes->lanes;
    const size_t bests = stripes->segments * step + stripes->lanes;
    const int32_t best = sw_stripes_best(stripes, state);
    uint32_t lane = 0, k = 0;
    while (sw_pair_get(stripes->width, state, bests + lane) != best)
        lane++;
    while (sw_pair_get(stripes->width, state, k * step + lane) != best)
        k++;
    return lane * stripes->segments + k;
}
