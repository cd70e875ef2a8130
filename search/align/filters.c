#include "search/align/filters.h"

#include <stdlib.h>

/* Covers rounding many times over. */
static const double MARGIN = 1 - 1e-9;

/* The quotient is rounded as the number that the user wrote was, so an exact tie passes. */
static bool reaches(int64_t part, uint32_t whole, double percent)
{
    return 100.0 * (double)part / whole >= percent;
}

static int64_t span(int64_t start, int64_t end)
{
    return llabs(end - start) + 1;
}

uint64_t sw_filters_most_traced(const sw_search_options *options)
{
    return options->max_overlap > 0 && options->max_hsps != 1 ? 0 : (uint64_t)options->max_hsps;
}

static bool lies_within(uint32_t start, uint32_t end, uint32_t other_start, uint32_t other_end,
                        double percent)
{
    const int64_t first = SW_MAX(SW_MIN(start, end), SW_MIN(other_start, other_end));
    const int64_t last = SW_MIN(SW_MAX(start, end), SW_MAX(other_start, other_end));
    return reaches(last - first + 1, (uint32_t)span(start, end), percent);
}

bool sw_filters_overlap(const sw_search_options *options, const sw_alignment *alignment,
                        const sw_alignment *better)
{
    return lies_within(alignment->query_start, alignment->query_end, better->query_start,
                       better->query_end, options->max_overlap) ||
           lies_within(alignment->subject_start, alignment->subject_end, better->subject_start,
                       better->subject_end, options->max_overlap);
}

bool sw_filters_pass(const sw_search_options *options, const sw_alignment *alignment,
                     uint32_t query_length, uint32_t subject_length)
{
    const int64_t query = span(alignment->query_start, alignment->query_end);
    const int64_t subject = span(alignment->subject_start, alignment->subject_end);
    return reaches(alignment->identities, alignment->length, options->min_identity) &&
           reaches(query, query_length, options->min_query_cover) &&
           reaches(subject, subject_length, options->min_subject_cover) &&
           (reaches(query, query_length, options->min_either_cover) ||
            reaches(subject, subject_length, options->min_either_cover)) &&
           (double)SW_MIN(query_length, subject_length) / SW_MAX(query_length, subject_length) >=
               options->min_length_ratio;
}

bool sw_filters_may_pass(const sw_search_options *options, const sw_profile *query,
                         uint32_t subject_length, int32_t least)
{
    const double pairs = SW_MIN(query->length, subject_length);
    const double columns = MARGIN / 100 *
                           SW_MAX(options->min_query_cover * query->length,
                                  options->min_subject_cover * subject_length);
    return columns <= pairs ||
           (columns * options->min_identity / 100 <= pairs &&
            pairs * query->highest - query->gap_open - (columns - pairs) * query->gap_extend >=
                least);
}
