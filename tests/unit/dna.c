/* Codons, blastn's scores, and the segments that hold a long sequence's alignments. */
#include <math.h>
#include <string.h>

#include "format/seq/translation.h"
#include "kernels/reference.h"
#include "kernels/segmenter.h"
#include "search/score/scoring.h"
#include "tests/check.h"
#include "tests/random.h"

static uint8_t code_of(char letter)
{
    return (uint8_t)sw_residue_code(letter);
}

static bool translates(int64_t number, const char *bases, bool minus, const char *wanted)
{
    sw_genetic_code code;
    uint8_t in[64], out[32];
    CHECK_OK(sw_genetic_code_choose("`code`", number, &code, &check_error));
    for (size_t i = 0; bases[i]; i++)
        in[i] = code_of(bases[i]);
    sw_translate(&code, in, strlen(wanted), minus, out);
    for (size_t i = 0; wanted[i]; i++)
        if (out[i] != code_of(wanted[i]))
            return false;
    return true;
}

static void codons_follow_the_code(void)
{
    CHECK(translates(1, "ATGTGATGGAUA", false, "M*WI"));
    CHECK(translates(4, "ATGTGATGGATA", false, "MWWI"));
    CHECK(translates(2, "ATAAGA", false, "M*"));
    CHECK(translates(1, "CCATCACAT", true, "M*W"));
    CHECK(translates(1, "RAYSARMTTGCNNNNTRATARATN", false, "BZJAX**X"));
    CHECK(translates(1, "NGCRTY", true, "BA"));
    sw_genetic_code code;
    static const int64_t unknown[] = {-1, 0, 7, 8, 17, 20, 34};
    for (size_t i = 0; i < SW_COUNT(unknown); i++)
        CHECK_EQUAL(sw_genetic_code_choose("`code`", unknown[i], &code, &check_error), SW_EUSAGE);
    sw_error_clear(&check_error);
}

static void every_letter_has_its_complement(void)
{
    const char *letters = "ACGTRYKMSWBDHVN", *complements = "TGCAYRMKSWVHDBN";
    for (size_t i = 0; letters[i]; i++)
        CHECK_EQUAL(sw_complement(code_of(letters[i])), code_of(complements[i]));
}

static int pair(const sw_scoring *scoring, char query, char subject)
{
    return scoring->matrix.rows[code_of(query)].against[code_of(subject)];
}

static void choose(int32_t match, int32_t mismatch, int32_t open, int32_t extend, sw_scoring *out)
{
    const sw_scoring_request request = {
        .match = match, .mismatch = mismatch, .gap_open = open, .gap_extend = extend};
    CHECK_OK(sw_scoring_choose_nucleotide(&request, out, &check_error));
}

static void bases_score_as_in_blastn(void)
{
    sw_scoring scoring;
    choose(SW_NOT_GIVEN, SW_NOT_GIVEN, SW_NOT_GIVEN, SW_NOT_GIVEN, &scoring);
    CHECK(pair(&scoring, 'A', 'A') == 2 && pair(&scoring, 'A', 'C') == -3);
    CHECK(pair(&scoring, 'N', 'A') == -2 && pair(&scoring, 'N', 'N') == -2);
    CHECK(pair(&scoring, 'G', 'R') == -1 && pair(&scoring, 'R', 'Y') == -3);
    CHECK(scoring.gap_open == 5 && scoring.gap_extend == 2);

    choose(1, -2, 0, 0, &scoring);
    CHECK(pair(&scoring, 'A', 'A') == 2 && scoring.gap_open == 0 && scoring.gap_extend == 5);
    choose(2, -3, 1, 1, &scoring);
    CHECK(!scoring.gumbel);
}

/* From blastn 2.12, for 150 equal bases in one subject of 200,000. */
static void evalues_are_blastns(void)
{
    static const struct {
        int32_t match, mismatch, open, extend;
        double evalue;
    } wanted[] = {{1, -3, 5, 2, 6.02983e-83},
                  {2, -3, 7, 4, 2.98075e-76},
                  {2, -4, 5, 4, 2.56809e-80},
                  {3, -2, 6, 5, 2.23112e-47}};
    for (size_t i = 0; i < SW_COUNT(wanted); i++) {
        sw_scoring scoring;
        choose(wanted[i].match, wanted[i].mismatch, wanted[i].open, wanted[i].extend, &scoring);
        sw_statistics statistics = sw_scoring_statistics(&scoring, 200000);
        statistics.database_sequences = 1;
        const double found = sw_evalue(&statistics, 150 * wanted[i].match, 150, 200000);
        CHECK(fabs(found / wanted[i].evalue - 1) < 1e-5);
    }
}

static int32_t reference(const sw_profile *profile, const uint8_t *subject, sw_range segment)
{
    int32_t score;
    CHECK_OK(sw_reference_score(profile, subject + segment.start, segment.end - segment.start,
                                &score, &check_error));
    return score;
}

static sw_locator new_locator(void)
{
    sw_locator locator = {0};
    CHECK_OK(sw_isa_choose(NULL, &locator.isa, &check_error));
    return locator;
}

