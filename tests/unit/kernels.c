/* Every CPU kernel that this machine runs, against the scalar reference. */
#include <string.h>

#include "format/base/buffer.h"
#include "kernels/sweeper.h"
#include "kernels/traceback.h"
#include "tests/unit/pairs.h"

enum { LONGEST = 330, MAX = SW_MAX_SUBSTITUTION, GAP = SW_MAX_GAP_COST, NONE = SW_NO_GAP_OPEN };

static const scoring_recipe recipes[] = {
    {20, 20, {4, 11}, {-4, 1}, 11, 1},           /* like BLOSUM62 */
    {27, 27, {6, 13}, {-17, 2}, 9, 2},           /* every code */
    {27, 256, {3, 12}, {-5, 1}, 10, 1},          /* the largest table */
    {1, 1, {1, 1}, {-1, -1}, 1, 1},              /* the smallest */
    {4, 4, {2, 2}, {-3, -3}, 0, 2},              /* linear gaps, many ties */
    {4, 4, {1, 3}, {-3, -1}, 5, 0},              /* free extension */
    {4, 4, {1, 2}, {-2, 0}, 0, 0},               /* free gaps */
    {20, 20, {5, 9}, {-90, -40}, 1, 1},          /* two gaps that touch beat a mismatch */
    {20, 20, {9, 14}, {-90, -40}, 2, 3},         /* and a block costs more than an opening */
    {4, 9, {3, 9}, {1, 2}, 3, 1},                /* all positive */
    {4, 4, {-1, 0}, {-5, -1}, 3, 1},             /* nothing positive */
    {8, 8, {20, 24}, {-129, -126}, 125, 1},      /* costs around the top of a byte */
    {8, 8, {40, 60}, {-257, -254}, 127, 1},      /* and past it */
    {8, 8, {40, 60}, {-40, -9}, 0, 256},         /* zero in their low byte */
    {8, 8, {126, 128}, {-200, -50}, 255, 2},     /* gains around the top of a byte */
    {8, 8, {255, 257}, {-200, -50}, 100, 32},    /* and past it */
    {6, 6, {2000, MAX}, {-MAX, 0}, 32766, 1},    /* costs around the top of two bytes */
    {6, 6, {2000, MAX}, {-MAX, 0}, 32767, 1},    /* and past it */
    {6, 6, {2000, MAX}, {-MAX, 0}, 0, 65536},    /* zero in both */
    {6, 6, {MAX, MAX}, {-MAX, -MAX}, 900, 2500}, /* a gap across a few lanes passes the top */
    {2, 2, {MAX, MAX}, {-MAX, MAX}, GAP, GAP},   /* every limit of a profile */
    {20, 20, {4, 11}, {-4, 1}, NONE, 1},         /* no gaps, in one byte */
    {8, 8, {126, 128}, {-200, -50}, NONE, 1},    /* in two */
    {6, 6, {MAX, MAX}, {-MAX, 0}, NONE, 1},      /* and in four */
};

/* Around every number of lanes, and around the strips. */
static const uint32_t lengths[] = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 64, 65, LONGEST};

static const sw_isa *isa;
static sw_scratch scratch, columns;

static void check_alignment(const sw_profile *query, sw_sequence subject, int32_t score,
                            const sw_path *found)
{
    uint32_t i = found->query_start, j = found->subject_start;
    int64_t sum = 0;
    CHECK(found->steps[0] == SW_STEP_PAIR && found->steps[found->length - 1] == SW_STEP_PAIR);
    for (size_t k = 0; k < found->length; k++) {
        const uint8_t step = found->steps[k];
        if (step == SW_STEP_PAIR)
            sum += sw_profile_row(query, i)->against[subject.residues[j]];
        else
            sum -= query->gap_extend + (step == found->steps[k - 1] ? 0 : query->gap_open);
        i += step != SW_STEP_SUBJECT;
        j += step != SW_STEP_QUERY;
        CHECK(i <= query->length && j <= subject.length);
    }
    CHECK(i == found->query_end && j == found->subject_end);
    CHECK_EQUAL(sum, score);
}

