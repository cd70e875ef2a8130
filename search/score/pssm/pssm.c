/* The background model, and the steps from target frequencies to scores and their statistics. */
#include "search/score/pssm/pssm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FREQUENCY_SCALE = 10000 };

/* The composition of Swiss-Prot, in the order of SW_STANDARD_RESIDUES. */
static const unsigned frequencies[SW_AMINO_ACIDS] = {829, 137, 545, 673, 387, 711, 227,
                                                     596, 583, 966, 242, 405, 471, 393,
                                                     553, 656, 535, 690, 109, 292};

static double odds(const sw_profile_model *self, int a, int b, double lambda)
{
    return exp(lambda * self->scoring->matrix.rows[self->code_of[a]].against[self->code_of[b]]);
}

/* The lambda at which the odds of a random pair average 1, by bisection. */
static double find_lambda(const sw_profile_model *self)
{
    double low = 0, high = 2;
    for (int step = 0; step < 16; step++) {
        const double middle = (low + high) / 2;
        double mean = 0;
        for (int a = 0; a < SW_AMINO_ACIDS; a++)
            for (int b = 0; b < SW_AMINO_ACIDS; b++)
                mean += self->background[a] * self->background[b] * odds(self, a, b, middle);
        *(mean > 1 ? &high : &low) = middle;
    }
    return low;
}

static void draw_decoys(sw_profile_model *self)
{
    uint64_t state = 1;
    for (int decoy = 0; decoy < SW_DECOYS; decoy++)
        for (int i = 0; i < SW_DECOY_LENGTH; i++) {
            state = state * UINT64_C(6364136223846793005) + 1;
            int aa = 0;
            for (uint64_t left = (state >> 32) % FREQUENCY_SCALE; left >= frequencies[aa]; aa++)
                left -= frequencies[aa];
            self->decoys[decoy][i] = self->code_of[aa];
        }
}

static void find_substitutions(sw_profile_model *self, int from)
{
    double *to = self->substitution[from], sum = 0;
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
        sum += to[aa] = self->background[aa] * odds(self, from, aa, self->lambda);
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
        to[aa] /= sum;
}

void sw_profile_model_init(sw_profile_model *model, const sw_scoring *scoring)
{
    *model = (sw_profile_model){.scoring = scoring};
    memset(model->symbol_of, SW_SYMBOL_OTHER, sizeof model->symbol_of);
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++) {
        model->code_of[aa] = (uint8_t)sw_residue_code(SW_STANDARD_RESIDUES[aa]);
        model->symbol_of[model->code_of[aa]] = (uint8_t)aa;
        model->background[aa] = (double)frequencies[aa] / FREQUENCY_SCALE;
        double unseen = 1;
        for (int draws = 1; draws <= SW_MOST_DRAWS; draws++) {
            unseen *= 1 - model->background[aa];
            model->distinct[draws] += 1 - unseen;
        }
    }
    model->lambda = find_lambda(model);
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
        find_substitutions(model, aa);
    draw_decoys(model);
}

/* All were chosen by measurement; docs/methods.md says what each does. */
enum { NEIGHBOURS = 5, OWN_BACKGROUND_PRIOR = 20 };
static const double SCALE = 1.16, OWN_BACKGROUND_SHARE = 0.5, REPEAT_WEIGHT = 3,
                    REPEAT_ALLOWANCE = 0.39;

sw_status sw_pssm_new(uint32_t length, sw_pssm **out, sw_error *err)
{
    sw_pssm *pssm = *out =
        calloc(1, sizeof *pssm + length * (sizeof *pssm->columns + sizeof *pssm->table));
    if (!pssm)
        return sw_out_of_memory(err);
    pssm->length = length;
    pssm->columns = (sw_pssm_column *)(pssm + 1);
    pssm->table = (sw_score_row *)(pssm->columns + length);
    return SW_OK;
}

