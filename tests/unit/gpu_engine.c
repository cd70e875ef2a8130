/* The GPU engine must offer what the scalar reference gives. Arguments choose cases by name. */
#include <inttypes.h>
#include <malloc.h>
#include <sys/stat.h>

#include "format/base/clock.h"
#include "search/scan/gpu/driver.h"
#include "search/scan/gpu/layout.h"
#include "search/score/scoring.h"
#include "tests/gpu/given_pairs.h"
#include "tests/gpu/probe.h"
#include "tests/gpu/rows.h"
#include "tests/gpu/trial.h"
#include "tests/unit/near_worlds.h"

enum { SMALL_CAP = SW_GPU_LEAST_MEMORY, TILE_ROWS = SW_GPU_WARP * SW_GPU_LANE_ROWS };

/* Unrelated subjects score little, so a planted piece decides its subject's score. */
static const scoring_recipe strict = {LETTERS, LETTERS, {5, 9}, {-9, -4}, 11, 1};

static sw_engine *open_planned(const sw_engine_options *options)
{
    static const unsigned first_card = 0;
    sw_engine_options own = *options;
    own.gpus = &first_card;
    own.gpu_count = 1;
    sw_engine *engine;
    CHECK_OK(sw_gpu_engine_open(&own, &engine, &check_error));
    return engine;
}

static void plant(uint8_t *subject, const uint8_t *rows, uint32_t length)
{
    for (uint32_t i = 0; i < length; i++)
        subject[i] = (uint8_t)(rows[i] % world.letters);
}

static void add_ending_in(const sw_profile *query, uint32_t length)
{
    const uint32_t shared = SW_MIN(length, query->length);
    plant(add_unrelated(length) + length - shared, query->rows + query->length - shared, shared);
}

/* Forty rows on each side of `row`, with some there left out and some residues put in. */
static void add_gapped(const sw_profile *query, uint32_t row, uint32_t left_out, uint32_t put_in)
{
    const uint32_t end = row - left_out / 2, start = SW_MIN(end + left_out, query->length);
    const uint32_t before = SW_MIN(end, 40), after = SW_MIN(query->length - start, 40);
    const uint32_t flank = 1 + random_below(&world.seed, 8);
    uint8_t *piece = add_unrelated(flank + before + put_in + after) + flank;
    plant(piece, query->rows + end - before, before);
    plant(piece + before + put_in, query->rows + start, after);
}

/* Give each query one close relative, among a crowd with some distant ones. */
static void populate(size_t crowd, uint32_t longest)
{
    for (size_t i = 0; i < world.query_count; i++) {
        const sw_profile *query = &world.queries[i];
        add_gapped(query, query->length / 2, random_below(&world.seed, 4) % query->length,
                   random_below(&world.seed, 4));
    }
    add_subjects(crowd, longest, 4);
}

static void try_scoring(bool prunes)
{
    add_queries(sized(3, 12), 60, 200);
    add_query(sized(TILE_ROWS / 2, TILE_ROWS) + 40);
    populate(sized(80, 500), 150);
    try_world((trial){.prunes = prunes});
}

/* Small enough for compute-sanitizer's racecheck. A pass has eight queries under this cap, so there
 * are chains of several tiles, of one, and of part of one. The longest subjects are rescored by a
 * block and by the host. */
static void every_kernel_path(void)
{
    static const uint32_t leaders[] = {TILE_ROWS + 70, 300, 20};
    choose_scoring(&(scoring_recipe){LETTERS, LETTERS, {30, 40}, {-40, -20}, 100, 10});
    for (size_t i = 0; i < SW_COUNT(leaders); i++) {
        add_query(leaders[i]);
        add_queries(i + 1 < SW_COUNT(leaders) ? 7 : 0, 20, 40);
    }
    add_ending_in(&world.queries[0], 2000);
    add_ending_in(&world.queries[8], 5000);
    add_ending_in(&world.queries[0], 100);
    populate(300, 100);
    try_world((trial){.memory = SMALL_CAP, .brief = true, .prunes = true});
}

static void every_matrix(void)
{
    for (size_t i = 0; i < SW_BUILTIN_MATRIX_COUNT; i++) {
        const sw_scoring_request request = {sw_builtin_matrices[i].name,
                                            SW_NOT_GIVEN,
                                            SW_NOT_GIVEN,
                                            SW_NOT_GIVEN,
                                            SW_NOT_GIVEN,
                                            false};
        sw_scoring scoring;
        CHECK_OK(sw_scoring_choose(&request, NULL, &scoring, &check_error));
        world.scoring = sw_scoring_profile(&scoring, NULL, 1);
        world.letters = SW_ALPHABET_SIZE;
        try_scoring(true);
    }
}

/* The score stays low through many lanes, since two matches only just pay for each mismatch. */
static void try_long_and_weak(uint32_t queries)
{
    enum { ROWS = TILE_ROWS + 200, STRONG = 15 };
    make_queries(&(scoring_recipe){LETTERS, LETTERS, {2, 2}, {-4, -4}, 5, 2}, queries, ROWS, ROWS);
    for (uint32_t i = 0; i < 400; i++) {
        uint8_t *subject = add_unrelated(ROWS + i % 2);
        const uint8_t *rows = world.queries[i / 50 % queries].rows;
        if (i % 50 > 0)
            continue;
        plant(subject, rows, ROWS);
        for (uint32_t j = STRONG + i / 50; j < ROWS - STRONG; j += 3)
            subject[j] = (uint8_t)((rows[j] + 1) % LETTERS);
    }
    try_world((trial){.brief = true, .prunes = true});
}

/* These have a kernel whose bound is read more often, and gets less slack. */
static void the_gap_costs_of_blastn(void)
{
    make_queries(&(scoring_recipe){LETTERS, LETTERS, {2, 3}, {-9, -4}, 5, 2}, sized(8, 64), 40,
                 100);
    populate(sized(80, 500), 150);
    try_world((trial){.prunes = true});
    /* Its scan in bytes, where every second row adds the largest error to a long alignment. */
    for (uint32_t queries = 1; real_card && queries <= 2; queries++)
        try_long_and_weak(queries);
}

static void cheap_and_free_gaps(void)
{
    static const int32_t costs[][2] = {{0, 0}, {0, 1}, {3, 1}, {14, 0}, {0, 7}};
    for (size_t i = 0; i < SW_COUNT(costs); i++) {
        choose_scoring(
            &(scoring_recipe){LETTERS, LETTERS, {4, 9}, {-9, -2}, costs[i][0], costs[i][1]});
        try_scoring(false);
    }
}

