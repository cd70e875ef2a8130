/* Matrices, the reader of their files, and statistics. */
#include <math.h>
#include <string.h>

#include "search/score/composition.h"
#include "search/score/scoring.h"
#include "tests/check.h"
#include "tests/random.h"

static int score(const sw_matrix *matrix, char query, char subject)
{
    return matrix->rows[sw_residue_code(query)].against[sw_residue_code(subject)];
}

static sw_scoring builtin(const char *name)
{
    const sw_scoring_request request = {name,         SW_NOT_GIVEN, SW_NOT_GIVEN,
                                        SW_NOT_GIVEN, SW_NOT_GIVEN, false};
    sw_scoring scoring;
    CHECK_OK(sw_scoring_choose(&request, NULL, &scoring, &check_error));
    return scoring;
}

static void builtin_matrices_are_whole(void)
{
    static const struct {
        const char *name;
        int tryptophan, gap_open, gap_extend;
    } wanted[] = {
        {"blosum45", 15, 14, 2}, {"Blosum50", 15, 13, 2}, {NULL, 11, 11, 1},
        {"BLOSUM80", 11, 10, 1}, {"BLOSUM90", 11, 10, 1}, {"pam30", 13, 9, 1},
        {"PAM70", 13, 10, 1},    {"PAM250", 17, 14, 2},   {"identity", 9, 15, 2},
    };
    for (size_t i = 0; i < SW_COUNT(wanted); i++) {
        const sw_scoring scoring = builtin(wanted[i].name);
        const sw_matrix *matrix = &scoring.matrix;
        CHECK_EQUAL(score(matrix, 'W', 'W'), wanted[i].tryptophan);
        CHECK_EQUAL(scoring.highest, wanted[i].tryptophan);
        CHECK_EQUAL(scoring.gumbel->gap_open, wanted[i].gap_open);
        CHECK_EQUAL(scoring.gumbel->gap_extend, wanted[i].gap_extend);
        for (int a = 0; a < SW_ALPHABET_SIZE; a++) {
            const char letter = sw_residue_letter((uint8_t)a);
            CHECK_EQUAL(score(matrix, 'U', letter), score(matrix, 'C', letter));
            CHECK_EQUAL(score(matrix, 'O', letter), score(matrix, 'X', letter));
            for (int b = 0; b < a; b++)
                CHECK_EQUAL(matrix->rows[a].against[b], matrix->rows[b].against[a]);
        }
    }
}

static void statistics_are_blastps(void)
{
    const sw_scoring scoring = builtin("BLOSUM62");
    const sw_statistics statistics = sw_scoring_statistics(&scoring, 9055569);
    CHECK(fabs(sw_bit_score(&statistics, 73) - 32.7278) < 1e-4);
    CHECK(fabs(sw_evalue(&statistics, 73, 1026, 808) - 1.00564) < 1e-5);
    CHECK(sw_evalue(&statistics, SW_MAX_SCORE, 1, 1) == 0);
}

static sw_status parse(const char *text, sw_matrix *matrix)
{
    return sw_matrix_parse("m", text, strlen(text), NULL, matrix, &check_error);
}

static void reads_files_as_people_save_them(void)
{
    static const char *const texts[] = {
        "# note\n  A C\nA 5 -2\nC -3 7\n",
        "\xef\xbb\xbf\ta\tc\r\n\r\nc\t-3\t+7 # rows in another order\r\na\t5\t-2",
        "C A\rA -2 5\rC 7 -3\r",
    };
    for (size_t i = 0; i < SW_COUNT(texts); i++) {
        sw_matrix matrix;
        CHECK_OK(parse(texts[i], &matrix));
        CHECK_EQUAL(score(&matrix, 'A', 'C'), -2);
        CHECK_EQUAL(score(&matrix, 'C', 'A'), -3);
        CHECK_EQUAL(score(&matrix, 'U', 'U'), 7);
        CHECK_EQUAL(score(&matrix, 'W', 'W'), -3);
    }
}

static void missing_letters_score_as_x(void)
{
    sw_matrix matrix;
    CHECK_OK(parse("A X\nA 10000 -1\nX -10000 2\n", &matrix));
    CHECK_EQUAL(score(&matrix, 'A', 'J'), -1);
    CHECK_EQUAL(score(&matrix, 'U', 'O'), 2);
    CHECK_EQUAL(score(&matrix, 'A', '*'), -10000);
}

static void refuses_faulty_files(void)
{
    static const char *const faults[][2] = {
        {"", "m: there is no matrix"},
        {"# only this\n", "m: there is no matrix"},
        {">id\nMKV\n", "m:1: column 1"},
        {"A a\n", "m:1: there are two columns"},
        {"A C\r\nA 1 2\r\n", "m:2: it ends with no row for C"},
        {"A C\nA 1 2\nC 1", "m:3: the row has 1 scores"},
        {"A\nA 1 2\n", "m:2: the row has 2 scores"},
        {"A\nA 1\nA 1\n", "m:3: there are two rows"},
        {"A\n\nC 1\n", "m:3: the row does not start"},
        {"A\n4\n", "m:2: the row does not start"},
        {"A\nA 1.5\n", "m:2: score 1"},
        {"A\nA -\n", "m:2: score 1"},
        {"A\nA 10001\n", "m:2: score 1"},
        {"A\nA -99999999999999999999\n", "m:2: score 1"},
    };
    for (size_t i = 0; i < SW_COUNT(faults); i++) {
        sw_matrix matrix;
        CHECK_EQUAL(parse(faults[i][0], &matrix), SW_EINPUT);
        CHECK(strstr(sw_error_text(&check_error), faults[i][1]));
    }
}

