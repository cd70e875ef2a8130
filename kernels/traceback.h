/* The alignments of a pair, in bounded memory. */
#ifndef SW_KERNELS_TRACEBACK_H
#define SW_KERNELS_TRACEBACK_H

#include "kernels/tiles.h"

enum { SW_TRACE_LEVELS = 33 }; /* each at least halves a length of 32 bits */

/* Start from {0}, and see sw_tiles. */
typedef struct {
    sw_tiles tiles;
    sw_scratch levels[SW_TRACE_LEVELS]; /* for ever smaller parts of one tile */
    sw_scratch steps;
    sw_path last;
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
