/* A stretch that scores 0 is no part of an optimal alignment's end. Megablast keeps one that lies
 * before its start, such as two matches and a mismatch, and pipelines print the lengths. */
#pragma once

#include "search/align/traceback.h"

/* An alignment of bases that was lengthened. It points into itself, and into the tracer. */
typedef struct {
    sw_traced traced;
    sw_box box;
} sw_lengthened;

/* If there is such a stretch, without gaps, put the longest and *traced into `longer`, and point
 * *traced there. */
SW_MUST_USE sw_status sw_start_early(sw_tracer *tracer, const sw_traced **traced,
                                     sw_lengthened *longer, sw_error *err);
