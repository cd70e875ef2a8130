#include "search/score/composition.h"

#include <stdlib.h>

#include "search/score/matrix.h"

/* WINDOW_RADIUS and WEIGHT, and the half in `allowance`, were chosen by measurement. */
enum { WINDOW_RADIUS = 20, WEIGHT = 2, FREQUENCY_SCALE = 100000 };

/* About the share of its self-score that a repeat of two or three letters keeps under blastp. */
enum { LEAST_SELF_PERCENT = 40 };

typedef struct {
    uint8_t residue;
    int32_t penalty;
} penalized_row;

typedef struct {
    const sw_corrector *corrector;
    const sw_profile *plain;
    penalized_row distinct[SW_MAX_SCORE_ROWS];
    size_t count;
} correction;

static int standard_code(size_t index)
{
    return sw_residue_code(SW_STANDARD_RESIDUES[index]);
}

/* Half the mean absolute deviation of the scores, so that it follows the matrix's scale. */
static void find_allowance(sw_corrector *self, const sw_score_row *matrix)
{
    int64_t deviation = 0;
    for (size_t i = 0; i < SW_COUNT(sw_typical_frequencies); i++)
        for (size_t j = 0; j < SW_COUNT(sw_typical_frequencies); j++) {
            const int64_t score = matrix[standard_code(i)].against[standard_code(j)];
            deviation += sw_typical_frequencies[i] * sw_typical_frequencies[j] *
                         llabs(score * FREQUENCY_SCALE - self->expected[standard_code(i)]) /
                         FREQUENCY_SCALE;
        }
    self->allowance = deviation / FREQUENCY_SCALE / 2;
}

void sw_corrector_init(sw_corrector *corrector, const sw_score_row *matrix)
{
    *corrector = (sw_corrector){0};
    for (int residue = 0; residue < SW_ALPHABET_SIZE; residue++)
        for (size_t i = 0; i < SW_COUNT(sw_typical_frequencies); i++)
            corrector->expected[residue] +=
                sw_typical_frequencies[i] * matrix[residue].against[standard_code(i)];
    find_allowance(corrector, matrix);
    for (int residue = 0; residue < SW_ALPHABET_SIZE; residue++)
        for (int code = 0; code < SW_ALPHABET_SIZE; code++)
            corrector->scores[code][residue] = matrix[residue].against[code];
}

/* A position's penalty, rounded to a multiple of `step`, a power of two. Neighbours beyond the ends
 * count as typical residues, so that a few residues cannot make a peptide seem biased. */
static int32_t penalty_at(const correction *self, uint32_t at, const int32_t *sums, int32_t step)
{
    const sw_profile *plain = self->plain;
    const uint8_t residue = plain->rows[at];
    const int16_t *against = plain->table[residue].against;
    const int64_t expected = self->corrector->expected[residue];
    const uint32_t first = at > WINDOW_RADIUS ? at - WINDOW_RADIUS : 0;
    const uint32_t last = SW_MIN(at + WINDOW_RADIUS, plain->length - 1);
    const int64_t sum = sums[residue] - against[residue];
    const int64_t excess =
        (sum * FREQUENCY_SCALE - expected * (last - first)) / (2 * WINDOW_RADIUS);
    /* No more than would make an identical pair score as a random one. */
    const int64_t most = (int64_t)against[residue] * FREQUENCY_SCALE - expected;
    const int64_t penalty = SW_MIN(WEIGHT * excess - self->corrector->allowance, most);
    const int64_t half = (int64_t)FREQUENCY_SCALE / 2 * step;
    return (int32_t)((SW_MAX(penalty, 0) + half) / FREQUENCY_SCALE) & -step;
}

/* Move the window over `count` positions from `first` on, and note their penalties. */
static void find_penalties(const correction *self, int64_t first, int64_t count, int32_t step,
                           int32_t *restrict sums, int32_t *restrict penalties)
{
    static const int32_t none[SW_SCORE_ROW_SIZE];
    const uint8_t *residues = self->plain->rows;
    const int64_t length = self->plain->length;
    const int32_t(*scores)[SW_SCORE_ROW_SIZE] = self->corrector->scores;
    for (int64_t at = first; at < first + count; at++) {
        const int32_t *entering =
            at + WINDOW_RADIUS < length ? scores[residues[at + WINDOW_RADIUS]] : none;
        const int32_t *leaving =
            at > WINDOW_RADIUS ? scores[residues[at - WINDOW_RADIUS - 1]] : none;
#pragma GCC unroll 8
        for (int code = 0; code < SW_SCORE_ROW_SIZE; code++)
            sums[code] += entering[code] - leaving[code];
        if (at >= 0)
            penalties[at - first] = penalty_at(self, (uint32_t)at, sums, step);
    }
}