static bool lies_within(const sw_path *inner, const sw_path *outer)
{
    return inner->query_start >= outer->query_start && inner->query_end <= outer->query_end &&
           inner->subject_start >= outer->subject_start && inner->subject_end <= outer->subject_end;
}

/* The aligner has just found `found`. Its further alignments must be the reference's, and so must
 * the first of a traceback in many bands, with so little memory that it recomputes at many levels.
 */
static void check_further(sw_aligner *aligner, const sw_profile *query, sw_sequence subject,
                          int32_t best, sw_path found)
{
    enum { MOST = 7 };
    bool *used = calloc(query->length, subject.length);
    uint8_t *steps = malloc((size_t)query->length + subject.length);
    CHECK(used && steps);
    unsigned width = isa->inter_sequence ? 1U << best % 3 : 4;
    while (width < 4 && best > sw_striped_limit(width, query))
        width *= 2;
    sw_striped_profile striped = {0};
    CHECK_OK(sw_striped_build(&striped, isa, query, width, 1 + subject.length % 9, &check_error));
    sw_traceback small = {
        .tiles = {subject.length % 23 * striped.state_size, .part_columns = 1 + best % 5}};
    const int32_t least = 1 + (int32_t)(subject.length % 4) * (best / 8);
    sw_path wanted[MOST], again;
    int32_t score, got = best;
    CHECK_OK(
        sw_trace(&small, &striped, subject.residues, subject.length, best, &again, &check_error));
    for (size_t n = 0; n < MOST && got > 0; n++) {
        CHECK_OK(sw_reference_align(query, subject.residues, subject.length, used, steps, &score,
                                    &wanted[n], &check_error));
        score = score < least ? 0 : score;
        bool left_out = false;
        for (size_t i = 0; score > 0 && i < n; i++)
            left_out |= lies_within(&wanted[n], &wanted[i]);
        if (n == 0)
            check_equal_paths(&again, &wanted[n]);
        if (left_out)
            continue;
        if (n > 0)
            CHECK_OK(sw_aligner_next(aligner, least, &got, &found, &check_error));
        CHECK_EQUAL(got, score);
        if (score > 0) {
            check_alignment(query, subject, score, &wanted[n]);
            check_equal_paths(&found, &wanted[n]);
        }
    }
    free(used);
    free(steps);
    sw_traceback_free(&small);
    sw_scratch_free(&striped.scores);
}

static void check_pair(sw_aligner *aligner, const sw_profile *query, sw_sequence subject,
                       int32_t wanted, bool compare_paths)
{
    int32_t score;
    sw_path found;
    CHECK_OK(sw_aligner_score(aligner, subject.residues, subject.length, &score, &check_error));
    CHECK_EQUAL(score, wanted);
    CHECK(sw_aligner_trace(aligner, subject.residues, subject.length, score + 1, &found,
                           &check_error) != SW_OK);
    CHECK_OK(
        sw_aligner_align(aligner, subject.residues, subject.length, &score, &found, &check_error));
    CHECK_EQUAL(score, wanted);
    if (score == 0)
        return;
    sw_path at_once = found;
    sw_buffer steps = {0};
    CHECK_OK(sw_buffer_append(&steps, found.steps, found.length, &check_error));
    at_once.steps = steps.data;
    CHECK_OK(
        sw_aligner_trace(aligner, subject.residues, subject.length, score, &found, &check_error));
    check_alignment(query, subject, score, &found);
    check_equal_paths(&at_once, &found);
    sw_buffer_free(&steps);
    if (compare_paths)
        check_further(aligner, query, subject, score, found);
}

static void scan(unsigned width, bool bound, const sw_profile *const *queries, size_t query_count,
                 const sw_sequence *subjects, size_t count, int32_t (*scores)[SW_MAX_LANES])
{
    sw_transposed lanes = {.isa = isa, .width = width};
    for (size_t i = 0; i < count; i++)
        lanes.longest = SW_MAX(lanes.longest, subjects[i].length);
    CHECK_OK(sw_scratch_reserve(&columns, sw_transposed_size(&lanes), &check_error));
    lanes.columns = columns.data;
    sw_transpose(&lanes, subjects, count);
    CHECK_OK(sw_inter_sequence_scan(&lanes, bound, queries, query_count, &scratch, scores, NULL,
                                    &check_error));
}