static void huge_costs_and_scores(void)
{
    enum { TOP = SW_MAX_SUBSTITUTION };
    static const scoring_recipe recipes[] = {
        {LETTERS, LETTERS, {4, 9}, {-4, 1}, SW_MAX_GAP_COST, SW_MAX_GAP_COST},
        {LETTERS, LETTERS, {20, 40}, {-TOP, -3000}, INT16_MAX, 100},
        {LETTERS, LETTERS, {300, 700}, {-2100, -1900}, 2049, 99},
        {LETTERS, LETTERS, {TOP - 2, TOP}, {-TOP, 0}, 20000, 16385},
        {LETTERS, LETTERS, {-3, 0}, {-9, -1}, 11, 1}};
    for (size_t i = 0; i < SW_COUNT(recipes); i++) {
        choose_scoring(&recipes[i]);
        try_scoring(false);
    }
}

static void no_gaps(void)
{
    enum { TOP = SW_MAX_SUBSTITUTION };
    static const scoring_recipe recipes[] = {
        {LETTERS, LETTERS, {4, 9}, {-4, 1}, SW_NO_GAP_OPEN, SW_NO_GAP_EXTEND},
        {LETTERS, LETTERS, {300, 700}, {-900, -100}, SW_NO_GAP_OPEN, SW_NO_GAP_EXTEND},
        {LETTERS, LETTERS, {TOP - 2, TOP}, {-TOP, 0}, SW_NO_GAP_OPEN, SW_NO_GAP_EXTEND}};
    for (size_t i = 0; i < SW_COUNT(recipes); i++) {
        choose_scoring(&recipes[i]);
        try_scoring(false);
    }
}

static void a_full_table_of_rows(void)
{
    choose_scoring(&(scoring_recipe){SW_ALPHABET_SIZE, SW_MAX_SCORE_ROWS, {4, 9}, {-6, 0}, 11, 1});
    try_scoring(true);
}

/* One piece of equal worth, from every row and in every column, and some that fall just short. */
static void ties_at_the_cut_off(void)
{
    enum { PIECE = 24, NO_MATCH = LETTERS };
    for (int32_t extend = 1; extend <= 5; extend += 4) {
        make_queries(&(scoring_recipe){LETTERS, LETTERS, {5, 5}, {-30, -30}, 6, extend}, 4, 100,
                     140);
        for (uint32_t i = 0; i < sized(150, 1200); i++) {
            const uint32_t length = PIECE + 3 + random_below(&world.seed, 40);
            uint8_t *subject = memset(add_unrelated(length), NO_MATCH, length);
            const sw_profile *query = &world.queries[i % world.query_count];
            const uint8_t *rows =
                query->rows + random_below(&world.seed, query->length - PIECE - 2);
            const uint32_t gap = 3, sideways = random_below(&world.seed, 2) * gap;
            subject += random_below(&world.seed, length - PIECE - gap + 1);
            plant(subject, rows, PIECE / 2);
            plant(subject + PIECE / 2 + sideways, rows + PIECE / 2 + gap - sideways,
                  PIECE / 2 - (i % 5 == 0));
        }
        add_subjects(sized(150, 1200), 80, UINT32_MAX);
        try_world((trial){.batch_size = 4096, .prunes = true});
    }
}

/* Two more letters, worth 1 and `unit`, spell any score. Subjects of one length keep their order in
 * a stream, and shorter queries follow longer ones on a tape. */
static void try_saturation(int32_t limit, int32_t unit, int32_t open, int32_t extend)
{
    enum { ONE = LETTERS, UNIT, LENGTH = 544 };
    make_queries(
        &(scoring_recipe){LETTERS, LETTERS, {unit / 4, unit / 2}, {-unit, -unit / 4}, open, extend},
        sized(3, 10), 40, 128);
    for (uint32_t i = 0; i < 2; i++) {
        const uint32_t length = LENGTH - 5 * i;
        memset(memset(add_query(length), UNIT, length), ONE, unit);
    }
    world.table[ONE] = world.table[UNIT] = world.table[0];
    world.table[ONE].against[0] = world.table[UNIT].against[0] = (int16_t)-unit;
    world.table[ONE].against[ONE] = 1;
    world.table[UNIT].against[UNIT] = (int16_t)unit;
    world.scoring.lowest = -unit;
    for (size_t i = 0; i < world.query_count; i++) {
        world.queries[i].table_rows = UNIT + 1;
        world.queries[i].lowest = -unit;
        world.queries[i].highest = unit;
    }

    const int32_t marks[] = {limit - unit, limit, 2 * limit + 2, (LENGTH - unit - 1) * unit};
    int32_t scores[SW_COUNT(marks) * 5];
    const size_t spacing = sized(3, 8);
    for (size_t i = 0; i < SW_COUNT(scores); i++) {
        scores[i] = marks[i / 5] + (int32_t)(i % 5) - 2;
        const int32_t ones = scores[i] % unit, units = scores[i] / unit;
        uint8_t *run = add_unrelated(LENGTH) + (i % 2 ? 0 : LENGTH - ones - units);
        memset(memset(run, UNIT, ones + units), ONE, ones);
        add_ending_in(&world.queries[i % (world.query_count - 2)], LENGTH);
        for (size_t j = 2; j < spacing; j++)
            add_unrelated(LENGTH);
    }
    finish_world(0);
    for (size_t i = 0; i < SW_COUNT(scores); i++)
        CHECK_EQUAL(wanted_for(world.query_count - 2)[i * spacing], scores[i]);
    try_world((trial){.brief = open<unit, .prunes = open> unit});
}

static void saturation(void)
{
    try_saturation(2048, 64, 128, 16);
    try_saturation(INT16_MAX, 256, 512, 64);
    /* These gap costs have kernels of their own. */
    try_saturation(2048, 64, 11, 1);
    try_saturation(INT16_MAX, 256, 11, 1);
}

/* Two short pieces are joined by a long run of pairs worth nothing, so the coarse scan's errors add
 * up. All else has the lowest score, which makes the blur its worst, and other streams end early.
 */
