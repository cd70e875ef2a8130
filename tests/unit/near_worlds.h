/* Worlds at the edges of the scans that near copies share, for a test of either engine. */
#pragma once

#include "tests/unit/shortcut_worlds.h"

/* Every difference gains or loses 9, so the bound is met exactly. */
static const scoring_recipe even_recipe = {LETTERS, LETTERS, {5, 5}, {-4, -4}, 11, 1};

enum { FAMILY = 6, FAMILIES = 8 };

static inline void change_some(uint8_t *residues, uint32_t length, uint32_t count)
{
    while (count-- > 0)
        residues[random_below(&world.seed, length)] =
            (uint8_t)random_below(&world.seed, world.letters);
}

static inline uint8_t *add_copy_of(size_t position)
{
    const sw_sequence original = subject_at(position);
    return memcpy(add_unrelated(original.length), original.residues, original.length);
}

/* An original with flaws. Its near copies mend all, some or none of them, or have more, and the
 * best has an exact copy. `padding` residues follow the part that matches. */
static inline void add_family(const sw_profile *query, uint32_t first, uint32_t end,
                              uint32_t padding)
{
    const size_t original = subject_count();
    const uint32_t length = end - first;
    uint8_t *flawed = add_unrelated(length + padding);
    const uint8_t *piece = add_piece(query, first, end);
    memcpy(flawed, piece, length);
    change_some(flawed + 4, length - 8, 1 + random_below(&world.seed, 4));
    memcpy(add_copy_of(original), piece, length);
    add_copy_of(original + 2);
    memcpy(add_copy_of(original), piece, length / 2);
    change_some(add_copy_of(original), length, 1);
}

/* The last query has a table of its own, in which differences gain more. */
static inline void make_near_subjects(const scoring_recipe *recipe, uint32_t padding,
                                      uint64_t batch_size)
{
    static sw_score_row steeper[SW_MAX_SCORE_ROWS];
    make_queries(recipe, 3, 70, 110);
    memcpy(add_query(world.queries[0].length), world.queries[0].rows, world.queries[0].length);
    for (uint32_t row = 0; row < world.scoring.table_rows; row++) {
        steeper[row] = world.table[row];
        steeper[row].against[row % world.letters] += 2;
    }
    world.queries[3].table = steeper;
    world.queries[3].highest += 2;
    for (uint32_t i = 0; i < FAMILIES; i++)
        add_family(&world.queries[i % 3], i % 4 * 3, world.queries[i % 3].length - i % 2 * 9,
                   padding + 3);
    add_subjects(padding ? 0 : 40, 120, 4);
    finish_world(batch_size);
}

/* Whether or not it pays. The gains are those of the first query. */
static inline void leave_out_within(sw_engine *engine, int32_t limit)
{
    sw_copy_plan *plan = sw_copies_plan(world.subjects.copies);
    *plan = (sw_copy_plan){.surveyed = true};
    for (uint32_t row = 0; row < world.scoring.table_rows; row++)
        for (int from = 0; from < SW_ALPHABET_SIZE; from++)
            for (int to = 0; to < SW_ALPHABET_SIZE; to++) {
                const int16_t *against = world.table[row].against;
                int16_t *gain = &plan->nearness.gains[from].against[to];
                *gain = (int16_t)SW_MAX(*gain, against[to] - against[from]);
            }
    sw_copies_start(world.subjects.copies, limit);
    engine->forget_subjects(engine);
}

/* The floor is each time a near copy's own score, which its original may miss by all its margin. */
static inline void check_near_subjects(size_t families)
{
    sw_engine *engine = open_for_shortcuts();
    leave_out_within(engine, SW_MOST_MARGIN);
    for (size_t family = 0; family < families; family++) {
        const size_t query = family % 3 == 0 && family > 0 ? 3 : family % 3;
        const int32_t best = wanted_for(query)[family * FAMILY + 2];
        planned_share(engine, (sw_hit_rules){.min_score = best});
    }
    for (uint64_t most = 1; most < families; most += 2)
        planned_share(engine, (sw_hit_rules){.max_hits = most, .keep_ties = most % 4 == 3});
    planned_share(engine, (sw_hit_rules){.top = {.share = 0.95}});
    planned_share(engine, (sw_hit_rules){.input_order = true});
    CHECK_EQUAL(sw_copies_plan(world.subjects.copies)->nearness.limit, SW_MOST_MARGIN);
    engine->close(engine);
}

static inline void near_subjects_lose_nothing(void)
{
    make_near_subjects(&even_recipe, 0, 0);
    check_near_subjects(FAMILIES);
    CHECK(shortcuts.late_cells > 0);
    clear_world();
    for (size_t r = 0; r < SW_COUNT(odd_recipes); r++) {
        make_near_subjects(&odd_recipes[r], 0, r % 2 ? 2048 : 0);
        check_near_subjects(4);
        clear_world();
    }
    make_near_subjects(&even_recipe, 4200, 0); /* rescored by column blocks */
    check_near_subjects(2);
    clear_world();
}

