/* From a multiple alignment to target frequencies: a sample of its rows, weights for them, then
 * pseudocounts from the matrix. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "format/base/differences.h"
#include "search/score/pssm/pssm.h"

/* A row must differ from each earlier one in more than this share of its cells. */
enum { REDUNDANT_PERCENT = 6 };

enum { MOST_ROWS = 2048, MOST_CELLS = 1 << 27 };

static sw_status append_row(sw_msa *self, uint32_t start, uint32_t count, sw_error *err)
{
    const sw_msa_row row = {start, start + count, self->cells.size};
    SW_TRY(sw_buffer_reserve(&self->cells, count, err));
    SW_TRY(sw_array_push(&self->rows, err, row));
    self->cells.size += count;
    return SW_OK;
}

sw_status sw_msa_begin(sw_msa *msa, const sw_profile_model *model, const uint8_t *residues,
                       uint32_t length, sw_error *err)
{
    msa->rows.count = msa->cells.size = msa->offered = msa->halvings = 0;
    SW_TRY(append_row(msa, 0, length, err));
    for (uint32_t i = 0; i < length; i++)
        msa->cells.data[i] = model->symbol_of[residues[i]];
    return SW_OK;
}

bool sw_msa_takes_next(sw_msa *msa)
{
    return msa->offered++ % (UINT64_C(1) << msa->halvings) == 0;
}

/* Keep every second row, and from now on take half as many. */
static void halve(sw_msa *self)
{
    sw_msa_row *rows = self->rows.items;
    size_t kept = 0, offset = 0;
    for (size_t i = 0; i < self->rows.count; i += 2) {
        const sw_msa_row row = rows[i];
        memmove(self->cells.data + offset, self->cells.data + row.offset, row.end - row.start);
        rows[kept++] = (sw_msa_row){row.start, row.end, offset};
        offset += row.end - row.start;
    }
    self->rows.count = kept;
    self->cells.size = offset;
    self->halvings++;
}

static bool is_redundant(const sw_msa *self, sw_placed_bytes row)
{
    const uint32_t most = (row.end - row.start) * REDUNDANT_PERCENT / 100;
    for (size_t i = self->rows.count; i-- > 0;) {
        const sw_msa_row *old = &self->rows.items[i];
        if (sw_nearly_within(
                row, (sw_placed_bytes){old->start, old->end, self->cells.data + old->offset}, most))
            return true;
    }
    return false;
}

sw_status sw_msa_add(sw_msa *msa, uint32_t start, const uint8_t *symbols, uint32_t count,
                     sw_error *err)
{
    for (; count > 0 && *symbols == SW_SYMBOL_GAP; count--)
        symbols++, start++;
    while (count > 0 && symbols[count - 1] == SW_SYMBOL_GAP)
        count--;
    if (count == 0 || is_redundant(msa, (sw_placed_bytes){start, start + count, symbols}))
        return SW_OK;
    if (msa->rows.count == MOST_ROWS || msa->cells.size + count > MOST_CELLS)
        halve(msa);
    SW_TRY(append_row(msa, start, count, err));
    memcpy(msa->cells.data + msa->cells.size - count, symbols, count);
    return SW_OK;
}

void sw_msa_free(sw_msa *msa)
{
    sw_array_free(&msa->rows);
    sw_buffer_free(&msa->cells);
}

/* How many columns to each side decide a row's weight, and the number of observations. */
enum { WEIGHT_RADIUS = 10, DIVERSITY_RADIUS = 8 };

/* The hits were found for resembling the query, so it is over-represented among them already. */
static const double QUERY_WEIGHT = 0.7;

typedef struct {
    uint32_t count[SW_SYMBOLS];
    uint32_t distinct, residues; /* without gaps and rare letters */
    double henikoff[SW_SYMBOLS]; /* the Henikoff weight that the symbol gives a row */
    double weight[SW_SYMBOLS];   /* of the rows that have the symbol */
} tally;

typedef struct {
    const sw_profile_model *model;
    const sw_msa *msa;
    uint32_t length;
    tally *tallies;
    double *sums; /* prefix sums of `henikoff` along one row */
} estimation;

static void count_symbols(const estimation *self)
{
    for (size_t i = 0; i < self->msa->rows.count; i++) {
        const sw_msa_row *row = &self->msa->rows.items[i];
        const uint8_t *cell = self->msa->cells.data + row->offset;
        for (uint32_t at = row->start; at < row->end; at++)
            self->tallies[at].count[*cell++]++;
    }
    for (tally *here = self->tallies; here < self->tallies + self->length; here++) {
        for (int aa = 0; aa < SW_AMINO_ACIDS; aa++) {
            here->distinct += here->count[aa] > 0;
            here->residues += here->count[aa];
        }
        const double symbols =
            here->distinct + (here->count[SW_SYMBOL_GAP] > 0) + (here->count[SW_SYMBOL_OTHER] > 0);
        for (int symbol = 0; symbol < SW_SYMBOLS; symbol++)
            if (here->count[symbol] > 0)
                here->henikoff[symbol] = 1 / (symbols * here->count[symbol]);
    }
}