/* The query lies in the first lanes, and a shorter one in the last. */
static void check_inter_query(const sw_profile *query, const sw_sequence *subjects, size_t count,
                              const int32_t *wanted)
{
    const size_t lanes = 1 + count % sw_lane_count(isa, 1);
    sw_profile queries[SW_MAX_LANES];
    for (size_t lane = 0; lane < lanes; lane++)
        queries[lane] = lane == 0 || lane + 1 < lanes ? *query : sw_profile_part(query, 0, 1);
    for (int bound = 0; bound <= 1; bound++) {
        int32_t scores[SW_INTER_QUERY_SUBJECTS][SW_MAX_LANES];
        CHECK_OK(sw_inter_query_scan(isa, bound, queries, lanes, subjects, count, &scratch, scores,
                                     &check_error));
        for (size_t i = 0; i < count; i++) {
            const size_t lane = i % SW_MAX(lanes - 1, 1);
            const int32_t exact = wanted[i] > sw_lane_limit(1, query) ? SW_SATURATED : wanted[i];
            CHECK(bound ? scores[i][lane] >= wanted[i] : scores[i][lane] == exact);
        }
    }
}

/* The query is scanned behind another, which must not disturb it. */
static void check_inter_sequence(const sw_profile *query, const sw_sequence *subjects, size_t count,
                                 const int32_t *wanted)
{
    sw_profile other = *query;
    other.length = SW_MIN(query->length, 3);
    const sw_profile *queries[] = {&other, query};
    if (sw_lane_count(isa, 1) > 0)
        check_inter_query(query, subjects, SW_MIN(count, SW_INTER_QUERY_SUBJECTS), wanted);
    for (unsigned width = 1; width <= 4 && sw_lane_count(isa, width) > 0; width *= 2) {
        const size_t lanes = sw_lane_count(isa, width);
        for (size_t at = 0; at < count; at += lanes) {
            const size_t used = SW_MIN(lanes, count - at);
            int32_t exact[2][SW_MAX_LANES], bound[2][SW_MAX_LANES];
            scan(width, false, queries, 2, subjects + at, used, exact);
            scan(width, true, queries, 2, subjects + at, used, bound);
            for (size_t i = 0; i < used; i++) {
                const int32_t score = wanted[at + i];
                CHECK_EQUAL(exact[1][i],
                            score > sw_lane_limit(width, query) ? SW_SATURATED : score);
                CHECK(bound[1][i] >= score);
            }
        }
    }
}

static void check_all(const sw_profile *query, const sw_sequence *subjects, size_t count)
{
    int32_t wanted[SW_MAX_LANES + 1] = {0};
    sw_aligner *aligner;
    CHECK_OK(sw_aligner_new(isa, &aligner, &check_error));
    sw_aligner_set_query(aligner, query);
    for (size_t i = 0; i < count; i++) {
        wanted[i] = reference_score(query, subjects[i]);
        check_pair(aligner, query, subjects[i], wanted[i], i % 16 == 1);
    }
    static sw_score_row own_rows[LONGEST];
    sw_profile by_position = *query;
    by_position.rows = NULL;
    by_position.table = own_rows;
    by_position.table_rows = query->length;
    for (uint32_t i = 0; i < query->length; i++)
        own_rows[i] = *sw_profile_row(query, i);
    sw_aligner_set_query(aligner, &by_position);
    check_pair(aligner, &by_position, subjects[0], wanted[0], true);
    sw_aligner_free(aligner);
    check_inter_sequence(query, subjects, count, wanted);
}

