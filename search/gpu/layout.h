/* How one allocation of device memory is shared out. */
#ifndef SW_SEARCH_GPU_LAYOUT_H
#define SW_SEARCH_GPU_LAYOUT_H

#include <stdbool.h>

#include "kernels/cuda/abi.h"
#include "search/subjects.h"

enum {
    SW_GPU_LEAST_MEMORY = 4 << 20,
    SW_GPU_FLIGHTS = 2,           /* launches in the queue: one runs while the other is collected */
    SW_GPU_LAUNCH_BUNDLES = 4096, /* at most */
    SW_GPU_ARENA_SLACK = 16,      /* after each bundle: a sweep reads one step ahead */
};

typedef struct {
    uint32_t blocks, tile_lanes, carry_columns;

    uint32_t row_room, query_room; /* in one pass */
    uint64_t pair_room;            /* in one launch */

    uint32_t stream_columns; /* the length to aim for */
    uint32_t bundle_columns; /* at most, in all the streams of a bundle */
    uint64_t slab_size;      /* bytes of the file to load at a time */
    uint64_t slot_size;      /* room for one slab that does not stay */
    uint64_t kept_size;      /* room for the slabs that stay */
    bool resident;           /* all of them are expected to */

    /* Offsets in the allocation. The arena starts it, with the kept slabs first. */
    uint64_t rows, queries, lanes, chains, large_pairs, bests, carry;
    struct {
        uint64_t slot, bundles, floors, pairs, counters;
    } flight[SW_GPU_FLIGHTS];
    uint64_t size;
} sw_gpu_layout;

/* Take no more than `budget`, which is at least SW_GPU_LEAST_MEMORY, nor than `subjects` need. */
sw_gpu_layout sw_gpu_lay_out(uint64_t budget, uint32_t multiprocessors, uint32_t tile_lanes,
                             const sw_subjects *subjects);

#endif
