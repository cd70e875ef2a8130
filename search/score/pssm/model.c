#include "search/score/pssm/model.h"

#include <math.h>
#include <string.h>

enum { SHARES = 10000 };

/* The composition of Swiss-Prot, in the order of SW_STANDARD_RESIDUES. */
static const unsigned shares[SW_KINDS] = {829, 137, 545, 673, 387, 711, 227, 596, 583, 966,
                                          242, 405, 471, 393, 553, 656, 535, 690, 109, 292};

static double odds(const sw_profile_model *self, int a, int b, double lambda)
{
    return exp(lambda * self->scoring->matrix.rows[self->code_of[a]].against[self->code_of[b]]);
}

/* The one at which the odds of a random pair average 1. */
static double find_lambda(const sw_profile_model *self)
{
    double low = 0, high = 2;
    for (int step = 0; step < 16; step++) {
        const double middle = (low + high) / 2;
        double mean = 0;
        for (int a = 0; a < SW_KINDS; a++)
            for (int b = 0; b < SW_KINDS; b++)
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
            int kind = 0;
            for (uint64_t left = (state >> 32) % SHARES; left >= shares[kind]; kind++)
                left -= shares[kind];
            self->decoys[decoy][i] = self->code_of[kind];
        }
}

static void find_substitutions(sw_profile_model *self, int from)
{
    double *to = self->becomes[from], sum = 0;
    for (int kind = 0; kind < SW_KINDS; kind++)
        sum += to[kind] = self->background[kind] * odds(self, from, kind, self->lambda);
    for (int kind = 0; kind < SW_KINDS; kind++)
        to[kind] /= sum;
}

void sw_profile_model_init(sw_profile_model *model, const sw_scoring *scoring)
{
    *model = (sw_profile_model){.scoring = scoring};
    memset(model->kind_of, SW_KIND_OTHER, sizeof model->kind_of);
    for (int kind = 0; kind < SW_KINDS; kind++) {
        model->code_of[kind] = (uint8_t)sw_residue_code(SW_STANDARD_RESIDUES[kind]);
        model->kind_of[model->code_of[kind]] = (uint8_t)kind;
        model->background[kind] = (double)shares[kind] / SHARES;
        double unseen = 1;
        for (int draws = 1; draws <= SW_MOST_DRAWS; draws++) {
            unseen *= 1 - model->background[kind];
            model->kinds_seen[draws] += 1 - unseen;
        }
    }
    model->lambda = find_lambda(model);
    for (int kind = 0; kind < SW_KINDS; kind++)
        find_substitutions(model, kind);
    draw_decoys(model);
}