static void try_blur(uint32_t queries, uint32_t length, int32_t worth)
{
    enum { NO_MATCH = LETTERS, PIECE = 4, RUN_LETTERS = 4 };
    choose_scoring(&(scoring_recipe){LETTERS, LETTERS, {worth, worth}, {-9, -4}, 11, 1});
    for (int letter = 0; letter < RUN_LETTERS; letter++)
        world.table[letter].against[letter] = 0;
    for (uint32_t i = 0; i < queries; i++) {
        uint8_t *rows = add_query(length + i);
        for (uint32_t j = 0; j < length + i; j++) {
            rows[j] = SW_MAX(rows[j], RUN_LETTERS);
            if (j >= PIECE && j + PIECE < length + i)
                rows[j] = (j + i) % RUN_LETTERS;
        }
    }
    for (uint32_t i = 0; i < sized(100, 400); i++) {
        const uint32_t columns = length + queries + random_below(&world.seed, length / 8);
        uint8_t *subject = memset(add_unrelated(columns), NO_MATCH, columns);
        const sw_profile *query = &world.queries[i / 50 % queries];
        if (i % 50 == 0)
            plant(subject + columns - query->length, query->rows, query->length);
    }
    try_world((trial){.brief = true, .prunes = true});
}

/* Pieces from `length` up score on both sides of it. */
static void try_top_of_a_byte(int32_t least, int32_t most, uint32_t length)
{
    make_queries(&(scoring_recipe){LETTERS, LETTERS, {least, most}, {-most, -least}, 11, 1}, 2, 40,
                 40);
    for (uint32_t i = 0; i < sized(300, 3000); i++) {
        uint8_t *subject = add_unrelated(60);
        if (i % 100 == 0)
            plant(subject + i % 7, world.queries[i / 100 % 2].rows + i % 11, length + i / 100 % 6);
    }
    try_world((trial){.prunes = true});
}

/* A piece that overflows a byte is followed, far down the query, by pieces that would pass no floor
 * and barely pay for the gaps between them. */
static void try_going_on_after_the_top(void)
{
    enum { FIRST_ROW = 3000, STRONG = 20, WEAK = 10, GAP = 75, PIECES = 6 };
    make_queries(&(scoring_recipe){LETTERS, LETTERS, {9, 9}, {-9, -7}, 11, 1}, 1, 6000, 6000);
    uint8_t *subject = add_unrelated(STRONG + PIECES * WEAK);
    const uint8_t *rows = world.queries->rows + FIRST_ROW;
    plant(subject, rows, STRONG);
    for (uint32_t i = 0; i < PIECES; i++)
        plant(subject + STRONG + i * WEAK, rows + STRONG + GAP + i * (GAP + WEAK), WEAK);
    for (uint32_t i = 0; i < 30; i++)
        add_unrelated(40);
    try_world((trial){.brief = true, .prunes = true});
}

static void the_coarse_scan_at_its_worst(void)
{
    try_going_on_after_the_top();
    for (uint32_t queries = 1; queries <= 2; queries++) {
        try_blur(queries, sized(100, 370), 13);
        if (real_card)
            try_blur(queries, TILE_ROWS + 200, 12);
    }
    try_top_of_a_byte(9, 15, 8);
    try_top_of_a_byte(15, SW_GPU_BYTE_HIGHEST, 4);
}

/* Pieces score from below the top of the odds to several times that, in every phase of rows and
 * columns, and most end with their subject. So infinity meets separators, carries and, in long
 * subjects, the ends of column blocks. Weak pieces come right after. */
static void try_infinity(const scoring_recipe *recipe, uint32_t queries, uint32_t length,
                         bool positional)
{
    enum { ROWS = TILE_ROWS + 100, SPACING = 40 };
    const uint32_t to_the_top = SW_GPU_ODDS_TOP / (uint32_t)recipe->match[1];
    make_queries(recipe, queries, sized(300, ROWS), sized(300, ROWS));
    for (uint32_t i = 0; i < sized(2, 12 * 400 / length) * SPACING; i++) {
        const sw_profile *query = &world.queries[i / SPACING % queries];
        const uint32_t strong = to_the_top - 3 + i / SPACING * (i / SPACING % 3 ? 1 : 3);
        const uint32_t piece = i % SPACING ? to_the_top / 2 : SW_MIN(strong, 250);
        const uint32_t row = query->length - piece - random_below(&world.seed, 40 + i % 3 * 5);
        uint8_t *subject = add_unrelated(length);
        if (i % SPACING == 0)
            plant(subject + length - piece -
                      (i % 3 ? 0 : random_below(&world.seed, length - piece)),
                  query->rows + row, piece);
        else if (i % SPACING == 1)
            plant(subject, query->rows + row, piece);
    }
    finish_world(0);
    for (uint32_t i = 0; positional && i < queries; i++)
        make_positional(&world.queries[i]);
    try_world((trial){.brief = !real_card});
}

static void odds_that_reach_infinity(void)
{
    static const scoring_recipe bases = {4, 4, {2, 2}, {-3, -3}, 5, 2};
    static const scoring_recipe dear_gaps = {LETTERS, LETTERS, {5, 9}, {-70, -4}, 17, 31};
    try_infinity(&strict, 1, 300, false);
    if (!real_card)
        return;
    try_infinity(&strict, 2, 301, true);
    try_infinity(&strict, 2, SW_GPU_BLOCKED_STRIDE + 500, false);
    try_infinity(&bases, 2, 300, false);
    try_infinity(&dear_gaps, 3, 301, false);
}

/* Each subject starts with the rows that would go on from the end of the one before it. */
static void hits_at_the_end_of_a_subject(void)
{
    enum { PIECE = 30 };
    make_queries(&strict, 3, 100, 140);
    for (uint32_t length = 70; length <= 71; length++) {
        for (uint32_t i = 0, row = 0; i < sized(100, 600); i++) {
            const uint8_t *rows = world.queries[i / 20 % world.query_count].rows;
            uint8_t *subject = add_unrelated(length);
            plant(subject, rows + row + PIECE + i % 4, i % 3 * 4);
            row = random_below(&world.seed, 50);
            if (i % 5 < 3)
                plant(subject + length - PIECE, rows + row, PIECE);
        }
    }
    try_world((trial){0});
}

