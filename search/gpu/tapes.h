/* Queries laid end to end on two tapes, one for each half of a register, and cut into tiles. Every
 * query length then runs at the speed of the one tile shape. */
#ifndef SW_SEARCH_GPU_TAPES_H
#define SW_SEARCH_GPU_TAPES_H

#include "format/base/buffer.h"
#include "kernels/cuda/abi.h"
#include "search/engine.h"

/* Start from {0}. The buffers hold the arrays of the same names in sw_gpu_launch. */
typedef struct {
    sw_buffer rows, queries, lanes, chains;
} sw_tapes;

/* How many rows a query takes. The tapes take SW_GPU_LANE_ROWS more than their queries. */
uint64_t sw_tape_rows(uint32_t query_length);

/* Replace the content with these queries, of which there is at least one. */
SW_MUST_USE sw_status sw_tapes_fill(sw_tapes *tapes, const sw_job *jobs, size_t count,
                                    uint32_t tile_lanes, sw_error *err);

void sw_tapes_free(sw_tapes *tapes);

#endif