/* Each query's best hit is a near copy, whose original has its flaws in the query's window. The
 * windows are so short that a GPU puts two in a lane. */
static inline void best_hits_that_are_near_copies(void)
{
    enum { QUERIES = 40, WINDOW = 16 };
    make_queries(&even_recipe, QUERIES, 60, 90);
    for (uint32_t i = 0; i < QUERIES; i++) {
        const sw_profile *query = &world.queries[i];
        uint8_t *original = add_piece(query, 0, query->length);
        for (uint32_t at = 4; at < 6 + i % 3 * 3; at += 3)
            original[at] = (uint8_t)((original[at] + 1) % LETTERS);
        add_piece(query, 0, query->length);
    }
    finish_world(0);
    sw_engine *engine = open_for_shortcuts();
    leave_out_within(engine, SW_MOST_MARGIN);
    CHECK(planned_share(engine, (sw_hit_rules){.max_hits = 1}) < 0.6 * WINDOW / 60);
    engine->close(engine);
    clear_world();
}

/* They are left out if the floors allow, and come back when those fall. */
static inline void the_limit_follows_the_floors(void)
{
    make_queries(&even_recipe, 2, 90, 90);
    for (size_t i = 0; i < 128; i++) {
        add_unrelated(100);
        change_some(add_copy_of(2 * i), 100, 2);
    }
    add_family(world.queries, 0, 90, 10);
    finish_world(0);
    sw_engine *engine = open_for_shortcuts();
    const sw_nearness *nearness = &sw_copies_plan(world.subjects.copies)->nearness;
    CHECK(planned_share(engine, (sw_hit_rules){.min_score = 90}) < 0.6);
    CHECK(nearness->limit >= 18);
    CHECK(planned_share(engine, (sw_hit_rules){0}) > 0.9);
    CHECK_EQUAL(nearness->limit, 0);
    engine->close(engine);
    clear_world();
}

/* Each query has near copies, of which one has a table of its own. */
static inline void make_near_queries(const scoring_recipe *recipe, uint32_t relatives)
{
    static sw_score_row shifted[SW_MAX_SCORE_ROWS];
    make_queries(recipe, 2, 100, 120);
    for (size_t i = 0; i < 6; i++) {
        const sw_profile *first = &world.queries[i % 2];
        change_some(memcpy(add_query(first->length), first->rows, first->length), first->length,
                    (uint32_t)i / 2);
    }
    memcpy(shifted, world.table, sizeof shifted);
    shifted[0].against[1] = (int16_t)SW_MIN(shifted[0].against[1] + 1, world.scoring.highest);
    world.queries[2].table = shifted;
    for (uint32_t i = 0; i < relatives; i++)
        add_family(&world.queries[7 - i % 8], i % 3 * 30, 40 + i % 3 * 30, 3);
    for (int i = 0; i < 200; i++)
        add_unrelated(60);
    finish_world(0);
}

/* The sample of pairs is left empty, so that hits never seem too many beforehand. */
static inline double share_of_near_queries(sw_engine *engine, sw_hit_rules rules)
{
    leave_out_within(engine, 27);
    return planned_share(engine, rules);
}

static inline void near_queries_lose_nothing(void)
{
    for (size_t r = 0; r <= SW_COUNT(odd_recipes); r++) {
        make_near_queries(r == 0 ? &even_recipe : &odd_recipes[r - 1], 4);
        sw_engine *engine = open_for_shortcuts();
        for (size_t family = 0; family < 4; family++) {
            const sw_hit_rules rules = {.min_score = wanted_for(7 - family)[family * FAMILY + 2],
                                        .max_hits = family % 2 * 3,
                                        .keep_ties = family == 3};
            const double share = share_of_near_queries(engine, rules);
            CHECK(r > 0 || share < 0.25);
        }
        engine->close(engine);
        clear_world();
    }
    make_near_queries(&even_recipe, 24); /* so many hits that each query is scanned after all */
    sw_engine *engine = open_for_shortcuts();
    CHECK(share_of_near_queries(engine, (sw_hit_rules){.min_score = 100}) > 0.7);
    engine->close(engine);
    clear_world();
}

/* Three queries are near enough to the first to follow it in a chain, but fit only each other. */
static inline void a_family_starts_within_a_chain(void)
{
    make_queries(&even_recipe, 1, 110, 110);
    for (uint32_t i = 0; i < 3; i++) {
        uint8_t *rows = memcpy(add_query(110), world.queries->rows, 110);
        for (uint32_t at = 0; at < 12 + i; at++)
            rows[at] = (uint8_t)((rows[at] + 1) % LETTERS);
    }
    add_family(&world.queries[2], 0, 40, 3);
    for (int i = 0; i < 200; i++)
        add_unrelated(60);
    finish_world(0);
    sw_engine *engine = open_for_shortcuts();
    CHECK(share_of_near_queries(engine, (sw_hit_rules){.min_score = 120}) < 0.8);
    engine->close(engine);
    clear_world();
}
