/* How much of an alignment's score its composition explains. */
#ifndef SW_SEARCH_SCORE_PSSM_BIAS_H
#define SW_SEARCH_SCORE_PSSM_BIAS_H

#include "kernels/aligner.h"
#include "search/score/pssm/model.h"

/* What the subject's paired residues gain from the paired rows in any order, beyond what relatives
 * usually do. It is in the profile's units, and at least 0. */
int32_t sw_bias_of(const sw_profile_model *model, const sw_profile *profile, const uint8_t *subject,
                   const sw_path *path);

#endif
