/* What the scan takes for granted about bundles and chains. */
#include "format/alphabet.h"
#include "tests/gpu/substitute.h"

static size_t skip(const uint8_t *bytes, size_t from, size_t to, uint8_t filler)
{
    REQUIRE(from <= to);
    for (size_t i = from; i < to; i++)
        REQUIRE(bytes[i] == filler);
    return to;
}

void check_bundle(const sw_gpu_launch *launch, const sw_gpu_bundle *bundle)
{
    REQUIRE(bundle->per_stream >= 1 && bundle->per_stream <= SW_GPU_STREAM_SUBJECTS);
    REQUIRE(bundle->subjects >= 1 && bundle->subjects <= bundle->per_stream * SW_GPU_STREAMS);
    REQUIRE(bundle->stride % SW_GPU_COLUMN_STEP == 0 && bundle->offset % 16 == 0);
    const size_t streams = (bundle->subjects - 1) / bundle->per_stream + 1;
    REQUIRE(streams * bundle->stride <= launch->carry_columns / (SW_GPU_WARP / launch->tile_lanes));

    size_t at = bundle->subjects * sizeof(sw_gpu_subject), end = at + SW_GPU_MARGIN;
    const size_t read_ahead = 2, size = end + streams * bundle->stride + read_ahead;
    const sw_gpu_subject *subjects = on_device(launch->arena + bundle->offset, size);
    const uint8_t *bytes = (const uint8_t *)subjects;
    uint32_t residues = 0;
    for (uint32_t i = 0; i < bundle->subjects; i++) {
        const uint32_t length = subjects[i].length;
        if (i % bundle->per_stream == 0) {
            at = skip(bytes, at, end, SW_GPU_PAD);
            end += bundle->stride;
        }
        REQUIRE(subjects[i].offset == at && at + length + length % 2 + 2 <= end - SW_GPU_MARGIN);
        REQUIRE(length >= bundle->shortest && length <= bundle->longest);
        for (uint32_t j = 0; j < length; j++)
            REQUIRE(bytes[at + j] < SW_ALPHABET_SIZE);
        at = skip(bytes, at + length, at + length + length % 2, SW_GPU_PAD);
        at = skip(bytes, at, at + 2, SW_GPU_SEPARATOR);
        residues += length;
    }
    skip(bytes, at, size, SW_GPU_PAD);
    REQUIRE(residues == bundle->residues);
}

static void check_rows(const sw_gpu_launch *launch, sw_gpu_query query, uint32_t lanes)
{
    const size_t size = SW_GPU_ROW_SIZE * sizeof(int16_t), count = lanes * SW_GPU_LANE_ROWS;
    const int16_t *rows = on_device(launch->rows + query.first_row * size, count * size);
    for (size_t row = 0; row < count; row++)
        for (int letter = 0; letter < SW_GPU_LETTERS; letter++)
            REQUIRE((rows[row * SW_GPU_ROW_SIZE + letter] == SW_GPU_NEVER) ==
                    (row >= query.length || letter >= SW_ALPHABET_SIZE));
}

typedef struct {
    uint32_t count;
    uint64_t sum_of_squares; /* of their numbers from 1 */
} tally;

static void walk_tape(const sw_gpu_launch *launch, sw_gpu_chain chain, int half, tally *ended)
{
    const uint32_t count = chain.tiles * chain.lanes;
    const sw_gpu_lane *lanes =
        on_device(launch->lanes + chain.first_lane * sizeof *lanes, count * sizeof *lanes);
    uint32_t run = 0; /* lanes of the query in progress */
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = lanes[i].row[half], number = lanes[i].ends[half];
        REQUIRE((lanes[i].keep >> 16 * half & 0xffff) == (run > 0 ? 0xffff : 0));
        if (run > 0)
            REQUIRE(row == lanes[i - 1].row[half] + SW_GPU_LANE_ROWS);
        else /* the carry enters a later tile unmasked */
            REQUIRE(row == 0 || i == 0 || i % chain.lanes > 0);
        run += row > 0;
        if (number == 0)
            continue;
        const sw_gpu_query *query =
            on_device(launch->queries + (number - 1) * sizeof *query, sizeof *query);
        REQUIRE(run == (query->length - 1) / SW_GPU_LANE_ROWS + 1);
        REQUIRE(query->first_row == lanes[i + 1 - run].row[half]);
        check_rows(launch, *query, run);
        ended->count++;
        ended->sum_of_squares += (uint64_t)number * number;
        run = 0;
    }
    REQUIRE(run == 0);
}

uint32_t check_chains(const sw_gpu_launch *launch)
{
    REQUIRE(launch->tile_lanes == SW_GPU_WARP || launch->tile_lanes == SW_GPU_WARP / 2);
    check_rows(launch, (sw_gpu_query){0, 0}, 1);
    const sw_gpu_chain *chains = on_device(launch->chains, launch->chain_count * sizeof *chains);
    tally ended = {0};
    for (uint32_t i = 0; i < launch->chain_count; i++) {
        const sw_gpu_chain chain = chains[i];
        REQUIRE(chain.lanes >= SW_GPU_FEWEST_LANES && launch->tile_lanes % chain.lanes == 0);
        REQUIRE(chain.tiles == 1 || (chain.tiles > 1 && chain.lanes == launch->tile_lanes));
        walk_tape(launch, chain, 0, &ended);
        walk_tape(launch, chain, 1, &ended);
    }
    /* Each query ends once. */
    const uint64_t n = ended.count;
    REQUIRE(n > 0 && ended.sum_of_squares == n * (n + 1) * (2 * n + 1) / 6);
    return ended.count;
}