void sw_pssm_infer(sw_pssm *pssm, const sw_profile_model *model, uint32_t position)
{
    double share[SW_AMINO_ACIDS], sum = 0;
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++) {
        const double nats = model->lambda * pssm->table[position].against[model->code_of[aa]];
        sum += share[aa] = model->background[aa] * exp(fmax(fmin(nats, 50), -50));
    }
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
        pssm->columns[position].target[aa] = (uint32_t)fmax(share[aa] / sum * SW_PSSM_ONE, 1);
}

/* Add how far the targets of these columns lie above the background. One with none is neutral. */
static void add_excess(const sw_pssm *self, const sw_profile_model *model, uint32_t first,
                       uint32_t end, double *excess)
{
    for (const sw_pssm_column *column = self->columns + first; first < end; first++, column++)
        for (int aa = 0; column->target[0] > 0 && aa < SW_AMINO_ACIDS; aa++)
            excess[aa] += (double)column->target[aa] / SW_PSSM_ONE - model->background[aa];
}

/* A column that scores well against its neighbours lies in a repeat, such as a linker or a tag. */
static double repeat_penalty(const sw_pssm *self, const sw_profile_model *model, uint32_t at,
                             const double *nats)
{
    const uint32_t first = at - SW_MIN(at, NEIGHBOURS);
    const uint32_t end = SW_MIN(at + NEIGHBOURS + 1, self->length);
    double excess[SW_AMINO_ACIDS] = {0}, gain = 0;
    add_excess(self, model, first, at, excess);
    add_excess(self, model, at + 1, end, excess);
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
        gain += excess[aa] * nats[aa];
    return fmax(REPEAT_WEIGHT * gain / SW_MAX(end - first - 1, 1) - REPEAT_ALLOWANCE, 0);
}

void sw_score_ambiguous_letters(sw_score_row *row)
{
    static const char *const meanings[] = {"BDN", "ZEQ", "JIL", "UCC"};
    for (size_t i = 0; i < SW_COUNT(meanings); i++) {
        const int sum = row->against[meanings[i][1] - 'A'] + row->against[meanings[i][2] - 'A'];
        row->against[meanings[i][0] - 'A'] = (int16_t)floor(sum / 2.0);
    }
}

void sw_pssm_score(sw_pssm *pssm, const sw_profile_model *model, const uint8_t *residues)
{
    double background[SW_AMINO_ACIDS] = {0};
    add_excess(pssm, model, 0, pssm->length, background);
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
        background[aa] = model->background[aa] + OWN_BACKGROUND_SHARE * background[aa] /
                                                     (pssm->length + OWN_BACKGROUND_PRIOR);
    for (uint32_t at = 0; at < pssm->length; at++) {
        const uint32_t *target = pssm->columns[at].target;
        sw_score_row *row = &pssm->table[at];
        *row = model->scoring->matrix.rows[residues[at]];
        if (target[0] == 0)
            continue;
        double nats[SW_AMINO_ACIDS];
        for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
            nats[aa] = log(SW_MAX(target[aa], 1) / (background[aa] * SW_PSSM_ONE));
        const double penalty = repeat_penalty(pssm, model, at, nats);
        for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
            row->against[model->code_of[aa]] =
                (int16_t)lround((nats[aa] - penalty) * SCALE / model->lambda);
        sw_score_ambiguous_letters(row);
    }
}

sw_profile sw_pssm_profile(const sw_pssm *pssm, const sw_profile_model *model)
{
    sw_profile profile = {.length = pssm->length,
                          .table = pssm->table,
                          .table_rows = pssm->length,
                          .gap_open = model->scoring->gap_open,
                          .gap_extend = model->scoring->gap_extend};
    sw_score_range(pssm->table, pssm->length, &profile.lowest, &profile.highest);
    return profile;
}

/* Real proteins reach high scores more often than random ones with the same mean. */
static const double LAMBDA_FACTOR = 0.88;

/* The E-value of a pair's mean best score: e to the minus Euler's constant. */
static const double EXPECTED_AT_MEAN = 0.561459;

/* Bounds on a profile's mean score against the decoys, as a multiple of the matrix's. A lower mean
 * comes from a profile too short or too odd to judge, and is raised. A higher one means scores on a
 * larger scale, so the alignment length for each unit of score is reduced. */
