/* The correction for biased composition. Where a query's residues resemble their neighbours, they
 * also match unrelated sequences of the same bias. So a position that scores better against its
 * neighbours than against typical residues has all its scores lowered, by more the larger that
 * excess is. No score rises, and all arithmetic is on integers. docs/methods.md has the formula. */
#pragma once

#include <stdbool.h>

#include "format/base/buffer.h"
#include "format/seq/alphabet.h"
#include "kernels/profile.h"

/* What depends on the matrix alone. */
typedef struct {
    /* Both are scores times the frequencies' scale. */
    int64_t expected[SW_ALPHABET_SIZE]; /* against a typical residue */
    int64_t allowance;                  /* for the excess that chance alone gives */

    int32_t scores[SW_ALPHABET_SIZE][SW_SCORE_ROW_SIZE]; /* the matrix, transposed */
} sw_corrector;

void sw_corrector_init(sw_corrector *corrector, const sw_score_row *matrix);

/* Correct a profile of that matrix from sw_scoring_profile(). *out points into `storage`, which
 * starts empty. A protein that is mostly repeats keeps enough to find itself and its near copies;
 * a frame of DNA, whose repeats are seldom proteins, does not. */
SW_MUST_USE sw_status sw_correct_composition(const sw_corrector *corrector, const sw_profile *plain,
                                             bool is_frame, sw_buffer *storage, sw_profile *out,
                                             sw_error *err);
