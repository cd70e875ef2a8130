/* The statistics of ungapped alignments. Karlin and Altschul (1990) derive them from how often each
 * score occurs, so as in BLAST they follow the composition of the query. */
#pragma once

#include "search/score/matrix.h"

/* The most by which the scores may differ, since the time for K grows with its square. */
enum { SW_UNGAPPED_MOST_RANGE = 64 };

/* How often each score occurs between two random letters. */
typedef struct {
    int32_t lowest, highest;                    /* that occur */
    double chances[SW_UNGAPPED_MOST_RANGE + 1]; /* from the lowest on */
} sw_score_chances;

/* `query` and `subject` hold a weight for each residue code. False if chance alignments have no
 * limit, as the mean score is not negative, if none exist, or if the scores lie too far apart. */
bool sw_score_chances_of(const sw_matrix *matrix, const double *query, const double *subject,
                         sw_score_chances *out);

double sw_ungapped_lambda(const sw_score_chances *scores);

/* BLAST's H: the nats that a pair of aligned letters adds. */
double sw_ungapped_entropy(const sw_score_chances *scores, double lambda);

double sw_ungapped_k(const sw_score_chances *scores, double lambda);
