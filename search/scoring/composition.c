#include "search/scoring/composition.h"

#include <stdbool.h>
#include <stdlib.h>

#include "search/scoring/matrix.h"

/* REACH and WEIGHT, and the half in `allowance`, were chosen by measurement. */
enum { REACH = 20, WEIGHT = 2, FREQUENCY_SCALE = 100000 };

/* Robinson and Robinson's amino acid frequencies, in the order of SW_STANDARD_RESIDUES. */
static const int64_t frequencies[] = {7805, 1925, 5364, 6295, 3856, 7377, 2199, 5142, 5744, 9019,
                                      2243, 4487, 5203, 4264, 5129, 7120, 5841, 6441, 1330, 3216};

typedef struct {
    uint8_t residue;
    int32_t penalty;
} variant;

typedef struct {
    const sw_profile *plain;
    /* Both are scores times FREQUENCY_SCALE. */
    int64_t expected[SW_ALPHABET_SIZE]; /* against a typical residue */
    int64_t allowance;                  /* for the excess that chance alone gives */
    variant variants[SW_MAX_SCORE_ROWS];
    size_t count;
    int32_t scores[SW_ALPHABET_SIZE][SW_SCORE_ROW_SIZE]; /* the matrix, transposed */
} correction;

static int standard_code(size_t index)
{
    return sw_residue_code(SW_STANDARD_RESIDUES[index]);
}

static void find_expected(correction *self)
{
    for (int residue = 0; residue < SW_ALPHABET_SIZE; residue++)
        for (size_t i = 0; i < SW_COUNT(frequencies); i++)
            self->expected[residue] +=
                frequencies[i] * self->plain->table[residue].against[standard_code(i)];
}

/* Half the mean absolute deviation of the scores, so that it follows the matrix's scale. */
static void find_allowance(correction *self)
{
    int64_t deviation = 0;
    for (size_t i = 0; i < SW_COUNT(frequencies); i++)
        for (size_t j = 0; j < SW_COUNT(frequencies); j++) {
            const int64_t score = self->plain->table[standard_code(i)].against[standard_code(j)];
            deviation += frequencies[i] * frequencies[j] *
                         llabs(score * FREQUENCY_SCALE - self->expected[standard_code(i)]) /
                         FREQUENCY_SCALE;
        }
    self->allowance = deviation / FREQUENCY_SCALE / 2;
}

/* Rounded to a multiple of `step`. Neighbours beyond the ends count as typical residues, so that
 * a peptide is not judged by a handful. */
static int32_t penalty_at(const correction *self, uint32_t at, const int32_t *sums, int32_t step)
{
    const sw_profile *plain = self->plain;
    const uint8_t residue = plain->rows[at];
    const int16_t *against = plain->table[residue].against;
    const int64_t expected = self->expected[residue];
    const uint32_t first = at > REACH ? at - REACH : 0;
    const uint32_t last = SW_MIN(at + REACH, plain->length - 1);
    const int64_t sum = sums[residue] - against[residue];
    const int64_t excess = (sum * FREQUENCY_SCALE - expected * (last - first)) / (2 * REACH);
    /* At worst an identical pair scores as a random one, so that alignments still cross repeats. */
    const int64_t most = (int64_t)against[residue] * FREQUENCY_SCALE - expected;
    const int64_t penalty = SW_MIN(WEIGHT * excess - self->allowance, most);
    const int64_t unit = (int64_t)FREQUENCY_SCALE * step;
    return penalty > 0 ? (int32_t)((penalty + unit / 2) / unit) * step : 0;
}

static bool is_same(variant a, variant b)
{
    return a.residue == b.residue && a.penalty == b.penalty;
}

/* False if the table would have too many rows. */
static bool assign_rows(correction *self, int32_t step, uint8_t *rows)
{
    static const int32_t none[SW_SCORE_ROW_SIZE];
    const uint8_t *residues = self->plain->rows;
    const int64_t length = self->plain->length;
    int32_t sums[SW_SCORE_ROW_SIZE] = {0};  /* each residue's scores against those within reach */
    uint8_t latest[SW_ALPHABET_SIZE] = {0}; /* the row that each had last */
    self->count = 0;
    for (int64_t at = -REACH; at < length; at++) {
        const int32_t *coming = at + REACH < length ? self->scores[residues[at + REACH]] : none;
        const int32_t *going = at > REACH ? self->scores[residues[at - REACH - 1]] : none;
        for (int code = 0; code < SW_SCORE_ROW_SIZE; code++)
            sums[code] += coming[code] - going[code];
        if (at < 0)
            continue;
        const variant wanted = {residues[at], penalty_at(self, (uint32_t)at, sums, step)};
        size_t row = latest[wanted.residue];
        if (row >= self->count || !is_same(self->variants[row], wanted))
            for (row = 0; row < self->count && !is_same(self->variants[row], wanted);)
                row++;
        if (row == SW_MAX_SCORE_ROWS)
            return false;
        if (row == self->count)
            self->variants[self->count++] = wanted;
        rows[at] = latest[wanted.residue] = (uint8_t)row;
    }
    return true;
}

static void fill_table(const correction *self, sw_score_row *table)
{
    for (size_t row = 0; row < self->count; row++) {
        table[row] = self->plain->table[self->variants[row].residue];
        for (int code = 0; code < SW_ALPHABET_SIZE; code++)
            table[row].against[code] = (int16_t)SW_MAX(
                table[row].against[code] - self->variants[row].penalty, -SW_MAX_SUBSTITUTION);
    }
}

sw_status sw_correct_composition(const sw_profile *plain, sw_buffer *storage, sw_profile *out,
                                 sw_error *err)
{
    correction self = {.plain = plain};
    find_expected(&self);
    find_allowance(&self);
    for (int residue = 0; residue < SW_ALPHABET_SIZE; residue++)
        for (int code = 0; code < SW_ALPHABET_SIZE; code++)
            self.scores[code][residue] = plain->table[residue].against[code];
    const size_t table_offset = (plain->length / sizeof(sw_score_row) + 1) * sizeof(sw_score_row);
    SW_TRY(sw_buffer_reserve(storage, table_offset, err));
    /* Only a finely scaled matrix has so many different penalties that they need coarser steps. */
    for (int32_t step = 1; !assign_rows(&self, step, storage->data);)
        step *= 2;
    storage->size = table_offset;
    SW_TRY(sw_buffer_reserve(storage, self.count * sizeof(sw_score_row), err));
    sw_score_row *table = (sw_score_row *)(storage->data + table_offset);
    fill_table(&self, table);
    *out = *plain;
    out->rows = storage->data;
    out->table = table;
    out->table_rows = (uint32_t)self.count;
    sw_score_range(table, self.count, &out->lowest, &out->highest);
    return SW_OK;
}
