/* Pairs that a shared scan could not rule out. They are scored many at a time, and offered to their
 * jobs' hit lists. */
#pragma once

#include "search/scan/pairs.h"

/* Start from {.engine}, and release with sw_late_pairs_free(). */
typedef struct {
    sw_engine *engine;
    sw_given_pairs pairs;
    SW_ARRAY(struct sw_late_target) targets; /* one for each pair */
    SW_ARRAY(sw_profile) parts;
    double cells; /* scored so far */
} sw_late_pairs;

/* The subject's score is ignored. `ends` is NULL, or the ranges of rows in which every alignment
 * ends that reaches `floor`: they alone are scored, and noted in the job's ends if it has any. */
SW_MUST_USE sw_status sw_late_pairs_add(sw_late_pairs *late, const sw_job *job, sw_scored subject,
                                        int32_t floor, const sw_ranges *ends, sw_error *err);

/* Whether there are enough to score. */
static inline bool sw_late_pairs_are_many(const sw_late_pairs *late)
{
    return late->pairs.count >= 1 << 16;
}

/* Score and offer those that were added. */
SW_MUST_USE sw_status sw_late_pairs_offer(sw_late_pairs *late, sw_error *err);

void sw_late_pairs_free(sw_late_pairs *late);
