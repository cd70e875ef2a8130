/* Cases for the trace kernel: the scores and alignments of given pairs must be the reference's. */
#pragma once

#include "kernels/path_words.h"
#include "search/scan/gpu/layout.h"
#include "search/scan/pairs.h"
#include "tests/gpu/trial.h"

/* Each query with each subject, the odd ones by position. */
static inline sw_given_pairs all_pairs(bool by_position)
{
    sw_given_pairs pairs = {0};
    for (size_t query = 0; query < world.query_count; query++)
        for (size_t i = 0; i < subject_count(); i++) {
            const int32_t best = wanted_for(query)[i];
            const sw_given_pair pair = {
                &world.queries[query], by_position && i % 2 ? NULL : subject_at(i).residues,    i,
                subject_at(i).length,  best / 2 + random_between(&world.seed, 1, best / 2 + 2), -1};
            CHECK_OK(sw_array_push(&pairs, &check_error, pair));
        }
    return pairs;
}

static inline void check_scores(sw_engine *engine)
{
    sw_given_pairs pairs = all_pairs(true);
    CHECK_OK(engine->score_pairs(engine, pairs.items, pairs.count, &check_error));
    for (size_t i = 0; i < pairs.count; i++)
        CHECK_EQUAL(pairs.items[i].score, world.wanted[i]);
    sw_array_free(&pairs);
}

/* Returns how many alignments there are. */
static inline size_t check_words(const sw_given_pair *pair, bool wants_all, const uint32_t *words)
{
    const uint32_t rows = pair->profile->length;
    bool *used = calloc(rows, pair->length);
    uint8_t *steps = malloc(rows + pair->length);
    CHECK(used && steps);
    sw_buffer own_steps = {0};
    size_t count = 0;
    for (bool more = true; more; count++) {
        int32_t score;
        sw_path wanted, found;
        CHECK_OK(sw_reference_align(pair->profile, pair->residues, pair->length, used, steps,
                                    &score, &wanted, &check_error));
        if (score < pair->least)
            break;
        CHECK_EQUAL(*words, score);
        CHECK_OK(sw_path_read(&words, &own_steps, &found, &check_error));
        check_equal_paths(&found, &wanted);
        const sw_path whole = {.query_end = rows, .subject_end = pair->length};
        more = wants_all && !sw_path_lies_within(&whole, &found, 1);
    }
    CHECK_EQUAL(*words, 0);
    sw_buffer_free(&own_steps);
    free(steps);
    free(used);
    return count;
}

typedef struct {
    size_t pairs, traced, with_several;
} trace_counts;

static inline trace_counts check_traces(sw_engine *engine)
{
    sw_given_pairs pairs = all_pairs(false);
    sw_pair_paths *paths = calloc(pairs.count, sizeof *paths);
    CHECK(paths);
    for (size_t i = 0; i < pairs.count; i++)
        paths[i] = (sw_pair_paths){random_below(&world.seed, 2), SW_NOT_TRACED};
    sw_path_words words = {0};
    const sw_trace_request request = {pairs.items, pairs.count, paths, .words = &words};
    CHECK_OK(engine->trace_pairs(engine, &request, &check_error));
    trace_counts counts = {.pairs = pairs.count};
    for (size_t i = 0; i < pairs.count; i++) {
        if (paths[i].first_word == SW_NOT_TRACED)
            continue;
        CHECK_EQUAL(pairs.items[i].score, world.wanted[i]);
        counts.traced++;
        counts.with_several +=
            check_words(&pairs.items[i], paths[i].wants_all, words.items + paths[i].first_word) > 1;
    }
    free(paths);
    sw_array_free(&words);
    sw_array_free(&pairs);
    return counts;
}

/* Finish the world, check it and clear it. */
static inline trace_counts try_pairs(trial how)
{
    finish_world(how.batch_size);
    stop_after = UINT64_MAX;
    sw_engine *engine = open_gpu(how, false);
    if (real_card)
        check_scores(engine);
    CHECK(setenv("SW_GPU_PAIRS", "all", 1) == 0);
    check_scores(engine);
    const trace_counts counts = check_traces(engine);
    CHECK(unsetenv("SW_GPU_PAIRS") == 0);
    CHECK(how.memory == 0 || engine->stats.peak_device_memory <= how.memory);
    engine->close(engine);
    clear_world();
    return counts;
}