static void random_pairs(void)
{
    static sw_score_row table[SW_MAX_SCORE_ROWS];
    static uint8_t rows[LONGEST], residues[SW_MAX_LANES + 1][LONGEST];
    uint64_t seed = 1;
    for (size_t r = 0; r < SW_COUNT(recipes); r++) {
        for (size_t l = 0; l < SW_COUNT(lengths); l++) {
            sw_profile query = random_scoring(&seed, &recipes[r], table);
            query.rows = rows;
            query.length = lengths[l];
            random_codes(&seed, query.table_rows, rows, query.length);
            sw_sequence subjects[SW_MAX_LANES + 1];
            const size_t count = (r + l) % 4 ? 1 + random_below(&seed, 20) : SW_COUNT(subjects);
            for (size_t i = 0; i < count; i++) {
                const uint32_t length = 1 + random_below(&seed, i % 16 ? 70 : LONGEST);
                random_relative(&seed, &query, recipes[r].letters, residues[i], length);
                subjects[i] = (sw_sequence){residues[i], length};
            }
            check_all(&query, subjects, count);
        }
    }
}

/* The aligner cuts a long query into bands by itself. The subjects hold several parts of it. */
static void long_query(void)
{
    enum { LENGTH = 2100, PARTS = 3, PART = 70 };
    static uint8_t rows[LENGTH], residues[PARTS * PART];
    sw_score_row table[20];
    uint64_t seed = 3;
    sw_profile query = random_scoring(&seed, &recipes[0], table);
    query.rows = rows;
    query.length = LENGTH;
    random_codes(&seed, 20, rows, LENGTH);
    sw_aligner *aligner;
    CHECK_OK(sw_aligner_new(isa, &aligner, &check_error));
    sw_aligner_set_query(aligner, &query);
    for (uint32_t length = PART; length <= PARTS * PART; length += PART) {
        const sw_profile middle = sw_profile_part(&query, LENGTH / 2 - 40, PART + 30);
        random_relative(&seed, &middle, 20, residues + length - PART, PART);
        const sw_sequence subject = {residues, length};
        check_pair(aligner, &query, subject, reference_score(&query, subject), true);
    }
    sw_aligner_free(aligner);
}

/* Relatives of the query's middle lie far apart in the subject, so the lanes widen within an
 * alignment and narrow again after it. The widest lanes, kept throughout, give each block's score.
 */
static void lanes_follow_the_scores(void)
{
    enum { ROWS = 1024, BLOCK = 16, COLUMNS = 3072, APART = 1024, PART = 200 };
    static uint8_t rows[ROWS], residues[COLUMNS];
    static const scoring_recipe steep[] = {{4, 4, {2, 2}, {-3, -3}, 5, 2},
                                           {20, 20, {9, 14}, {-19, -9}, 9, 12},
                                           {8, 8, {400, 450}, {-900, -500}, 900, 400}};
    uint64_t seed = 5;
    for (const scoring_recipe *recipe = steep; recipe < steep + SW_COUNT(steep); recipe++) {
        sw_score_row table[20];
        sw_profile query = random_scoring(&seed, recipe, table);
        query.rows = rows;
        query.length = ROWS;
        random_codes(&seed, query.table_rows, rows, ROWS);
        random_codes(&seed, recipe->letters, residues, COLUMNS);
        for (size_t at = 0; at < COLUMNS; at += APART)
            for (size_t k = 0; k < PART; k++) /* with gaps in both sequences */
                residues[at + k] = rows[ROWS / 2 + k + k / 37 % 2 * 3];
        sw_stripes stripes = {isa, .profile = &query};
        sw_sweeper sweeper = {0};
        const sw_striped_profile *wide;
        CHECK_OK(sw_stripes_for(&stripes, 4, 1, 0, &wide, &check_error));
        CHECK_OK(sw_scratch_reserve(&scratch, wide->state_size, &check_error));
        sw_striped_fill(wide, scratch.data, 0);
        CHECK_OK(sw_sweeper_start(&sweeper, &stripes, COLUMNS, 0, &check_error));
        int32_t overall = 0, best;
        unsigned changes = 0;
        for (uint32_t at = 0; at < COLUMNS; at += BLOCK) {
            const sw_striped_profile *before = sweeper.striped;
            CHECK_OK(sw_sweeper_advance(&sweeper, (sw_sequence){residues + at, BLOCK}, &best,
                                        &check_error));
            sw_striped_sweep(wide, 0,
                             (sw_striped_task){.subject = residues + at,
                                               .to = BLOCK,
                                               .states = scratch.data,
                                               .stop = INT32_MAX});
            CHECK_EQUAL(best, sw_striped_best(wide, scratch.data));
            overall = SW_MAX(overall, best);
            changes += sweeper.striped != before;
        }
        CHECK_EQUAL(overall, reference_score(&query, (sw_sequence){residues, COLUMNS}));
        CHECK(sw_lane_count(isa, 1) == 0 || changes >= 4);
        sw_sweeper_free(&sweeper);
        sw_stripes_free(&stripes);
    }
}