/* All queries start alike and end alike, so one subject would score across any two on a tape. */
static void try_query_lengths(const uint32_t *lengths, size_t count)
{
    enum { END = 12 };
    choose_scoring(&strict);
    const sw_profile *first = world.queries;
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *rows = add_query(lengths[i]);
        if (i > 0 && lengths[i] > 2 * END) {
            plant(rows, first->rows, END);
            plant(rows + lengths[i] - END, first->rows + first->length - END, END);
        }
        add_ending_in(&world.queries[i], 50);
        for (uint32_t edge = TILE_ROWS / 2; edge < lengths[i]; edge += TILE_ROWS / 2) {
            add_gapped(&world.queries[i], edge, 6, 0);
            add_gapped(&world.queries[i], edge, 0, edge / 512 % 2 * 5);
        }
    }
    uint8_t *across = add_unrelated(2 * END);
    plant(across, first->rows + first->length - END, END);
    plant(across + END, first->rows, END);
    add_subjects(sized(20, 200), 200, 2);
    try_world((trial){.prunes = true});
}

static void query_lengths_around_the_edges(void)
{
    static const uint32_t lengths[] = {2048, 1,    2,    31,   32,   33,   63,   64,
                                       65,   480,  511,  512,  512,  513,  1023, 1024,
                                       1025, 1024, 1056, 1536, 2047, 2049, 3072, 4097};
    try_query_lengths(lengths, sized(17, SW_COUNT(lengths)));
    /* The second ends with a tile, and the others follow it. */
    try_query_lengths((const uint32_t[]){2048, 1024, 480, 480}, 4);
}

/* The fewer lanes a query fills, the more bundles a warp sweeps at once. */
static void a_lone_query(void)
{
    for (uint32_t length = 25; length <= 400; length += sized(350, 70)) {
        make_queries(&strict, 1, length, length);
        populate(sized(600, 5000), 60);
        try_world((trial){.brief = length > 25, .prunes = true});
    }
    /* Several tiles, and bundles of several widths. */
    make_queries(&strict, 1, TILE_ROWS + 70, TILE_ROWS + 70);
    for (uint32_t i = 0; i < sized(1, 7); i++)
        add_ending_in(world.queries, 2000 + 100 * i);
    populate(sized(100, 1000), 300);
    try_world((trial){.memory = SMALL_CAP, .brief = !real_card, .prunes = true});
}

static void many_peptides(void)
{
    make_queries(&strict, sized(150, 600), 8, 30);
    add_subjects(sized(100, 200), 80, 1);
    try_world((trial){0});
}

static void short_subjects(void)
{
    make_queries(&strict, 3, 20, 90);
    add_query(TILE_ROWS + 1);
    for (uint32_t i = 0; i < sized(2, 20) * 70; i++)
        add_ending_in(&world.queries[i / 70 % world.query_count], 1 + i % 70);
    for (uint32_t i = 0; i < 600; i++)
        add_unrelated(1 + i % 2);
    try_world((trial){0});
}

static void add_around(uint32_t columns, uint32_t reach)
{
    const uint32_t fitting = columns - 2;
    for (uint32_t length = fitting - reach + 1; length <= fitting + reach; length++)
        add_ending_in(&world.queries[length % 2], length);
}

static void try_stream_limits(uint64_t memory)
{
    make_queries(&strict, 1, 40, 40);
    add_query(sized(TILE_ROWS / 2, TILE_ROWS) + 10);
    for (uint32_t lanes = SW_GPU_WARP / 2; lanes <= SW_GPU_WARP; lanes *= 2) {
        const sw_gpu_layout layout = sw_gpu_lay_out(memory, 100, lanes, &(sw_subjects){0});
        add_around(layout.stream_columns / 2, 2);
        add_around(layout.stream_columns, 2);
        add_around(layout.bundle_columns / SW_GPU_STREAMS - SW_GPU_MARGIN, 1);
        if (memory == SMALL_CAP)
            add_around(layout.bundle_columns - SW_GPU_MARGIN, 1);
    }
    try_world((trial){.memory = memory, .brief = true});
}

static void subjects_around_the_stream_limits(void)
{
    try_stream_limits(SMALL_CAP);
    if (real_card)
        try_stream_limits(UINT64_C(1) << 31);
}

/* Who rescores a pair depends on its cells, and on whether its carry fits. These scores saturate,
 * so the exact scan leaves them to be rescored too. */
static void rescoring_by_warp_block_and_host(void)
{
    static const uint32_t queries[] = {256, 257, 1500, 1024, 1025, 2300};
    static const uint32_t subjects[] = {33, 300, 1300, 2100, 5500, 11000};
    for (uint64_t memory = 0; memory <= SMALL_CAP; memory += SMALL_CAP) {
        choose_scoring(&(scoring_recipe){LETTERS, LETTERS, {900, 1100}, {-900, -300}, 1000, 90});
        for (uint32_t i = 0; i < sized(3, SW_COUNT(queries)); i++) {
            add_query(queries[i]);
            for (uint32_t j = 0; j < sized(5, SW_COUNT(subjects)); j++)
                random_relative(&world.seed, &world.queries[i], LETTERS, add_unrelated(subjects[j]),
                                subjects[j]);
        }
        try_world((trial){.memory = memory, .brief = true});
    }
}

static void a_pair_too_large_to_rescore_on_the_card(void)
{
    if (!real_card)
        SKIP("too slow without a card");
    make_queries(&protein, 1, 16500, 16500);
    add_ending_in(world.queries, 16300);
    finish_world(0);
    sw_engine *engine = open_gpu((trial){0}, true);
    scan_down_to(engine, 1);
    CHECK(engine->stats.rescored_cells > 0);
    engine->close(engine);
    clear_world();
}

/* Every pair ties at a cut-off that looks selective. */
static void more_pairs_than_there_is_room_for(void)
{
    enum { PIECE = 12 };
    make_queries(&strict, 1, PIECE, PIECE);
    for (int i = 1; i < 8; i++)
        plant(add_query(PIECE), world.queries->rows, PIECE);
    for (uint32_t i = 0; i < 2500; i++)
        add_ending_in(world.queries, PIECE + i % 8);
    try_world((trial){.memory = SMALL_CAP, .brief = true});
}

/* Their batches interleave. */
static void two_databases(void)
{
    make_queries(&strict, 3, 30, 90);
    add_subjects(sized(200, 1500), 300, 5);
    add_database(8192);
    add_ending_in(world.queries, 25000);
    populate(sized(200, 1500), 200);
    try_world((trial){.memory = SMALL_CAP, .batch_size = 30000, .prunes = true});
}

static void make_large_world(uint64_t batch_size)
{
    make_queries(&strict, sized(1, 9), 14, 20);
    populate(sized(4500, 6000), 1000);
    finish_world(batch_size);
}

