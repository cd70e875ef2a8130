/* The best score of a pair when its masked letters score at most 0. No stretch of any of its
 * alignments does better in the mask test, so a pair that falls short need not be traced. */
#pragma once

#include "kernels/aligner.h"
#include "kernels/inter_sequence.h"
#include "search/query/query.h"

/* Working memory, kept between calls. Each thread needs its own. Start from {.aligner}. */
typedef struct {
    sw_aligner *aligner;
    uint64_t serial; /* of the job whose `rows` are in hand */
    sw_range rows;
    int64_t most_lost;  /* the mask takes no more from an alignment in those rows */
    sw_profile profile; /* the rows with their mask; of length 0 until it is needed */
    sw_buffer table;
} sw_mask_bound;

/* That score, for these rows of a job with a mask. */
SW_MUST_USE sw_status sw_mask_bound_score(sw_mask_bound *bound, const sw_query_job *job,
                                          sw_range rows, sw_sequence subject, int32_t *score,
                                          sw_error *err);

/* Set *fails if it is cheap to show that this score is below `least`. The job may have no mask, and
 * `unmasked` is the score without one. */
SW_MUST_USE sw_status sw_mask_bound_fails(sw_mask_bound *bound, const sw_query_job *job,
                                          sw_range rows, sw_sequence subject, int32_t unmasked,
                                          int32_t least, bool *fails, sw_error *err);

void sw_mask_bound_free(sw_mask_bound *bound);
