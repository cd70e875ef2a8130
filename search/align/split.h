/* The parts of an alignment: it is split where its score falls, and each part must pass the
 * cut-offs, the mask test and the word test by itself. docs/filters.md has the rules. */
#pragma once

#include "kernels/path.h"
#include "search/query/query.h"

typedef struct {
    const sw_part_rules *rules;
    const sw_query_job *job;
    uint32_t first_row;     /* of the job, from which the path counts */
    const uint8_t *subject; /* likewise */
    int32_t least;          /* the lowest score that passes the cut-offs */
    sw_path rest;           /* at first, the whole alignment */
} sw_splitter;

/* The next part that passes, whose steps lie within the alignment's. False if none is left. */
bool sw_next_part(sw_splitter *splitter, sw_path *part, int32_t *score);