static void hundreds_of_batches_through_a_small_cap(void)
{
    make_large_world(4096);
    CHECK(world.subjects.batch_count > 500);
    try_world((trial){.memory = SMALL_CAP, .prunes = true, .streamed = true});
}

static void a_batch_larger_than_the_cap(void)
{
    make_queries(&strict, 1, 14, 14);
    populate(9000, 1000);
    finish_world(1 << 26);
    CHECK(world.subjects.batches->info.size > SMALL_CAP);
    try_world((trial){.memory = SMALL_CAP, .brief = true, .streamed = true});
}

static void more_than_the_ring_holds(void)
{
    make_queries(&strict, 1, 8, 8);
    populate(sized(900, 7000), 12000);
    try_world((trial){.memory = 1 << 30, .brief = true});
}

static void one_card_named_twice(void)
{
    make_large_world(1 << 16);
    try_world((trial){.memory = 2 * SMALL_CAP, .twice = true, .brief = !real_card});
}

static void sequences_longer_than_any_buffer(void)
{
    make_queries(&strict, 1, 12, 12);
    add_ending_in(world.queries, SMALL_CAP + 1);
    add_ending_in(world.queries, 100000);
    populate(50, 100);
    try_world((trial){.memory = SMALL_CAP, .brief = true});

    for (uint64_t memory = 0; memory <= SMALL_CAP; memory += SMALL_CAP) {
        make_queries(&strict, 1, 30, 30);
        add_query(SMALL_CAP / sizeof(sw_score_row) + 1);
        add_query(40);
        populate(5, 40);
        try_world((trial){.memory = memory, .brief = true});
    }
}

/* The last lane of the first has the highest number that a pair can hold. The next must be cut. */
static void the_most_rows_in_one_piece(void)
{
    if (!real_card)
        SKIP("the substitute has no room for it");
    /* Free extensions leave no overlap wide enough, so a query is cut only if it must be. */
    make_queries(&(scoring_recipe){LETTERS, LETTERS, {5, 9}, {-9, -4}, 100, 0}, 2, SW_GPU_MOST_ROWS,
                 SW_GPU_MOST_ROWS);
    add_query(SW_GPU_MOST_ROWS + 1);
    for (uint32_t i = 0; i < 6; i++)
        add_ending_in(&world.queries[i % 3], i < 3 ? 14 : 40);
    finish_world(0);
    for (int exact_only = 0; exact_only < 2; exact_only++) {
        sw_engine *engine = open_gpu((trial){0}, exact_only);
        scan_down_to(engine, 2);
        engine->close(engine);
    }
    clear_world();
}

/* Two pieces, and between them the longest gap in the subject that the first can pay for. */
static void add_stretched(const sw_profile *query, uint32_t end, uint32_t piece)
{
    const uint32_t gap = (piece * query->highest - query->gap_open) / query->gap_extend - 3;
    uint8_t *subject = add_unrelated(2 * piece);
    plant(subject, query->rows + end - 2 * piece - gap, piece);
    plant(subject + piece, query->rows + end - piece, piece);
}

/* Alignments that are far longer than their subjects end just after each place where a segment can.
 * The longest subject sets an overlap that the others skip in part, or that a small card refuses.
 */
static void try_segments(uint64_t memory, uint32_t rows, uint32_t longest)
{
    make_queries(&(scoring_recipe){LETTERS, LETTERS, {30, 30}, {-40, -30}, 40, 1}, 1, rows, rows);
    add_query(50);
    for (uint32_t end = 2 * TILE_ROWS; end + 9 < rows; end += sized(3, 1) * TILE_ROWS)
        add_stretched(world.queries, end + 1 + random_below(&world.seed, 8), sized(6, 45));
    if (longest > 0)
        add_stretched(world.queries, rows, longest / 2);
    finish_world(256);
    if (!real_card || memory > 0)
        make_positional(world.queries);
    for (uint32_t i = 0; i < sized(1, 6); i++) {
        CHECK(setenv("SW_GPU_FORM", i % 3 ? "dpx" : "half2", 1) == 0);
        CHECK(setenv("SW_GPU_LANES", i < 3 ? "32" : "16", 1) == 0);
        sw_engine *engine = open_gpu((trial){.memory = memory}, i % 3 == 2);
        CHECK_OK(scan(engine, (sw_hit_rules){.min_score = sized(6, 45) * 30 + 1}, UINT64_MAX));
        CHECK_OK(scan(engine, (sw_hit_rules){.max_hits = 2}, UINT64_MAX));
        scan_windows(engine, 0);
        CHECK(engine->stats.uploaded_bytes > 0);
        engine->close(engine);
    }
    CHECK(unsetenv("SW_GPU_FORM") == 0 && unsetenv("SW_GPU_LANES") == 0);
    clear_world();
}

static void long_queries_are_cut_into_segments(void)
{
    try_segments(SMALL_CAP, 12000, 0);
    try_segments(SMALL_CAP, 12000, 300);
    try_segments(0, sized(45000, 100000), sized(100, 400));
}

/* Returns how many columns the ranges of one subject cover. */
static uint64_t check_column_ends(const sw_job *job, sw_scored hit, int32_t floor)
{
    sw_range rows;
    sw_ranges found = {0};
    bool *wanted = calloc(hit.length, sizeof *wanted);
    CHECK(wanted && rows_reaching(job->profile, subject_at(hit.position), floor, &rows, wanted));
    CHECK_OK(sw_ends_find_columns(job->ends, hit, floor, &found, &check_error));
    uint64_t columns = 0;
    for (const sw_range *range = found.items; range < found.items + found.count; range++) {
        CHECK(range->end <= hit.length);
        memset(wanted + range->start, 0, range->end - range->start);
        columns += range->end - range->start;
    }
    CHECK(!memchr(wanted, true, hit.length));
    free(wanted);
    sw_array_free(&found);
    return columns;
}

