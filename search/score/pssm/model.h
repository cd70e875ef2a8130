/* What profiles take from a scoring system: the matrix, read as probabilities. */
#ifndef SW_SEARCH_SCORE_PSSM_MODEL_H
#define SW_SEARCH_SCORE_PSSM_MODEL_H

#include "search/score/scoring.h"

/* A kind is a place in SW_STANDARD_RESIDUES, or one of the two after them. */
enum { SW_KINDS = 20, SW_KIND_GAP = SW_KINDS, SW_KIND_OTHER, SW_SYMBOLS };

enum { SW_MOST_DRAWS = 400, SW_DECOYS = 128, SW_DECOY_LENGTH = 150 };

typedef struct sw_profile_model {
    const sw_scoring *scoring;
    uint8_t kind_of[SW_ALPHABET_SIZE], code_of[SW_KINDS];
    double background[SW_KINDS];
    double pseudocounts;                  /* for each column; 0 leaves them to its information */
    double lambda;                        /* the matrix's, without gaps */
    double becomes[SW_KINDS][SW_KINDS];   /* the chance that a relative has the second kind */
    double kinds_seen[SW_MOST_DRAWS + 1]; /* on average, in so many draws from the background */
    uint8_t decoys[SW_DECOYS][SW_DECOY_LENGTH]; /* random sequences, always the same */
} sw_profile_model;

/* `scoring` must have statistics, and outlive the model. */
void sw_profile_model_init(sw_profile_model *model, const sw_scoring *scoring);

#endif
