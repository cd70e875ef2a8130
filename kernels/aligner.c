/* Chooses lane widths and bands for one pair, and drives the striped kernel and the traceback. */
#include "kernels/aligner.h"

#include <stdlib.h>

#include "kernels/reference.h"
#include "kernels/sweeper.h"
#include "kernels/traceback.h"
#include "kernels/waterman_eggert.h"

enum { LEVEL_SIZE = 8 << 20, PART_COLUMNS = 8, SWEEP_COLUMNS = 256 };

/* A band's state and scores should stay in the L1 cache, but each band adds work to a column. */
enum { BAND_ROWS = 1024, EDGES_SIZE = 16 << 20 };

enum { BORDERS_SIZE = 96 << 20, FIRST_SIDE = 512 };

/* A pair is long if both sequences have so many residues. A query is long if its striped profile
 * would leave the cache, and take too much memory. */
enum { LONG_PAIR = 1 << 13, LONG_QUERY = 1 << 17 };

/* A score is first sought close to the highest possible, where few tiles can take part: short of it
 * by so many pairs, then by twice as many, and so on up to this share. */
enum { FIRST_SHORTFALL = 1024, WIDEST_SHARE = 32 };

struct sw_aligner {
    const sw_isa *isa;
    const sw_profile *profile;
    sw_stripes stripes;
    sw_sweeper sweeper;
    sw_traceback traceback;
    sw_waterman_eggert further;
    SW_ARRAY(sw_path) given; /* the pair's alignments so far; only the last has valid steps */
};

sw_status sw_aligner_new(const sw_isa *isa, sw_aligner **out, sw_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return sw_out_of_memory(err);
    **out = (sw_aligner){
        isa, .stripes = {.isa = isa}, .traceback.tiles = {LEVEL_SIZE, .part_columns = PART_COLUMNS},
        .further = {{isa, .borders_size = BORDERS_SIZE}, .first_side = FIRST_SIDE}};
    return SW_OK;
}

void sw_aligner_free(sw_aligner *aligner)
{
    if (!aligner)
        return;
    sw_stripes_free(&aligner->stripes);
    sw_sweeper_free(&aligner->sweeper);
    sw_traceback_free(&aligner->traceback);
    sw_waterman_eggert_free(&aligner->further);
    sw_array_free(&aligner->given);
    free(aligner);
}

void sw_aligner_set_stop(sw_aligner *aligner, sw_stop stop)
{
    aligner->traceback.tiles.stop = aligner->further.tiles.stop = stop;
}

void sw_aligner_set_query(sw_aligner *aligner, const sw_profile *profile)
{
    aligner->profile = profile;
    sw_tiles_set_query(&aligner->further.tiles, profile);
    sw_stripes_set_query(&aligner->stripes, profile);
}

static int32_t highest_possible(const sw_aligner *aligner, uint32_t length)
{
    const int64_t pairs = SW_MIN(aligner->profile->length, length);
    return (int32_t)SW_MIN(pairs * SW_MAX(aligner->profile->highest, 0), SW_MAX_SCORE);
}

/* Whether tiles are the better way to an alignment of at least `score`. */
static bool suits_tiles(const sw_aligner *aligner, uint32_t length, int32_t score)
{
    return (aligner->profile->length >= LONG_QUERY && length > 0) ||
           (SW_MIN(aligner->profile->length, length) >= LONG_PAIR &&
            score > highest_possible(aligner, length) / 2);
}

/* The score of some alignment, and whether that *settles it, as for a long pair of near copies. */
static sw_status score_if_close(sw_aligner *aligner, uint32_t length, int32_t least, int32_t *score,
                                bool *settles, sw_error *err)
{
    const int32_t highest = highest_possible(aligner, length);
    *score = 0;
    *settles = false;
    for (int32_t shortfall = FIRST_SHORTFALL * SW_MAX(aligner->profile->highest, 1);
         !*settles && shortfall <= highest / WIDEST_SHARE; shortfall *= 2) {
        const int32_t sought = SW_MAX(highest - shortfall, SW_MAX(*score, least));
        SW_TRY(sw_waterman_eggert_start(&aligner->further, sought, score, err));
        *settles = *score >= sought || sought == least;
    }
    return SW_OK;
}

