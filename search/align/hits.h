/* From candidates to hits: each subject is fetched and traced, on as many threads as pay. */
#ifndef SW_SEARCH_ALIGN_HITS_H
#define SW_SEARCH_ALIGN_HITS_H

#include "search/align/align.h"

typedef struct {
    const sw_aligning *aligning;
    const sw_query *query;
    const sw_scored *candidates;
    size_t count;
    /* For each candidate: its hit with the alignments that pass by themselves, or NULL if none
     * does.
     */
    sw_hit **hits;
    sw_arena *arenas; /* one for each hit, or else one for each thread */
    size_t arena_count;
} sw_assembly;

SW_MUST_USE sw_status sw_assemble(const sw_assembly *assembly, sw_error *err);

#endif
