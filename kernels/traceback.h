/* The alignments of a pair, in bounded memory. */
#ifndef SW_KERNELS_TRACEBACK_H
#define SW_KERNELS_TRACEBACK_H

#include "format/base/buffer.h"
#include "kernels/aligner.h"
#include "kernels/stripes.h"

enum { SW_TRACE_LEVELS = 34 }; /* each at least halves a length of 32 bits */

/* Saved states: the one before column `from`, and one after each part of `every` columns. */
typedef struct {
    sw_scratch states;
    uint32_t from, every;
} sw_trace_level;

/* Start from {0}, and set the first two fields, which change only the speed. */
typedef struct {
    size_t level_size;     /* in bytes; however low it is, a level holds three states */
    uint32_t part_columns; /* the fewest in a part, above the last level */

    const sw_stripes *stripes;
    const uint8_t *subject;
    uint32_t length;
    uint32_t whole_parts; /* of levels[0], that have been computed */
    sw_trace_level levels[SW_TRACE_LEVELS];
    sw_scratch spare, steps;
    sw_path last;
    sw_buffer bars;
} sw_traceback;

/* As sw_aligner_trace(). `score` is within the limit of the stripes' lanes. */
SW_MUST_USE sw_status sw_trace(sw_traceback *traceback, const sw_stripes *stripes,
                               const uint8_t *subject, uint32_t length, int32_t score, sw_path *out,
                               sw_error *err);

/* As sw_aligner_next(), but none is passed over. */
SW_MUST_USE sw_status sw_trace_next(sw_traceback *traceback, int32_t least, int32_t *score,
                                    sw_path *out, sw_error *err);

void sw_traceback_free(sw_traceback *traceback);

#endif
