/* The kernels in plain C. Where a real one promises only a range, its model gives the worst. */
#include <stdlib.h>
#include <string.h>

#include "format/base/buffer.h"
#include "format/seq/alphabet.h"
#include "kernels/aligner.h"
#include "tests/gpu/rows.h"
#include "tests/gpu/substitute.h"

static sw_error error;

static void arrange_bundle(const sw_gpu_launch *launch, const sw_gpu_bundle *bundle)
{
    const size_t count = bundle->subjects;
    const size_t size = sw_gpu_stream_start(bundle, sw_gpu_streams(bundle)) + SW_GPU_READ_AHEAD;
    uint8_t *bytes = memset(on_device(launch->arena + bundle->offset, size), SW_GPU_PAD, size);
    const uint64_t *positions =
        on_device(launch->arena + bundle->batch + bundle->positions, count * 8);
    const uint32_t *lengths = on_device(launch->arena + bundle->batch + bundle->lengths, count * 4);
    const uint32_t *offsets = on_device(launch->arena + bundle->batch + bundle->offsets, count * 4);
    for (uint32_t i = 0, at = 0; i < count; i++) {
        if (i % bundle->per_stream == 0)
            at = sw_gpu_stream_start(bundle, i / bundle->per_stream);
        const uint32_t stream = i / bundle->per_stream;
        const uint32_t row =
            sw_gpu_dealt(bundle, sw_gpu_streams(bundle), stream, i % bundle->per_stream);
        REQUIRE(row < count);
        REQUIRE(at + sw_gpu_columns(lengths[row]) + SW_GPU_MARGIN <=
                sw_gpu_stream_start(bundle, stream + 1));
        ((sw_gpu_subject *)bytes)[i] = (sw_gpu_subject){positions[row], lengths[row], at};
        const size_t bits = (size_t)lengths[row] * bundle->width;
        const uint8_t *packed =
            on_device(launch->arena + bundle->batch + offsets[row], (bits + 7) / 8);
        for (size_t j = 0, bit = 0; j < lengths[row]; j++, bit += bundle->width) {
            const unsigned two = packed[bit / 8] | (unsigned)packed[(bit + bundle->width - 1) / 8]
                                                       << 8;
            bytes[at + j] = (uint8_t)(two >> bit % 8 & ((1u << bundle->width) - 1));
        }
        at += sw_gpu_columns(lengths[row]);
        memset(bytes + at - 2, SW_GPU_SEPARATOR, 2);
    }
}

double model_arrange(const struct CUfunc_st *kernel, const sw_gpu_launch *launch, unsigned blocks)
{
    (void)kernel;
    const sw_gpu_bundle *bundles = on_device(launch->bundles, blocks * sizeof *bundles);
    for (unsigned i = 0; i < blocks; i++)
        arrange_bundle(launch, &bundles[i]);
    return 0;
}

/* Scores subjects against rows of the launch's table. Start from {0}. */
typedef struct {
    sw_aligner *aligner;
    sw_profile profile;
    sw_buffer table;
} scorer;

static void close_scorer(scorer *s)
{
    sw_aligner_free(s->aligner);
    sw_buffer_free(&s->table);
}

static void add_rows(scorer *s, const sw_gpu_launch *launch, uint32_t first, size_t count)
{
    const uint32_t *rows = on_device(launch->rows + first * sizeof *rows, count * sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        sw_score_row row = {0};
        memcpy(&row, on_device(launch->table + rows[i] * sizeof row, sizeof row),
               SW_ALPHABET_SIZE * sizeof(int16_t));
        REQUIRE(sw_buffer_append(&s->table, &row, sizeof row, &error) == SW_OK);
    }
}

