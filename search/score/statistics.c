#include "search/score/statistics.h"

#include <math.h>

#include "format/base/status.h"
#include "kernels/segmenter.h"

/* The prior probability that BLAST's sum statistics give to sets of one alignment. */
static const double SINGLE_ALIGNMENT_PRIOR = 0.9, SINGLE_UNGAPPED_PRIOR = 0.5;

double sw_bit_score(const sw_statistics *statistics, int32_t score)
{
    if (statistics->nucleotide)
        score /= statistics->nucleotide->scale;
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
    if (z > 9) /* the terms below would change no bit */
        return (fit){1, spare};
    const double chance = 0.5 * erfc(-z * M_SQRT1_2);
    const double density = inverse_root_two_pi * exp(-0.5 * z * z);
    return (fit){chance, SW_MAX(spare * chance + deviation * density, 0)};
}

/* Neither figure is below fit_in()'s, and they are far quicker to compute. */
static fit ample_fit_in(double length, double mean, double deviation)
{
    return (fit){1, SW_MAX(length - mean, 0) + deviation};
}

typedef fit fitting(double length, double mean, double deviation);

/* The expected number of alignments with this score in one pair. It rises with either length. */
static inline double expected_in_pair(const sw_statistics *statistics, int32_t score,
                                      uint32_t query_length, uint32_t subject_length,
                                      fitting *fit_of)
{
    const sw_gumbel *gapped = statistics->gapped;
    const double gaps = 2.0 * (gapped->gap_open + gapped->gap_extend);
    const double mean = gapped->a * score + gaps * (statistics->ungapped_a - gapped->a);
    const double variance =
        SW_MAX(2 * gapped->alpha / gapped->lambda,
               gapped->alpha * score + gaps * (statistics->ungapped_alpha - gapped->alpha));
    const double covariance =
        SW_MAX(2 * gapped->sigma / gapped->lambda,
               gapped->sigma * score + gaps * (statistics->ungapped_alpha - gapped->sigma));
    const fit query = fit_of(query_length, mean, sqrt(variance));
    const fit subject =
        subject_length == query_length ? query : fit_of(subject_length, mean, sqrt(variance));
    const double area = query.room * subject.room + covariance * query.chance * subject.chance;
    return gapped->k * area * exp(-gapped->lambda * score);
}

static inline double protein_bound(const sw_statistics *statistics, int32_t score,
                                   uint32_t query_length, uint32_t shortest, uint32_t longest,
                                   fitting *fit_of)
{
    /* Under sum statistics, tblastn divides the length of a frame by 3 once more. */
    if (statistics->lone_in_sum && statistics->translated_subjects) {
        shortest = SW_MAX(shortest / 3, 1);
        longest = SW_MAX(longest / 3, 1);
    }
    if (statistics->either_way)
        longest = SW_MAX(longest, query_length);
    const double evalue = expected_in_pair(statistics, score, query_length, shortest, fit_of) *
                          (statistics->database_size / longest);
    return statistics->lone_in_sum ? evalue / SINGLE_ALIGNMENT_PRIOR : evalue;
}

/* The pairs of letters at which an alignment can start, once each sequence has lost the length that
 * one by chance is expected to have. */
static double search_space(const sw_statistics *statistics, double query_length)
{
    const sw_gumbel *gapped = statistics->gapped;
    const double size = statistics->database_size, slope = gapped->a / gapped->lambda;
    const double beta = statistics->beta;
    const double most = fmin(beta + slope * log(gapped->k * query_length * size), query_length - 1);
    for (int32_t lost = (int32_t)fmax(most, 0); lost > 0; lost--) {
        const double space = (query_length - lost) * (size - statistics->database_sequences * lost);
        if (gapped->k * space >= fmax(query_length, size) &&
            lost <= beta + slope * log(gapped->k * space))
            return space;
    }
    return query_length * size;
}

static double shortened_evalue(const sw_statistics *statistics, int32_t score,
                               uint32_t query_length)
{
    const sw_nucleotide_scores *bases = statistics->nucleotide;
    if (bases)
        score /= bases->scale;
    if (bases && bases->even)
        score -= score % 2;
    const double evalue = statistics->gapped->k * search_space(statistics, query_length) *
                          exp(-statistics->gapped->lambda * score);
    return statistics->lone_in_sum ? evalue / SINGLE_UNGAPPED_PRIOR : evalue;
}

double sw_evalue_bound(const sw_statistics *statistics, int32_t score, uint32_t query_length,
                       uint32_t shortest, uint32_t longest)
{
    if (statistics->shortens)
        return shortened_evalue(statistics, score, query_length);
    const double evalue = protein_bound(statistics, score, query_length, shortest, longest, fit_in);
    if (!statistics->in_segments || longest < SW_SEGMENT_UNIT)
        return evalue;
    return fmin(evalue,
                protein_bound(statistics, score, query_length, INT32_MAX, INT32_MAX, fit_in));
}

double sw_evalue(const sw_statistics *statistics, int32_t score, uint32_t query_length,
                 uint32_t subject_length)
{
    return sw_evalue_bound(statistics, score, query_length, subject_length, subject_length);
}

bool sw_evalue_passes(const sw_statistics *statistics, int32_t score, uint32_t query_length,
                      uint32_t subject_length, double most)
{
    return (!statistics->shortens && protein_bound(statistics, score, query_length, subject_length,
                                                   subject_length, ample_fit_in) < most / 2) ||
           sw_evalue(statistics, score, query_length, subject_length) <= most;
}

/* As if an alignment could start anywhere, which puts it a little too high. */
static int64_t rough_lowest_score(const sw_statistics *statistics, uint32_t query_length,
                                  double most)
{
    const sw_gumbel *gapped = statistics->gapped;
    const double nats = log(gapped->k * query_length * statistics->database_size / most);
    const int32_t scale = statistics->nucleotide ? statistics->nucleotide->scale : 1;
    return (int64_t)fmin(fmax(nats / gapped->lambda * scale, 0), INT32_MAX);
}

/* Gallops outwards from the guess, and then bisects. */
int32_t sw_lowest_passing_score(const sw_statistics *statistics, sw_score_bracket bracket,
                                uint32_t query_length, uint32_t shortest, uint32_t longest,
                                double most)
{
    int64_t fails = bracket.fails, passes = bracket.passes;
    int64_t probe =
        bracket.guess ? bracket.guess : rough_lowest_score(statistics, query_length, most);
    probe = SW_MAX(SW_MIN(probe, passes - 1), fails + 1);
    for (int64_t step = 1; passes - fails > 1; step = SW_MIN(2 * step, INT32_MAX)) {
        if (probe <= fails || probe >= passes)
            probe = fails + (passes - fails) / 2;
        if (sw_evalue_bound(statistics, (int32_t)probe, query_length, shortest, longest) <= most) {
            passes = probe;
            probe -= step;
        } else {
            fails = probe;
            probe += step;
        }
    }
    return (int32_t)passes;
}
