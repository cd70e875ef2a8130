/* Random queries and subjects for the tests of the CPU kernels and their engine. */
#pragma once

#include <string.h>

#include "format/seq/alphabet.h"
#include "kernels/aligner.h"
#include "kernels/inter_sequence.h"
#include "kernels/reference.h"
#include "tests/check.h"
#include "tests/random.h"

/* Table row r matches the residue code r % letters, and draws its scores from these ranges. */
typedef struct {
    uint32_t letters, table_rows;
    int32_t match[2], mismatch[2];
    int32_t open, extend;
} scoring_recipe;

/* The profile has no query yet. `table` has room for the recipe's rows. */
static inline sw_profile random_scoring(uint64_t *seed, const scoring_recipe *recipe,
                                        sw_score_row *table)
{
    sw_profile profile = {.table = table,
                          .table_rows = recipe->table_rows,
                          .gap_open = recipe->open,
                          .gap_extend = recipe->extend};
    for (uint32_t row = 0; row < recipe->table_rows; row++) {
        table[row] = (sw_score_row){0};
        for (uint32_t code = 0; code < SW_ALPHABET_SIZE; code++) {
            const int32_t *range = code == row % recipe->letters ? recipe->match : recipe->mismatch;
            const int32_t score = random_between(seed, range[0], range[1]);
            table[row].against[code] = (int16_t)score;
            profile.lowest = SW_MIN(profile.lowest, score);
            profile.highest = SW_MAX(profile.highest, score);
        }
    }
    return profile;
}

static inline void random_codes(uint64_t *seed, uint32_t limit, uint8_t *codes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        codes[i] = (uint8_t)random_below(seed, limit);
}

/* A copy of some part of the query with substitutions and gaps, which may touch, after
 * some noise. */
static inline void random_relative(uint64_t *seed, const sw_profile *query, uint32_t letters,
                                   uint8_t *subject, uint32_t length)
{
    random_codes(seed, letters, subject, length);
    const uint32_t calm = 2 + random_below(seed, 30);
    uint32_t i = random_below(seed, query->length / 2 + 1), j = random_below(seed, length / 2 + 1);
    for (; i < query->length && j < length; i++, j++) {
        if (random_below(seed, calm) > 0) {
            subject[j] = (uint8_t)(query->rows[i] % letters);
        } else {
            i += random_below(seed, 2) ? 0 : random_below(seed, 20);
            j += random_below(seed, 2) ? 0 : random_below(seed, 20);
        }
    }
}

static inline int32_t reference_score(const sw_profile *query, sw_sequence subject)
{
    int32_t score;
    CHECK_OK(sw_reference_score(query, subject.residues, subject.length, &score, &check_error));
    return score;
}

static inline void check_equal_paths(const sw_path *a, const sw_path *b)
{
    CHECK(a->query_start == b->query_start && a->subject_start == b->subject_start);
    CHECK(a->query_end == b->query_end && a->subject_end == b->subject_end);
    CHECK(a->length == b->length && memcmp(a->steps, b->steps, a->length) == 0);
}