/* With the first query alone, which the coarse scan sweeps over two streams at once. */
static void check_all_column_ends(sw_engine *engine, int32_t floor)
{
    sw_job job = {.profile = world.queries};
    CHECK_OK(sw_hit_list_new(&(sw_hit_rules){.min_score = floor}, job.profile->length, &job.hits,
                             &check_error));
    CHECK_OK(sw_ends_new(&job.ends, &check_error));
    stop_after = UINT64_MAX;
    CHECK_OK(engine->scan(engine, &job, 1, &check_error));
    sw_ends_finish(job.ends);
    size_t count, wanted = 0;
    uint64_t covered = 0, columns = 0;
    const sw_scored *hits = sw_hit_list_finish(job.hits, &count);
    for (size_t i = 0; i < count; i++) {
        CHECK_EQUAL(hits[i].score, wanted_for(0)[hits[i].position]);
        covered += check_column_ends(&job, hits[i], floor);
        columns += hits[i].length;
    }
    for (size_t i = 0; i < subject_count(); i++)
        wanted += wanted_for(0)[i] >= floor;
    CHECK(count == wanted && covered < columns / 2);
    CHECK(!real_card ||
          engine->stats.rescored_cells < 0.75 * (double)columns * job.profile->length);
    sw_ends_free(job.ends);
    sw_hit_list_free(job.hits);
}

/* A scan tells in which column blocks of a long subject alignments end. Each subject has a weaker
 * one, and one that takes nearly the query's span, at any distance from a block's edge. */
static void try_column_blocks(int32_t worth, uint32_t piece, int32_t open, int32_t extend)
{
    const uint32_t gap = (piece * worth - open) / extend - 10;
    make_queries(&(scoring_recipe){LETTERS, LETTERS, {worth, worth}, {-9, -7}, open, extend}, 2,
                 2 * piece, 2 * piece);
    add_query(sized(2 * piece, TILE_ROWS + 100));
    for (uint32_t i = 0; i < sized(3, 120); i++) {
        const sw_profile *query = &world.queries[i % 3];
        const uint8_t *rows = query->rows + query->length - 2 * piece;
        const uint32_t length = SW_ENDS_PAY_FROM + i * 15, room = length - 2 * piece - gap;
        uint8_t *subject = add_unrelated(length);
        const uint32_t at = i % 50 == 0 ? 0 : i % 50 == 1 ? room : random_below(&world.seed, room);
        plant(subject + random_below(&world.seed, room), rows, piece + 1);
        plant(subject + at, rows, piece);
        plant(subject + at + piece + gap, rows + piece, piece);
        for (uint32_t j = 0; j < sized(1, 3); j++)
            add_unrelated(length);
    }
    finish_world(0);
    const int32_t floor = worth * (int32_t)(piece + 1);
    for (uint32_t i = 0; i < sized(1, 6); i++) {
        CHECK(setenv("SW_GPU_FORM", i % 3 == 1 ? "half2" : "dpx", 1) == 0);
        CHECK(setenv("SW_GPU_LANES", i < 3 ? "32" : "16", 1) == 0);
        sw_engine *engine = open_gpu((trial){0}, i % 3 == 2);
        check_all_column_ends(engine, floor);
        CHECK_OK(scan(engine, (sw_hit_rules){.min_score = floor}, UINT64_MAX));
        engine->close(engine);
    }
    CHECK(unsetenv("SW_GPU_FORM") == 0 && unsetenv("SW_GPU_LANES") == 0);
    clear_world();
}

/* For the bound scan, and for each coarse one below the top of a byte and over it. */
static void long_subjects_are_rescored_in_parts(void)
{
    try_column_blocks(5, 20, 10, 1);
    try_column_blocks(5, 16, 11, 1);
    try_column_blocks(9, 30, 11, 1);
    try_column_blocks(2, 30, 5, 2);
    try_column_blocks(2, 90, 5, 2);
}

static void position_specific_profiles(void)
{
    make_queries(&strict, 3, 20, 90);
    add_query(SW_MAX_SCORE_ROWS + 50);
    populate(sized(60, 500), 150);
    finish_world(0);
    for (size_t i = 1; i < world.query_count; i++)
        make_positional(&world.queries[i]);
    try_world((trial){.prunes = true});
}

/* Some windows cross tiles, and the longest subject is scored by the host under the small cap. */
static void windows_of_all_sizes(void)
{
    make_queries(&protein, sized(12, 150), 1, 150);
    add_query(sized(TILE_ROWS / 2, TILE_ROWS) + 200);
    add_ending_in(world.queries, 20000);
    populate(sized(100, 500), 200);
    finish_world(4096);
    make_positional(&world.queries[1]);
    for (uint32_t i = 0; i < sized(2, 4); i++) {
        CHECK(setenv("SW_GPU_LANES", i % 3 ? "32" : "16", 1) == 0);
        sw_engine *engine = open_gpu((trial){.memory = i / 2 == i % 2 ? SMALL_CAP : 0}, i % 2);
        scan_windows(engine, 0);
        CHECK(scan_windows(engine, 160) < 0.9);
        engine->close(engine);
    }
    CHECK(unsetenv("SW_GPU_LANES") == 0);
    clear_world();
}

/* Returns how many rows the ranges of one subject cover. */
static uint64_t check_ends(const sw_job *job, sw_scored hit, int32_t floor)
{
    sw_range wanted;
    sw_ranges found = {0};
    CHECK_EQUAL(hit.score, wanted_for(0)[hit.position]);
    CHECK(rows_reaching(job->profile, subject_at(hit.position), floor, &wanted, NULL));
    CHECK_OK(sw_ends_find(job->ends, hit, floor - 1, &found, &check_error));
    CHECK_EQUAL(found.count, 0);
    CHECK_OK(sw_ends_find(job->ends, hit, floor, &found, &check_error));
    const sw_range *ranges = found.items;
    bool first = false;
    uint32_t end = 0;
    uint64_t rows = 0;
    for (size_t i = 0; i < found.count; i++) {
        first |= ranges[i].start <= wanted.start && wanted.start < ranges[i].end;
        end = SW_MAX(end, ranges[i].end);
        rows += ranges[i].end - ranges[i].start;
    }
    CHECK(first);
    if (end < wanted.end) {
        const sw_profile rest = sw_profile_part(job->profile, end, wanted.end - end);
        CHECK(reference_score(&rest, subject_at(hit.position)) < floor);
    }
    sw_array_free(&found);
    return rows;
}

/* Pieces score around the floor and over the top of a byte. Some subjects have a second, from
 * elsewhere. */
