/* The alignments of a query and a subject, over all their frames. */
#ifndef SW_SEARCH_ALIGN_BOXES_H
#define SW_SEARCH_ALIGN_BOXES_H

#include "format/base/arena.h"
#include "search/align/traceback.h"

typedef struct {
    sw_alignment alignment;
    /* What orders equal scores: the frame, and the ends in the frames' own residues. */
    unsigned frame;
    uint32_t subject_end, query_end;
} sw_dna_alignment;

/* Append the candidate's best `max_hsps` to `found`, which starts empty, in order. Their texts lie
 * in `arena`. Without `with_alignments` there is one, with its score and statistics alone. */
SW_MUST_USE sw_status sw_dna_trace(const sw_settings *settings, const sw_query *query,
                                   const sw_scored *candidate, sw_tracer *tracer, sw_arena *arena,
                                   sw_buffer *found, sw_error *err);

#endif
