/* From target frequencies to scores. */
#include "search/score/pssm/pssm.h"

#include <math.h>
#include <stdlib.h>

/* All were chosen by measurement; docs/profiles.md says what each does. */
enum { NEIGHBOURS = 5, OWN_BACKGROUND_PRIOR = 20 };
static const double SCALE = 1.16, OWN_BACKGROUND = 0.5, REPEAT_WEIGHT = 3, REPEAT_ALLOWANCE = 0.39;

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
    double share[SW_KINDS], sum = 0;
    for (int kind = 0; kind < SW_KINDS; kind++) {
        const double nats = model->lambda * pssm->table[position].against[model->code_of[kind]];
        sum += share[kind] = model->background[kind] * exp(fmax(fmin(nats, 50), -50));
    }
    for (int kind = 0; kind < SW_KINDS; kind++)
        pssm->columns[position].target[kind] = (uint32_t)fmax(share[kind] / sum * SW_PSSM_ONE, 1);
}

/* Add how far the targets of these columns lie above the background. One with none is neutral. */
static void add_excess(const sw_pssm *self, const sw_profile_model *model, uint32_t first,
                       uint32_t end, double *excess)
{
    for (const sw_pssm_column *column = self->columns + first; first < end; first++, column++)
        for (int kind = 0; column->target[0] > 0 && kind < SW_KINDS; kind++)
            excess[kind] += (double)column->target[kind] / SW_PSSM_ONE - model->background[kind];
}

/* A column that scores well against its neighbours lies in a repeat, such as a linker or a tag. */
static double repeat_penalty(const sw_pssm *self, const sw_profile_model *model, uint32_t at,
                             const double *nats)
{
    const uint32_t first = at - SW_MIN(at, NEIGHBOURS);
    const uint32_t end = SW_MIN(at + NEIGHBOURS + 1, self->length);
    double excess[SW_KINDS] = {0}, gain = 0;
    add_excess(self, model, first, at, excess);
    add_excess(self, model, at + 1, end, excess);
    for (int kind = 0; kind < SW_KINDS; kind++)
        gain += excess[kind] * nats[kind];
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
    double background[SW_KINDS] = {0};
    add_excess(pssm, model, 0, pssm->length, background);
    for (int kind = 0; kind < SW_KINDS; kind++)
        background[kind] = model->background[kind] + OWN_BACKGROUND * background[kind] /
                                                         (pssm->length + OWN_BACKGROUND_PRIOR);
    for (uint32_t at = 0; at < pssm->length; at++) {
        const uint32_t *target = pssm->columns[at].target;
        sw_score_row *row = &pssm->table[at];
        *row = model->scoring->matrix.rows[residues[at]];
        if (target[0] == 0)
            continue;
        double nats[SW_KINDS];
        for (int kind = 0; kind < SW_KINDS; kind++)
            nats[kind] = log(SW_MAX(target[kind], 1) / (background[kind] * SW_PSSM_ONE));
        const double penalty = repeat_penalty(pssm, model, at, nats);
        for (int kind = 0; kind < SW_KINDS; kind++)
            row->against[model->code_of[kind]] =
                (int16_t)lround((nats[kind] - penalty) * SCALE / model->lambda);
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
