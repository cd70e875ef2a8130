#include "search/gpu/layout.h"

enum {
    MIB = 1 << 20,
    ALIGNMENT = 256,
    ROW_BYTES = SW_GPU_ROW_SIZE * sizeof(int16_t),
    BLOCK_BESTS = SW_GPU_SCAN_THREADS * SW_GPU_STREAM_SUBJECTS * sizeof(uint32_t),
    /* A longer stream spends less on filling the wavefront; a shorter one balances better. */
    SHORTEST_STREAM = 1024,
    USUAL_STREAM = 6144,
    LONGEST_STREAM = 16384,
};

static uint64_t take(sw_gpu_layout *layout, uint64_t size)
{
    const uint64_t offset = layout->size;
    layout->size += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return offset;
}

static uint64_t block_scratch(uint64_t carry_columns)
{
    return BLOCK_BESTS + (carry_columns + SW_GPU_CARRY_SLACK) * SW_GPU_CARRY_BYTES;
}

static void size_scratch(sw_gpu_layout *layout, uint64_t budget, uint32_t multiprocessors)
{
    const uint32_t streams = SW_GPU_STREAMS * SW_GPU_WARP / layout->tile_lanes;
    const uint64_t least = block_scratch(streams * (SHORTEST_STREAM + SW_GPU_MARGIN));
    layout->blocks = (uint32_t)SW_MIN(multiprocessors, budget / least);
    const uint64_t columns = (budget / layout->blocks - block_scratch(0)) / SW_GPU_CARRY_BYTES;
    const uint32_t stride = (uint32_t)SW_MIN(columns / streams, LONGEST_STREAM) /
                            SW_GPU_COLUMN_STEP * SW_GPU_COLUMN_STEP;
    layout->carry_columns = streams * stride;
    layout->bundle_columns = SW_GPU_STREAMS * stride;
    layout->stream_columns = SW_MIN(stride - SW_GPU_MARGIN, USUAL_STREAM);
}

static void take_working_memory(sw_gpu_layout *layout)
{
    const uint64_t queries = layout->query_room;
    layout->rows = take(layout, (uint64_t)layout->row_room * ROW_BYTES);
    layout->queries = take(layout, queries * sizeof(sw_gpu_query));
    /* A chain is no emptier than its first query alone would leave whole tiles. */
    layout->lanes = take(layout, (layout->row_room / SW_GPU_LANE_ROWS + queries * SW_GPU_WARP) *
                                     sizeof(sw_gpu_lane));
    layout->chains = take(layout, queries * sizeof(sw_gpu_chain));
    layout->large_pairs = take(layout, layout->pair_room * sizeof(uint32_t));
    layout->bests = take(layout, (uint64_t)layout->blocks * BLOCK_BESTS);
    layout->carry =
        take(layout, layout->blocks * (block_scratch(layout->carry_columns) - BLOCK_BESTS));
    for (int i = 0; i < SW_GPU_FLIGHTS; i++) {
        layout->flight[i].bundles = take(layout, SW_GPU_LAUNCH_BUNDLES * sizeof(sw_gpu_bundle));
        layout->flight[i].floors = take(layout, queries * SW_GPU_LENGTH_CLASSES * sizeof(int16_t));
        layout->flight[i].pairs = take(layout, layout->pair_room * sizeof(sw_gpu_pair));
        layout->flight[i].counters = take(layout, sizeof(sw_gpu_counters));
    }
}

sw_gpu_layout sw_gpu_lay_out(uint64_t budget, uint32_t multiprocessors, uint32_t tile_lanes,
                             const sw_subjects *subjects)
{
    sw_gpu_layout layout = {.tile_lanes = tile_lanes};
    size_scratch(&layout, budget / 8 * 3, multiprocessors);
    layout.row_room = (uint32_t)(SW_MIN(budget / 16, 64 * MIB) / ROW_BYTES);
    layout.pair_room = SW_MIN(budget / 32, 32 * MIB) / sizeof(sw_gpu_pair);
    /* So a launch of one bundle always has room for its pairs. */
    layout.query_room = (uint32_t)(layout.pair_room / SW_GPU_BUNDLE_SUBJECTS);

    sw_gpu_layout trial = layout;
    take_working_memory(&trial);
    const uint64_t arena = budget - trial.size - (SW_GPU_FLIGHTS + 1) * ALIGNMENT;

    /* Bundles pad their subjects by a few per cent, and by a third at worst. */
    const uint64_t bytes = subjects->residues + subjects->sequences * sizeof(sw_gpu_subject);
    const uint64_t overhang = layout.bundle_columns * 2;
    const uint64_t whole = bytes + bytes / 2 + overhang;
    /* The slots give way to a database that can then stay. */
    const uint64_t usual = bytes + bytes / 8;
    const uint64_t slots = usual + arena / 8 + 4 * overhang <= arena ? arena - usual : arena;
    layout.slab_size = SW_MIN((slots / SW_GPU_FLIGHTS - overhang) / 3 * 2, 16 * MIB);
    layout.slot_size = SW_MIN(layout.slab_size + layout.slab_size / 2 + overhang, whole);
    layout.kept_size = SW_MIN(arena - SW_GPU_FLIGHTS * layout.slot_size, whole);
    layout.resident = layout.kept_size >= bytes + bytes / 16;

    take(&layout, layout.kept_size);
    for (int i = 0; i < SW_GPU_FLIGHTS; i++)
        layout.flight[i].slot = take(&layout, layout.slot_size);
    take_working_memory(&layout);
    return layout;
}