sw_status sw_aligner_score_from(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                                int32_t least, int32_t *score, sw_error *err)
{
    bool settled;
    sw_tiles_set_subject(&aligner->further.tiles, (sw_sequence){subject, length});
    SW_TRY(score_if_close(aligner, length, least, score, &settled, err));
    if (settled)
        return SW_OK;
    least = SW_MAX(least, *score);
    if (suits_tiles(aligner, length, least))
        return sw_waterman_eggert_start(&aligner->further, least, score, err);
    if (!aligner->isa->inter_sequence)
        return sw_reference_score(aligner->profile, subject, length, score, err);
    SW_TRY(sw_sweeper_start(&aligner->sweeper, &aligner->stripes, length, 0, err));
    *score = 0;
    for (uint64_t at = 0, cells = 0; at < length; at += SWEEP_COLUMNS) {
        if (cells >= SW_CELLS_BETWEEN_STOPS) {
            SW_TRY(sw_stop_check(aligner->traceback.tiles.stop, err));
            cells = 0;
        }
        const sw_sequence next = {subject + at, (uint32_t)SW_MIN(length - at, SWEEP_COLUMNS)};
        int32_t best;
        SW_TRY(sw_sweeper_advance(&aligner->sweeper, next, &best, err));
        *score = SW_MAX(*score, best);
        cells += (uint64_t)next.length * aligner->profile->length;
    }
    return SW_OK;
}

sw_status sw_aligner_score(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                           int32_t *score, sw_error *err)
{
    return sw_aligner_score_from(aligner, subject, length, 1, score, err);
}

static sw_status trace_long(sw_aligner *aligner, int32_t score, sw_path *out, sw_error *err)
{
    int32_t best;
    SW_TRY(sw_waterman_eggert_start(&aligner->further, score, &best, err));
    if (best != score)
        return sw_wrong_score(score, err);
    return sw_waterman_eggert_best(&aligner->further, score, &best, out, err);
}

static sw_status trace_short(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                             int32_t score, sw_path *out, sw_error *err)
{
    const sw_striped_profile *striped;
    const size_t affordable = SW_MIN(EDGES_SIZE / sizeof(sw_edge) / length, SW_MOST_BANDS);
    const uint32_t bands =
        (uint32_t)SW_MAX(SW_MIN(aligner->profile->length / BAND_ROWS, affordable), 1);
    SW_TRY(sw_stripes_for(&aligner->stripes, 1, bands, score, &striped, err));
    return sw_trace(&aligner->traceback, striped, subject, length, score, out, err);
}

sw_status sw_aligner_trace(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                           int32_t score, sw_path *out, sw_error *err)
{
    sw_tiles_set_subject(&aligner->further.tiles, (sw_sequence){subject, length});
    SW_TRY(suits_tiles(aligner, length, score)
               ? trace_long(aligner, score, out, err)
               : trace_short(aligner, subject, length, score, out, err));
    aligner->given.count = 0;
    return sw_array_push(&aligner->given, err, *out);
}

sw_status sw_aligner_align(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                           int32_t *score, sw_path *out, sw_error *err)
{
    if (aligner->profile->length > BAND_ROWS || length == 0 || length > LONG_PAIR) {
        SW_TRY(sw_aligner_score(aligner, subject, length, score, err));
        return *score > 0 ? sw_aligner_trace(aligner, subject, length, *score, out, err) : SW_OK;
    }
    const sw_striped_profile *striped;
    SW_TRY(
        sw_stripes_for(&aligner->stripes, 2, 1, highest_possible(aligner, length), &striped, err));
    return sw_trace_best(&aligner->traceback, striped, subject, length, score, out, err);
}

static bool lies_within_given(const sw_aligner *aligner, const sw_path *path)
{
    return sw_path_lies_within(path, aligner->given.items, aligner->given.count);
}

sw_status sw_aligner_next(sw_aligner *aligner, int32_t least, int32_t *score, sw_path *out,
                          sw_error *err)
{
    sw_waterman_eggert *further = &aligner->further;
    const sw_path whole = {.query_end = aligner->profile->length,
                           .subject_end = further->tiles.subject.length};
    *out = aligner->given.items[aligner->given.count - 1];
    *score = 0;
    if (lies_within_given(aligner, &whole))
        return SW_OK;
    do {
        const bool is_second = further->tiles.forbidden.count == 0;
        SW_TRY(sw_tiles_forbid(&further->tiles, out, err));
        if (is_second)
            SW_TRY(sw_waterman_eggert_start(further, least, score, err));
        SW_TRY(sw_waterman_eggert_best(further, least, score, out, err));
    } while (*score > 0 && lies_within_given(aligner, out));
    return *score > 0 ? sw_array_push(&aligner->given, err, *out) : SW_OK;
}

sw_status sw_aligner_best(sw_aligner *aligner, const uint8_t *subject, uint32_t length,
                          int32_t least, int32_t *score, sw_path *out, sw_error *err)
{
    *score = 0;
    if ((int64_t)SW_MIN(aligner->profile->length, length) * aligner->profile->highest < least)
        return SW_OK;
    sw_tiles_set_subject(&aligner->further.tiles, (sw_sequence){subject, length});
    SW_TRY(sw_waterman_eggert_start(&aligner->further, least, score, err));
    return sw_waterman_eggert_best(&aligner->further, least, score, out, err);
}
