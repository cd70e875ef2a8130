/* The correction for biased composition. Where a query's residues resemble their neighbours, they
 * also match unrelated sequences of the same bias. So each position loses, against every subject
 * residue, what it gains on average against its neighbours over what it would against typical
 * residues. No score rises, and all arithmetic is on integers. docs/scoring.md has the figures. */
#ifndef SW_SEARCH_SCORING_COMPOSITION_H
#define SW_SEARCH_SCORING_COMPOSITION_H

#include "base/buffer.h"
#include "kernels/profile.h"

/* Correct a profile from sw_scoring_profile(). *out points into `storage`, which starts empty. */
SW_MUST_USE sw_status sw_correct_composition(const sw_profile *plain, sw_buffer *storage,
                                             sw_profile *out, sw_error *err);

#endif
