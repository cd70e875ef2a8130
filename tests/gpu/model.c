/* The kernels in plain C. Where a real one promises only a range, its model gives the worst. */
#include <stdlib.h>
#include <string.h>

#include "format/alphabet.h"
#include "kernels/aligner.h"
#include "tests/gpu/substitute.h"

typedef struct {
    const sw_gpu_launch *launch;
    sw_aligner *aligner;
    uint32_t query; /* that the profile was made from */
    sw_profile profile;
    sw_score_row table[SW_MAX_SCORE_ROWS];
} scorer;

static sw_error error;

static void open_scorer(scorer *s, const sw_gpu_launch *launch)
{
    const sw_isa *isa;
    *s = (scorer){.launch = launch, .query = UINT32_MAX};
    REQUIRE(sw_isa_choose(NULL, &isa, &error) == SW_OK);
    REQUIRE(sw_aligner_new(isa, &s->aligner, &error) == SW_OK);
}

static void close_scorer(scorer *s)
{
    sw_aligner_free(s->aligner);
    free((void *)s->profile.rows);
}

static uint8_t table_row(scorer *s, const int16_t *scores)
{
    sw_score_row row = {0};
    memcpy(&row, scores, SW_ALPHABET_SIZE * sizeof *scores);
    for (uint32_t i = 0; i < s->profile.table_rows; i++)
        if (memcmp(&row, &s->table[i], sizeof row) == 0)
            return (uint8_t)i;
    for (int letter = 0; letter < SW_ALPHABET_SIZE; letter++) {
        s->profile.lowest = SW_MIN(s->profile.lowest, scores[letter]);
        s->profile.highest = SW_MAX(s->profile.highest, scores[letter]);
    }
    REQUIRE(s->profile.table_rows < SW_MAX_SCORE_ROWS);
    s->table[s->profile.table_rows] = row;
    return (uint8_t)s->profile.table_rows++;
}

static void load_query(scorer *s, uint32_t index)
{
    if (s->query == index)
        return;
    const sw_gpu_launch *launch = s->launch;
    const sw_gpu_query *query = on_device(launch->queries + index * sizeof *query, sizeof *query);
    const size_t size = SW_GPU_ROW_SIZE * sizeof(int16_t);
    const int16_t *scores = on_device(launch->rows + query->first_row * size, query->length * size);
    uint8_t *rows = realloc((void *)s->profile.rows, query->length);
    REQUIRE(rows);
    s->query = index;
    s->profile = (sw_profile){rows, query->length, s->table, .gap_open = launch->gap_open,
                              .gap_extend = launch->gap_extend};
    for (size_t i = 0; i < query->length; i++)
        rows[i] = table_row(s, scores + i * SW_GPU_ROW_SIZE);
    sw_aligner_set_query(s->aligner, &s->profile);
}

static int32_t exact_score(scorer *s, const sw_gpu_pair *pair)
{
    int32_t score;
    load_query(s, pair->query);
    const uint8_t *residues = on_device(s->launch->arena + pair->residues, pair->length);
    REQUIRE(sw_aligner_score(s->aligner, residues, pair->length, &score, &error) == SW_OK);
    return score;
}

static int32_t scan_score(scorer *s, const struct CUfunc_st *kernel, const sw_gpu_pair *pair)
{
    int32_t score = exact_score(s, pair);
    if (score > kernel->highest_score)
        score = kernel->highest_score - s->profile.highest + 1;
    if (!kernel->exact)
        score += pair->position % 4 ? -SW_GPU_BOUND_SLACK * s->launch->gap_extend : 2;
    return SW_MAX(score, 0);
}