static void a_long_query_learns_where_its_hits_end(void)
{
    enum { FLOOR = 90, LENGTH = 100 };
    const uint32_t rows = sized(SW_ENDS_PAY_FROM, 100000);
    make_queries(&strict, 1, rows, rows);
    for (uint32_t i = 0; i < sized(40, 200); i++) {
        uint8_t *subject = add_unrelated(i % 2 ? LENGTH : 5 * LENGTH);
        for (uint32_t piece = 0; i % 2 && piece <= (i % 5 == 0); piece++)
            plant(subject + piece * LENGTH / 2,
                  world.queries->rows + random_below(&world.seed, rows - LENGTH),
                  10 + random_below(&world.seed, 20));
    }
    finish_world(0);
    for (int i = 0; i < 3; i++) {
        CHECK(setenv("SW_GPU_FORM", i == 2 ? "half2" : "dpx", 1) == 0);
        sw_engine *engine = open_gpu((trial){0}, i == 1);
        sw_job job = {.profile = world.queries};
        CHECK_OK(
            sw_hit_list_new(&(sw_hit_rules){.min_score = FLOOR}, rows, &job.hits, &check_error));
        CHECK_OK(sw_ends_new(&job.ends, &check_error));
        stop_after = UINT64_MAX;
        CHECK_OK(engine->scan(engine, &job, 1, &check_error));
        sw_ends_finish(job.ends);
        size_t count;
        uint64_t covered = 0;
        const sw_scored *hits = sw_hit_list_finish(job.hits, &count);
        for (size_t j = 0; j < count; j++)
            covered += check_ends(&job, hits[j], FLOOR);
        CHECK(count > subject_count() / 4 && covered < count * rows / 2);
        sw_ends_free(job.ends);
        sw_hit_list_free(job.hits);
        engine->close(engine);
    }
    CHECK(unsetenv("SW_GPU_FORM") == 0);
    clear_world();
}

/* The best near copies score exactly the floor, so their originals are no hits. A query of the
 * second length is cut into segments. */
static void near_copies_learn_where_their_hits_end(void)
{
    enum { PIECE = 30, FLOOR = 5 * PIECE };
    for (uint32_t rows = SW_ENDS_PAY_FROM; rows < 8 * SW_ENDS_PAY_FROM; rows *= 5) {
        make_queries(&even_recipe, 1, rows, rows);
        for (uint32_t i = 0; i < FAMILIES; i++) {
            const uint32_t first = random_below(&world.seed, rows - PIECE);
            add_family(world.queries, first, first + PIECE, 0);
        }
        finish_world(0);
        sw_engine *engine = open_for_shortcuts();
        leave_out_within(engine, SW_MOST_MARGIN);
        sw_job job;
        start_jobs(&job, (sw_hit_rules){.min_score = FLOOR});
        CHECK_OK(sw_ends_new(&job.ends, &check_error));
        shortcuts = (sw_shortcuts){.options = &planned_options};
        CHECK_OK(sw_scan_with_shortcuts(engine, &job, 1, &shortcuts, &check_error));
        CHECK(shortcuts.late_cells > 0 && shortcuts.late_cells < FAMILIES * PIECE * rows / 2.0);
        sw_ends_finish(job.ends);
        size_t count;
        const sw_scored *hits = sw_hit_list_finish(job.hits, &count);
        for (size_t i = 0; i < count; i++)
            check_ends(&job, hits[i], FLOOR);
        check_jobs(&job, (sw_hit_rules){.min_score = FLOOR});
        sw_ends_free(job.ends);
        engine->close(engine);
        clear_world();
    }
}

static void gap_costs_change_between_scans(void)
{
    make_queries(&protein, 3, 60, 90);
    populate(60, 100);
    finish_world(0);
    sw_engine *engine = open_gpu((trial){0}, false);
    for (int32_t open = 11; open >= 7; open -= 2) {
        for (size_t i = 0; i < world.query_count; i++)
            world.queries[i].gap_open = open;
        for (size_t i = 0; i < world.query_count * subject_count(); i++)
            CHECK_OK(score_pair(NULL, i, 0, &check_error));
        scan_down_to(engine, 2);
    }
    engine->close(engine);
    clear_world();
}

static void a_stopped_scan_leaves_the_engine_whole(void)
{
    make_large_world(0);
    sw_engine *engine = open_gpu((trial){.memory = SMALL_CAP}, false);
    CHECK_EQUAL(scan(engine, (sw_hit_rules){0}, 1), SW_ESTOPPED);
    windows_may_shrink = true;
    scan_down_to(engine, 3);
    engine->close(engine);
    clear_world();
}