/* Henikoff's weights, in a sliding window, since rows cover different parts of the query. */
static void weigh_row(const estimation *self, const sw_msa_row *row, double factor)
{
    const uint8_t *cells = self->msa->cells.data + row->offset;
    const uint32_t count = row->end - row->start;
    tally *tallies = self->tallies + row->start;
    for (uint32_t i = 0; i < count; i++)
        self->sums[i + 1] = self->sums[i] + tallies[i].henikoff[cells[i]];
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t first = i - SW_MIN(i, WEIGHT_RADIUS);
        const uint32_t end = SW_MIN(i + WEIGHT_RADIUS + 1, count);
        tallies[i].weight[cells[i]] +=
            factor * (self->sums[end] - self->sums[first]) / (end - first);
    }
}

/* The effective number of rows: how many draws from the background would show as many distinct
 * amino acids as the more varied half of the nearby columns does. */
static double effective_rows(const estimation *self, uint32_t at)
{
    const uint32_t first = at - SW_MIN(at, DIVERSITY_RADIUS);
    const uint32_t end = SW_MIN(at + DIVERSITY_RADIUS + 1, self->length),
                   half = (end - first + 1) / 2;
    uint32_t columns_with[SW_AMINO_ACIDS + 1] = {0}, sum = 0;
    for (uint32_t i = first; i < end; i++)
        columns_with[self->tallies[i].distinct]++;
    for (uint32_t distinct = SW_AMINO_ACIDS, left = half; left > 0; distinct--) {
        const uint32_t taken = SW_MIN(left, columns_with[distinct]);
        sum += taken * distinct;
        left -= taken;
    }
    const double mean = (double)sum / half, *seen = self->model->distinct;
    int draws = 1;
    while (draws + 1 < SW_MOST_DRAWS && seen[draws + 1] < mean)
        draws++;
    const double rows = draws + fmin((mean - seen[draws]) / (seen[draws + 1] - seen[draws]), 1);
    return fmax(1, fmin(rows, self->tallies[at].residues));
}

/* PSI-BLAST's rule: the lower a column's information content, the more pseudocounts. */
static double pseudocounts(const double *background, const double *observed, double observations)
{
    const double prior = 5.5;
    double information = 0;
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++) {
        const double share =
            (observations * observed[aa] + prior * background[aa]) / (observations + prior);
        information += share * log(share / background[aa]);
    }
    const double part = fmin(0.0457 / pow(fmax(information, 1e-4), 0.8), 0.99);
    return 500 * part / (1 - part);
}

static uint32_t in_units(double share)
{
    return (uint32_t)(share * SW_PSSM_ONE + 0.5);
}

static void estimate_column(const estimation *self, uint32_t at, sw_pssm_column *column)
{
    const sw_profile_model *model = self->model;
    const double *weight = self->tallies[at].weight;
    double sum = 0, observed[SW_AMINO_ACIDS], expected[SW_AMINO_ACIDS] = {0};
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
        sum += weight[aa];
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++) {
        observed[aa] = sum > 0 ? weight[aa] / sum : model->background[aa];
        for (int other = 0; observed[aa] > 0 && other < SW_AMINO_ACIDS; other++)
            expected[other] += observed[aa] * model->substitution[aa][other];
    }
    const double observations = effective_rows(self, at) - 1;
    const double added = model->pseudocounts > 0
                             ? model->pseudocounts
                             : pseudocounts(model->background, observed, observations);
    const double observed_weight = observations / (observations + added);
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++) {
        const double target = observed_weight * observed[aa] + (1 - observed_weight) * expected[aa];
        column->target[aa] = sum > 0 ? SW_MAX(in_units(target), 1) : 0;
        column->observed[aa] = sum > 0 ? in_units(observed[aa]) : 0;
    }
    column->observed_weight = in_units(observed_weight);
}

sw_status sw_pssm_estimate(sw_pssm *pssm, const sw_profile_model *model, const sw_msa *msa,
                           sw_error *err)
{
    const estimation self = {model, msa, pssm->length, calloc(pssm->length, sizeof(tally)),
                             calloc(pssm->length + 1, sizeof(double))};
    const bool ready = self.tallies && self.sums;
    if (ready) {
        count_symbols(&self);
        for (size_t i = 0; i < msa->rows.count; i++)
            weigh_row(&self, &msa->rows.items[i], i == 0 ? QUERY_WEIGHT : 1);
        for (uint32_t at = 0; at < pssm->length; at++)
            estimate_column(&self, at, &pssm->columns[at]);
    }
    free(self.tallies);
    free(self.sums);
    return ready ? SW_OK : sw_out_of_memory(err);
}