/* Make a profile of the rows that were added. */
static void use_rows(scorer *s, const sw_gpu_launch *launch)
{
    const sw_isa *isa;
    REQUIRE(s->aligner || (sw_isa_choose(NULL, &isa, &error) == SW_OK &&
                           sw_aligner_new(isa, &s->aligner, &error) == SW_OK));
    const uint32_t length = (uint32_t)(s->table.size / sizeof(sw_score_row));
    s->profile = (sw_profile){NULL,
                              length,
                              (const sw_score_row *)s->table.data,
                              length,
                              .gap_open = launch->gap_open,
                              .gap_extend = launch->gap_extend};
    for (size_t i = 0; i < s->table.size / sizeof(int16_t); i++) {
        s->profile.lowest = SW_MIN(s->profile.lowest, ((const int16_t *)s->table.data)[i]);
        s->profile.highest = SW_MAX(s->profile.highest, ((const int16_t *)s->table.data)[i]);
    }
    REQUIRE(!launch->scores_fit_bytes ||
            (s->profile.lowest >= INT8_MIN && s->profile.highest <= INT8_MAX));
    s->table.size = 0;
    sw_aligner_set_query(s->aligner, &s->profile);
}

static int32_t exact_score(scorer *s, const sw_gpu_launch *launch, const sw_gpu_pair *pair)
{
    int32_t score;
    const uint8_t *residues = on_device(launch->arena + pair->residues, pair->length);
    REQUIRE(sw_aligner_score(s->aligner, residues, pair->length, &score, &error) == SW_OK);
    return score;
}

static int32_t slack_of(const struct CUfunc_st *kernel, const sw_gpu_launch *launch)
{
    return kernel->slack * launch->gap_extend;
}

static int32_t scan_score(scorer *s, const struct CUfunc_st *kernel, const sw_gpu_launch *launch,
                          const sw_gpu_pair *pair)
{
    int32_t score = exact_score(s, launch, pair);
    REQUIRE(kernel->highest_score > INT8_MAX || s->profile.highest <= SW_GPU_BYTE_HIGHEST);
    if (score > kernel->highest_score)
        score = kernel->highest_score - s->profile.highest + 1;
    if (kernel->scan != SW_GPU_EXACT)
        score += pair->position % 4 ? -slack_of(kernel, launch) : 2;
    return SW_MAX(score, 0);
}

static const sw_gpu_query *query_at(const sw_gpu_launch *launch, uint32_t index)
{
    return on_device(launch->queries + index * sizeof(sw_gpu_query), sizeof(sw_gpu_query));
}

/* With no lanes, a pair that falls short of its real floor is rescored as 0. The host reads those
 * of a long query, which gets the fewest. */
static void find_lanes(scorer *s, const sw_gpu_launch *launch, const sw_gpu_query *query,
                       int32_t floor, uint32_t first_lane, sw_gpu_pair *pair)
{
    sw_range rows = {0, query->length - first_lane * SW_GPU_LANE_ROWS};
    if (query->is_whole && exact_score(s, launch, pair) < floor)
        return;
    const bool is_long = pair->length >= SW_ENDS_PAY_FROM;
    if (query->is_whole && (is_long || query->length >= SW_ENDS_PAY_FROM)) {
        const uint8_t *residues = on_device(launch->arena + pair->residues, pair->length);
        bool *columns = calloc(pair->length, sizeof *columns);
        REQUIRE(columns && rows_reaching(&s->profile, (sw_sequence){residues, pair->length}, floor,
                                         &rows, columns));
        /* The last lane of a tile is furthest behind. */
        for (uint32_t j = 0; is_long && j < pair->length; j++)
            pair->column_blocks |= (uint32_t)columns[j]
                                   << (j + SW_GPU_MARGIN - 2) / launch->block_columns;
        free(columns);
    }
    pair->first_lane = (uint16_t)(first_lane + rows.start / SW_GPU_LANE_ROWS);
    pair->end_lane = (uint16_t)(first_lane + (rows.end + SW_GPU_LANE_ROWS - 1) / SW_GPU_LANE_ROWS);
    const uint32_t lanes = (query->length - 1) / SW_GPU_LANE_ROWS + 1;
    if (pair->score >= launch->wraps_from)
        pair->end_lane = (uint16_t)SW_MIN(
            pair->end_lane + sw_gpu_reach(pair->length, launch->rows_a_residue), lanes);
}

