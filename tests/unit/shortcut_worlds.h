/* Worlds at the edges of the shortcuts. A test of either engine defines open_planned(), and runs
 * them. */
#pragma once

#include "search/scan/query_window.h"
#include "search/scan/shortcuts.h"
#include "tests/unit/world.h"

static sw_engine *open_planned(const sw_engine_options *options);

static sw_engine_options planned_options;
static sw_shortcuts shortcuts;

static const scoring_recipe odd_recipes[] = {
    {LETTERS, LETTERS, {4, 9}, {-4, 1}, 11, 1},
    {LETTERS, 60, {-3, 9}, {-5, -1}, 9, 2},     /* rows with nothing positive */
    {LETTERS, LETTERS, {1, 3}, {-9, -4}, 0, 0}, /* free gaps */
    {LETTERS, LETTERS, {5, 5}, {-4, -4}, 7, 0}, /* free extension, and many ties */
    {LETTERS, LETTERS, {0, 4}, {-3, 6}, 5, 2},  /* mismatches that beat matches */
    {4, 4, {2, 2}, {-3, -3}, 5, 2},             /* bases */
    {LETTERS, LETTERS, {200, 900}, {-400, 9}, 1100, 100},
};

static inline sw_engine *open_for_shortcuts(void)
{
    planned_options = (sw_engine_options){
        .subjects = &world.subjects, .pool = pool_of(3), .threads = 3, .advance = advance};
    CHECK_OK(sw_isa_choose(NULL, &planned_options.isa, &check_error));
    sw_engine *engine = open_planned(&planned_options);
    stop_after = UINT64_MAX;
    return engine;
}

static inline void start_jobs(sw_job *jobs, sw_hit_rules rules)
{
    for (size_t i = 0; i < world.query_count; i++) {
        jobs[i] = (sw_job){.profile = &world.queries[i]};
        CHECK_OK(sw_hit_list_new(&rules, jobs[i].profile->length, &jobs[i].hits, &check_error));
    }
}

static inline void check_jobs(sw_job *jobs, sw_hit_rules rules)
{
    for (size_t i = 0; i < world.query_count; i++) {
        check_hits(&rules, i, jobs[i].hits);
        sw_hit_list_free(jobs[i].hits);
    }
}

/* Scan with shortcuts, check the hits, and return the share of the cells that was scanned. */
static inline double share_scanned(sw_engine *engine, sw_hit_rules rules, sw_floor_prover prover,
                                   sw_hit_rules outcome)
{
    sw_job jobs[MOST_QUERIES];
    double cells = 0;
    for (size_t i = 0; i < world.query_count; i++)
        cells += (double)world.queries[i].length * (double)world.subjects.residues;
    start_jobs(jobs, rules);
    shortcuts = (sw_shortcuts){.options = &planned_options, .prover = prover};
    engine->cells_per_second = 1; /* so slow that every shortcut pays */
    const double before = engine->stats.bound_cells + engine->stats.exact_cells;
    CHECK_OK(sw_scan_with_shortcuts(engine, jobs, world.query_count, &shortcuts, &check_error));
    check_jobs(jobs, outcome);
    return (engine->stats.bound_cells + engine->stats.exact_cells - before) / cells;
}

static inline double planned_share(sw_engine *engine, sw_hit_rules rules)
{
    return share_scanned(engine, rules, (sw_floor_prover){0}, rules);
}

/* Rows `first` to `end` of a query, as the residues that score best. */
static inline uint8_t *add_piece(const sw_profile *query, uint32_t first, uint32_t end)
{
    sw_row_maximum *maxima = calloc(query->length, sizeof *maxima);
    CHECK(maxima);
    sw_find_row_maxima(query, maxima);
    uint8_t *residues = add_unrelated(end - first);
    for (uint32_t i = first; i < end; i++)
        residues[i - first] = maxima[i].code;
    free(maxima);
    return residues;
}

/* Whole copies, pieces that miss one end or the other, copies with one change, and chance
 * relatives: so the lists hold ties, duplicates and subjects just long enough. */
static inline void make_families(const scoring_recipe *recipe, uint64_t batch_size)
{
    make_queries(recipe, 5, 40, 130);
    memcpy(add_query(world.queries[0].length), world.queries[0].rows, world.queries[0].length);
    for (size_t i = 0; i < 60; i++) {
        const sw_profile *query = &world.queries[i % 4];
        const uint32_t cut = random_below(&world.seed, i % 4 ? 4 : 3) * (i % 4 ? 9 : 1);
        const bool head = random_below(&world.seed, 2);
        uint8_t *piece = add_piece(query, head ? cut : 0, query->length - (head ? 0 : cut));
        if (i % 3 == 0)
            piece[random_below(&world.seed, query->length - cut)] = 0;
        add_subjects(2, 120, 4);
        if (i == 20)
            add_database(batch_size);
    }
    finish_world(batch_size);
    make_positional(&world.queries[1]);
}

static inline void planned_scans_lose_nothing(void)
{
    for (size_t r = 0; r < SW_COUNT(odd_recipes); r++) {
        make_families(&odd_recipes[r], r % 2 ? 2048 : 0);
        sw_engine *engine = open_for_shortcuts();
        for (uint64_t most = 1; most < 20; most = 2 * most + 1)
            for (int ties = 0; ties <= 1; ties++)
                planned_share(engine, (sw_hit_rules){.max_hits = most, .keep_ties = ties});
        for (size_t subject = 0; subject < 36; subject += 3)
            planned_share(engine,
                          (sw_hit_rules){.min_score = wanted_for(subject / 3 % 4)[subject]});
        planned_share(engine, (sw_hit_rules){.input_order = true});
        engine->close(engine);
        clear_world();
    }
}

