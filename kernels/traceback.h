/* The alignment behind a known score, in bounded memory. */
#ifndef SW_KERNELS_TRACEBACK_H
#define SW_KERNELS_TRACEBACK_H

#include "kernels/aligner.h"
#include "kernels/stripes.h"

/* Start from {0}, set the limits, and release both kinds of scratch. The limits are in bytes and
 * change only the speed. However low they are, two columns and two states are held. */
typedef struct {
    size_t column_limit; /* for the columns that are walked through */
    size_t state_limit;  /* for the states from which columns are computed again, at each level */
    sw_scratch columns, steps;
} sw_traceback;

/* As sw_aligner_trace(). `score` is within the limit of the stripes' lanes, and `start` is their
 * state before the first residue, which is used up. */
SW_MUST_USE sw_status sw_trace(sw_traceback *traceback, const sw_stripes *stripes, uint8_t *start,
                               const uint8_t *subject, uint32_t length, int32_t score, sw_path *out,
                               sw_error *err);

#endif
