/* Splits a group's jobs into passes over nucleotide subjects, each with its own overlap of
 * segments. So a few long queries do not make all the others scan wide overlaps. */
#pragma once

#include "format/base/buffer.h"
#include "search/scan/engine.h"

typedef struct {
    size_t first, count; /* of the jobs */
    uint64_t span;       /* the most of a subject that one of their alignments can cover */
} sw_segment_pass;

/* Reorder the jobs, and append each sw_segment_pass. `least` is the lowest score that is wanted,
 * and `residues` those of all the subjects' frames. `gpu_length` is as in sw_segmenter. */
SW_MUST_USE sw_status sw_plan_segment_passes(sw_job *jobs, size_t count, int32_t least,
                                             uint64_t residues, uint32_t gpu_length,
                                             sw_buffer *passes, sw_error *err);
