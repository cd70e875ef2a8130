/* The CPU engine must offer what the scalar reference gives, however the work is cut up. */
#include "tests/unit/near_worlds.h"

static sw_engine *open_planned(const sw_engine_options *options)
{
    sw_engine *engine;
    CHECK_OK(sw_cpu_engine_open(options, &engine, &check_error));
    return engine;
}

static uint64_t cpu_memory;

static sw_engine *open_engine(const char *isa, unsigned threads, bool exact_only)
{
    sw_engine_options options = {.subjects = &world.subjects,
                                 .pool = pool_of(threads),
                                 .threads = threads,
                                 .exact_only = exact_only,
                                 .cpu_memory = cpu_memory,
                                 .advance = advance};
    sw_engine *engine;
    CHECK_OK(sw_isa_choose(isa, &options.isa, &check_error));
    CHECK_OK(sw_cpu_engine_open(&options, &engine, &check_error));
    return engine;
}

/* Each engine scans more than once, since it keeps what it can between scans. */
static void check_world(int32_t min_score)
{
    for (unsigned threads = 1; threads <= 5; threads += 4) {
        sw_engine *engine = open_engine(NULL, threads, false);
        CHECK_OK(scan(engine, (sw_hit_rules){.min_score = min_score}, UINT64_MAX));
        CHECK_OK(scan(engine, (sw_hit_rules){0}, UINT64_MAX));
        CHECK_OK(scan(engine, (sw_hit_rules){.max_hits = 7, .keep_ties = true}, UINT64_MAX));
        engine->close(engine);
    }
}

static sw_engine_stats stats_of(const char *isa, bool exact_only, int32_t min_score)
{
    sw_engine *engine = open_engine(isa, 1, exact_only);
    CHECK_OK(scan(engine, (sw_hit_rules){.min_score = min_score}, UINT64_MAX));
    const sw_engine_stats stats = engine->stats;
    engine->close(engine);
    return stats;
}

static void many_queries_and_small_batches(void)
{
    make_queries(&protein, 40, 1, 40);
    add_subjects(700, 100, 4);
    add_unrelated(3000);
    finish_world(4096);
    check_world(30);
    const sw_isa *isa;
    for (size_t i = 0; sw_isa_known_name(i); i++)
        if (sw_isa_choose(sw_isa_known_name(i), &isa, &check_error) == SW_OK)
            CHECK(strcmp(stats_of(sw_isa_name(isa), false, 30).kernel, sw_isa_name(isa)) == 0);
    sw_engine *engine = open_engine(NULL, 2, false);
    CHECK_EQUAL(scan(engine, (sw_hit_rules){0}, 1), SW_ESTOPPED);
    CHECK_OK(scan(engine, (sw_hit_rules){0}, UINT64_MAX));
    engine->close(engine);
    clear_world();
}

static void the_bound_is_used_only_where_it_prunes(void)
{
    make_queries(&protein, 1, 120, 120);
    add_subjects(4000, 100, 50);
    finish_world(0);
    CHECK(stats_of(NULL, true, 50).bound_cells == 0);
    const sw_engine_stats strict = stats_of(NULL, false, 50), lax = stats_of(NULL, false, 5);
    clear_world();
    if (strcmp(strict.kernel, "scalar") == 0)
        SKIP("this processor has no vector kernel");
    CHECK(strict.bound_cells > 10 * (strict.exact_cells + strict.rescored_cells));
    CHECK(lax.exact_cells > 4 * lax.bound_cells);
}

static void scores_that_need_every_width(void)
{
    static const scoring_recipe recipes[] = {
        {LETTERS, LETTERS, {20, 24}, {-20, 5}, 9, 3},
        {LETTERS, LETTERS, {2000, 4000}, {-3000, 0}, 900, 400}};
    for (size_t i = 0; i < SW_COUNT(recipes); i++) {
        make_queries(&recipes[i], 2, 60, 90);
        add_subjects(1500, 100, 2);
        finish_world(0);
        check_world(8 * recipes[i].match[0]);
        clear_world();
    }
}

/* Each long subject hides a copy of the query, stretched by as long a gap as it can pay for, from
 * just before where the middle one of an even number of segments starts. */
static void long_subjects_are_segmented_without_loss(void)
{
    enum { LENGTH = 70000, HALF = 20, GAP = 150, SPAN = 2 * HALF + 9 * 2 * HALF - 12 };
    for (int32_t extend = 0; extend <= 1; extend++) {
        make_queries(&(scoring_recipe){LETTERS, LETTERS, {9, 9}, {-30, -30}, 11, extend}, 1,
                     2 * HALF, 2 * HALF);
        uint8_t *middle = add_unrelated(LENGTH) + (LENGTH - SPAN) / 2;
        memcpy(middle - 1, world.queries->rows, HALF);
        memcpy(middle - 1 + HALF + GAP, world.queries->rows + HALF, HALF);
        add_subjects(3, 50, 1);
        finish_world(0);
        CHECK(world.wanted[0] >= 9 * 2 * HALF - 11 - GAP * extend);
        check_world(50);
        clear_world();
    }
}

/* Each subject hides a copy or two of the query, the last with a gap that nearly undoes a half.
 * The first scoring stays within a byte, and the second does not. */
