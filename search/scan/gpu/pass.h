/* A pass: the jobs, or segments of jobs, that are on a card at one time. Their windows are packed
 * end to end into two sequences of lanes, one for each half of a register, which are cut into
 * tiles. Every length of window then runs at the speed of the one tile shape. */
#pragma once

#include "format/base/buffer.h"
#include "search/scan/gpu/card.h"
#include "search/scan/gpu/query_segments.h"

enum { SW_GPU_SWEEP_ROWS = 2 * SW_GPU_LANE_ROWS * SW_GPU_WARP }; /* in a warp's registers */

/* Start from {0}. */
typedef struct {
    const sw_query_segment *segments;
    size_t count;
    uint64_t window_rows;    /* without overlaps */
    double swept_rows;       /* with those, and with the tiles' padding */
    int32_t lowest, highest; /* substitution scores */
    uint32_t shortest;       /* no job wants a shorter subject */
    uint32_t most_tiles;     /* in a chain */

    /* As in sw_gpu_launch. */
    SW_ARRAY(sw_score_row) table;
    SW_ARRAY(uint32_t) rows; /* those after the first `sent_rows` */
    size_t sent_rows;
    SW_ARRAY(sw_gpu_query) queries;
    SW_ARRAY(sw_gpu_lane) lanes;
    SW_ARRAY(sw_gpu_chain) chains;
} sw_pass;

/* How many of these segments, from the first on, fit in one pass. */
size_t sw_pass_fit(const sw_query_segment *segments, size_t count, const sw_card_summary *card);

/* Put at least one segment on the card, in place of those before. */
SW_MUST_USE sw_status sw_pass_send(sw_pass *pass, const sw_query_segment *segments, size_t count,
                                   sw_card *card, sw_error *err);

/* The rows that are scanned against a bundle. */
uint64_t sw_pass_rows_against(const sw_pass *pass, const sw_gpu_bundle *bundle);

void sw_pass_free(sw_pass *pass);
