/* Hit lists against a plain filter and sort, and their floors against every E-value they cover. */
#include <string.h>

#include "format/base/pool.h"
#include "search/query/hit_list.h"
#include "search/score/matrix.h"
#include "tests/check.h"
#include "tests/random.h"

enum { SUBJECTS = 700, QUERY_LENGTH = 300, OFFER_SIZE = 7 };

static sw_statistics statistics_of(const sw_builtin_matrix *matrix, size_t row, double size)
{
    return (sw_statistics){.gapped = &matrix->gapped[row],
                           .ungapped_a = matrix->ungapped_a,
                           .ungapped_alpha = matrix->ungapped_alpha,
                           .database_size = size};
}

static sw_statistics random_statistics(uint64_t *seed)
{
    const sw_builtin_matrix *matrix =
        &sw_builtin_matrices[random_below(seed, SW_BUILTIN_MATRIX_COUNT)];
    const size_t row = random_below(seed, (uint32_t)matrix->gapped_count);
    return statistics_of(matrix, row, (double)(UINT64_C(1) << random_between(seed, 4, 36)));
}

static int best_first(const void *left, const void *right)
{
    const sw_scored *a = left, *b = right;
    return a->score != b->score ? b->score - a->score : (int)a->position - (int)b->position;
}

static size_t select_plainly(const sw_hit_rules *rules, const sw_scored *all, sw_scored *wanted)
{
    size_t passed = 0;
    for (size_t i = 0; i < SUBJECTS; i++)
        if (all[i].score >= rules->min_score &&
            (!rules->statistics || sw_evalue(rules->statistics, all[i].score, QUERY_LENGTH,
                                             all[i].length) <= rules->max_evalue))
            wanted[passed++] = all[i];
    qsort(wanted, passed, sizeof *wanted, best_first);
    size_t count = rules->max_hits ? SW_MIN(rules->max_hits, passed) : passed;
    while (rules->keep_ties && count < passed && wanted[count].score == wanted[count - 1].score)
        count++;
    return count;
}

typedef struct {
    sw_hit_list *hits;
    const sw_scored *all;
} offering;

/* As an engine does: only what reaches the floor of its batch is offered. */
static sw_status offer_batch(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker;
    const offering *self = context;
    const sw_scored *batch = self->all + index * OFFER_SIZE;
    uint32_t shortest = UINT32_MAX, longest = 0;
    for (size_t i = 0; i < OFFER_SIZE; i++) {
        shortest = SW_MIN(shortest, batch[i].length);
        longest = SW_MAX(longest, batch[i].length);
    }
    const int32_t least = sw_hit_list_floor(self->hits, shortest, longest);
    for (size_t i = 0; i < OFFER_SIZE; i++)
        if (batch[i].score >= least)
            SW_TRY(sw_hit_list_add(self->hits, &batch[i], 1, err));
    return SW_OK;
}

static void random_subjects(uint64_t *seed, sw_scored *all)
{
    const int32_t top = random_between(seed, 1, 120); /* a low one makes many ties */
    for (size_t i = 0; i < SUBJECTS; i++)
        all[i] = (sw_scored){i * 11 % SUBJECTS, 1 + random_below(seed, 900),
                             random_between(seed, 0, top)};
}

static void keeps_what_a_sort_would(void)
{
    uint64_t seed = 1;
    size_t cut_by_ties = 0;
    for (unsigned round = 0; round < 600; round++) {
        const sw_statistics statistics = random_statistics(&seed);
        const sw_hit_rules rules = {
            .min_score = random_between(&seed, 0, 20),
            .statistics = round % 2 ? &statistics : NULL,
            .max_evalue = random_between(&seed, 1, 1000),
            .max_hits = random_below(&seed, round % 5 ? 12 : 900),
            .keep_ties = random_below(&seed, 2),
        };
        sw_scored all[SUBJECTS], wanted[SUBJECTS];
        random_subjects(&seed, all);
        offering work = {.all = all};
        CHECK_OK(sw_hit_list_new(&rules, QUERY_LENGTH, &work.hits, &check_error));
        if (round % 3 == 0)
            CHECK_OK(sw_hit_list_add(work.hits, all, SUBJECTS, &check_error));
        else
            CHECK_OK(sw_parallel_for(round % 3 * 2 - 1, SUBJECTS / OFFER_SIZE, offer_batch, &work,
                                     &check_error));
        size_t count;
        const sw_scored *found = sw_hit_list_finish(work.hits, &count);
        CHECK_EQUAL(count, select_plainly(&rules, all, wanted));
        CHECK(count == 0 || memcmp(found, wanted, count * sizeof *found) == 0);
        cut_by_ties += rules.max_hits > 0 && count > rules.max_hits;
        sw_hit_list_free(work.hits);
    }
    CHECK(cut_by_ties > 50);
}

