/* The kernels behind the scan by words and the boxes of DNA searches, against scalar references. */
#include "kernels/diagonal.h"
#include "kernels/enclosure.h"
#include "kernels/extension.h"
#include "kernels/sweeper.h"
#include "tests/unit/pairs.h"

enum { MOST_SETS = 8, NONE = INT32_MIN / 2 };

static const scoring_recipe recipes[] = {
    {4, 4, {2, 2}, {-3, -3}, 5, 2},     /* blastn */
    {4, 4, {2, 2}, {-4, -4}, 0, 5},     /* megablast */
    {4, 4, {1, 1}, {-3, -3}, 5, 2},     /* blastn-short */
    {4, 4, {2, 2}, {-3, -3}, 9000, 50}, /* no gaps */
    {4, 4, {2, 2}, {-9, -9}, 3, 3},     /* two gaps that touch nearly beat a mismatch */
};

static const sw_isa *sets[MOST_SETS];
static size_t set_count;

/* ---- Extensions ---- */

enum { REACH = SW_EXTENSION_REACH };

static int32_t above_level(const sw_extension_rules *rules, int32_t score)
{
    return score >= -rules->depth ? score : NONE;
}

/* The highest gain within reach, of the alignments that stay at the level or above it. */
static int32_t reference_gain(const sw_extension_rules *rules, const uint8_t *query,
                              const uint8_t *subject, ptrdiff_t step)
{
    int32_t scores[REACH + 1], downs[REACH + 1], best = 0;
    bool alive = true;
    for (ptrdiff_t i = 0; alive && i <= REACH; i++) {
        int32_t corner = NONE, across = NONE;
        alive = false;
        for (ptrdiff_t j = 0; j <= REACH; j++) {
            int32_t here = i == 0 && j == 0 ? 0 : NONE;
            if (i > 0 && j > 0) {
                const bool meet =
                    rules->sets[query[(i - 1) * step]] & rules->sets[subject[(j - 1) * step]];
                here = corner + (meet ? rules->match : -rules->mismatch);
            }
            const int32_t down = i > 0 ? downs[j] : NONE;
            corner = i > 0 ? scores[j] : NONE;
            here = scores[j] = above_level(rules, SW_MAX(here, SW_MAX(down, across)));
            downs[j] = SW_MAX(down - rules->gap_extend, here - rules->gap_first);
            across = SW_MAX(across - rules->gap_extend, here - rules->gap_first);
            best = SW_MAX(best, here);
            alive |= here != NONE;
        }
    }
    return best;
}

/* Read from the start, the subject is noise, then like the query for a while, and noise again. */
static void random_extension(uint64_t *seed, uint8_t *query, uint8_t *subject, ptrdiff_t step)
{
    const uint32_t start = random_below(seed, 60), end = start + (1 << random_below(seed, 8));
    const uint32_t shift = random_below(seed, 2) * random_below(seed, 30);
    for (ptrdiff_t i = 0; i < REACH; i++) {
        query[i * step] = (uint8_t)random_below(seed, random_below(seed, 100) ? 4 : 6);
        subject[i * step] = (uint8_t)random_below(seed, 4);
    }
    for (ptrdiff_t i = start; i < end; i++)
        if (random_below(seed, 12) > 0)
            subject[(i + shift) * step] = query[i * step];
}

static void extensions_bound_the_gain(void)
{
    static uint8_t letters[2][SW_MAX_LANES][REACH];
    uint64_t seed = 1;
    unsigned bounded = 0, exact = 0, too_high = 0;
    for (size_t turn = 0; turn < 2 * SW_COUNT(recipes); turn++) {
        const scoring_recipe *recipe = &recipes[turn / 2];
        const sw_extension_rules rules = {{1, 2, 4, 8, 5, 0},
                                          (uint8_t)recipe->match[0],
                                          (uint8_t)-recipe->mismatch[0],
                                          (uint8_t)SW_MIN(recipe->open + recipe->extend, INT8_MAX),
                                          (uint8_t)recipe->extend,
                                          (uint8_t)random_between(&seed, 20, 110),
                                          (uint8_t)random_between(&seed, 10, 110)};
        const bool backward = turn % 2;
        const ptrdiff_t step = backward ? -1 : 1, first = backward ? REACH - 1 : 0;
        const uint8_t *queries[SW_MAX_LANES], *subjects[SW_MAX_LANES];
        int32_t wanted[SW_MAX_LANES];
        for (size_t lane = 0; lane < SW_MAX_LANES; lane++) {
            uint8_t *query = letters[0][lane] + first, *subject = letters[1][lane] + first;
            random_extension(&seed, query, subject, step);
            wanted[lane] = reference_gain(&rules, query, subject, step);
            queries[lane] = query + backward;
            subjects[lane] = subject + backward;
        }
        for (size_t i = 0; i < set_count; i++) {
            const unsigned lanes = sw_lane_count(sets[i], 1);
            uint8_t gains[SW_MAX_LANES];
            for (size_t at = 0; lanes > 0 && at < SW_MAX_LANES; at += lanes)
                sets[i]->extend_words(&(sw_extension_task){&rules, queries + at, subjects + at,
                                                           backward, gains + at});
            for (size_t lane = 0; lanes > 0 && lane < SW_MAX_LANES; lane++) {
                const bool fits = wanted[lane] <= rules.most;
                CHECK(gains[lane] == SW_UNBOUNDED ||
                      (gains[lane] >= wanted[lane] && gains[lane] <= rules.most));
                too_high += !fits;
                bounded += fits;
                exact += gains[lane] == wanted[lane];
            }
        }
    }
    CHECK(set_count == 1 || (too_high > 0 && exact > bounded / 10 * 9));
}

