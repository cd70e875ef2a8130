/* The correction for biased composition. Where a query's residues resemble their neighbours, they
 * also match unrelated sequences of the same bias. So a position that scores better against its
 * neighbours than against typical residues has all its scores lowered, by more the larger that
 * excess is. No score rises, and all arithmetic is on integers. docs/scoring.md has the formula. */
#ifndef SW_SEARCH_SCORING_COMPOSITION_H
#define SW_SEARCH_SCORING_COMPOSITION_H

#include "format/base/buffer.h"
#include "kernels/profile.h"

/* Correct a profile from sw_scoring_profile(). *out points into `storage`, which starts empty. */
SW_MUST_USE sw_status sw_correct_composition(const sw_profile *plain, sw_buffer *storage,
                                             sw_profile *out, sw_error *err);

#endif