/* The profile points into `scoring` and `query`, which this fills. */
static sw_profile random_blastn_query(uint64_t seed, sw_scoring *scoring, uint8_t *query,
                                      uint32_t length)
{
    choose(2, -3, 5, 2, scoring);
    for (size_t i = 0; i < length; i++)
        query[i] = code_of("ACGT"[random_below(&seed, 4)]);
    return sw_scoring_profile(scoring, query, length);
}

/* The query's halves lie as far apart as still pays, so the alignment has nearly the whole span. */
static void a_segment_holds_the_widest_alignment(void)
{
    enum { HALF = 15, GAP = 11, LENGTH = 4000 };
    sw_scoring scoring;
    sw_locator locator = new_locator();
    sw_ranges found = {0};
    uint8_t query[2 * HALF], subject[LENGTH];
    const sw_profile profile = random_blastn_query(1, &scoring, query, sizeof query);
    const int32_t score = 4 * HALF - 5 - 2 * GAP;
    CHECK_EQUAL(sw_span(&profile, score), 2 * HALF + GAP);
    for (size_t at = 0; at + 2 * HALF + GAP <= LENGTH; at += at < 200 || at > 3800 ? 1 : 100) {
        memset(subject, code_of('N'), sizeof subject);
        memcpy(subject + at, query, HALF);
        memcpy(subject + at + HALF + GAP, query + HALF, HALF);
        found.count = 0;
        CHECK_OK(sw_locate(&locator, &profile, (sw_sequence){subject, LENGTH}, 0, score, &found,
                           &check_error));
        sw_ranges_join(&found);
        CHECK_EQUAL(found.count, 1);
        const sw_range segment = *found.items;
        CHECK_EQUAL(reference(&profile, subject, segment), score);
        CHECK(sw_lane_count(locator.isa, 1) == 0 || segment.end - segment.start < LENGTH / 4);
    }
    sw_array_free(&found);
    sw_locator_free(&locator);
}

/* The sequence is too short for segments. The copy's score is just `least`, wherever the borders of
 * the pieces divide it, and also after a long stretch in which it gains nothing. */
static void an_alignment_touches_a_piece_that_is_not_calm(void)
{
    enum { ROWS = 1500, COPIED = 45, LENGTH = 6000 };
    sw_scoring scoring;
    sw_locator locator = new_locator();
    sw_ranges found = {0};
    uint8_t query[ROWS], subject[LENGTH];
    const sw_profile profile = random_blastn_query(2, &scoring, query, ROWS);
    for (uint32_t at = 3000; at < 3100; at++) {
        const uint32_t level = at % 2 * 200; /* columns that score 3 x 2 - 2 x 3 in each five */
        memset(subject, code_of('N'), LENGTH);
        memcpy(subject + at, query, COPIED + level);
        for (uint32_t i = 0; i < level; i++)
            if (i % 5 < 2)
                subject[at + 20 + i] = code_of(query[20 + i] == code_of('A') ? 'C' : 'A');
        found.count = 0;
        CHECK_OK(sw_locate(&locator, &profile, (sw_sequence){subject, LENGTH}, 0, 2 * COPIED,
                           &found, &check_error));
        uint32_t touching = 0, covered = 0;
        for (size_t i = 0; i < found.count; i++) {
            touching += sw_ranges_overlap(found.items[i], (sw_range){at, at + COPIED + level});
            covered += found.items[i].end - found.items[i].start;
        }
        CHECK(touching > 0 && (sw_lane_count(locator.isa, 1) == 0 || covered < LENGTH / 4));
    }
    sw_array_free(&found);
    sw_locator_free(&locator);
}

/* Every run of `span` residues lies in a segment, and none but the last reaches the end. */
static void segments_cover_every_span(void)
{
    for (uint32_t length = 1; length < 40; length++) {
        for (uint32_t span = 1; span < 45; span++) {
            const uint32_t most = 1 + (length + span) % 7;
            const sw_segmenter segmenter = sw_segmenter_into(most, length, span);
            const uint32_t count = sw_segment_count(segmenter, length);
            CHECK(count >= 1 && count <= most);
            for (uint32_t i = 0; i < count; i++) {
                const sw_range segment = sw_segment_from(segmenter, length, i * segmenter.step);
                CHECK(segment.end >= SW_MIN((i + 1) * segmenter.step - 1 + span, length));
                CHECK_EQUAL(segment.end == length, i + 1 == count);
            }
        }
    }
    CHECK_EQUAL(sw_segment_count((sw_segmenter){.step = 1}, 0), 0);
}

int main(void)
{
    RUN(codons_follow_the_code);
    RUN(every_letter_has_its_complement);
    RUN(bases_score_as_in_blastn);
    RUN(evalues_are_blastns);
    RUN(an_alignment_touches_a_piece_that_is_not_calm);
    RUN(segments_cover_every_span);
    RUN(a_segment_holds_the_widest_alignment);
    return check_done();
}