static void scan_bundle(scorer *s, const struct CUfunc_st *kernel, const sw_gpu_launch *launch,
                        const sw_gpu_bundle *bundle, uint32_t index, uint32_t first_lane)
{
    const size_t floors_size = launch->class_count * sizeof(int16_t);
    const int16_t *floors = on_device(launch->floors + index * floors_size, floors_size);
    const sw_gpu_query *query = query_at(launch, index);
    const sw_gpu_subject *subjects = on_device(launch->arena + bundle->offset, sizeof *subjects);
    sw_gpu_counters *counters = on_device(launch->counters, sizeof *counters);
    sw_gpu_pair *pairs = on_device(launch->pairs, launch->pair_room * sizeof *pairs);
    for (uint32_t i = 0; i < bundle->subjects; i++) {
        sw_gpu_pair pair = {.position = subjects[i].position,
                            .residues = (uint32_t)(bundle->offset + subjects[i].offset),
                            .length = subjects[i].length,
                            .query = (uint16_t)index};
        pair.score = scan_score(s, kernel, launch, &pair);
        const int32_t floor =
            SW_MAX(sw_gpu_floor(floors[sw_gpu_length_class(pair.length) - launch->first_class],
                                pair.position, launch->wraps_from),
                   0);
        if (pair.score < floor || counters->pairs++ >= launch->pair_room)
            continue;
        find_lanes(s, launch, query, floor == 0 ? floor : floor + slack_of(kernel, launch),
                   first_lane, &pair);
        if (pair.score >= launch->trusted_below || !query->is_whole) {
            pair.score = SW_GPU_UNSCORED;
            counters->unscored_cells += (uint64_t)query->length * pair.length;
        }
        pairs[counters->pairs - 1] = pair;
    }
}

static uint32_t longest_of(const sw_gpu_launch *launch, const sw_gpu_bundle *bundles)
{
    uint32_t longest = 0;
    for (uint32_t i = 0; i < launch->bundle_count; i++)
        longest = SW_MAX(longest, bundles[i].longest);
    return longest;
}

/* A card lists pairs in no order, so this does not take the natural one. */
static double scan_chain(scorer *s, const struct CUfunc_st *kernel, const sw_gpu_launch *launch,
                         const sw_gpu_chain *chain, const sw_gpu_bundle *bundles)
{
    const uint32_t count = chain->tiles * chain->lanes;
    const sw_gpu_lane *lanes =
        on_device(launch->lanes + chain->first_lane * sizeof *lanes, count * sizeof *lanes);
    const uint32_t skipped = chain->lanes * sw_gpu_skipped_tiles(chain, longest_of(launch, bundles),
                                                                 launch->rows_a_residue);
    double cells = 0;
    for (int half = 0; half < 2; half++) {
        uint32_t first_lane = skipped;
        for (const sw_gpu_lane *lane = lanes + skipped; lane < lanes + count; lane++) {
            const sw_gpu_second_window second = lane->second[half];
            add_rows(s, launch, lane->first_row[half], lane->rows[half]);
            add_rows(s, launch, second.first_row, second.rows);
            if (!lane->ends[half])
                continue;
            use_rows(s, launch);
            for (uint32_t i = launch->bundle_count; i-- > 0;) {
                if (bundles[i].longest < chain->shortest || bundles[i].shortest > chain->longest)
                    continue;
                scan_bundle(s, kernel, launch, &bundles[i], lane->queries[half] - 1, first_lane);
                if (second.query)
                    scan_bundle(s, kernel, launch, &bundles[i], second.query - 1U, 0);
                cells += (double)s->profile.length * bundles[i].residues;
            }
            first_lane = 0;
        }
    }
    return cells;
}

/* Spoil both ends of an array that a kernel writes, in case it overlaps another. */
static void scribble(uint64_t address, size_t size)
{
    uint8_t *bytes = on_device(address, size);
    const size_t reach = SW_MIN(size, 4096);
    memset(bytes, POISON, reach);
    memset(bytes + size - reach, POISON, reach);
}