/* Few letters and cheap gaps make ties of every kind. */
static inline void given_pairs_break_ties_as_the_reference(void)
{
    static const scoring_recipe recipes[] = {
        {LETTERS, LETTERS, {4, 9}, {-4, 1}, 11, 1},
        {2, 2, {1, 1}, {-1, -1}, 0, 1},
        {3, 3, {2, 2}, {-2, -2}, 1, 1},
        {4, 4, {2, 2}, {-3, -3}, 5, 2},
        {4, 9, {1, 2}, {-3, 0}, 2, 0},
        {3, 3, {1, 1}, {-1, 0}, 0, 0},
        {SW_ALPHABET_SIZE, SW_MAX_SCORE_ROWS, {100, INT8_MAX}, {INT8_MIN, -20}, 300, 40},
        {4, 4, {1, 3}, {-2, -1}, SW_NO_GAP_OPEN, SW_NO_GAP_EXTEND},
    };
    size_t with_several = 0;
    for (size_t i = 0; i < SW_COUNT(recipes); i++) {
        make_queries(&recipes[i], sized(2, 6), 1, 60);
        add_queries(sized(i < 3, 3), 250, 300);
        add_subjects(sized(4, 60), 90, 2);
        add_subjects(sized(1, 10), sized(150, 300), 1);
        const trace_counts counts = try_pairs((trial){.twice = i % 2});
        CHECK(counts.traced >= counts.pairs / 3);
        with_several += counts.with_several;
    }
    CHECK(with_several > 10);
}

/* Around the ends of lanes, sections and tiles, with gaps that cross them. */
static inline void given_pairs_of_every_shape(void)
{
    static const uint32_t lengths[] = {1, 8, 9, 33, 256, 257, 2, 32, 512, 513};
    choose_scoring(&protein);
    for (size_t i = 0; i < sized(6, SW_COUNT(lengths)); i++) {
        const uint8_t *rows = add_query(lengths[i]);
        memcpy(add_unrelated(lengths[i]), rows, lengths[i]);
    }
    const uint32_t length = sized(700, 3000);
    const uint8_t *rows = add_query(length);
    uint8_t *without = add_unrelated(400), *with = add_unrelated(500);
    memcpy(without, rows + 40, 200);
    memcpy(without + 200, rows + 540, 160);
    memcpy(with, rows + 106, 150);
    memcpy(with + 350, rows + 256, 150);
    add_subjects(sized(0, 20), length, 1);
    const trace_counts counts = try_pairs((trial){0});
    CHECK(counts.traced >= counts.pairs * 3 / 4);
}

/* Several warps share the score of a large pair, and a gap crosses from each into the next. */
static inline void given_pairs_that_warps_share(void)
{
    enum { TILE = 256 };
    choose_scoring(&protein);
    const uint8_t *rows = add_query(6 * TILE + 1);
    add_queries(sized(0, 3), 2000, 9000);
    uint8_t *subject = add_unrelated(1400);
    for (size_t tile = 0; tile < 6; tile++)
        memcpy(subject + 20 + tile * 230, rows + tile * TILE + 13, 230);
    add_subjects(sized(1, 20), sized(100, 5000), 1);
    finish_world(0);
    stop_after = UINT64_MAX;
    CHECK(setenv("SW_GPU_PAIRS", "all", 1) == 0);
    sw_engine *engine = open_gpu((trial){0}, false);
    for (uint32_t i = 0; i < sized(2, 10); i++)
        check_scores(engine);
    CHECK(unsetenv("SW_GPU_PAIRS") == 0);
    engine->close(engine);
    clear_world();
}

/* A table with a row for each position. */
static inline void given_pairs_with_profiles(void)
{
    make_queries(&protein, 1, 300, 300);
    add_subjects(sized(4, 100), 300, 1);
    make_positional(world.queries);
    const trace_counts counts = try_pairs((trial){0});
    CHECK_EQUAL(counts.traced, counts.pairs);
}

static inline void given_pairs_that_stay_on_the_host(void)
{
    make_queries(&(scoring_recipe){LETTERS, LETTERS, {128, 200}, {-90, -9}, 11, 1}, 2, 1, 80);
    add_subjects(4, 80, 1);
    CHECK_EQUAL(try_pairs((trial){0}).traced, 0);

    choose_scoring(&(scoring_recipe){4, 4, {INT8_MAX, INT8_MAX}, {-99, -99}, 900, 99});
    const uint32_t fits = UINT16_MAX / INT8_MAX;
    const uint8_t *rows = add_query(fits + 1);
    memcpy(add_unrelated(fits), rows, fits);
    memcpy(add_unrelated(fits + 1), rows, fits + 1);
    CHECK_EQUAL(try_pairs((trial){0}).traced, 1);

    make_queries(&protein, 2, 1, 80);
    add_subjects(4, 80, 1);
    CHECK_EQUAL(try_pairs((trial){.memory = SW_GPU_LEAST_MEMORY}).traced, 0);
}

/* Several launches, with fewer slots than there are large pairs. */
static inline void given_pairs_in_little_memory(void)
{
    make_queries(&protein, sized(2, 4), 500, sized(600, 1000));
    add_subjects(sized(3, 40), sized(600, 1000), 1);
    add_subjects(sized(10, 1000), 8, 1);
    const trace_counts counts = try_pairs((trial){.memory = sized(12, 32) << 20});
    CHECK(counts.traced > counts.pairs / 4);
}
