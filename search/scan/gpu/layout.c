/* Divides a memory budget among the queries, the kernels' scratch, the results and the database. */
#include "search/scan/gpu/layout.h"

enum {
    MIB = 1 << 20,
    ALIGNMENT = 256,
    ROW_BYTES = SW_GPU_ROW_SIZE * sizeof(int16_t),
    BLOCK_BESTS = SW_GPU_SCAN_THREADS * SW_GPU_STREAM_SUBJECTS * sizeof(uint32_t),
    /* A longer stream spends less on filling the wavefront; a shorter one balances better. */
    SHORTEST_STREAM = 1024,
    USUAL_STREAM = 6144,
    LONGEST_STREAM = 16384,
    LONGEST_FOR_SEGMENTS = 1 << 18,
    FOR_OVERLONG_SEGMENTS = 1 << 16, /* a bundle then has few, and takes a block long */
    ROWS_A_TABLE_ROW = 8, /* only a position-specific profile has a row of the table for each */
    INBOX_SHARES = 4,     /* it takes one, and the transient bundles made from it three */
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

/* The segments of a chromosome are all long, so each of a bundle's streams must hold one. */
static uint32_t longest_stream(const sw_subjects *subjects)
{
    if (!subjects->segments || subjects->batch_count == 0)
        return LONGEST_STREAM;
    const uint32_t wanted = subjects->batches->info.longest + SHORTEST_STREAM;
    return wanted > LONGEST_FOR_SEGMENTS ? FOR_OVERLONG_SEGMENTS : SW_MAX(wanted, LONGEST_STREAM);
}

static void size_scratch(sw_gpu_layout *layout, uint64_t budget, uint32_t multiprocessors,
                         uint32_t longest)
{
    const uint32_t streams = layout->block_streams;
    const uint64_t least = block_scratch(streams * (SHORTEST_STREAM + SW_GPU_MARGIN));
    layout->blocks = (uint32_t)SW_MIN(multiprocessors, budget / least);
    const uint64_t columns = (budget / layout->blocks - block_scratch(0)) / SW_GPU_CARRY_BYTES;
    const uint32_t stride =
        (uint32_t)SW_MIN(columns / streams, longest) / SW_GPU_COLUMN_STEP * SW_GPU_COLUMN_STEP;
    layout->longest_stream = (uint32_t)SW_MIN(columns / streams, LONGEST_FOR_SEGMENTS);
    layout->carry_columns = streams * stride;
    layout->bundle_columns = SW_GPU_STREAMS * stride;
    layout->stream_columns = SW_MIN(stride - SW_GPU_MARGIN, USUAL_STREAM);
}

static void take_working_memory(sw_gpu_layout *layout)
{
    const uint64_t queries = layout->query_room, rows = layout->row_room;
    const uint64_t bundles = layout->bundle_room * sizeof(sw_gpu_bundle);
    layout->arrivals = take(layout, bundles);
    layout->table = take(layout, (uint64_t)layout->table_room * ROW_BYTES);
    layout->rows = take(layout, rows * sizeof(uint32_t));
    layout->queries = take(layout, queries * sizeof(sw_gpu_query));
    /* No chain has more empty lanes than its first query alone would leave in whole tiles. */
    layout->lanes =
        take(layout, (rows / SW_GPU_LANE_ROWS + queries * SW_GPU_WARP) * sizeof(sw_gpu_lane));
    layout->chains = take(layout, queries * sizeof(sw_gpu_chain));
    layout->large_pairs = take(layout, layout->pair_room * sizeof(uint32_t));
    layout->bests = take(layout, (uint64_t)layout->blocks * BLOCK_BESTS);
    layout->carry =
        take(layout, layout->blocks * (block_scratch(layout->carry_columns) - BLOCK_BESTS));
    for (int i = 0; i < SW_GPU_SETS; i++) {
        layout->set[i].bundles = take(layout, bundles);
        layout->set[i].floors = take(layout, queries * SW_GPU_LENGTH_CLASSES * sizeof(int16_t));
        layout->set[i].pairs = take(layout, layout->pair_room * sizeof(sw_gpu_pair));
        layout->set[i].counters = take(layout, sizeof(sw_gpu_counters));
    }
}

sw_gpu_layout sw_gpu_lay_out(uint64_t budget, uint32_t multiprocessors, uint32_t tile_lanes,
                             const sw_subjects *subjects)
{
    sw_gpu_layout layout = {.tile_lanes = tile_lanes,
                            .block_streams = SW_GPU_SCAN_THREADS / tile_lanes};
    size_scratch(&layout, budget / 8 * 3, multiprocessors, longest_stream(subjects));
    layout.table_room = (uint32_t)(SW_MIN(budget / 16, 256 * MIB) / ROW_BYTES);
    layout.row_room = ROWS_A_TABLE_ROW * layout.table_room;
    layout.bundle_room = (uint32_t)(SW_MIN(budget / 256, 2 * MIB) / sizeof(sw_gpu_bundle));
    layout.pair_room = (uint32_t)(SW_MIN(budget / 32, 64 * MIB) / sizeof(sw_gpu_pair));
    /* So a launch of one bundle always has room for its pairs. */
    layout.query_room = layout.pair_room / SW_GPU_BUNDLE_SUBJECTS;

    sw_gpu_layout trial = layout;
    take_working_memory(&trial);
    const uint64_t arena = budget - trial.size - (SW_GPU_SETS + 2) * ALIGNMENT;

    const uint64_t bytes = subjects->residues + subjects->sequences * sizeof(sw_gpu_subject);
    const uint64_t usual = bytes + bytes / 8 + layout.bundle_columns;
    layout.resident = usual + arena / 8 <= arena;
    const uint64_t shares = layout.resident ? arena - usual : arena;
    /* A launch needs many bundles, and one of long segments takes megabytes. */
    const uint64_t part = subjects->segments ? bytes + bytes / 8 : bytes / 4;
    /* A lone query scans 256 MiB in 10 ms, of which the end of the launch wastes a tenth. */
    const uint64_t most = SW_MIN(SW_MAX(arena / 32, 256 * MIB), 1024 * MIB);
    const uint64_t ample = SW_MIN(SW_MAX(part, SW_MIN(bytes + MIB, 32 * MIB)), most);
    layout.inbox_size = SW_MIN(shares / INBOX_SHARES, ample) / ALIGNMENT * ALIGNMENT;
    layout.kept_size = SW_MIN(arena - INBOX_SHARES * layout.inbox_size, usual + usual / 8);

    take(&layout, layout.kept_size);
    for (int i = 0; i < SW_GPU_SETS; i++)
        layout.set[i].transient = take(&layout, sw_gpu_arranged_size(layout.inbox_size));
    layout.inbox = take(&layout, layout.inbox_size);
    take_working_memory(&layout);
    return layout;
}
