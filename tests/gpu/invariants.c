/* What the scan takes for granted about bundles and chains. */
#include "format/seq/alphabet.h"
#include "tests/gpu/substitute.h"

static size_t skip(const uint8_t *bytes, size_t from, size_t to, uint8_t filler)
{
    REQUIRE(from <= to);
    for (size_t i = from; i < to; i++)
        REQUIRE(bytes[i] == filler);
    return to;
}

void check_bundle(const sw_gpu_launch *launch, const sw_gpu_bundle *bundle, bool in_twos)
{
    REQUIRE(bundle->per_stream >= 1 && bundle->per_stream <= SW_GPU_STREAM_SUBJECTS);
    REQUIRE(bundle->subjects >= 1 && bundle->subjects <= bundle->per_stream * SW_GPU_STREAMS);
    REQUIRE(bundle->stride % SW_GPU_COLUMN_STEP == 0 && bundle->offset % 16 == 0);
    const size_t streams = (bundle->subjects - 1) / bundle->per_stream + 1;
    REQUIRE((streams + (in_twos && streams % 2)) * bundle->stride <=
            launch->carry_columns / (SW_GPU_WARP / launch->tile_lanes));

    size_t at = bundle->subjects * sizeof(sw_gpu_subject), end = at + SW_GPU_MARGIN;
    const size_t read_ahead = 2, size = end + streams * bundle->stride + read_ahead;
    const sw_gpu_subject *subjects = on_device(launch->arena + bundle->offset, size);
    const uint8_t *bytes = (const uint8_t *)subjects;
    REQUIRE(sw_gpu_length_class(bundle->shortest) >= launch->first_class &&
            sw_gpu_length_class(bundle->longest) < launch->first_class + launch->class_count);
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
    REQUIRE(launch->block_columns % SW_GPU_COLUMN_STEP == 0 &&
            bundle->stride <= SW_GPU_COLUMN_BLOCKS * launch->block_columns);
}

static void check_row(const sw_gpu_launch *launch, uint32_t row)
{
    const size_t size = SW_GPU_ROW_SIZE * sizeof(int16_t);
    const int16_t *scores = on_device(launch->table + row * size, size);
    for (int letter = 0; letter < SW_GPU_LETTERS; letter++)
        REQUIRE((scores[letter] == SW_GPU_NEVER) == (row == 0 || letter >= SW_ALPHABET_SIZE));
}

static void walk_half(const sw_gpu_launch *launch, sw_gpu_chain chain, int half)
{
    const uint32_t count = chain.tiles * chain.lanes;
    const sw_gpu_lane *lanes =
        on_device(launch->lanes + chain.first_lane * sizeof *lanes, count * sizeof *lanes);
    bool inside = false; /* a window */
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t used = lanes[i].rows[half];
        const sw_gpu_second_window second = lanes[i].second[half];
        const sw_gpu_query *queries = on_device(launch->queries, sizeof *queries);
        REQUIRE((second.query > 0) == (second.rows > 0) && used + second.rows <= SW_GPU_LANE_ROWS);
        REQUIRE(second.query == 0 || (lanes[i].ends[half] && !queries[second.query - 1].is_whole &&
                                      !queries[lanes[i].queries[half] - 1].is_whole));
        REQUIRE(used == SW_GPU_LANE_ROWS || used == 0 || lanes[i].ends[half]);
        REQUIRE((lanes[i].keep >> 16 * half & 0xffff) == (inside ? 0xffff : 0));
        /* The carry enters a later tile unmasked. */
        REQUIRE(inside || used == 0 || i == 0 || i % chain.lanes > 0);
        for (uint32_t r = 0; r < SW_GPU_LANE_ROWS; r++) {
            const uint32_t place = sw_gpu_lane_row(&lanes[i], half, r), size = sizeof place;
            check_row(launch,
                      place ? *(uint32_t *)on_device(launch->rows + (place - 1ULL) * size, size)
                            : 0);
        }
        REQUIRE((lanes[i].queries[half] > 0) == (used > 0));
        REQUIRE(!inside || lanes[i].queries[half] == lanes[i - 1].queries[half]);
        inside = (inside || used > 0) && lanes[i].ends[half] == 0;
    }
    REQUIRE(!inside);
}

void check_chains(const sw_gpu_launch *launch)
{
    REQUIRE(launch->tile_lanes == SW_GPU_WARP || launch->tile_lanes == SW_GPU_WARP / 2);
    const sw_gpu_chain *chains = on_device(launch->chains, launch->chain_count * sizeof *chains);
    for (uint32_t i = 0; i < launch->chain_count; i++) {
        const sw_gpu_chain chain = chains[i];
        REQUIRE(chain.lanes > 0 && chain.lanes <= launch->tile_lanes);
        REQUIRE(launch->tile_lanes == SW_GPU_WARP || launch->tile_lanes % chain.lanes == 0);
        REQUIRE(chain.tiles == 1 || (chain.tiles > 1 && chain.lanes == launch->tile_lanes));
        walk_half(launch, chain, 0);
        walk_half(launch, chain, 1);
    }
}
