/* Position-specific scoring matrices (PSSMs). One is made from a multiple alignment in three steps:
 * target frequencies, scores, statistics. Each step rounds its result, so a PSSM that is saved and
 * read again is the same. docs/methods.md gives the method. */
#pragma once

#include "kernels/aligner.h"
#include "search/score/scoring.h"

/* A symbol is an amino acid's index in SW_STANDARD_RESIDUES, a gap, or any other letter. */
enum { SW_AMINO_ACIDS = 20, SW_SYMBOL_GAP = SW_AMINO_ACIDS, SW_SYMBOL_OTHER, SW_SYMBOLS };

enum { SW_MOST_DRAWS = 400, SW_DECOYS = 128, SW_DECOY_LENGTH = 150 };
enum { SW_PSSM_DIGITS = 7, SW_PSSM_ONE = 10000000, SW_PSSM_MOST_LENGTH = 1 << 20 };

/* What all PSSMs of a search take from its scoring system: the matrix, read as probabilities. */
typedef struct sw_profile_model {
    const sw_scoring *scoring;
    uint8_t symbol_of[SW_ALPHABET_SIZE],
        code_of[SW_AMINO_ACIDS]; /* residue code to symbol, and back */
    double background[SW_AMINO_ACIDS];
    double pseudocounts; /* for each column; with 0, its information content decides */
    double lambda;       /* the matrix's, without gaps */
    double substitution[SW_AMINO_ACIDS][SW_AMINO_ACIDS]; /* P(second in a homolog | first) */
    double distinct[SW_MOST_DRAWS + 1]; /* amino acids expected in so many background draws */
    uint8_t decoys[SW_DECOYS][SW_DECOY_LENGTH]; /* random sequences, always the same */
} sw_profile_model;

/* The numbers are in units of 1 / SW_PSSM_ONE. */
typedef struct {
    uint32_t target[SW_AMINO_ACIDS];   /* frequencies expected in homologs; all 0 if unknown */
    uint32_t observed[SW_AMINO_ACIDS]; /* weighted frequencies in the alignment */
    uint32_t observed_weight;          /* their share of `target`; the rest is pseudocounts */
} sw_pssm_column;

typedef struct {
    uint32_t length;
    sw_pssm_column *columns;
    sw_score_row *table;
    sw_gumbel gumbel;
} sw_pssm;

typedef struct {
    uint32_t start, end; /* in the query, from 0, the end excluded */
    size_t offset;       /* of its cells */
} sw_msa_row;

/* A multiple alignment with one column for each query residue. However many rows are offered, it
 * holds an even sample of bounded size. Start from {0}. Row 0 is the query. */
typedef struct {
    SW_ARRAY(sw_msa_row) rows;
    sw_buffer cells;   /* symbols */
    uint64_t offered;  /* calls of sw_msa_takes_next() */
    unsigned halvings; /* the sample takes one row in 2 to this power */
} sw_msa;

/* `scoring` must have statistics, and outlive the model. */
void sw_profile_model_init(sw_profile_model *model, const sw_scoring *scoring);

/* Drop all rows, and put the query first. */
SW_MUST_USE sw_status sw_msa_begin(sw_msa *msa, const sw_profile_model *model,
                                   const uint8_t *residues, uint32_t length, sw_error *err);

/* Whether the next row belongs to the sample. Ask once for each row, and add it only if so. */
bool sw_msa_takes_next(sw_msa *msa);

/* Add the row that has these symbols from query position `start` on, unless it is nearly identical
 * to an earlier one. Gaps at its ends are dropped. */
SW_MUST_USE sw_status sw_msa_add(sw_msa *msa, uint32_t start, const uint8_t *symbols,
                                 uint32_t count, sw_error *err);

void sw_msa_free(sw_msa *msa);

/* All zeros. Release it with free(). */
SW_MUST_USE sw_status sw_pssm_new(uint32_t length, sw_pssm **out, sw_error *err);

/* Set the columns from an alignment of the same length. */
SW_MUST_USE sw_status sw_pssm_estimate(sw_pssm *pssm, const sw_profile_model *model,
                                       const sw_msa *msa, sw_error *err);

/* Set one column's targets to what its scores imply. */
void sw_pssm_infer(sw_pssm *pssm, const sw_profile_model *model, uint32_t position);

/* Set the table from the targets, corrected for biased composition. */
void sw_pssm_score(sw_pssm *pssm, const sw_profile_model *model, const uint8_t *residues);

/* Score B, Z, J and U from the standard residues that they stand for. */
void sw_score_ambiguous_letters(sw_score_row *row);

/* Set `gumbel`: the matrix's statistics, scaled to fit the mean score against the decoys. */
SW_MUST_USE sw_status sw_pssm_calibrate(sw_pssm *pssm, const sw_profile_model *model,
                                        const sw_isa *isa, sw_error *err);

/* It points into `pssm`. */
sw_profile sw_pssm_profile(const sw_pssm *pssm, const sw_profile_model *model);

/* The part of an alignment's score that composition explains: what the subject's paired residues
 * would gain from the paired positions in any order, beyond what homologs usually do. It is in the
 * profile's units, and at least 0. */
int32_t sw_composition_bias(const sw_profile_model *model, const sw_profile *profile,
                            const uint8_t *subject, const sw_path *path);