static void scan_bundle(scorer *s, const struct CUfunc_st *kernel, const sw_gpu_bundle *bundle,
                        uint32_t query)
{
    const sw_gpu_launch *launch = s->launch;
    const size_t floors_size = SW_GPU_LENGTH_CLASSES * sizeof(int16_t);
    const int16_t *floors = on_device(launch->floors + query * floors_size, floors_size);
    const sw_gpu_subject *subjects = on_device(launch->arena + bundle->offset, sizeof *subjects);
    sw_gpu_counters *counters = on_device(launch->counters, sizeof *counters);
    sw_gpu_pair *pairs = on_device(launch->pairs, launch->pair_room * sizeof *pairs);
    for (uint32_t i = 0; i < bundle->subjects; i++) {
        sw_gpu_pair pair = {.position = subjects[i].position,
                            .residues = bundle->offset + subjects[i].offset,
                            .length = subjects[i].length,
                            .query = query};
        pair.score = scan_score(s, kernel, &pair);
        if (pair.score < floors[sw_gpu_length_class(pair.length)] ||
            counters->pairs++ >= launch->pair_room)
            continue;
        if (pair.score >= launch->trusted_below) {
            pair.score = SW_GPU_UNSCORED;
            counters->unscored_cells += (uint64_t)s->profile.length * pair.length;
        }
        pairs[counters->pairs - 1] = pair;
    }
}

/* Spoil both ends of an array that a kernel writes, in case it overlaps another. */
static void scribble(uint64_t address, size_t size)
{
    uint8_t *bytes = on_device(address, size);
    const size_t reach = SW_MIN(size, 4096);
    memset(bytes, POISON, reach);
    memset(bytes + size - reach, POISON, reach);
}

void model_scan(const struct CUfunc_st *kernel, const sw_gpu_launch *launch, unsigned blocks)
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
    const int32_t open = launch->gap_open + (kernel->exact ? launch->gap_extend : 0);
    const int32_t extend = launch->gap_extend * (kernel->exact ? 1 : 2);
    REQUIRE(launch->scan_open == -SW_MIN(open, INT16_MAX));
    REQUIRE(launch->scan_extend == -SW_MIN(extend, INT16_MAX));

    const sw_gpu_bundle *bundles =
        on_device(launch->bundles, launch->bundle_count * sizeof *bundles);
    REQUIRE(launch->bundle_count > 0);
    for (uint32_t i = 0; i < launch->bundle_count; i++)
        check_bundle(launch, &bundles[i]);
    scorer s;
    open_scorer(&s, launch);
    /* A card lists pairs in no order, so this does not take the natural one. */
    for (uint32_t query = check_chains(launch); query-- > 0;)
        for (uint32_t i = launch->bundle_count; i-- > 0;)
            scan_bundle(&s, kernel, &bundles[i], query);
    close_scorer(&s);
}

static bool left_to_the_host(const sw_gpu_launch *launch, uint64_t rows, uint32_t columns)
{
    const uint32_t carry = launch->carry_columns / SW_GPU_STREAMS * SW_GPU_RESCORE_WARPS;
    return rows * columns > launch->most_pair_cells ||
           (rows > SW_GPU_RESCORE_LANE_ROWS * SW_GPU_WARP && columns > carry);
}

void model_rescore(const struct CUfunc_st *kernel, const sw_gpu_launch *launch, unsigned blocks)
{
    (void)kernel;
    scribble(launch->carry, (size_t)blocks * SW_GPU_RESCORE_WARPS *
                                (launch->carry_columns / SW_GPU_STREAMS) * SW_GPU_CARRY_BYTES);
    const sw_gpu_counters *counters = on_device(launch->counters, sizeof *counters);
    if (counters->pairs > launch->pair_room ||
        counters->unscored_cells > launch->most_unscored_cells)
        return;
    sw_gpu_pair *pairs = on_device(launch->pairs, counters->pairs * sizeof *pairs);
    scorer s;
    open_scorer(&s, launch);
    for (size_t i = 0; i < counters->pairs; i++) {
        if (pairs[i].score != SW_GPU_UNSCORED)
            continue;
        load_query(&s, pairs[i].query);
        if (!left_to_the_host(launch, s.profile.length, pairs[i].length))
            pairs[i].score = exact_score(&s, &pairs[i]);
    }
    close_scorer(&s);
}