/* Not only those that the planner would choose. */
static inline void any_window_loses_nothing(void)
{
    for (size_t r = 0; r < SW_COUNT(odd_recipes); r++) {
        make_families(&odd_recipes[r], 0);
        sw_engine *engine = open_for_shortcuts();
        for (size_t subject = 0; subject < 36; subject += 3) {
            const sw_hit_rules rules = {.min_score = wanted_for(subject / 3 % 4)[subject]};
            sw_job jobs[MOST_QUERIES];
            start_jobs(jobs, rules);
            for (sw_job *job = jobs; job < jobs + world.query_count; job++) {
                sw_row_maximum maxima[130];
                sw_find_row_maxima(job->profile, maxima);
                job->rows = 1 + random_below(&world.seed, job->profile->length);
                job->first_row = random_below(&world.seed, job->profile->length - job->rows + 1);
                for (uint32_t i = 0; i < job->profile->length; i++)
                    job->rest += i - job->first_row < job->rows ? 0 : maxima[i].score;
            }
            CHECK_OK(engine->scan(engine, jobs, world.query_count, &check_error));
            check_jobs(jobs, rules);
        }
        engine->close(engine);
        clear_world();
    }
}

enum { HIGH_ROWS = 40, LOW_ROWS = 260 };

/* The query's highest-scoring rows come first. Only the best hit lacks them, and it shares no word
 * with the query, so the floor comes from a lesser one. */
static inline void a_best_hit_that_misses_the_window(void)
{
    choose_scoring(&(scoring_recipe){LETTERS, LETTERS, {5, 5}, {-4, -4}, 11, 1});
    for (uint32_t code = LETTERS / 2; code < LETTERS; code++)
        world.table[code].against[code] = 6;
    world.scoring.highest = 6;
    uint8_t *rows = add_query(HIGH_ROWS + LOW_ROWS);
    for (uint32_t i = 0; i < HIGH_ROWS + LOW_ROWS; i++)
        rows[i] = (uint8_t)(rows[i] % (LETTERS / 2) + (i < HIGH_ROWS ? LETTERS / 2 : 0));
    add_piece(world.queries, 0, 130);
    uint8_t *best = add_piece(world.queries, HIGH_ROWS, HIGH_ROWS + LOW_ROWS);
    for (uint32_t i = 4; i < LOW_ROWS; i += 5)
        best[i] = LETTERS - 1;
    for (int i = 0; i < 300; i++)
        add_unrelated(250);
    finish_world(0);
    CHECK(world.wanted[1] > world.wanted[0]);
    sw_engine *engine = open_for_shortcuts();
    CHECK(planned_share(engine, (sw_hit_rules){.max_hits = 1}) < 0.8);
    engine->close(engine);
    clear_world();
}

static inline void make_near_copies(size_t copies)
{
    make_queries(&protein, 1, 320, 320);
    for (size_t i = 0; i < copies; i++)
        add_piece(world.queries, 0, 320);
    for (int i = 0; i < 256; i++)
        add_unrelated(320);
    finish_world(0);
}

static sw_status keep_nine_tenths(void *context, const sw_job *job, const sw_scored *hits,
                                  size_t count, unsigned worker, int32_t *floor, sw_error *err)
{
    (void)context, (void)worker, (void)err;
    const int32_t *wanted = wanted_for((size_t)(job->profile - world.queries));
    CHECK(count > 0 && hits->score == wanted[hits->position]);
    *floor = hits->score * 9 / 10;
    return SW_OK;
}

static inline void each_shortcut_saves_cells(void)
{
    make_near_copies(256);
    sw_engine *engine = open_for_shortcuts();
    const double distinct = planned_share(engine, (sw_hit_rules){0});
    CHECK(distinct < 0.51);
    CHECK(planned_share(engine, (sw_hit_rules){.max_hits = 1, .keep_ties = true}) < distinct / 5);
    CHECK(planned_share(engine, (sw_hit_rules){.min_score = world.wanted[0] + 1}) == 0);
    const sw_hit_rules proven = {.min_score = world.wanted[0] * 9 / 10};
    CHECK(share_scanned(engine, (sw_hit_rules){0}, (sw_floor_prover){1, keep_nine_tenths, NULL},
                        proven) < distinct / 3);
    engine->close(engine);
    clear_world();

    choose_scoring(&protein);
    const uint8_t *rows = add_query(30);
    memcpy(add_query(30), rows, 30);
    memcpy(add_query(30), rows, 29);
    add_subjects(200, 60, 3);
    finish_world(0);
    engine = open_for_shortcuts();
    CHECK(planned_share(engine, (sw_hit_rules){0}) < 0.7);
    engine->close(engine);
    clear_world();
}

/* The engine may keep the batches that it read before copies were left out. Memory for copies may
 * run out. */
static inline void copies_come_back_once(void)
{
    for (size_t most = 5; most <= 500; most *= 100) {
        make_families(&protein, 1024);
        sw_copies_free(world.subjects.copies);
        CHECK_OK(
            sw_copies_new(world.subjects.batch_count, most, &world.subjects.copies, &check_error));
        sw_engine *engine = open_for_shortcuts();
        CHECK_OK(scan(engine, (sw_hit_rules){0}, UINT64_MAX));
        planned_share(engine, (sw_hit_rules){.max_hits = 9});
        engine->forget_subjects(engine);
        planned_share(engine, (sw_hit_rules){0});
        CHECK(sw_copies_any(world.subjects.copies));
        engine->close(engine);
        clear_world();
    }
}
