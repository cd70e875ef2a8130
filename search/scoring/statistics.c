#include "search/scoring/statistics.h"

#include <math.h>

double sw_bit_score(const sw_statistics *statistics, int32_t score)
{
    const sw_gumbel *gapped = statistics->gapped;
    return (gapped->lambda * score - log(gapped->k)) / M_LN2;
}

typedef struct {
    double chance; /* that the alignment fits in the sequence */
    double room;   /* the mean number of places where it can start */
} fit;

static fit fit_in(double length, double mean, double deviation)
{
    const double inverse_root_two_pi = 0.5 * M_2_SQRTPI * M_SQRT1_2;
    const double spare = length - mean;
    const double z = spare / deviation;
    const double chance = 0.5 * erfc(-z * M_SQRT1_2);
    const double density = inverse_root_two_pi * exp(-0.5 * z * z);
    return (fit){chance, fmax(0, spare * chance + deviation * density)};
}

/* The expected number of alignments with this score in one pair. It rises with either length. */
static double expected_in_pair(const sw_statistics *statistics, int32_t score,
                               uint32_t query_length, uint32_t subject_length)
{
    const sw_gumbel *gapped = statistics->gapped;
    const double gaps = 2.0 * (gapped->gap_open + gapped->gap_extend);
    const double mean = gapped->a * score + gaps * (statistics->ungapped_a - gapped->a);
    const double variance =
        fmax(2 * gapped->alpha / gapped->lambda,
             gapped->alpha * score + gaps * (statistics->ungapped_alpha - gapped->alpha));
    const double covariance =
        fmax(2 * gapped->sigma / gapped->lambda,
             gapped->sigma * score + gaps * (statistics->ungapped_alpha - gapped->sigma));
    const fit query = fit_in(query_length, mean, sqrt(variance));
    const fit subject = fit_in(subject_length, mean, sqrt(variance));
    const double area = query.room * subject.room + covariance * query.chance * subject.chance;
    return gapped->k * area * exp(-gapped->lambda * score);
}

double sw_evalue_bound(const sw_statistics *statistics, int32_t score, uint32_t query_length,
                       uint32_t shortest, uint32_t longest)
{
    return expected_in_pair(statistics, score, query_length, shortest) *
           (statistics->database_size / longest);
}

double sw_evalue(const sw_statistics *statistics, int32_t score, uint32_t query_length,
                 uint32_t subject_length)
{
    return sw_evalue_bound(statistics, score, query_length, subject_length, subject_length);
}
