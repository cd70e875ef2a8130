/* The best alignment of a pair, in bounded memory. */
#pragma once

#include "kernels/path.h"
#include "kernels/striped.h"

enum {
    SW_MOST_BANDS = 64,
    SW_TRACE_LEVELS = 33, /* each at least halves a length of 32 bits */
};

/* The matrix of one pair, cut into bands of rows and parts of columns. A tile is one part of one
 * band. Only its borders are kept, from which it can be computed again by itself. Column j is the
 * one after j subject residues, and row i the one after i query residues.
 *
 * Start from {0}, and set the first two fields, which change only the speed. */
typedef struct {
    size_t level_size;     /* in bytes of states; however low it is, a band has three */
    uint32_t part_columns; /* the fewest in a part, unless it is a single one */
    sw_stop stop;          /* asked between tiles */

    const sw_striped_profile *striped;
    const uint8_t *subject;
    uint32_t length;
    uint32_t every, parts; /* a part has so many columns */
    sw_scratch states, edges;
} sw_checkpoints;

/* Start from {0}, and see sw_checkpoints. */
typedef struct {
    sw_checkpoints tiles;
    sw_scratch levels[SW_TRACE_LEVELS]; /* for ever smaller parts of one tile */
    sw_scratch steps;
} sw_traceback;

/* As sw_aligner_trace(). `score` is within the limit of the striped profile's lanes. */
SW_MUST_USE sw_status sw_trace(sw_traceback *traceback, const sw_striped_profile *striped,
                               const uint8_t *subject, uint32_t length, int32_t score, sw_path *out,
                               sw_error *err);

/* The same for a pair whose score is not known, and may be 0, in one pass. The profile has one
 * band, and lanes that hold any score of the pair. */
SW_MUST_USE sw_status sw_trace_best(sw_traceback *traceback, const sw_striped_profile *striped,
                                    const uint8_t *subject, uint32_t length, int32_t *score,
                                    sw_path *out, sw_error *err);

/* The error for a pair whose best alignment does not have this score. */
SW_MUST_USE sw_status sw_wrong_score(int32_t score, sw_error *err);

void sw_traceback_free(sw_traceback *traceback);
