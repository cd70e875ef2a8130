/* Further alignments among repeats, and long pairs, against the scalar reference. */
#include "kernels/extent.h"
#include "kernels/traceback.h"
#include "kernels/waterman_eggert.h"
#include "tests/unit/pairs.h"

enum { LONGEST = 400, MOST_ALIGNMENTS = 24, MOST_SETS = 8 };

static const scoring_recipe recipes[] = {
    {4, 4, {2, 2}, {-3, -3}, 5, 2},               /* blastn */
    {4, 4, {2, 2}, {-4, -4}, 0, 5},               /* megablast */
    {20, 20, {4, 11}, {-4, 1}, 11, 1},            /* like BLOSUM62 */
    {4, 4, {1, 1}, {-1, -1}, 0, 1},               /* many ties */
    {4, 4, {1, 3}, {-3, -1}, 5, 0},               /* free extension */
    {4, 4, {1, 2}, {-2, 0}, 0, 0},                /* free gaps */
    {20, 20, {5, 9}, {-90, -40}, 1, 1},           /* two gaps that touch beat a mismatch */
    {4, 4, {60, 90}, {-200, -100}, 100, 10},      /* around what two bytes hold */
    {6, 6, {2000, 10000}, {-10000, 0}, 9000, 50}, /* four bytes, and long gaps */
};

static const sw_isa *sets[MOST_SETS];
static size_t set_count;

/* Stretches of noise and of tandem copies of `unit`, with some errors and slips. */
static void random_repeats(uint64_t *seed, uint32_t letters, sw_sequence unit, uint8_t *out,
                           uint32_t length)
{
    const uint32_t calm = 5 << random_below(seed, 8);
    random_codes(seed, letters, out, length);
    for (uint32_t at = random_below(seed, 40); at < length; at += random_below(seed, 140)) {
        const uint32_t end = at + random_below(seed, LONGEST);
        for (uint32_t k = random_below(seed, unit.length); at < SW_MIN(end, length); at++, k++) {
            if (random_below(seed, calm) > 0)
                out[at] = unit.residues[k % unit.length];
            else if (random_below(seed, 3) == 0)
                k += random_below(seed, 90);
        }
    }
}

static sw_extent extent_of(const sw_isa *isa, const sw_profile *query, sw_sequence subject,
                           int32_t least)
{
    sw_extent_finder finder = {.stripes.isa = isa};
    sw_extent extent;
    CHECK_OK(sw_find_extent(&finder, query, subject, least, (sw_stop){0}, &extent, &check_error));
    sw_extent_finder_free(&finder);
    return extent;
}

static void check_within(const sw_path *path, sw_extent extent)
{
    CHECK(extent.starts.start <= path->query_start && path->query_start < extent.starts.end);
    CHECK(extent.ends.start < path->query_end && path->query_end <= extent.ends.end);
}

/* Each instruction set gets its own size of tile, and holds all borders, a few or none. */
static void check_all_alignments(uint64_t *seed, const sw_profile *query, sw_sequence subject)
{
    static bool used[LONGEST * LONGEST];
    static uint8_t steps[2 * LONGEST];
    static const size_t sizes[] = {0, 12 << 10, 1 << 20};
    memset(used, 0, sizeof used);
    const int32_t best = reference_score(query, subject);
    int32_t least = 1 + best / 8 * (int32_t)random_below(seed, 2) * random_between(seed, 1, 8);
    sw_waterman_eggert each[MOST_SETS];
    sw_extent extents[MOST_SETS];
    for (size_t i = 0; i < set_count; i++) {
        extents[i] = extent_of(sets[i], query, subject, least);
        each[i] = (sw_waterman_eggert){{sets[i], .borders_size = sizes[random_below(seed, 3)]},
                                       .first_side = SW_TILE_UNIT << random_below(seed, 2)};
        sw_tiles_set_query(&each[i].tiles, query);
        sw_tiles_set_subject(&each[i].tiles, subject);
        int32_t score;
        CHECK_OK(sw_waterman_eggert_start(&each[i], least, &score, &check_error));
        CHECK(best >= least ? score == best : score <= best);
    }
    for (int32_t n = 0, score = 1; n < MOST_ALIGNMENTS && score > 0; n++, least += n % 8 == 0) {
        sw_path wanted, found;
        CHECK_OK(sw_reference_align(query, subject.residues, subject.length, used, steps, &score,
                                    &wanted, &check_error));
        score = score < least ? 0 : score;
        for (size_t i = 0; i < set_count; i++) {
            int32_t got;
            CHECK_OK(sw_waterman_eggert_best(&each[i], least, &got, &found, &check_error));
            CHECK_EQUAL(got, score);
            if (score == 0)
                continue;
            check_equal_paths(&found, &wanted);
            check_within(&wanted, extents[i]);
            CHECK_OK(sw_tiles_forbid(&each[i].tiles, &found, &check_error));
        }
    }
    for (size_t i = 0; i < set_count; i++)
        sw_waterman_eggert_free(&each[i]);
}