static bool is_set(const void *flag)
{
    return *(const bool *)flag;
}

/* The subject's one run of matches lies across the place where its score can first be stopped. */
static void a_large_pair_can_be_stopped(void)
{
    enum { ROWS = 1 << 16, COLUMNS = 1100, RUN_START = 1000, RUN = 50, MATCH = 3 };
    static const uint8_t rows[ROWS];
    static const sw_score_row table = {.against = {-9, MATCH}};
    static uint8_t residues[COLUMNS];
    if (sw_lane_count(isa, 1) == 0)
        SKIP("the reference is never stopped");
    memset(residues + RUN_START, 1, RUN);
    const sw_profile query = {rows, ROWS, &table, 1, -9, MATCH, 11, 1};
    bool due = true;
    const sw_stop stop = {is_set, &due};
    sw_aligner *aligner;
    int32_t score, scores[SW_MAX_LANES];
    sw_path path;
    CHECK_OK(sw_aligner_new(isa, &aligner, &check_error));
    sw_aligner_set_query(aligner, &query);
    sw_aligner_set_stop(aligner, stop);
    CHECK_EQUAL(sw_aligner_score(aligner, residues, COLUMNS, &score, &check_error), SW_ESTOPPED);
    CHECK_EQUAL(sw_aligner_trace(aligner, residues, COLUMNS, RUN * MATCH, &path, &check_error),
                SW_ESTOPPED);
    due = false;
    CHECK_OK(sw_aligner_score(aligner, residues, COLUMNS, &score, &check_error));
    CHECK_EQUAL(score, RUN * MATCH);
    CHECK_OK(sw_aligner_trace(aligner, residues, COLUMNS, score, &path, &check_error));
    CHECK_EQUAL(path.subject_start, RUN_START);
    due = true;
    CHECK_EQUAL(sw_aligner_next(aligner, 1, &score, &path, &check_error), SW_ESTOPPED);
    sw_aligner_free(aligner);

    sw_transposed lanes = {isa, 1, COLUMNS, NULL, stop};
    CHECK_OK(sw_scratch_reserve(&columns, sw_transposed_size(&lanes), &check_error));
    lanes.columns = columns.data;
    sw_transpose(&lanes, &(sw_sequence){residues, COLUMNS}, 1);
    CHECK_EQUAL(sw_inter_sequence_scan(&lanes, false, &(const sw_profile *){&query}, 1, &scratch,
                                       &scores, NULL, &check_error),
                SW_ESTOPPED);
}

/* Subjects that score exactly `around` - 2 to `around` + 2: a run worth `step` a residue, and then
 * one residue worth the rest. */
static void check_scores_around(int32_t around, int16_t step)
{
    enum { RUN_CODE = 5, COUNT = 5 };
    const uint32_t run = (uint32_t)((around - 2) / step);
    static uint8_t rows[LONGEST], residues[COUNT][LONGEST];
    sw_score_row table[2] = {{.against[RUN_CODE] = step}, {{0}}};
    const int32_t rest = around - 2 - (int32_t)run * step;
    CHECK(run < LONGEST && rest + COUNT - 1 <= step);
    memset(rows, 0, run);
    rows[run] = 1;
    const sw_profile query = {rows, run + 1, table, 2, 0, step, 3, 1};
    sw_sequence subjects[COUNT];
    for (int i = 0; i < COUNT; i++) {
        table[1].against[i] = (int16_t)(rest + i);
        memset(residues[i], RUN_CODE, run);
        residues[i][run] = (uint8_t)i;
        subjects[i] = (sw_sequence){residues[i], run + 1};
        CHECK_EQUAL(reference_score(&query, subjects[i]), around - 2 + i);
    }
    check_all(&query, subjects, COUNT);
}