static void long_subjects_are_rescored_in_part(void)
{
    enum { LENGTH = 6000, ROWS = 24, HALF = ROWS / 2, SUBJECTS = 64 };
    for (int32_t match = 5; match <= 12; match += 7) {
        make_queries(&(scoring_recipe){LETTERS, LETTERS, {match, match}, {-30, -30}, 11, 1}, 1,
                     ROWS, ROWS);
        const uint8_t *query = world.queries->rows;
        for (uint32_t i = 0; i < SUBJECTS; i++) {
            const uint32_t gap = (uint32_t)match * HALF - 12 - i % 3, at = 3900 + 7 * i - gap;
            uint8_t *subject = add_unrelated(LENGTH - i);
            memcpy(subject + 80 * i, query, i % 2 ? HALF : 0);
            memcpy(subject + at, query, HALF);
            memcpy(subject + at + HALF + gap, query + HALF, HALF);
        }
        finish_world(0);
        check_world(match * HALF + 1);
        check_world(match * HALF + 3);
        const sw_engine_stats stats = stats_of(NULL, false, match * HALF + 1);
        CHECK(stats.rescored_cells < 0.6 * ROWS * LENGTH * SUBJECTS);

        sw_engine *engine = open_for_shortcuts();
        const sw_hit_rules rules = {.min_score = match * HALF + 1};
        for (uint32_t first = 0; first <= 4; first += 4) {
            sw_job job;
            start_jobs(&job, rules);
            job.first_row = first;
            job.rows = ROWS - 4;
            job.rest = 4 * match;
            CHECK_OK(engine->scan(engine, &job, 1, &check_error));
            check_jobs(&job, rules);
        }
        engine->close(engine);
        clear_world();
    }
}

static void a_query_too_long_for_lanes(void)
{
    make_queries(&protein, 1, 140000, 140000);
    add_subjects(40, 8, 2);
    finish_world(0);
    check_world(20);
    clear_world();
}

/* With a batch that fails its check, a scan works only if it reads nothing again. */
static void check_what_is_kept(void)
{
    const sw_hit_rules rules = {.min_score = 14};
    for (cpu_memory = 10 << 20; cpu_memory <= 40 << 20; cpu_memory *= 4) {
        sw_engine *engine = open_engine(NULL, 1, false);
        for (int pass = 0; pass < 2; pass++)
            CHECK_OK(scan(engine, rules, UINT64_MAX));
        sw_batch_info *last = (sw_batch_info *)&sw_db_describe(world.databases.members->db)
                                  ->batches[world.subjects.batch_count - 1];
        last->checksum ^= 1;
        CHECK_EQUAL(scan(engine, rules, UINT64_MAX) == SW_OK, cpu_memory == 40 << 20);
        last->checksum ^= 1;
        engine->close(engine);
    }
    cpu_memory = 0;
}

/* One thread's chunk is smaller than this database, in either many batches or one. */
static void more_than_one_chunk(void)
{
    for (uint64_t batch_size = 1 << 18; batch_size <= 1 << 26; batch_size <<= 8) {
        make_queries(&protein, 1, 3, 3);
        add_subjects(20000, 900, 20);
        finish_world(batch_size);
        check_world(14);
        if (batch_size == 1 << 18)
            check_what_is_kept();
        clear_world();
    }
}

/* With tables and gap costs that differ from scan to scan. */
static void many_queries_and_few_subjects(void)
{
    for (size_t r = 0; r < SW_COUNT(odd_recipes); r++) {
        make_queries(&odd_recipes[r], 200, 20, 50);
        add_query(900);
        add_subjects(6, 200, 1);
        finish_world(0);
        for (size_t i = 0; i < world.query_count; i += 3)
            make_positional(&world.queries[i]);
        sw_engine *engine = open_for_shortcuts();
        for (size_t i = 0; i < 3; i++)
            planned_share(engine, (sw_hit_rules){.min_score = wanted_for(i)[i]});
        planned_share(engine, (sw_hit_rules){0});
        engine->close(engine);
        if (r == 0) {
            const sw_engine_stats stats = stats_of(NULL, false, 40);
            CHECK(stats.bound_cells > stats.exact_cells || strcmp(stats.kernel, "scalar") == 0);
        }
        clear_world();
    }
}

static void each_scan_has_its_own_gap_costs(void)
{
    make_queries(&protein, 3, 20, 90);
    add_subjects(300, 100, 3);
    finish_world(0);
    make_positional(world.queries);
    sw_engine *engine = open_engine(NULL, 2, false);
    for (int32_t open = 11; open >= 0; open -= 11) {
        for (size_t i = 0; i < world.query_count; i++)
            world.queries[i].gap_open = open;
        for (size_t pair = 0; pair < world.query_count * subject_count(); pair++)
            CHECK_OK(score_pair(NULL, pair, 0, &check_error));
        CHECK_OK(scan(engine, (sw_hit_rules){.min_score = 30}, UINT64_MAX));
    }
    engine->close(engine);
    clear_world();
}

int main(void)
{
    RUN(many_queries_and_small_batches);
    RUN(the_bound_is_used_only_where_it_prunes);
    RUN(scores_that_need_every_width);
    RUN(long_subjects_are_segmented_without_loss);
    RUN(long_subjects_are_rescored_in_part);
    RUN(a_query_too_long_for_lanes);
    RUN(more_than_one_chunk);
    RUN(many_queries_and_few_subjects);
    RUN(each_scan_has_its_own_gap_costs);
    RUN(planned_scans_lose_nothing);
    RUN(any_window_loses_nothing);
    RUN(a_best_hit_that_misses_the_window);
    RUN(each_shortcut_saves_cells);
    RUN(copies_come_back_once);
    RUN(near_subjects_lose_nothing);
    RUN(best_hits_that_are_near_copies);
    RUN(the_limit_follows_the_floors);
    RUN(near_queries_lose_nothing);
    RUN(a_family_starts_within_a_chain);
    sw_error_clear(&check_error);
    return check_done();
}