static void repeats_of_every_period(void)
{
    static const uint32_t periods[] = {1, 2, 3, 7, 40, 150, LONGEST};
    uint8_t unit[LONGEST], rows[LONGEST], residues[LONGEST];
    sw_score_row table[20];
    uint64_t seed = 1;
    for (size_t n = 0; n < SW_COUNT(recipes) * SW_COUNT(periods); n++) {
        const scoring_recipe *recipe = &recipes[n % SW_COUNT(recipes)];
        const sw_sequence repeated = {unit, periods[n % SW_COUNT(periods)]};
        sw_profile query = random_scoring(&seed, recipe, table);
        query.rows = rows;
        query.length = (uint32_t)random_between(&seed, 60, LONGEST);
        const sw_sequence subject = {residues, (uint32_t)random_between(&seed, 60, LONGEST)};
        random_codes(&seed, recipe->letters, unit, repeated.length);
        random_repeats(&seed, recipe->letters, repeated, rows, query.length);
        random_repeats(&seed, recipe->letters, repeated, residues, subject.length);
        check_all_alignments(&seed, &query, subject);
    }
}

/* Counts the tiles and the stretches of columns that are computed. */
static bool count_work(const void *counter)
{
    ++**(uint64_t *const *)counter;
    return false;
}

/* Mostly the sequence `from`: one residue in `calm` is drawn again, and a tenth of those slip. */
static void random_copy(uint64_t *seed, sw_sequence from, uint32_t calm, uint8_t *out,
                        uint32_t length)
{
    random_codes(seed, 4, out, length);
    for (uint32_t at = 0, k = 0; at < length; at++, k++) {
        if (random_below(seed, calm) > 0)
            out[at] = from.residues[k % from.length];
        else if (random_below(seed, 10) == 0)
            k += (uint32_t)random_between(seed, -1, 3);
    }
}

/* Of finding the score and up to `most` alignments of two copies of a random unit. With
 * `is_checked`, the first is compared with that of the traceback for short pairs. */
static uint64_t work_for(uint32_t length, uint32_t period, uint32_t calm, uint32_t most,
                         bool is_checked)
{
    uint64_t seed = 2, work = 0, *counter = &work;
    sw_score_row table[4];
    uint8_t *unit = malloc(3 * (size_t)length), *rows = unit + length, *residues = rows + length;
    CHECK(unit);
    for (uint32_t i = 0; i < period; i++)
        unit[i] = (uint8_t)(period > 4 ? random_below(&seed, 4) : i);
    random_copy(&seed, (sw_sequence){unit, period}, calm, rows, length);
    random_copy(&seed, (sw_sequence){unit, period}, calm, residues, length);
    memset(rows, 3, 9); /* so that no alignment covers the pair */
    sw_profile query = random_scoring(&seed, &recipes[0], table);
    query.rows = rows;
    query.length = length;
    sw_aligner *aligner;
    int32_t score;
    sw_path found, wanted;
    CHECK_OK(sw_aligner_new(sets[0], &aligner, &check_error));
    sw_aligner_set_query(aligner, &query);
    sw_aligner_set_stop(aligner, (sw_stop){count_work, &counter});
    CHECK_OK(sw_aligner_score(aligner, residues, length, &score, &check_error));
    int32_t again;
    CHECK_OK(sw_aligner_score_from(aligner, residues, length, score, &again, &check_error));
    CHECK_EQUAL(again, score);
    CHECK(sw_aligner_trace(aligner, residues, length, score + 1, &found, &check_error) != SW_OK);
    CHECK_OK(sw_aligner_trace(aligner, residues, length, score, &found, &check_error));
    if (is_checked) {
        sw_striped_profile striped = {0};
        sw_traceback plain = {.tiles = {8 << 20, .part_columns = 8}};
        CHECK_OK(sw_striped_build(&striped, sets[0], &query, 4, 8, &check_error));
        CHECK(sw_trace(&plain, &striped, residues, length, score + 1, &wanted, &check_error) !=
              SW_OK);
        CHECK_OK(sw_trace(&plain, &striped, residues, length, score, &wanted, &check_error));
        check_equal_paths(&found, &wanted);
        sw_traceback_free(&plain);
        sw_scratch_free(&striped.scores);
    }
    for (uint32_t n = 1; n < most && score > 0; n++)
        CHECK_OK(sw_aligner_next(aligner, 40, &score, &found, &check_error));
    sw_aligner_free(aligner);
    free(unit);
    return work;
}

