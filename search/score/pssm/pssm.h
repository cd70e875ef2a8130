/* A position-specific scoring matrix, made in three steps: target frequencies, scores, statistics.
 * Each step rounds what it hands on, so a profile that is saved and read again is the same. */
#ifndef SW_SEARCH_SCORE_PSSM_PSSM_H
#define SW_SEARCH_SCORE_PSSM_PSSM_H

#include "kernels/aligner.h"
#include "search/score/pssm/msa.h"

enum { SW_PSSM_DIGITS = 7, SW_PSSM_ONE = 10000000, SW_PSSM_MOST_LENGTH = 1 << 20 };

/* The numbers are in units of 1 / SW_PSSM_ONE. */
typedef struct {
    uint32_t target[SW_KINDS];   /* how often a relative has each kind; all 0 if unknown */
    uint32_t observed[SW_KINDS]; /* how often the rows had it, by weight */
    uint32_t trust;              /* the share of `target` that rests on the rows alone */
} sw_pssm_column;

typedef struct {
    uint32_t length;
    sw_pssm_column *columns;
    sw_score_row *table;
    sw_gumbel gumbel;
} sw_pssm;

/* All zeros. Release it with free(). */
SW_MUST_USE sw_status sw_pssm_new(uint32_t length, sw_pssm **out, sw_error *err);

/* Set the columns from an alignment of the same length. */
SW_MUST_USE sw_status sw_pssm_estimate(sw_pssm *pssm, const sw_profile_model *model,
                                       const sw_msa *msa, sw_error *err);

/* Set one column's targets to what its scores imply. */
void sw_pssm_infer(sw_pssm *pssm, const sw_profile_model *model, uint32_t position);

/* Score B, Z, J and U from the standard residues that they stand for. */
void sw_score_ambiguous_letters(sw_score_row *row);

/* Set the table from the targets, guarded against biased composition. */
void sw_pssm_score(sw_pssm *pssm, const sw_profile_model *model, const uint8_t *residues);

/* It points into `pssm`. */
sw_profile sw_pssm_profile(const sw_pssm *pssm, const sw_profile_model *model);

/* Set `gumbel` from the table's scores against the decoys. */
SW_MUST_USE sw_status sw_pssm_calibrate(sw_pssm *pssm, const sw_profile_model *model,
                                        const sw_isa *isa, sw_error *err);

#endif
