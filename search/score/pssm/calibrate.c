/* A profile's statistics: the matrix's, stretched until they fit its mean score against random
 * sequences. */
#include <math.h>

#include "search/score/pssm/pssm.h"

/* Real proteins reach high scores more often than random ones with the same mean. */
static const double REAL_TAIL = 0.88;

/* A pair expects this many alignments at its mean best score: e to the minus Euler's constant. */
static const double EXPECTED_AT_MEAN = 0.561459;

/* Below the first, a profile is so short or so odd that its mean says little. Above the second its
 * scores are on another scale, and its alignments no longer for them. */
static const double LEAST_STRETCH = 0.9, MOST_STRETCH = 1.5;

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

/* The logarithm of the alignments that a decoy expects at a score, against those at its mean. */
static double surplus(const sw_statistics *statistics, uint32_t length, double score)
{
    const int32_t whole = (int32_t)score;
    const double below = sw_evalue(statistics, whole, length, SW_DECOY_LENGTH);
    const double above = sw_evalue(statistics, whole + 1, length, SW_DECOY_LENGTH);
    return log(below / EXPECTED_AT_MEAN) + (score - whole) * log(above / below);
}

static double mean_by_theory(const sw_statistics *statistics, uint32_t length)
{
    int32_t whole = 1;
    while (surplus(statistics, length, whole + 1) > 0)
        whole++;
    const double below = fmax(surplus(statistics, length, whole), 0);
    return whole + below / (below - surplus(statistics, length, whole + 1));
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
    const double usual = mean_by_theory(&statistics, pssm->length);
    mean = fmax(mean, LEAST_STRETCH * usual);
    sw_gumbel *own = &pssm->gumbel;
    *own = *statistics.gapped;
    statistics.gapped = own;
    own->lambda = rounded(own->lambda * REAL_TAIL * usual / mean);
    const double shrink = fmin(rounded(MOST_STRETCH * usual / mean), 1);
    own->a *= shrink;
    own->alpha *= shrink;
    own->sigma *= shrink;
    own->k = rounded(own->k / exp(surplus(&statistics, pssm->length, mean)));
    return SW_OK;
}