/* ---- Calm pieces ---- */

/* The highest score in the last column, if all cells before the first have `level`. */
static int32_t reference_end(const sw_profile *profile, sw_sequence piece, int32_t level)
{
    int32_t *scores = calloc(2 * (size_t)profile->length, sizeof *scores), top = 0;
    CHECK(scores);
    int32_t *gaps = scores + profile->length;
    const int32_t first = profile->gap_open + profile->gap_extend;
    for (uint32_t i = 0; i < profile->length; i++)
        scores[i] = gaps[i] = level;
    for (uint32_t j = 0; j < piece.length; j++) {
        top = 0;
        for (int32_t i = 0, corner = 0, down = 0; i < (int32_t)profile->length; i++) {
            const int32_t pair =
                corner + sw_profile_row(profile, (uint32_t)i)->against[piece.residues[j]];
            corner = scores[i];
            gaps[i] = SW_MAX(gaps[i] - profile->gap_extend, corner - first);
            scores[i] = SW_MAX(SW_MAX(pair, 0), SW_MAX(gaps[i], down));
            down = SW_MAX(down - profile->gap_extend, scores[i] - first);
            top = SW_MAX(top, scores[i]);
        }
    }
    free(scores);
    return top;
}

static void calm_pieces_end_low(void)
{
    enum { LONGEST_QUERY = 2200, LONGEST_PIECE = 400, LEVEL = 48 };
    static uint8_t rows[LONGEST_QUERY], residues[SW_MAX_LANES * LONGEST_PIECE];
    uint64_t seed = 2;
    unsigned agreed = 0, stopped = 0;
    for (size_t turn = 0; turn < 60; turn++) {
        sw_score_row table[4];
        sw_profile profile = random_scoring(&seed, &recipes[turn % SW_COUNT(recipes)], table);
        profile.rows = rows;
        profile.length = turn % 3 ? 300 : LONGEST_QUERY;
        const uint32_t length = turn % 2 ? 64 : LONGEST_PIECE;
        random_codes(&seed, 4, rows, profile.length);
        random_codes(&seed, 4, residues, sizeof residues);
        /* The second piece has a copy of some late rows, at its start or near its end. */
        const size_t copied = (size_t)random_between(&seed, 15, 50);
        const size_t at = random_below(&seed, 2) * (length - copied - random_below(&seed, 12));
        memcpy(residues + length + at, rows + profile.length - 170, copied);
        sw_sequence pieces[SW_MAX_LANES];
        for (size_t i = 0; i < SW_MAX_LANES; i++)
            pieces[i] = (sw_sequence){residues + i * length, length};
        const bool ends_low = reference_end(&profile, pieces[1], LEVEL) <= LEVEL;
        for (size_t i = 0; i < set_count && sw_lane_count(sets[i], 1) > 0; i++) {
            sw_scratch columns = {0}, scratch = {0};
            sw_transposed group = {sets[i], 1, .longest = length};
            CHECK_OK(sw_scratch_reserve(&columns, sw_transposed_size(&group), &check_error));
            group.columns = columns.data;
            sw_transpose(&group, pieces, sw_lane_count(sets[i], 1));
            uint64_t calm;
            CHECK_OK(sw_inter_sequence_calm(&group, &profile, LEVEL, INT32_MAX, &scratch, &calm,
                                            &check_error));
            CHECK(ends_low || !(calm & 2));
            agreed += calm % 4 == 3;
            stopped += calm % 4 == 1 && !ends_low;
            sw_scratch_free(&columns);
            sw_scratch_free(&scratch);
        }
    }
    CHECK(set_count == 1 || (agreed > 10 && stopped > 10));
}

/* ---- Enclosures ---- */

typedef struct {
    int32_t score;
    sw_range rows, columns;
} alignment;

