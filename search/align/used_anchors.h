/* A pair's alignments share no pair of letters. So once one has taken a pair from each word of an
 * anchor, no other can hold any of those words. */
#pragma once

#include "kernels/path.h"
#include "search/query/anchors.h"

/* The pairs of one alignment. Start from {0}, and release `diagonals`. */
typedef struct {
    sw_range rows;
    SW_ARRAY(int64_t) diagonals; /* of each row; INT64_MAX in a gap */
} sw_taken_pairs;

/* The path counts from this row and column. */
SW_MUST_USE sw_status sw_take_pairs(sw_taken_pairs *taken, const sw_path *path, uint32_t row,
                                    uint32_t column, sw_error *err);

bool sw_anchor_is_used_up(const sw_anchor *anchor, const sw_taken_pairs *taken, uint64_t word_size);

/* The others keep their order. */
void sw_drop_used_anchors(sw_anchors *anchors, const sw_taken_pairs *taken, uint64_t word_size);
