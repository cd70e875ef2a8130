/* From an alignment to target frequencies: weights for the rows, then pseudocounts from the matrix.
 * docs/profiles.md gives the method. */
#include <math.h>
#include <stdlib.h>

#include "search/score/pssm/pssm.h"

/* How many columns to each side decide a row's weight, and the number of observations. */
enum { WEIGHT_REACH = 10, VARIETY_REACH = 8 };

/* The hits were found for resembling the query, so it is over-represented among them already. */
static const double QUERY_WEIGHT = 0.7;

typedef struct {
    uint32_t count[SW_SYMBOLS];
    uint32_t kinds, residues; /* gaps and rare letters aside */
    double worth[SW_SYMBOLS]; /* to a row that has the symbol here */
    double weight[SW_SYMBOLS];
} tally;

typedef struct {
    const sw_profile_model *model;
    const sw_msa *msa;
    uint32_t length;
    tally *tallies;
    double *sums; /* of a row's worth, up to each of its cells */
} estimation;

static void count_symbols(const estimation *self)
{
    for (size_t i = 0; i < sw_msa_count(self->msa); i++) {
        const sw_msa_row *row = sw_msa_row_at(self->msa, i);
        const uint8_t *cell = self->msa->cells.data + row->offset;
        for (uint32_t at = row->start; at < row->end; at++)
            self->tallies[at].count[*cell++]++;
    }
    for (tally *here = self->tallies; here < self->tallies + self->length; here++) {
        for (int kind = 0; kind < SW_KINDS; kind++) {
            here->kinds += here->count[kind] > 0;
            here->residues += here->count[kind];
        }
        const double symbols =
            here->kinds + (here->count[SW_KIND_GAP] > 0) + (here->count[SW_KIND_OTHER] > 0);
        for (int symbol = 0; symbol < SW_SYMBOLS; symbol++)
            if (here->count[symbol] > 0)
                here->worth[symbol] = 1 / (symbols * here->count[symbol]);
    }
}

/* Henikoff's weights, in a sliding window, since rows cover different parts of the query. */
static void weigh_row(const estimation *self, const sw_msa_row *row, double factor)
{
    const uint8_t *cells = self->msa->cells.data + row->offset;
    const uint32_t count = row->end - row->start;
    tally *tallies = self->tallies + row->start;
    for (uint32_t i = 0; i < count; i++)
        self->sums[i + 1] = self->sums[i] + tallies[i].worth[cells[i]];
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t first = i - SW_MIN(i, WEIGHT_REACH);
        const uint32_t end = SW_MIN(i + WEIGHT_REACH + 1, count);
        tallies[i].weight[cells[i]] +=
            factor * (self->sums[end] - self->sums[first]) / (end - first);
    }
}

/* How many random draws would show as many kinds as the more varied half of the nearby columns. */
static double independent_rows(const estimation *self, uint32_t at)
{
    const uint32_t first = at - SW_MIN(at, VARIETY_REACH);
    const uint32_t end = SW_MIN(at + VARIETY_REACH + 1, self->length), half = (end - first + 1) / 2;
    uint32_t columns_with[SW_KINDS + 1] = {0}, sum = 0;
    for (uint32_t i = first; i < end; i++)
        columns_with[self->tallies[i].kinds]++;
    for (uint32_t kinds = SW_KINDS, left = half; left > 0; kinds--) {
        const uint32_t taken = SW_MIN(left, columns_with[kinds]);
        sum += taken * kinds;
        left -= taken;
    }
    const double mean = (double)sum / half, *seen = self->model->kinds_seen;
    int draws = 1;
    while (draws + 1 < SW_MOST_DRAWS && seen[draws + 1] < mean)
        draws++;
    const double rows = draws + fmin((mean - seen[draws]) / (seen[draws + 1] - seen[draws]), 1);
    return fmax(1, fmin(rows, self->tallies[at].residues));
}

/* PSI-BLAST's rule: the less a column stands out from the background, the more it gets. */
static double pseudocounts(const double *background, const double *observed, double observations)
{
    const double blur = 5.5;
    double information = 0;
    for (int kind = 0; kind < SW_KINDS; kind++) {
        const double share =
            (observations * observed[kind] + blur * background[kind]) / (observations + blur);
        information += share * log(share / background[kind]);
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
    double sum = 0, observed[SW_KINDS], expected[SW_KINDS] = {0};
    for (int kind = 0; kind < SW_KINDS; kind++)
        sum += weight[kind];
    for (int kind = 0; kind < SW_KINDS; kind++) {
        observed[kind] = sum > 0 ? weight[kind] / sum : model->background[kind];
        for (int other = 0; observed[kind] > 0 && other < SW_KINDS; other++)
            expected[other] += observed[kind] * model->becomes[kind][other];
    }
    const double observations = independent_rows(self, at) - 1;
    const double added = model->pseudocounts > 0
                             ? model->pseudocounts
                             : pseudocounts(model->background, observed, observations);
    const double trust = observations / (observations + added);
    for (int kind = 0; kind < SW_KINDS; kind++) {
        const double target = trust * observed[kind] + (1 - trust) * expected[kind];
        column->target[kind] = sum > 0 ? SW_MAX(in_units(target), 1) : 0;
        column->observed[kind] = sum > 0 ? in_units(observed[kind]) : 0;
    }
    column->trust = in_units(trust);
}

sw_status sw_pssm_estimate(sw_pssm *pssm, const sw_profile_model *model, const sw_msa *msa,
                           sw_error *err)
{
    const estimation self = {model, msa, pssm->length, calloc(pssm->length, sizeof(tally)),
                             calloc(pssm->length + 1, sizeof(double))};
    const bool ready = self.tallies && self.sums;
    if (ready) {
        count_symbols(&self);
        for (size_t i = 0; i < sw_msa_count(msa); i++)
            weigh_row(&self, sw_msa_row_at(msa, i), i == 0 ? QUERY_WEIGHT : 1);
        for (uint32_t at = 0; at < pssm->length; at++)
            estimate_column(&self, at, &pssm->columns[at]);
    }
    free(self.tallies);
    free(self.sums);
    return ready ? SW_OK : sw_out_of_memory(err);
}