static size_t host_memory(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void scan_twice(sw_engine *engine)
{
    scan_down_to(engine, 1);
    scan_down_to(engine, 21);
}

static void open_scan_and_close(sw_engine *unused)
{
    (void)unused;
    sw_engine *engine = open_gpu((trial){.memory = SMALL_CAP}, false);
    scan_down_to(engine, 1);
    engine->close(engine);
}

/* What malloc keeps at hand for each thread counts as used, and fills by fits and starts. A leak
 * shows in every attempt, so one quiet attempt after the first rules it out. */
static void check_no_leak(void (*step)(sw_engine *), sw_engine *engine, uint32_t steps)
{
    enum { MOST_ATTEMPTS = 8, HEAP_NOISE = 4 << 10 };
    for (int attempt = 0;; attempt++) {
        CHECK(attempt < MOST_ATTEMPTS);
        const size_t device = probe_free_memory(), before = host_memory();
        for (uint32_t i = 0; i < steps; i++)
            step(engine);
        const size_t after = host_memory();
        printf("# %" PRIu32 " steps: %zu bytes, then %zu\n", steps, before, after);
        CHECK(attempt == 0 || probe_free_memory() >= device);
        if (attempt > 0 && after <= before + HEAP_NOISE)
            return;
    }
}

static void memory_does_not_grow(void)
{
    if (getenv("NV_SANITIZER_INJECTION_PORT_BASE"))
        SKIP("compute-sanitizer's own records grow");
    make_queries(&strict, 10, 20, 40);
    populate(60, 60);
    finish_world(0);
    sw_engine *engine = open_gpu((trial){.memory = SMALL_CAP}, false);
    check_no_leak(scan_twice, engine, sized(100, 500));
    const size_t device = probe_free_memory();
    engine->close(engine);
    CHECK(probe_free_memory() > device);
    check_no_leak(open_scan_and_close, NULL, sized(15, 150));
    clear_world();
}

/* With the probe gone, the engine is the context's only user. */
static void closing_stops_the_card(void)
{
    make_queries(&strict, 1, 20, 20);
    populate(5, 40);
    finish_world(0);
    probe_close();
    for (int i = 0; i < 2; i++) {
        sw_engine *engine = open_gpu((trial){0}, false);
        scan_down_to(engine, 1);
        CHECK(probe_is_awake());
        engine->close(engine);
        CHECK(!probe_is_awake());
    }
    CHECK_OK(probe_open(&check_error));
    clear_world();
}

static void the_caller_keeps_its_context(void)
{
    make_queries(&strict, 1, 20, 20);
    populate(5, 40);
    finish_world(0);
    for (int has_one = 0; has_one < 2; has_one++) {
        if (has_one)
            probe_push();
        sw_engine *engine = open_gpu((trial){0}, false);
        scan_down_to(engine, 1);
        CHECK_EQUAL(probe_thread_has_context(), has_one);
        engine->close(engine);
        if (has_one)
            probe_pop();
        CHECK(!probe_thread_has_context());
    }
    clear_world();
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void only_a_card_is_a_sign_of_one(void)
{
    static const char *const devices[][2] = {
        {"0x8086\n", "0x030000\n"}, {"0x10de\n", "0x068000\n"}, {"0x10de\n", "0x030200\n"}};
    char bus[] = "bus.XXXXXX";
    CHECK(sw_gpu_is_expected() && !sw_bus_has_driverless_card(bus));
    CHECK(mkdtemp(bus) && chdir(bus) == 0 && mkdir("0", 0700) == 0);
    for (size_t i = 0; i < SW_COUNT(devices); i++) {
        write_file("0/vendor", devices[i][0]);
        write_file("0/class", devices[i][1]);
        CHECK_EQUAL(sw_bus_has_driverless_card("."), i + 1 == SW_COUNT(devices));
    }
    CHECK(symlink("../drivers/nouveau", "0/driver") == 0 && sw_bus_has_driverless_card("."));
    CHECK(unlink("0/driver") == 0);

    /* A container sees the host's card with its driver, and has a device file only if it got it. */
    CHECK(symlink("../drivers/nvidia", "0/driver") == 0 && !sw_bus_has_driverless_card("."));
    CHECK(symlink("absent", "nvidia0") == 0 && !sw_may_use_device_file("nvidia[0-9]*"));
    write_file("nvidia1", "");
    CHECK(sw_may_use_device_file("nvidia[0-9]*"));
    CHECK(unlink("nvidia0") == 0 && unlink("nvidia1") == 0 && unlink("0/driver") == 0);
    CHECK(unlink("0/vendor") == 0 && unlink("0/class") == 0 && rmdir("0") == 0);
    CHECK(chdir("..") == 0 && rmdir(bus) == 0);
}

#define CASE(test) #test, test

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    {CASE(every_kernel_path)},
    {CASE(every_matrix)},
    {CASE(the_gap_costs_of_blastn)},
    {CASE(cheap_and_free_gaps)},
    {CASE(huge_costs_and_scores)},
    {CASE(no_gaps)},
    {CASE(a_full_table_of_rows)},
    {CASE(ties_at_the_cut_off)},
    {CASE(saturation)},
    {CASE(the_coarse_scan_at_its_worst)},
    {CASE(odds_that_reach_infinity)},
    {CASE(hits_at_the_end_of_a_subject)},
    {CASE(query_lengths_around_the_edges)},
    {CASE(a_lone_query)},
    {CASE(many_peptides)},
    {CASE(short_subjects)},
    {CASE(subjects_around_the_stream_limits)},
    {CASE(rescoring_by_warp_block_and_host)},
    {CASE(a_pair_too_large_to_rescore_on_the_card)},
    {CASE(more_pairs_than_there_is_room_for)},
    {CASE(two_databases)},
    {CASE(given_pairs_break_ties_as_the_reference)},
    {CASE(given_pairs_of_every_shape)},
    {CASE(given_pairs_that_warps_share)},
    {CASE(given_pairs_with_profiles)},
    {CASE(given_pairs_that_stay_on_the_host)},
    {CASE(given_pairs_in_little_memory)},
    {CASE(hundreds_of_batches_through_a_small_cap)},
    {CASE(a_batch_larger_than_the_cap)},
    {CASE(more_than_the_ring_holds)},
    {CASE(one_card_named_twice)},
    {CASE(sequences_longer_than_any_buffer)},
    {CASE(position_specific_profiles)},
    {CASE(windows_of_all_sizes)},
    {CASE(planned_scans_lose_nothing)},
    {CASE(a_best_hit_that_misses_the_window)},
    {CASE(each_shortcut_saves_cells)},
    {CASE(copies_come_back_once)},
    {CASE(near_subjects_lose_nothing)},
    {CASE(best_hits_that_are_near_copies)},
    {CASE(the_limit_follows_the_floors)},
    {CASE(near_queries_lose_nothing)},
    {CASE(near_copies_learn_where_their_hits_end)},
    {CASE(gap_costs_change_between_scans)},
    {CASE(a_stopped_scan_leaves_the_engine_whole)},
    {CASE(memory_does_not_grow)},
    {CASE(closing_stops_the_card)},
    {CASE(the_caller_keeps_its_context)},
    {CASE(only_a_card_is_a_sign_of_one)},
    {CASE(a_long_query_learns_where_its_hits_end)},
    {CASE(the_most_rows_in_one_piece)},
    {CASE(long_queries_are_cut_into_segments)},
    {CASE(long_subjects_are_rescored_in_parts)},
};

/* Each case has a seed of its own, so it is the same when run alone. */
static void run_case(size_t index, const char *no_card)
{
    const double start = sw_seconds();
    check_begin(cases[index].name);
    world.seed = index;
    check_skipped = no_card;
    if (!no_card)
        cases[index].run();
    check_end();
    printf("# %.2f s\n", sw_seconds() - start);
}

static size_t find_case(const char *name)
{
    for (size_t i = 0; i < SW_COUNT(cases); i++)
        if (strcmp(name, cases[i].name) == 0)
            return i;
    check_failed(__FILE__, __LINE__, "there is no case called", name);
}

int main(int argc, char **argv)
{
    const char *no_card = probe_open(&check_error) == SW_OK ? NULL : sw_error_text(&check_error);
    real_card = !no_card && !probe_is_substitute();
    for (size_t i = 0; argc == 1 && i < SW_COUNT(cases); i++)
        run_case(i, no_card);
    for (int i = 1; i < argc; i++)
        run_case(find_case(argv[i]), no_card);
    if (!no_card)
        probe_close();
    sw_error_clear(&check_error);
    return check_done();
}