typedef SW_ARRAY(alignment) alignments;

static sw_status read_letters(void *letters, sw_range range, const uint8_t **out, sw_error *err)
{
    (void)err;
    *out = (const uint8_t *)letters + range.start;
    return SW_OK;
}

static bool touches(sw_range range, const sw_ranges *places)
{
    for (size_t i = 0; i < places->count; i++)
        if (range.start < places->items[i].end && places->items[i].start < range.end)
            return true;
    return false;
}

/* Append those within `range` that touch a place, and return the best score there. */
static int32_t align_all(const sw_enclosure_task *task, sw_range range, const sw_ranges *places,
                         alignments *out)
{
    const uint8_t *subject = (const uint8_t *)task->context + range.start;
    sw_aligner *aligner;
    CHECK_OK(sw_aligner_new(sets[0], &aligner, &check_error));
    sw_aligner_set_query(aligner, task->profile);
    int32_t best;
    sw_path path = {0};
    CHECK_OK(sw_aligner_score(aligner, subject, range.end - range.start, &best, &check_error));
    if (best >= task->least)
        CHECK_OK(
            sw_aligner_trace(aligner, subject, range.end - range.start, best, &path, &check_error));
    for (int32_t score = best; score >= task->least;) {
        const alignment one = {score,
                               {path.query_start, path.query_end},
                               {range.start + path.subject_start, range.start + path.subject_end}};
        if (touches(one.columns, places))
            CHECK_OK(sw_array_push(out, &check_error, one));
        CHECK_OK(sw_aligner_next(aligner, task->least, &score, &path, &check_error));
    }
    sw_aligner_free(aligner);
    return best;
}

static int by_bytes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(alignment));
}

static void check_same(alignments *found, alignments *wanted)
{
    sw_array_sort(found, by_bytes);
    sw_array_sort(wanted, by_bytes);
    CHECK_EQUAL(found->count, wanted->count);
    for (size_t i = 0; i < found->count; i++)
        CHECK(by_bytes(&found->items[i], &wanted->items[i]) == 0);
}

/* Copies of the query's pieces, often in its order and close enough for a long gap to join them.
 * Some are places. */
static void plant_copies(uint64_t *seed, const sw_profile *query, uint8_t *subject, uint32_t length,
                         sw_ranges *places)
{
    for (uint32_t at = random_below(seed, length / 2), row = 0;;) {
        const uint32_t most = 20 << random_below(seed, 6), count = SW_MIN(most, query->length / 2);
        if (row + count > query->length || random_below(seed, 3) == 0)
            row = random_below(seed, query->length - count);
        if (at + count > length)
            return;
        memcpy(subject + at, query->rows + row, count);
        const uint32_t start = at + random_below(seed, count);
        if (random_below(seed, 3) == 0)
            CHECK_OK(sw_array_push(places, &check_error, (sw_range){start, start + 1}));
        row += count;
        at += count + random_below(seed, 16 << random_below(seed, 10));
    }
}

/* As a card tells them: the columns in which any cell is good. */
static void place_all_ends(const sw_enclosure_task *task, const uint8_t *subject, sw_ranges *places)
{
    sw_stripes stripes = {.isa = sets[0]};
    sw_sweeper sweeper = {0};
    sw_stripes_set_query(&stripes, task->profile);
    CHECK_OK(sw_sweeper_start(&sweeper, &stripes, task->length, 0, &check_error));
    places->count = 0;
    for (uint32_t at = 0; at < task->length; at++) {
        int32_t top;
        CHECK_OK(sw_sweeper_advance(&sweeper, (sw_sequence){subject + at, 1}, &top, &check_error));
        if (top >= task->least)
            CHECK_OK(sw_array_push(places, &check_error, (sw_range){at, at + 1}));
    }
    sw_sweeper_free(&sweeper);
    sw_stripes_free(&stripes);
}