static void long_pairs(void)
{
    work_for(8300, 8300, 8, 1, true);
    work_for(8300, 8300, 1000, 1, true);
}

static void a_long_query(void)
{
    enum { ROWS = 132000, COLUMNS = 120 };
    static uint8_t rows[ROWS];
    uint8_t residues[COLUMNS];
    uint64_t seed = 3;
    sw_score_row table[4];
    sw_profile query = random_scoring(&seed, &recipes[0], table);
    query.rows = rows;
    query.length = ROWS;
    random_codes(&seed, 4, rows, ROWS);
    random_copy(&seed, (sw_sequence){rows + ROWS - 500, 500}, 20, residues, COLUMNS);
    sw_aligner *aligner;
    int32_t score;
    sw_path found;
    CHECK_OK(sw_aligner_new(sets[0], &aligner, &check_error));
    sw_aligner_set_query(aligner, &query);
    CHECK_OK(sw_aligner_score(aligner, residues, COLUMNS, &score, &check_error));
    CHECK_EQUAL(score, reference_score(&query, (sw_sequence){residues, COLUMNS}));
    CHECK_OK(sw_aligner_trace(aligner, residues, COLUMNS, score, &found, &check_error));
    CHECK_EQUAL(found.query_start - found.subject_start, ROWS - 500);
    sw_aligner_free(aligner);
}

static void a_long_copy_takes_linear_work(void)
{
    CHECK(work_for(160000, 160000, 40000, 1, false) < 5 * work_for(40000, 40000, 40000, 1, false));
}

static void microsatellites_take_quadratic_work(void)
{
    CHECK(work_for(1800, 2, 50, UINT32_MAX, false) < 15 * work_for(600, 2, 50, UINT32_MAX, false));
}

/* Without the cap, the rows after the copy would stay above `least` to the end. */
static void an_extent_keeps_close_to_a_copy(void)
{
    enum { FIRST = 100, END = 200 };
    uint64_t seed = 8;
    sw_score_row table[20], by_position[LONGEST];
    uint8_t codes[LONGEST];
    sw_profile queries[2] = {random_scoring(&seed, &recipes[2], table)};
    random_codes(&seed, 20, codes, LONGEST);
    queries->length = LONGEST;
    queries[1] = queries[0];
    queries[0].rows = codes;
    queries[1].table = by_position;
    queries[1].table_rows = LONGEST;
    for (size_t i = 0; i < LONGEST; i++)
        by_position[i] = table[codes[i]];
    for (size_t i = 0; i < 2 * set_count; i++) {
        const sw_extent extent =
            extent_of(sets[i / 2], &queries[i % 2], (sw_sequence){codes + FIRST, END - FIRST}, 120);
        check_within(&(sw_path){.query_start = FIRST, .query_end = END}, extent);
        CHECK(extent.starts.start > FIRST - 25 && extent.ends.start > FIRST + 10);
        CHECK(extent.starts.end < END - 10 && extent.ends.end < END + 25);
    }
}

int main(void)
{
    for (size_t i = 0; sw_isa_known_name(i) && set_count < MOST_SETS; i++)
        set_count += sw_isa_choose(sw_isa_known_name(i), &sets[set_count], &check_error) == SW_OK;
    RUN(repeats_of_every_period);
    RUN(long_pairs);
    RUN(a_long_query);
    RUN(an_extent_keeps_close_to_a_copy);
    RUN(a_long_copy_takes_linear_work);
    RUN(microsatellites_take_quadratic_work);
    sw_error_clear(&check_error);
    return check_done();
}
