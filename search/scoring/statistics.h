/* Bit scores and E-values, as blastp works them out: Karlin-Altschul statistics with Spouge's
 * correction for finite lengths. */
#ifndef SW_SEARCH_SCORING_STATISTICS_H
#define SW_SEARCH_SCORING_STATISTICS_H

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

typedef struct {
    const sw_gumbel *gapped;
    double ungapped_a, ungapped_alpha;
    double database_size; /* in residues */
} sw_statistics;

double sw_bit_score(const sw_statistics *statistics, int32_t score);

double sw_evalue(const sw_statistics *statistics, int32_t score, uint32_t query_length,
                 uint32_t subject_length);

/* No subject with a length from `shortest` to `longest` has a lower E-value at this score. It
 * never rises with the score. */
double sw_evalue_bound(const sw_statistics *statistics, int32_t score, uint32_t query_length,
                       uint32_t shortest, uint32_t longest);

#endif
