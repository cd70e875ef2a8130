#include "search/score/ungapped.h"

#include <math.h>

/* K's series is cut where BLAST cuts it, which shows in its fourth digit. */
enum { MOST_TERMS = 100 };
static const double LEAST_TERM = 1e-4;

/* The sum over the scores of chance * score^power * exp(lambda * score), for a power of 0 or 1. */
static double moment(const sw_score_chances *scores, int power, double lambda)
{
    const double step = exp(lambda);
    double sum = 0, weight = exp(lambda * scores->lowest);
    for (int32_t score = scores->lowest; score <= scores->highest; score++, weight *= step)
        sum += scores->chances[score - scores->lowest] * (power ? score : 1) * weight;
    return sum;
}

bool sw_score_chances_of(const sw_matrix *matrix, const double *query, const double *subject,
                         sw_score_chances *out)
{
    *out = (sw_score_chances){INT16_MAX, INT16_MIN, {0}};
    double total = 0;
    for (int row = 0; row < SW_ALPHABET_SIZE; row++)
        for (int column = 0; column < SW_ALPHABET_SIZE; column++)
            if (query[row] * subject[column] > 0) {
                out->lowest = SW_MIN(out->lowest, matrix->rows[row].against[column]);
                out->highest = SW_MAX(out->highest, matrix->rows[row].against[column]);
                total += query[row] * subject[column];
            }
    if (out->highest <= 0 || out->highest - out->lowest > SW_UNGAPPED_MOST_RANGE)
        return false;
    for (int row = 0; row < SW_ALPHABET_SIZE; row++)
        for (int column = 0; column < SW_ALPHABET_SIZE; column++)
            if (query[row] * subject[column] > 0)
                out->chances[matrix->rows[row].against[column] - out->lowest] +=
                    query[row] * subject[column] / total;
    return moment(out, 1, 0) < -1e-9; /* a mean of 0 may be rounded either way */
}

/* The positive root of moment 0 = 1. That is convex, so Newton's steps fall to it from above. */
double sw_ungapped_lambda(const sw_score_chances *scores)
{
    double lambda = -log(scores->chances[scores->highest - scores->lowest]) / scores->highest;
    double step = lambda;
    while (step > 1e-13 * lambda) {
        step = (moment(scores, 0, lambda) - 1) / moment(scores, 1, lambda);
        lambda -= step;
    }
    return lambda;
}

double sw_ungapped_entropy(const sw_score_chances *scores, double lambda)
{
    return lambda * moment(scores, 1, lambda);
}

/* The sum over n of E[min(exp(lambda * S), 1)] / n, where S is the sum of n scores. */
static double series(const sw_score_chances *scores, double lambda)
{
    const int range = scores->highest - scores->lowest;
    const double falls = exp(-lambda);
    /* The chances of S, from its lowest on. */
    double sums[MOST_TERMS * SW_UNGAPPED_MOST_RANGE + 1] = {1};
    double total = 0, term = 1;
    for (int n = 1; n <= MOST_TERMS && term > LEAST_TERM; n++) {
        for (int at = n * range; at >= 0; at--) {
            double chance = 0;
            for (int last = SW_MIN(at, range); last >= 0; last--)
                chance += sums[at - last] * scores->chances[last];
            sums[at] = chance;
        }
        term = 0;
        for (int at = 0; at <= n * range; at++)
            term = (term + sums[at]) * (at + n * scores->lowest < 0 ? falls : 1);
        term /= n;
        total += term;
    }
    return total;
}

/* The greatest whole number that divides all the scores. */
static int32_t lattice_of(const sw_score_chances *scores)
{
    for (int32_t unit = scores->highest;; unit--) {
        bool divides = true;
        for (int32_t score = scores->lowest; divides && score <= scores->highest; score++)
            divides = score % unit == 0 || scores->chances[score - scores->lowest] == 0;
        if (divides)
            return unit;
    }
}

double sw_ungapped_k(const sw_score_chances *scores, double lambda)
{
    const int32_t unit = lattice_of(scores);
    const double gain = moment(scores, 1, lambda) / unit, mean = moment(scores, 1, 0) / unit;
    const double spacing = -expm1(-lambda * unit);
    /* A walk that rises or falls by single units has a closed form. */
    if (scores->highest == unit)
        return gain * spacing;
    if (scores->lowest == -unit)
        return mean * mean / gain * spacing;
    return exp(-2 * series(scores, lambda)) / (gain * spacing);
}