static void refuses_what_kernels_cannot_honour(void)
{
    static const struct {
        sw_scoring_request request;
        const char *named;
    } faults[] = {
        {{NULL, SW_MAX_SUBSTITUTION + 1, -1, 1, 1, false}, "`match`"},
        {{NULL, 1, -SW_MAX_SUBSTITUTION - 1, 1, 1, false}, "`mismatch`"},
        {{NULL, 1, -1, -1, 1, false}, "`gap_open`"},
        {{NULL, 1, -1, 1, SW_MAX_GAP_COST + 1, false}, "`gap_extend`"},
    };
    for (size_t i = 0; i < SW_COUNT(faults); i++) {
        sw_scoring scoring;
        CHECK_EQUAL(sw_scoring_choose(&faults[i].request, NULL, &scoring, &check_error), SW_EUSAGE);
        CHECK(strstr(sw_error_text(&check_error), faults[i].named));
    }
}

static int penalty_of(const sw_profile *plain, const sw_profile *corrected, uint32_t at)
{
    const int other = (plain->rows[at] + 1) % SW_ALPHABET_SIZE;
    return sw_profile_row(plain, at)->against[other] -
           sw_profile_row(corrected, at)->against[other];
}

/* Scores with the correction are a promise too, so some are pinned. They follow from the formula
 * in docs/methods.md. */
static void correction_follows_its_formula(void)
{
    static const char letters[] = "MWCFHGAVLDTNIYRPSEKLAQQQQQQQQQQQQKESKEKSE";
    static const char wanted[] = "00000000000000000110033333333333322012102";
    uint8_t residues[sizeof letters - 1];
    for (uint32_t i = 0; i < sizeof residues; i++)
        residues[i] = (uint8_t)sw_residue_code(letters[i]);
    const sw_scoring scoring = builtin("BLOSUM62");
    const sw_profile plain = sw_scoring_profile(&scoring, residues, sizeof residues);
    sw_buffer storage = {0};
    sw_profile corrected;
    sw_corrector corrector;
    sw_corrector_init(&corrector, plain.table);
    CHECK_OK(sw_correct_composition(&corrector, &plain, false, &storage, &corrected, &check_error));
    for (uint32_t i = 0; i < plain.length; i++)
        CHECK_EQUAL(penalty_of(&plain, &corrected, i), wanted[i] - '0');
    sw_buffer_free(&storage);
}

static void check_corrected(const sw_profile *plain, const sw_profile *corrected)
{
    CHECK(corrected->table_rows <= SW_MAX_SCORE_ROWS);
    CHECK(corrected->lowest >= -SW_MAX_SUBSTITUTION);
    for (uint32_t i = 0; i < plain->length; i++) {
        CHECK(corrected->rows[i] < corrected->table_rows);
        CHECK(sw_profile_row(corrected, i)->against[plain->rows[i]] > 0);
        const int16_t *before = plain->table[plain->rows[i]].against;
        const int16_t *after = corrected->table[corrected->rows[i]].against;
        for (int code = 0; code < SW_SCORE_ROW_SIZE; code++) {
            CHECK(code < SW_ALPHABET_SIZE ? after[code] <= before[code] : after[code] == 0);
            CHECK(after[code] >= corrected->lowest && after[code] <= corrected->highest);
        }
    }
}

/* Large scores and shifting biases give far more different penalties than a table has rows. */
static void correction_keeps_to_the_kernels_limits(void)
{
    uint64_t seed = 1;
    uint8_t residues[4000];
    uint32_t most_rows = 0;
    for (int32_t scale = 1; scale <= SW_MAX_SUBSTITUTION; scale *= 10) {
        const sw_scoring_request request = {NULL, scale, -scale, 1, 1, false};
        sw_scoring scoring;
        CHECK_OK(sw_scoring_choose(&request, NULL, &scoring, &check_error));
        for (uint32_t i = 0; i < sizeof residues; i++)
            residues[i] = (uint8_t)((i / 50 + random_below(&seed, 1 + i / 700)) % SW_ALPHABET_SIZE);
        const sw_profile plain = sw_scoring_profile(&scoring, residues, sizeof residues);
        sw_buffer storage = {0};
        sw_profile corrected;
        sw_corrector corrector;
        sw_corrector_init(&corrector, plain.table);
        CHECK_OK(
            sw_correct_composition(&corrector, &plain, false, &storage, &corrected, &check_error));
        check_corrected(&plain, &corrected);
        CHECK(penalty_of(&plain, &corrected, 25) >= SW_MIN(scale, SW_MAX_SUBSTITUTION - scale));
        most_rows = SW_MAX(most_rows, corrected.table_rows);
        sw_buffer_free(&storage);
    }
    CHECK(most_rows > SW_MAX_SCORE_ROWS / 2);
}

int main(void)
{
    RUN(builtin_matrices_are_whole);
    RUN(statistics_are_blastps);
    RUN(reads_files_as_people_save_them);
    RUN(missing_letters_score_as_x);
    RUN(refuses_faulty_files);
    RUN(refuses_what_kernels_cannot_honour);
    RUN(correction_follows_its_formula);
    RUN(correction_keeps_to_the_kernels_limits);
    sw_error_clear(&check_error);
    return check_done();
}
