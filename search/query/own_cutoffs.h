/* Without gaps, the statistics follow the composition of the query, or of each translated frame. So
 * these may need cut-offs of their own. */
#pragma once

#include "search/plan/plan.h"

/* The cut-offs for these letters, to be freed with free(); NULL if the `shared` ones serve.
 * `masked` is NULL, or has a flag for each letter. */
SW_MUST_USE sw_status sw_own_cutoffs_new(const sw_scoring_rules *scoring, const sw_cutoffs *shared,
                                         const sw_profile *letters, const uint8_t *masked,
                                         sw_cutoffs **out, sw_error *err);
