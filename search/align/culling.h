/* BLAST's culling, as docs/methods.md defines it. Alignments are judged best first. One that is not
 * culled at once becomes a rival of those that follow, and stands until enough of them dominate it.
 */
#pragma once

#include "search/align/traceback.h"

static const size_t SW_CULLED = SIZE_MAX;

typedef SW_ARRAY(size_t) sw_indexes;

/* Start from {query}. */
typedef struct {
    const sw_query *query;
    SW_ARRAY(struct sw_rival) rivals;
    sw_indexes *bins; /* for each part of the query: the rivals that touch it */

    /* Candidates that were not traced, and the rivals that each relies on. */
    SW_ARRAY(struct sw_untraced) untraced;
    SW_ARRAY(struct sw_reliance) reliances;
    /* Those of them of which a rival has fallen. The caller takes them out, and judges whatever
     * alignments of theirs come after the one that it judged last. */
    sw_scored_list revived;
} sw_culler;

/* Judge the next alignment. *rival is its index among the rivals, or SW_CULLED. */
SW_MUST_USE sw_status sw_cull(sw_culler *culler, const sw_alignment *alignment, size_t *rival,
                              sw_error *err);

/* Takes SW_CULLED. */
bool sw_rival_stands(const sw_culler *culler, size_t rival);

/* Take out the boxes of the candidates whose alignments the standing rivals would all cull at once.
 * The boxes are in the order of the candidates. */
SW_MUST_USE sw_status sw_cull_untraced(sw_culler *culler, const sw_aligning *aligning,
                                       const sw_scored *candidates, size_t count, sw_boxes *boxes,
                                       sw_error *err);

void sw_culler_free(sw_culler *culler);