/* Positions with the same residue and penalty share a row of the table. Put the index of each
 * position's row in `rows`; false if the table would have too many. */
static bool assign_rows(correction *self, int32_t step, uint8_t *rows)
{
    enum { CHAINS = 16, AT_ONCE = 256 };
    const uint8_t *residues = self->plain->rows;
    const uint32_t length = self->plain->length;
    int32_t sums[SW_SCORE_ROW_SIZE] = {0}; /* of each residue's scores against the window */
    int32_t penalties[AT_ONCE];
    /* The rows form chains by residue and penalty, each from its newest. The links count from 1. */
    uint16_t chains[SW_ALPHABET_SIZE][CHAINS] = {0}, older[SW_MAX_SCORE_ROWS];
    self->count = 0;
    find_penalties(self, -WINDOW_RADIUS, WINDOW_RADIUS, step, sums, penalties);
    for (uint32_t at = 0; at < length; at++) {
        if (at % AT_ONCE == 0)
            find_penalties(self, at, SW_MIN(length - at, AT_ONCE), step, sums, penalties);
        const penalized_row wanted = {residues[at], penalties[at % AT_ONCE]};
        uint16_t *newest = &chains[wanted.residue][(uint32_t)wanted.penalty % CHAINS];
        uint16_t link = *newest;
        while (link && self->distinct[link - 1].penalty != wanted.penalty)
            link = older[link - 1];
        if (!link) {
            if (self->count == SW_MAX_SCORE_ROWS)
                return false;
            older[self->count] = *newest;
            self->distinct[self->count++] = wanted;
            link = *newest = (uint16_t)self->count;
        }
        rows[at] = (uint8_t)(link - 1);
    }
    return true;
}

/* An identical pair keeps `percent` of its score, and at least 1. */
static void fill_table(const correction *self, int percent, sw_score_row *table)
{
    for (size_t row = 0; row < self->count; row++) {
        const int32_t penalty = self->distinct[row].penalty;
        const uint8_t residue = self->distinct[row].residue;
        sw_score_row scores = self->plain->table[residue];
        const int identical = scores.against[residue];
        for (int code = 0; code < SW_SCORE_ROW_SIZE; code++)
            scores.against[code] =
                (int16_t)SW_MAX(scores.against[code] - penalty, -SW_MAX_SUBSTITUTION);
        if (identical > 0)
            scores.against[residue] = (int16_t)SW_MAX(scores.against[residue],
                                                      SW_MAX((identical * percent + 50) / 100, 1));
        for (int code = SW_ALPHABET_SIZE; code < SW_SCORE_ROW_SIZE; code++)
            scores.against[code] = 0;
        table[row] = scores;
    }
}

static int64_t self_score(const sw_profile *profile, const uint8_t *residues)
{
    int64_t score = 0;
    for (uint32_t at = 0; at < profile->length; at++)
        score += sw_profile_row(profile, at)->against[residues[at]];
    return score;
}

sw_status sw_correct_composition(const sw_corrector *corrector, const sw_profile *plain,
                                 bool is_frame, sw_buffer *storage, sw_profile *out, sw_error *err)
{
    correction self = {.corrector = corrector, .plain = plain};
    const size_t table_offset = (plain->length / sizeof(sw_score_row) + 1) * sizeof(sw_score_row);
    SW_TRY(sw_buffer_reserve(storage, table_offset, err));
    /* Only a finely scaled matrix has so many different penalties that they need coarser steps. */
    for (int32_t step = 1; !assign_rows(&self, step, storage->data);)
        step *= 2;
    storage->size = table_offset;
    SW_TRY(sw_buffer_reserve(storage, self.count * sizeof(sw_score_row), err));
    sw_score_row *table = (sw_score_row *)(storage->data + table_offset);
    fill_table(&self, 0, table);
    *out = *plain;
    out->rows = storage->data;
    out->table = table;
    out->table_rows = (uint32_t)self.count;
    if (!is_frame &&
        100 * self_score(out, plain->rows) < LEAST_SELF_PERCENT * self_score(plain, plain->rows))
        fill_table(&self, LEAST_SELF_PERCENT, table);
    sw_score_range(table, self.count, &out->lowest, &out->highest);
    return SW_OK;
}