double model_scan(const struct CUfunc_st *kernel, const sw_gpu_launch *launch, unsigned blocks)
{
    scribble(launch->pairs, launch->pair_room * sizeof(sw_gpu_pair));
    scribble(launch->large_pairs, launch->pair_room * sizeof(uint32_t));
    scribble(launch->bests, sizeof(uint32_t[SW_GPU_SCAN_THREADS][SW_GPU_STREAM_SUBJECTS]) * blocks);
    scribble(launch->carry,
             (size_t)blocks * (launch->carry_columns + SW_GPU_CARRY_SLACK) * SW_GPU_CARRY_BYTES);
    static const sw_gpu_counters zero;
    REQUIRE(memcmp(on_device(launch->counters, sizeof zero), &zero, sizeof zero) == 0);

    REQUIRE(kernel->gap_open + kernel->gap_extend == 0 ||
            (launch->gap_open == kernel->gap_open && launch->gap_extend == kernel->gap_extend));
    const int32_t open = launch->gap_open + (kernel->scan == SW_GPU_EXACT ? launch->gap_extend : 0);
    const int32_t extend = launch->gap_extend * (kernel->scan == SW_GPU_EXACT ? 1 : 2);
    REQUIRE(launch->scan_open == -SW_MIN(open, INT16_MAX));
    REQUIRE(launch->scan_extend == -SW_MIN(extend, INT16_MAX));

    const sw_gpu_bundle *bundles =
        on_device(launch->bundles, launch->bundle_count * sizeof *bundles);
    REQUIRE(launch->bundle_count > 0);
    for (uint32_t i = 0; i < launch->bundle_count; i++)
        check_bundle(launch, &bundles[i], kernel->scan == SW_GPU_COARSE);
    check_chains(launch);
    const sw_gpu_chain *chains = on_device(launch->chains, launch->chain_count * sizeof *chains);
    scorer s = {0};
    double cells = 0;
    for (uint32_t i = 0; i < launch->chain_count; i++)
        cells += scan_chain(&s, kernel, launch, &chains[i], bundles);
    close_scorer(&s);
    return cells;
}

static bool left_to_the_host(const sw_gpu_launch *launch, uint64_t rows, uint32_t columns)
{
    const uint32_t carry = launch->carry_columns / SW_GPU_STREAMS * SW_GPU_RESCORE_WARPS;
    return rows * columns > launch->most_pair_cells ||
           (rows > SW_GPU_RESCORE_LANE_ROWS * SW_GPU_WARP && columns > carry);
}

double model_rescore(const struct CUfunc_st *kernel, const sw_gpu_launch *launch, unsigned blocks)
{
    (void)kernel;
    scribble(launch->carry, (size_t)blocks * SW_GPU_RESCORE_WARPS *
                                (launch->carry_columns / SW_GPU_STREAMS) * SW_GPU_CARRY_BYTES);
    const sw_gpu_counters *counters = on_device(launch->counters, sizeof *counters);
    if (counters->pairs > launch->pair_room ||
        counters->unscored_cells > launch->most_unscored_cells)
        return 0;
    sw_gpu_pair *pairs = on_device(launch->pairs, counters->pairs * sizeof *pairs);
    scorer s = {0};
    const sw_gpu_query *loaded = NULL;
    for (size_t i = 0; i < counters->pairs; i++) {
        const sw_gpu_query *query = query_at(launch, pairs[i].query);
        if (pairs[i].score != SW_GPU_UNSCORED ||
            left_to_the_host(launch, query->length, pairs[i].length))
            continue;
        if (query != loaded) {
            add_rows(&s, launch, query->first_row, query->length);
            use_rows(&s, launch);
            loaded = query;
        }
        pairs[i].score = pairs[i].end_lane ? exact_score(&s, launch, &pairs[i]) : 0;
    }
    close_scorer(&s);
    return 0;
}
