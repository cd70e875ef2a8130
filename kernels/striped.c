/* Builds a striped profile, and runs the striped kernel on it. */
#include "kernels/striped.h"

#include <string.h>

#include "format/seq/alphabet.h"

/* Write one query position's scores, `apart` lanes from one residue code to the next. */
static void spread_row(const sw_striped_profile *striped, const int16_t *against, size_t at,
                       size_t apart)
{
    void *scores = striped->scores.data;
    const int32_t highest = SW_MAX(striped->profile->highest, 0);
    if (striped->width == 1)
        for (size_t code = 0; code < SW_ALPHABET_SIZE; code++)
            sw_striped_set(1, scores, at + code * apart,
                           SW_MIN(highest - against[code], UINT8_MAX));
    else if (striped->width == 2)
        for (size_t code = 0; code < SW_ALPHABET_SIZE; code++)
            sw_striped_set(2, scores, at + code * apart, against[code]);
    else
        for (size_t code = 0; code < SW_ALPHABET_SIZE; code++)
            sw_striped_set(4, scores, at + code * apart, against[code]);
}

sw_status sw_striped_build(sw_striped_profile *striped, const sw_isa *isa,
                           const sw_profile *profile, unsigned width, uint32_t most_bands,
                           sw_error *err)
{
    /* Past the query's end nothing is gained, so no cell there beats the real ones. */
    static const sw_score_row padding;
    const size_t vector = isa->vector_size, lanes = vector / width;
    const size_t vectors = (profile->length - 1) / (lanes * most_bands) + 1;
    const size_t rows = vectors * lanes, bands = (profile->length - 1) / rows + 1;
    SW_TRY(sw_scratch_reserve(&striped->scores, bands * SW_ALPHABET_SIZE * rows * width, err));
    striped->isa = isa;
    striped->profile = profile;
    striped->width = width;
    striped->vectors = (uint32_t)vectors;
    striped->lanes = (uint32_t)lanes;
    striped->most_bands = most_bands;
    striped->bands = (uint32_t)bands;
    striped->state_size = (2 * vectors + 2) * vector;
    for (size_t first = 0; first < profile->length; first += rows) {
        for (size_t k = 0; k < vectors; k++) {
            for (size_t lane = 0; lane < lanes; lane++) {
                const size_t position = first + lane * vectors + k;
                const sw_score_row *row = position < profile->length
                                              ? sw_profile_row(profile, (uint32_t)position)
                                              : &padding;
                spread_row(striped, row->against, first * SW_ALPHABET_SIZE + k * lanes + lane,
                           rows);
            }
        }
    }
    return SW_OK;
}

uint32_t sw_striped_sweep(const sw_striped_profile *striped, uint32_t band, sw_striped_task task)
{
    task.profile = striped->profile;
    task.width = striped->width;
    task.vectors = striped->vectors;
    const size_t first_row = (size_t)band * sw_striped_band_rows(striped);
    task.scores = striped->scores.data + first_row * SW_ALPHABET_SIZE * striped->width;
    return striped->isa->striped(&task);
}

void sw_striped_fill(const sw_striped_profile *striped, uint8_t *state, int32_t score)
{
    for (size_t lane = 0; lane < striped->lanes; lane++)
        sw_striped_set(striped->width, state, lane, score);
    for (size_t done = striped->isa->vector_size; done < striped->state_size; done *= 2)
        memcpy(state + done, state, SW_MIN(done, striped->state_size - done));
}

void sw_striped_cap(const sw_striped_profile *striped, uint8_t *state, int32_t cap)
{
    const unsigned width = striped->width;
    for (size_t i = 0; i < striped->state_size / width; i++)
        sw_striped_set(width, state, i, SW_MIN(sw_striped_get(width, state, i), cap));
}

/* Where a state has this position's cell. The gap that leaves it is a vector further on. */
static size_t cell_index(const sw_striped_profile *striped, uint32_t position)
{
    return position % striped->vectors * (size_t)2 * striped->lanes + position / striped->vectors;
}

void sw_striped_convert(const sw_striped_profile *from, const uint8_t *state,
                        const sw_striped_profile *to, uint8_t *out)
{
    memset(out, 0, to->state_size);
    for (uint32_t position = 0; position < from->profile->length; position++) {
        const size_t at = cell_index(to, position);
        const int32_t gap =
            sw_striped_get(from->width, state, cell_index(from, position) + from->lanes);
        sw_striped_set(to->width, out, at, sw_striped_cell(from, state, position));
        sw_striped_set(to->width, out, at + to->lanes, gap);
    }
}

uint32_t sw_striped_best_position(const sw_striped_profile *striped, const uint8_t *state)
{
    const size_t step = 2 * (size_t)striped->lanes;
    const size_t bests = striped->vectors * step + striped->lanes;
    const int32_t best = sw_striped_best(striped, state);
    uint32_t lane = 0, k = 0;
    while (sw_striped_get(striped->width, state, bests + lane) != best)
        lane++;
    while (sw_striped_get(striped->width, state, k * step + lane) != best)
        k++;
    return lane * striped->vectors + k;
}