static void score_limits(void)
{
    const int32_t byte_marks[] = {INT8_MAX - 11, INT8_MAX, UINT8_MAX - 11, UINT8_MAX + 1};
    for (size_t i = 0; i < SW_COUNT(byte_marks); i++)
        check_scores_around(byte_marks[i], 11);
    const int32_t word_marks[] = {INT16_MAX - MAX, INT16_MAX, UINT16_MAX};
    for (size_t i = 0; i < SW_COUNT(word_marks); i++)
        check_scores_around(word_marks[i], MAX);
}

/* Two runs of matches with a gap in the query, the subject or both between them, at every length
 * and offset against the blocks. Nothing else scores, so the bound has no luck to hide behind. */
static void check_gaps(uint32_t down, int32_t open, int32_t extend)
{
    enum { RUN = 3, MATCH = 20, OFFSETS = 8, WIDEST = 13, SIZE = OFFSETS + WIDEST + 2 * RUN };
    static uint8_t rows[SIZE], residues[OFFSETS][SIZE];
    sw_score_row table[2 * RUN + 1] = {{{0}}};
    for (int row = 0; row <= 2 * RUN; row++)
        for (int code = 0; code <= 2 * RUN; code++)
            table[row].against[code] = row == code && row > 0 ? MATCH : -100;
    const sw_profile query = {rows, 2 * RUN + down, table, 2 * RUN + 1, -100, MATCH, open, extend};
    for (uint32_t across = 0; across <= WIDEST; across++) {
        sw_sequence subjects[OFFSETS];
        memset(rows, 0, sizeof rows);
        memset(residues, 0, sizeof residues);
        for (uint32_t offset = 0; offset < OFFSETS; offset++) {
            for (uint32_t k = 0; k < 2 * RUN; k++)
                rows[k + (k < RUN ? 0 : down)] =
                    residues[offset][offset + k + (k < RUN ? 0 : across)] = (uint8_t)(k + 1);
            subjects[offset] = (sw_sequence){residues[offset], offset + across + 2 * RUN};
        }
        check_all(&query, subjects, OFFSETS);
    }
}

static void gap_shapes(void)
{
    for (uint32_t down = 0; down < 6; down++) {
        check_gaps(down, 11, 1);
        check_gaps(down, 3, 2);
        check_gaps(down, 0, 3);
        /* The bound makes these cheaper, or its lowest score less the gap would wrap. */
        check_gaps(down, 39, 1);
        check_gaps(down, 40, 1);
        check_gaps(down, 127, 127);
    }
}

/* A query this long is scanned in two bands. Each subject is copied from around their border, with
 * a gap on either side somewhere near it. */
static void bands_join(void)
{
    enum { LENGTH = 4100, COPIED = 14 };
    static uint8_t rows[LENGTH], residues[SW_MAX_LANES][COPIED];
    uint64_t seed = 3;
    sw_score_row table[20];
    sw_profile query =
        random_scoring(&seed, &(scoring_recipe){20, 20, {6, 8}, {-9, -4}, 3, 1}, table);
    query.rows = rows;
    query.length = LENGTH;
    random_codes(&seed, 20, rows, LENGTH);
    for (unsigned width = 1; width <= 4 && sw_lane_count(isa, width) > 0; width *= 2) {
        const size_t count = sw_lane_count(isa, width);
        sw_sequence subjects[SW_MAX_LANES];
        for (size_t i = 0; i < count; i++) {
            const int32_t start = LENGTH / 2 - random_between(&seed, 4, 12);
            const int32_t skip = random_between(&seed, -2, 5);
            for (int32_t k = 0; k < COPIED; k++)
                residues[i][k] = rows[start + k + (k < COPIED / 2 ? 0 : skip)];
            subjects[i] = (sw_sequence){residues[i], COPIED};
        }
        int32_t exact[1][SW_MAX_LANES], bound[1][SW_MAX_LANES];
        scan(width, false, &(const sw_profile *){&query}, 1, subjects, count, exact);
        scan(width, true, &(const sw_profile *){&query}, 1, subjects, count, bound);
        for (size_t i = 0; i < count; i++) {
            const int32_t score = reference_score(&query, subjects[i]);
            CHECK(exact[0][i] == score && bound[0][i] >= score);
        }
    }
}