static const double LEAST_SCALE = 0.9, MOST_SCALE = 1.5;

static sw_status score_decoys(const sw_profile *profile, const sw_profile_model *model,
                              const sw_isa *isa, double *mean, sw_error *err)
{
    sw_aligner *aligner;
    SW_TRY(sw_aligner_new(isa, &aligner, err));
    sw_aligner_set_query(aligner, profile);
    sw_status status = SW_OK;
    for (int i = 0; status == SW_OK && i < SW_DECOYS; i++) {
        int32_t score = 0;
        status = sw_aligner_score(aligner, model->decoys[i], SW_DECOY_LENGTH, &score, err);
        *mean += (double)score / SW_DECOYS;
    }
    sw_aligner_free(aligner);
    return status;
}

/* ln(a decoy's E-value at `score` / EXPECTED_AT_MEAN), which is 0 at the mean best score. */
static double log_evalue_ratio(const sw_statistics *statistics, uint32_t length, double score)
{
    const int32_t whole = (int32_t)score;
    const double below = sw_evalue(statistics, whole, length, SW_DECOY_LENGTH);
    const double above = sw_evalue(statistics, whole + 1, length, SW_DECOY_LENGTH);
    return log(below / EXPECTED_AT_MEAN) + (score - whole) * log(above / below);
}

static double mean_by_theory(const sw_statistics *statistics, uint32_t length)
{
    int32_t whole = 1;
    while (log_evalue_ratio(statistics, length, whole + 1) > 0)
        whole++;
    const double below = fmax(log_evalue_ratio(statistics, length, whole), 0);
    return whole + below / (below - log_evalue_ratio(statistics, length, whole + 1));
}

/* So that the last bits of the C library's functions play no part. */
static double rounded(double value)
{
    int exponent;
    const double fraction = frexp(value, &exponent);
    return ldexp(round(ldexp(fraction, 16)), exponent - 16);
}

sw_status sw_pssm_calibrate(sw_pssm *pssm, const sw_profile_model *model, const sw_isa *isa,
                            sw_error *err)
{
    const sw_profile profile = sw_pssm_profile(pssm, model);
    double mean = 0;
    SW_TRY(score_decoys(&profile, model, isa, &mean, err));
    sw_statistics statistics = sw_scoring_statistics(model->scoring, SW_DECOY_LENGTH);
    const double expected = mean_by_theory(&statistics, pssm->length);
    mean = fmax(mean, LEAST_SCALE * expected);
    sw_gumbel *own = &pssm->gumbel;
    *own = *statistics.gapped;
    statistics.gapped = own;
    own->lambda = rounded(own->lambda * LAMBDA_FACTOR * expected / mean);
    const double shrink = fmin(rounded(MOST_SCALE * expected / mean), 1);
    own->a *= shrink;
    own->alpha *= shrink;
    own->sigma *= shrink;
    own->k = rounded(own->k / exp(log_evalue_ratio(&statistics, pssm->length, mean)));
    return SW_OK;
}

/* The bias that true homologs may have. Chosen by measurement. */
static const double ALLOWED_NATS = 3;

int32_t sw_composition_bias(const sw_profile_model *model, const sw_profile *profile,
                            const uint8_t *subject, const sw_path *path)
{
    double odds[SW_AMINO_ACIDS] = {0};
    uint32_t counts[SW_SYMBOLS] = {0}, at = path->query_start;
    subject += path->subject_start;
    for (size_t i = 0; i < path->length; i++) {
        if (path->steps[i] == SW_STEP_PAIR) {
            const int16_t *against = sw_profile_row(profile, at)->against;
            counts[model->symbol_of[*subject]]++;
            for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
                odds[aa] += exp(model->lambda * against[model->code_of[aa]]);
        }
        at += path->steps[i] != SW_STEP_SUBJECT;
        subject += path->steps[i] != SW_STEP_QUERY;
    }
    double usual = 0, nats = 0;
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
        usual += model->background[aa] * odds[aa];
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
        nats += counts[aa] * log(odds[aa] / usual);
    return (int32_t)fmax((nats - ALLOWED_NATS) / model->lambda, 0);
}
