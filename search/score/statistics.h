/* Bit scores and E-values, as blastp works them out: Karlin-Altschul statistics with Spouge's
 * correction for finite lengths. blastn's, and all without gaps, shorten the lengths instead. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The score distribution of one matrix with one pair of gap costs. */
typedef struct {
    int32_t gap_open, gap_extend;
    double lambda, k;
    /* For each unit of score: the mean length of an alignment, its variance in one sequence, and
     * its covariance between the two. */
    double a, alpha, sigma;
} sw_gumbel;

/* blastn's scores as the user knows them, and their distribution. */
typedef struct {
    int32_t match, mismatch;
    int32_t scale;    /* the kernels' scores are this many times larger, so that all are whole */
    sw_gumbel gumbel; /* `a` is BLAST's alpha */
    double beta;
    bool even; /* an odd score has the E-value of the one below it */
} sw_nucleotide_scores;

typedef struct {
    const sw_gumbel *gapped;
    double ungapped_a, ungapped_alpha;
    double database_size; /* in residues */
    bool either_way; /* give the lower of a pair's two E-values, with either one as the query */

    /* Without gaps and in blastn. `gapped` then serves either, and its `a` is BLAST's alpha. */
    bool shortens;
    double beta;
    double database_sequences;

    /* The rest is for DNA, and may all be 0. */
    const sw_nucleotide_scores *nucleotide;
    bool lone_in_sum; /* give the E-value of BLAST's sum statistics for a single alignment */
    bool translated_subjects;
    bool
        in_segments; /* a length may be a segment's: give the lowest E-value its subject can have */
} sw_statistics;

double sw_bit_score(const sw_statistics *statistics, int32_t score);

double sw_evalue(const sw_statistics *statistics, int32_t score, uint32_t query_length,
                 uint32_t subject_length);

/* Whether that is at most `most`. It is quicker for a pair that passes easily. */
bool sw_evalue_passes(const sw_statistics *statistics, int32_t score, uint32_t query_length,
                      uint32_t subject_length, double most);

/* No subject with a length from `shortest` to `longest` has a lower E-value at this score. It
 * never rises with the score. */
double sw_evalue_bound(const sw_statistics *statistics, int32_t score, uint32_t query_length,
                       uint32_t shortest, uint32_t longest);

/* What is known of the lowest score that passes: it is above `fails` and at most `passes`. */
typedef struct {
    int32_t fails, passes;
    int32_t guess; /* 0 if there is none; a good one saves time */
} sw_score_bracket;

/* The lowest score in the bracket at which sw_evalue_bound() is at most `most`. */
int32_t sw_lowest_passing_score(const sw_statistics *statistics, sw_score_bracket bracket,
                                uint32_t query_length, uint32_t shortest, uint32_t longest,
                                double most);