static void floor_rises_to_the_last_hit(void)
{
    sw_hit_list *hits;
    CHECK_OK(
        sw_hit_list_new(&(sw_hit_rules){.min_score = 3, .max_hits = 2}, 9, &hits, &check_error));
    const int32_t scores[] = {10, 7, 7, 12, 2}, floors[] = {3, 7, 7, 10, 10};
    for (size_t i = 0; i < SW_COUNT(scores); i++) {
        CHECK_OK(sw_hit_list_add(hits, &(sw_scored){i, 50, scores[i]}, 1, &check_error));
        CHECK_EQUAL(sw_hit_list_floor(hits, 1, 100), floors[i]);
    }
    sw_hit_list_free(hits);
}

static void all_scores_come_in_input_order(void)
{
    uint64_t seed = 2;
    sw_scored all[SUBJECTS];
    random_subjects(&seed, all);
    sw_hit_list *hits;
    CHECK_OK(sw_hit_list_new(&(sw_hit_rules){.input_order = true}, 9, &hits, &check_error));
    CHECK_OK(sw_hit_list_add(hits, all, SUBJECTS, &check_error));
    CHECK_EQUAL(sw_hit_list_floor(hits, 1, 900), 0);
    size_t count;
    const sw_scored *found = sw_hit_list_finish(hits, &count);
    CHECK_EQUAL(count, SUBJECTS);
    for (size_t i = 0; i < count; i++)
        CHECK_EQUAL(found[all[i].position].score, all[i].score);
    sw_hit_list_free(hits);
}

static void floor_is_safe_and_tight(void)
{
    static const double cutoffs[] = {0, 1e-300, 1e-30, 1e-3, 1, 10, 1e4, 1e12};
    uint64_t seed = 3;
    for (unsigned round = 0; round < 400; round++) {
        const sw_statistics statistics = random_statistics(&seed);
        const double cutoff = cutoffs[round % SW_COUNT(cutoffs)];
        const uint32_t query = 1 + random_below(&seed, 1U << random_between(&seed, 1, 15));
        sw_hit_list *hits;
        const sw_hit_rules rules = {
            .min_score = 1, .statistics = &statistics, .max_evalue = cutoff};
        CHECK_OK(sw_hit_list_new(&rules, query, &hits, &check_error));
        for (unsigned batch = 0; batch < 8; batch++) {
            const uint32_t shortest = 1 + random_below(&seed, 1U << random_between(&seed, 1, 15));
            const uint32_t longest = shortest + (batch % 2 ? random_below(&seed, 60) : 0);
            const int32_t least = sw_hit_list_floor(hits, shortest, longest);
            for (uint32_t length = shortest; least > 1 && length <= longest; length++)
                CHECK(sw_evalue(&statistics, least - 1, query, length) > cutoff);
            if (shortest == longest)
                CHECK(sw_evalue(&statistics, least, query, shortest) <= cutoff * 1.00001);
        }
        sw_hit_list_free(hits);
    }
}

/* The search for a floor rests on this. Short sequences are where it could fail. */
static void known_floors_are_those_worked_out(void)
{
    static sw_known_floors known;
    uint64_t seed = 5;
    const sw_statistics statistics = random_statistics(&seed);
    for (int i = 0; i < 20000; i++) {
        const uint32_t rows = 1 + random_below(&seed, 8) * 50,
                       shortest = 1U << random_below(&seed, 18);
        const uint32_t longest = shortest + random_below(&seed, 40);
        sw_hit_rules rules = {.min_score = random_between(&seed, 0, 90),
                              .statistics = &statistics,
                              .max_evalue = 1e-3};
        int32_t floors[2];
        for (size_t k = 0; k < SW_COUNT(floors); k++, rules.known = &known) {
            sw_hit_list *hits;
            CHECK_OK(sw_hit_list_new(&rules, rows, &hits, &check_error));
            floors[k] = sw_hit_list_floor(hits, shortest, longest);
            sw_hit_list_free(hits);
        }
        CHECK_EQUAL(floors[1], floors[0]);
    }
}

static void evalue_never_rises_with_the_score(void)
{
    static const uint32_t lengths[] = {1, 2, 5, 12, 40, 300, 40000};
    for (size_t m = 0; m < SW_BUILTIN_MATRIX_COUNT; m++)
        for (size_t row = 0; row < sw_builtin_matrices[m].gapped_count; row++) {
            const sw_statistics statistics = statistics_of(&sw_builtin_matrices[m], row, 1e9);
            for (size_t i = 0; i < SW_COUNT(lengths); i++)
                for (size_t j = 0; j <= i; j++)
                    for (int32_t score = 1; score < 4500; score += 1 + score / 60)
                        CHECK(sw_evalue(&statistics, score + 1, lengths[i], lengths[j]) <=
                              sw_evalue(&statistics, score, lengths[i], lengths[j]));
        }
}

int main(void)
{
    RUN(keeps_what_a_sort_would);
    RUN(floor_rises_to_the_last_hit);
    RUN(all_scores_come_in_input_order);
    RUN(floor_is_safe_and_tight);
    RUN(known_floors_are_those_worked_out);
    RUN(evalue_never_rises_with_the_score);
    return check_done();
}