/* A bound that is valid but loose would pass every other test. */
static void bound_is_close(void)
{
    enum { LENGTH = 200 };
    static const scoring_recipe unrelated = {20, 20, {4, 8}, {-4, 1}, 11, 1};
    static uint8_t rows[LENGTH], residues[SW_MAX_LANES][LENGTH];
    const size_t count = sw_lane_count(isa, 1);
    if (count == 0)
        SKIP("it has no bound");
    uint64_t seed = 2;
    sw_score_row table[20];
    sw_profile query = random_scoring(&seed, &unrelated, table);
    query.rows = rows;
    query.length = LENGTH;
    random_codes(&seed, 20, rows, LENGTH);
    sw_sequence subjects[SW_MAX_LANES];
    for (size_t i = 0; i < count; i++) {
        random_codes(&seed, 20, residues[i], LENGTH);
        subjects[i] = (sw_sequence){residues[i], LENGTH};
    }
    int32_t bound[1][SW_MAX_LANES];
    scan(1, true, &(const sw_profile *){&query}, 1, subjects, count, bound);
    int64_t slack = 0;
    for (size_t i = 0; i < count; i++)
        slack += bound[0][i] - reference_score(&query, subjects[i]);
    CHECK(slack <= 3 * (int64_t)count);

    /* The lowest of scores less the dearest of gaps must not wrap, in a table or in padding. */
    for (int row = 0; row < 20; row++)
        for (int code = 0; code < 20; code++)
            table[row].against[code] = -SW_MAX_SUBSTITUTION;
    query.lowest = -SW_MAX_SUBSTITUTION;
    query.gap_open = SW_NO_GAP_OPEN;
    subjects[0].length = 1;
    int32_t by_queries[1][SW_MAX_LANES];
    scan(1, true, &(const sw_profile *){&query}, 1, subjects, count, bound);
    CHECK_OK(
        sw_inter_query_scan(isa, true, &query, 1, subjects, 1, &scratch, by_queries, &check_error));
    for (size_t i = 0; i < count; i++)
        CHECK(bound[0][i] <= 2 * query.highest);
    CHECK(by_queries[0][0] <= 2 * query.highest);
}

static void names(void)
{
    const sw_isa *best, *named;
    CHECK_OK(sw_isa_choose(NULL, &best, &check_error));
    size_t first = 0;
    while (sw_isa_choose(sw_isa_known_name(first), &named, &check_error) == SW_EDEVICE)
        first++;
    CHECK(named == best && strcmp(sw_isa_name(best), sw_isa_known_name(first)) == 0);
    CHECK_EQUAL(sw_isa_choose("mmx", &named, &check_error), SW_EUSAGE);
    CHECK(strstr(sw_error_text(&check_error), "avx512vbmi, avx512bw, avx2, sse4.1, neon, scalar"));
}

int main(void)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"random_pairs", random_pairs},
                 {"long_query", long_query},
                 {"lanes_follow_the_scores", lanes_follow_the_scores},
                 {"score_limits", score_limits},
                 {"gap_shapes", gap_shapes},
                 {"bands_join", bands_join},
                 {"bound_is_close", bound_is_close},
                 {"stopping", a_large_pair_can_be_stopped}};
    RUN(names);
    for (size_t i = 0; sw_isa_known_name(i); i++) {
        const bool runs = sw_isa_choose(sw_isa_known_name(i), &isa, &check_error) == SW_OK;
        for (size_t c = 0; c < SW_COUNT(cases); c++) {
            char name[64];
            CHECK(snprintf(name, sizeof name, "%s %s", sw_isa_known_name(i), cases[c].name) > 0);
            check_begin(name);
            if (runs)
                cases[c].run();
            else
                check_skipped = "this processor lacks it";
            check_end();
        }
    }
    sw_scratch_free(&scratch);
    sw_scratch_free(&columns);
    sw_error_clear(&check_error);
    return check_done();
}
