/* What the identity filter takes for granted, on alignments that only just pass. */
#include "search/scan/identity/index.h"
#include "tests/check.h"
#include "tests/random.h"

enum { LONGEST = 400, FLANK = 20, ROOM = LONGEST + 2 * FLANK, TRIALS = 3000 };

typedef enum { SAME, MISMATCH, QUERY_ONLY, SUBJECT_ONLY } column_kind;

typedef struct {
    sw_search_options filters;
    uint8_t query[ROOM], subject[ROOM];
    uint32_t query_length, subject_length;
    uint32_t columns, identities, spanned_rows;
    struct {
        uint32_t row, column, length;
    } runs[LONGEST + 1];
    size_t run_count;
} aligned;

/* Letters outside its identities differ between the two sides, so that chance helps nothing. */
static void add_column(uint64_t *seed, aligned *pair, column_kind kind)
{
    const uint8_t letter = (uint8_t)random_below(seed, 200);
    if (kind != SUBJECT_ONLY)
        pair->query[pair->query_length++] = kind == SAME ? letter : 254;
    if (kind != QUERY_ONLY)
        pair->subject[pair->subject_length++] = kind == SAME ? letter : 255;
}

static void add_flanks(uint64_t *seed, aligned *pair)
{
    for (uint32_t count = random_below(seed, FLANK); count > 0; count--)
        add_column(seed, pair, MISMATCH + random_below(seed, 3));
}

/* It has all the differences that its identity allows, spaced evenly or at random. */
static void make_alignment(uint64_t *seed, aligned *pair)
{
    static const double percents[] = {100, 97, 95, 92.5, 90, 87.5, 86, 80, 75};
    const double percent = percents[random_below(seed, SW_COUNT(percents))];
    const uint32_t columns = 1 + random_below(seed, random_below(seed, 2) ? 45 : LONGEST);
    uint32_t differences = 0;
    while (100.0 * (columns - differences - 1) / columns >= percent)
        differences++;
    *pair = (aligned){.filters.min_identity = percent,
                      .columns = columns,
                      .identities = columns - differences,
                      .run_count = differences + 1};
    const uint32_t only_kind = random_below(seed, 4), spacing = random_below(seed, 3);
    for (uint32_t i = 0, word = 2 + random_below(seed, SW_LONGEST_WORD); i < pair->identities;
         i++) {
        const uint32_t run = spacing == 0   ? i % (differences + 1)
                             : spacing == 1 ? SW_MIN(i / word, differences)
                                            : random_below(seed, differences + 1);
        pair->runs[run].length++;
    }
    add_flanks(seed, pair);
    for (size_t run = 0; run < pair->run_count; run++) {
        if (run > 0)
            add_column(seed, pair, only_kind ? only_kind : MISMATCH + random_below(seed, 3));
        pair->runs[run].row = pair->query_length;
        pair->runs[run].column = pair->subject_length;
        for (uint32_t i = 0; i < pair->runs[run].length; i++)
            add_column(seed, pair, SAME);
    }
    pair->spanned_rows = pair->query_length - pair->runs[0].row;
    add_flanks(seed, pair);
}

/* Counts the subject's words in its runs, and tells whether one of them extends. */
static uint32_t words_in(const aligned *pair, sw_word_shape shape, uint32_t in_two, bool *extends)
{
    const sw_sequence query = {pair->query, pair->query_length};
    const sw_sequence subject = {pair->subject, pair->subject_length};
    uint32_t words = 0;
    *extends = false;
    for (size_t run = 0; run < pair->run_count; run++)
        for (uint32_t at = 0; at + shape.length <= pair->runs[run].length; at++) {
            const uint32_t row = pair->runs[run].row + at, column = pair->runs[run].column + at;
            words += column % shape.step == 0;
            *extends = *extends || (in_two > 0 && sw_word_extends(query, row, subject, column,
                                                                  pair->identities, in_two));
        }
    return words;
}

static void alignments_hold_the_least_words(void)
{
    uint64_t seed = 25;
    size_t with_no_more = 0, extended = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        aligned pair;
        make_alignment(&seed, &pair);
        const double allowed = sw_differences_allowed(&pair.filters);
        CHECK(sw_least_identities(&pair.filters, pair.columns) == pair.identities);
        for (uint32_t length = 3; length <= SW_LONGEST_WORD; length++)
            for (uint32_t step = 1; step <= length; step++) {
                const sw_word_shape shape = {length, step};
                if (length % step > 0)
                    continue;
                const uint32_t least = sw_least_words(shape, allowed, pair.identities);
                CHECK(least >= sw_least_words(shape, allowed, pair.identities - 1));
                if (least == 0)
                    continue;
                const uint32_t in_two = sw_least_in_two_runs(shape, allowed);
                bool extends;
                const uint32_t words = words_in(&pair, shape, in_two, &extends);
                CHECK(words >= least && extends == (in_two > 0));
                with_no_more += words == least && pair.run_count > 1;
                extended += extends && pair.run_count > 1;
            }
    }
    CHECK(with_no_more > TRIALS / 2 && extended > TRIALS / 2);
}

static bool rows_may_pass(const aligned *pair, uint32_t length, double allowed)
{
    uint32_t absent[ROOM];
    size_t count = 0;
    for (uint32_t at = 0; at + length <= pair->query_length; at++)
        if (!memmem(pair->subject, pair->subject_length, pair->query + at, length)) {
            absent[count++] = at;
            at += length - 1;
        }
    return sw_some_rows_may_pass(absent, count, length, pair->query_length, pair->spanned_rows,
                                 allowed);
}

static void absent_words_rule_out_only_what_fails(void)
{
    uint64_t seed = 26;
    size_t ruled_out = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        aligned pair;
        make_alignment(&seed, &pair);
        const uint32_t length = 1 + random_below(&seed, 6);
        const double allowed = sw_differences_allowed(&pair.filters);
        CHECK(rows_may_pass(&pair, length, allowed));
        ruled_out += !rows_may_pass(&pair, length, allowed / 2);
    }
    CHECK(ruled_out > TRIALS / 4);
}

int main(void)
{
    RUN(alignments_hold_the_least_words);
    RUN(absent_words_rule_out_only_what_fails);
    return check_done();
}