static void enclosures_hold_the_alignments(void)
{
    enum { LONGEST_QUERY = 2400, LENGTH = 12000 };
    static uint8_t rows[LONGEST_QUERY], subject[LENGTH];
    uint64_t seed = 3, enclosed = 0, count = 0;
    for (size_t turn = 0; turn < 30; turn++) {
        sw_score_row table[4];
        sw_profile query = random_scoring(&seed, &recipes[turn % SW_COUNT(recipes)], table);
        query.rows = rows;
        query.length = (uint32_t)random_between(&seed, 50, turn % 3 ? 700 : LONGEST_QUERY);
        random_codes(&seed, 4, rows, query.length);
        random_codes(&seed, 4, subject, LENGTH);
        sw_ranges places = {0};
        plant_copies(&seed, &query, subject, LENGTH, &places);
        sw_enclosure_task task = {NULL,         &query,  random_between(&seed, 30, 90), LENGTH,
                                  read_letters, subject, .has_all_places = turn % 2};
        alignments wanted = {0};
        if (task.has_all_places)
            place_all_ends(&task, subject, &places);
        align_all(&task, (sw_range){0, LENGTH}, &places, &wanted);
        count += wanted.count;
        for (size_t i = 0; i < set_count; i++) {
            sw_locator locator = {.isa = sets[i]};
            sw_enclosures boxes = {0};
            alignments found = {0};
            task.locator = &locator;
            CHECK_OK(sw_enclose(&task, &places, &boxes, &check_error));
            for (const sw_enclosure *box = boxes.items; box && box < boxes.items + boxes.count;
                 box++) {
                CHECK_EQUAL(box->best, align_all(&task, box->range, &places, &found));
                enclosed += i == 0 ? box->range.end - box->range.start : 0;
            }
            check_same(&found, &wanted);
            sw_array_free(&found);
            sw_array_free(&boxes);
            sw_locator_free(&locator);
        }
        sw_array_free(&wanted);
        sw_array_free(&places);
    }
    CHECK(count > 30 && enclosed < 30 * LENGTH / 4);
}

/* ---- Diagonals ---- */

/* Copies of a unit, with stretches of noise that are rare, or frequent, or absent. */
static void random_tandem(uint64_t *seed, sw_sequence unit, uint8_t *out, uint32_t length)
{
    const uint32_t calm = 8 << random_below(seed, 8), first = random_below(seed, unit.length);
    for (uint32_t at = 0, noise = 0; at<length; at++, noise -= noise> 0) {
        if (random_below(seed, calm) == 0)
            noise += 1 << random_below(seed, 7);
        out[at] = noise ? (uint8_t) "ACGTACGTN"[random_below(seed, 9)] - 'A'
                        : unit.residues[(first + at) % unit.length];
    }
}

static void diagonals_give_the_ungapped_alignments(void)
{
    enum { LONGEST = 500 };
    sw_score_row table[SW_ALPHABET_SIZE];
    uint64_t seed = 4, count = 0;
    const scoring_recipe recipe = {SW_ALPHABET_SIZE, SW_ALPHABET_SIZE, {2, 2},
                                   {-3, -3},         SW_NO_GAP_OPEN,   SW_NO_GAP_EXTEND};
    sw_profile query = random_scoring(&seed, &recipe, table);
    for (size_t turn = 0; turn < 60; turn++) {
        uint8_t letters[LONGEST], rows[LONGEST], subject[LONGEST];
        const sw_sequence unit = {letters, (uint32_t)random_between(&seed, 5, 200)};
        for (size_t i = 0; i < unit.length; i++)
            letters[i] = (uint8_t) "ACGT"[random_below(&seed, 4)] - 'A';
        const uint32_t length = (uint32_t)random_between(&seed, 1, LONGEST);
        query.rows = rows;
        query.length = (uint32_t)random_between(&seed, 1, LONGEST);
        random_tandem(&seed, unit, rows, query.length);
        random_tandem(&seed, unit, subject, length);
        const sw_enclosure_task task = {
            .profile = &query, .least = random_between(&seed, 20, 200), .context = subject};
        sw_range whole = {0, length};
        alignments wanted = {0}, found = {0};
        align_all(&task, whole, &(sw_ranges){.items = &whole, .count = 1}, &wanted);
        sw_ungapped_list list = {0};
        sw_scratch scratch = {0};
        for (uint32_t i = 1; i < query.length + length; i++)
            CHECK_OK(sw_align_diagonal(
                &query, (sw_sequence){subject, length}, query.length - SW_MIN(i, query.length),
                i - SW_MIN(i, query.length), task.least, &scratch, &list, &check_error));
        for (size_t i = 0; i < list.count; i++) {
            const sw_ungapped one = list.items[i];
            CHECK_OK(sw_array_push(&found, &check_error,
                                   (alignment){one.score,
                                               {one.row, one.row + one.length},
                                               {one.column, one.column + one.length}}));
        }
        check_same(&found, &wanted);
        count += wanted.count;
        sw_scratch_free(&scratch);
        sw_array_free(&list);
        sw_array_free(&found);
        sw_array_free(&wanted);
    }
    CHECK(count > 100);
}

int main(void)
{
    for (size_t i = 0; sw_isa_known_name(i) && set_count < MOST_SETS; i++)
        set_count += sw_isa_choose(sw_isa_known_name(i), &sets[set_count], &check_error) == SW_OK;
    RUN(extensions_bound_the_gain);
    RUN(calm_pieces_end_low);
    RUN(enclosures_hold_the_alignments);
    RUN(diagonals_give_the_ungapped_alignments);
    sw_error_clear(&check_error);
    return check_done();
}
