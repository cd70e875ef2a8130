/* How one allocation of device memory is shared out. */
#pragma once

#include <stdbool.h>

#include "kernels/cuda/abi.h"
#include "search/subjects/batches.h"

enum {
    SW_GPU_LEAST_MEMORY = 4 << 20,
    SW_GPU_SETS = 2, /* of launch buffers: one launch runs while the other is collected */
};

/* Room for the bundles of a load of this size. They pad their subjects by a few per cent, and
 * hardly ever by half. */
static inline uint64_t sw_gpu_arranged_size(uint64_t size)
{
    return size + size / 2;
}

typedef struct {
    uint32_t blocks, tile_lanes, carry_columns;
    uint32_t block_streams; /* that one block sweeps side by side */

    uint32_t row_room, table_room, query_room; /* in one pass */
    uint32_t bundle_room, pair_room;           /* in one launch */

    uint32_t stream_columns; /* the length to aim for */
    uint32_t bundle_columns; /* at most, in all the streams of a bundle */
    uint32_t longest_stream; /* that the budget would allow, for longer segments of subjects */
    uint64_t inbox_size;     /* for the loads that are sent at one time, until they are arranged */
    uint64_t kept_size;      /* for what stays on the card between passes */
    bool resident;           /* the whole database is expected to stay, as bundles */

    /* Offsets in the allocation, which starts with what stays. */
    uint64_t inbox, arrivals, table, rows, queries, lanes, chains, large_pairs, bests, carry;
    struct {
        uint64_t transient; /* the bundles that do not stay */
        uint64_t bundles, floors, pairs, counters;
    } set[SW_GPU_SETS];
    uint64_t size;
} sw_gpu_layout;

/* What a block sweeps in a bundle for each row of a chain. A register has two halves, and a stream
 * is at least as long as its subjects. */
static inline double sw_gpu_row_cells(const sw_gpu_layout *layout, double subject_length)
{
    return 2.0 * layout->block_streams * SW_MAX(layout->stream_columns, subject_length);
}

/* Take no more than `budget`, which is at least SW_GPU_LEAST_MEMORY, nor than `subjects` need. */
sw_gpu_layout sw_gpu_lay_out(uint64_t budget, uint32_t multiprocessors, uint32_t tile_lanes,
                             const sw_subjects *subjects);
