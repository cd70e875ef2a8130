#include "search/score/scoring.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "format/base/file.h"
#include "format/seq/translation.h"
#include "search/score/ungapped.h"

/* For scores that are not built in: those of the default matrix. */
enum { DEFAULT_GAP_OPEN = 11, DEFAULT_GAP_EXTEND = 1 };

static int32_t given_or(int32_t value, int32_t otherwise)
{
    return value == SW_NOT_GIVEN ? otherwise : value;
}

static sw_status check_range(const char *option, int32_t value, int32_t low, int32_t high,
                             sw_error *err)
{
    if (value != SW_NOT_GIVEN && (value < low || value > high))
        return sw_fail(err, SW_EUSAGE, "%s %d is out of range; give a number from %d to %d", option,
                       value, low, high);
    return SW_OK;
}

static sw_status check_request(const sw_scoring_request *request, sw_error *err)
{
    if ((request->match == SW_NOT_GIVEN) != (request->mismatch == SW_NOT_GIVEN))
        return sw_fail(err, SW_EUSAGE,
                       "`match` and `mismatch` go together, as in `match` 2 `mismatch` -1");
    if (request->match != SW_NOT_GIVEN && request->matrix)
        return sw_fail(err, SW_EUSAGE, "give either `matrix` or `match` and `mismatch`, not both");
    SW_TRY(check_range("`match`", request->match, 1, SW_MAX_SUBSTITUTION, err));
    SW_TRY(check_range("`mismatch`", request->mismatch, -SW_MAX_SUBSTITUTION, SW_MAX_SUBSTITUTION,
                       err));
    SW_TRY(check_range("`gap_open`", request->gap_open, 0, SW_MAX_GAP_COST, err));
    return check_range("`gap_extend`", request->gap_extend, 0, SW_MAX_GAP_COST, err);
}

static void fill_matrix(sw_matrix *out, int32_t match, int32_t mismatch)
{
    *out = (sw_matrix){0};
    for (int query = 0; query < SW_ALPHABET_SIZE; query++)
        for (int subject = 0; subject < SW_ALPHABET_SIZE; subject++)
            out->rows[query].against[subject] = (int16_t)(query == subject ? match : mismatch);
}

static sw_status load_builtin(const sw_builtin_matrix *builtin, sw_matrix *out, sw_error *err)
{
    if (builtin->text)
        return sw_matrix_parse(builtin->name, builtin->text, strlen(builtin->text), NULL, out, err);
    /* IDENTITY. As elsewhere, U scores as C, and O as X, which does not even match itself. */
    const int c = sw_residue_code('C'), u = sw_residue_code('U');
    const int o = sw_residue_code('O'), x = sw_residue_code('X');
    fill_matrix(out, 9, -5);
    out->rows[c].against[u] = out->rows[u].against[c] = 9;
    out->rows[o].against[o] = out->rows[x].against[x] = -5;
    return SW_OK;
}

static sw_status refuse_name(const char *name, sw_error *err)
{
    sw_error_set(err, "`matrix` %s is neither a file nor built in; give a path, or one of", name);
    for (size_t i = 0; i < SW_BUILTIN_MATRIX_COUNT; i++)
        sw_error_set(err, "%s %s", sw_error_text(err), sw_builtin_matrices[i].name);
    return SW_EUSAGE;
}

/* A file that holds a built-in matrix gets its gap costs and statistics too. */
static sw_status use_file(const char *path, const sw_observer *observer, sw_scoring *out,
                          sw_error *err)
{
    if (strcmp(path, "-") != 0 && !strchr(path, '/') && access(path, F_OK) != 0 && errno == ENOENT)
        return refuse_name(path, err);
    out->name = sw_input_name(path);
    SW_TRY(sw_matrix_read(path, observer, &out->matrix, err));
    for (size_t i = 0; i < SW_BUILTIN_MATRIX_COUNT; i++) {
        sw_matrix known;
        SW_TRY(load_builtin(&sw_builtin_matrices[i], &known, err));
        if (memcmp(&known, &out->matrix, sizeof known) == 0) {
            out->builtin = &sw_builtin_matrices[i];
            out->name = out->builtin->name;
        }
    }
    return SW_OK;
}

static sw_status use_matrix(const char *name, const sw_observer *observer, sw_scoring *out,
                            sw_error *err)
{
    if (!(out->builtin = sw_builtin_matrix_named(name)))
        return use_file(name, observer, out, err);
    out->name = out->builtin->name;
    return load_builtin(out->builtin, &out->matrix, err);
}

static void use_gap_costs(const sw_scoring_request *request, sw_scoring *out)
{
    const sw_builtin_matrix *builtin = out->builtin;
    out->gap_open = given_or(request->gap_open, builtin ? builtin->gap_open : DEFAULT_GAP_OPEN);
    out->gap_extend =
        given_or(request->gap_extend, builtin ? builtin->gap_extend : DEFAULT_GAP_EXTEND);
    for (size_t i = 0; builtin && i < builtin->gapped_count; i++)
        if (builtin->gapped[i].gap_open == out->gap_open &&
            builtin->gapped[i].gap_extend == out->gap_extend)
            out->gumbel = &builtin->gapped[i];
}

/* blastn's defaults. */
enum { BLASTN_MATCH = 2, BLASTN_MISMATCH = -3, BLASTN_GAP_OPEN = 5, BLASTN_GAP_EXTEND = 2 };

typedef struct {
    int32_t match, mismatch, gap_open, gap_extend;
    double lambda, k, alpha, beta;
    enum { ANY, EVEN } scores;       /* that the figures hold for */
    enum { EXACTLY, OR_MORE } costs; /* from some costs on, those of ungapped alignments hold */
} blastn_parameters;

/* The figures of BLAST+ 2.12 (NCBI, public domain). The first row that fits counts. */
static const blastn_parameters blastn_table[] = {
    {1, -1, 3, 2, 1.09, 0.31, 2, -2, ANY, EXACTLY},
    {1, -1, 2, 2, 1.07, 0.27, 2.2, -3, ANY, EXACTLY},
    {1, -1, 1, 2, 1.02, 0.21, 2.8, -6, ANY, EXACTLY},
    {1, -1, 0, 2, 0.8, 0.064, 4.8, -16, ANY, EXACTLY},
    {1, -1, 4, 1, 1.08, 0.28, 2, -2, ANY, EXACTLY},
    {1, -1, 3, 1, 1.06, 0.25, 2.3, -4, ANY, EXACTLY},
    {1, -1, 2, 1, 0.99, 0.17, 3.3, -10, ANY, EXACTLY},
    {1, -1, 4, 2, 1.098612289, 0.3333333333, 2, -2, ANY, OR_MORE},
    {1, -2, 0, 0, 1.28, 0.46, 1.5, -2, ANY, EXACTLY},
    {1, -2, 2, 2, 1.33, 0.62, 1.2, 0, ANY, EXACTLY},
    {1, -2, 1, 2, 1.3, 0.52, 1.4, -2, ANY, EXACTLY},
    {1, -2, 0, 2, 1.19, 0.34, 1.8, -3, ANY, EXACTLY},
    {1, -2, 3, 1, 1.32, 0.57, 1.3, -1, ANY, EXACTLY},
    {1, -2, 2, 1, 1.29, 0.49, 1.4, -1, ANY, EXACTLY},
    {1, -2, 1, 1, 1.14, 0.26, 2.2, -5, ANY, EXACTLY},
    {1, -2, 2, 2, 1.332705763, 0.6209911173, 1.185584405, 0, ANY, OR_MORE},
    {1, -3, 0, 0, 1.374, 0.711, 1.05, 0, ANY, EXACTLY},
    {1, -3, 2, 2, 1.37, 0.7, 1.1, 0, ANY, EXACTLY},
    {1, -3, 1, 2, 1.35, 0.64, 1.2, -1, ANY, EXACTLY},
    {1, -3, 0, 2, 1.25, 0.42, 1.5, -2, ANY, EXACTLY},
    {1, -3, 2, 1, 1.34, 0.6, 1.2, -1, ANY, EXACTLY},
    {1, -3, 1, 1, 1.21, 0.34, 1.7, -2, ANY, EXACTLY},
    {1, -3, 2, 2, 1.374063122, 0.7106027952, 1.051112406, 0, ANY, OR_MORE},
    {1, -4, 0, 0, 1.383, 0.738, 1.02, 0, ANY, EXACTLY},
    {1, -4, 1, 2, 1.36, 0.67, 1.1, 0, ANY, EXACTLY},
    {1, -4, 0, 2, 1.26, 0.43, 1.4, -1, ANY, EXACTLY},
    {1, -4, 2, 1, 1.35, 0.61, 1.2, -1, ANY, EXACTLY},
    {1, -4, 1, 1, 1.22, 0.35, 1.7, -3, ANY, EXACTLY},
    {1, -4, 2, 2, 1.383325269, 0.7381500596, 1.015046486, 0, ANY, OR_MORE},
    {1, -5, 0, 0, 1.39, 0.747, 1, 0, ANY, EXACTLY},
    {1, -5, 3, 3, 1.39, 0.747, 1, 0, ANY, EXACTLY},
    {1, -5, 3, 3, 1.385558971, 0.7465088564, 1.00443026, 0, ANY, OR_MORE},
    {2, -3, 0, 0, 0.55, 0.21, 1.2, -5, EVEN, EXACTLY},
    {2, -3, 4, 4, 0.63, 0.42, 0.75, -2, EVEN, EXACTLY},
    {2, -3, 2, 4, 0.615, 0.37, 0.85, -3, EVEN, EXACTLY},
    {2, -3, 0, 4, 0.55, 0.21, 1.2, -5, EVEN, EXACTLY},
    {2, -3, 3, 3, 0.615, 0.37, 0.9, -3, EVEN, EXACTLY},
    {2, -3, 6, 2, 0.63, 0.42, 0.75, -2, EVEN, EXACTLY},
    {2, -3, 5, 2, 0.625, 0.41, 0.8, -2, EVEN, EXACTLY},
    {2, -3, 4, 2, 0.61, 0.35, 0.9, -3, EVEN, EXACTLY},
    {2, -3, 2, 2, 0.515, 0.14, 1.55, -9, EVEN, EXACTLY},
    {2, -3, 6, 4, 0.6337314431, 0.4081456625, 0.6945471042, -2, EVEN, OR_MORE},
    {2, -5, 0, 0, 0.675, 0.65, 0.6, -1, EVEN, EXACTLY},
    {2, -5, 2, 4, 0.67, 0.59, 0.6, -1, EVEN, EXACTLY},
    {2, -5, 0, 4, 0.62, 0.39, 0.8, -2, EVEN, EXACTLY},
    {2, -5, 4, 2, 0.67, 0.61, 0.65, -2, EVEN, EXACTLY},
    {2, -5, 2, 2, 0.56, 0.32, 0.95, -4, EVEN, EXACTLY},
    {2, -5, 4, 4, 0.6805053053, 0.5151631621, 0.5478754239, 0, EVEN, OR_MORE},
    {2, -7, 0, 0, 0.69, 0.73, 0.515, 0, EVEN, EXACTLY},
    {2, -7, 2, 4, 0.68, 0.67, 0.55, 0, EVEN, EXACTLY},
    {2, -7, 0, 4, 0.63, 0.43, 0.7, -1, EVEN, EXACTLY},
    {2, -7, 4, 2, 0.675, 0.62, 0.6, -1, EVEN, EXACTLY},
    {2, -7, 2, 2, 0.61, 0.35, 1.7, -3, EVEN, EXACTLY},
    {2, -7, 4, 4, 0.6901463137, 0.547902305, 0.5138360197, 0, EVEN, OR_MORE},
    {3, -2, 5, 5, 0.208, 0.03, 2.9, -47, ANY, EXACTLY},
    {3, -2, 5, 5, 0.271178949, 0.1304365694, 1.219749136, 0, ANY, OR_MORE},
    {3, -4, 6, 3, 0.389, 0.25, 0.7, -5, EVEN, EXACTLY},
    {3, -4, 5, 3, 0.375, 0.21, 0.8, -6, EVEN, EXACTLY},
    {3, -4, 4, 3, 0.351, 0.14, 1, -9, EVEN, EXACTLY},
    {3, -4, 6, 2, 0.362, 0.16, 0.8, -4, EVEN, EXACTLY},
    {3, -4, 5, 2, 0.33, 0.092, 1.2, -13, EVEN, EXACTLY},
    {3, -4, 4, 2, 0.281, 0.046, 1.8, -23, EVEN, EXACTLY},
    {3, -4, 6, 3, 0.4096001895, 0.3400126968, 0.5050569294, 0, EVEN, OR_MORE},
    {4, -5, 0, 0, 0.22, 0.061, 1, -15, ANY, EXACTLY},
    {4, -5, 6, 5, 0.28, 0.21, 0.6, -7, ANY, EXACTLY},
    {4, -5, 5, 5, 0.27, 0.17, 0.7, -9, ANY, EXACTLY},
    {4, -5, 4, 5, 0.25, 0.1, 0.8, -10, ANY, EXACTLY},
    {4, -5, 3, 5, 0.23, 0.065, 0.9, -11, ANY, EXACTLY},
    {4, -5, 12, 8, 0.3010523856, 0.3062640618, 0.3997160825, 0, ANY, OR_MORE},
    {5, -4, 10, 6, 0.163, 0.068, 1, -19, ANY, EXACTLY},
    {5, -4, 8, 6, 0.146, 0.039, 1.3, -29, ANY, EXACTLY},
    {5, -4, 25, 10, 0.1915292834, 0.1757879421, 0.5369119077, 0, ANY, OR_MORE},
};

/* Scores such as 4/-6 take their statistics from 2/-3. Return the common factor of `scores` if
 * dividing by it gives the scores of `known`, and else 0. */
static int32_t factor_for(const blastn_parameters *known, const sw_nucleotide_scores *scores)
{
    const int32_t factor = scores->match / known->match;
    const bool fits =
        known->match * factor == scores->match && known->mismatch * factor == scores->mismatch;
    return fits ? factor : 0;
}

static void find_blastn_statistics(sw_scoring *out)
{
    sw_nucleotide_scores *scores = &out->nucleotide;
    for (const blastn_parameters *known = blastn_table;
         known < blastn_table + SW_COUNT(blastn_table) && !out->gumbel; known++) {
        const int32_t factor = factor_for(known, scores);
        const int32_t more_open = scores->gumbel.gap_open - known->gap_open * factor;
        const int32_t more_extend = scores->gumbel.gap_extend - known->gap_extend * factor;
        if (!factor || more_open < 0 || more_extend < 0 ||
            (known->costs == EXACTLY && more_open + more_extend > 0))
            continue;
        scores->gumbel.lambda = known->lambda / factor;
        scores->gumbel.k = known->k;
        scores->gumbel.a = known->alpha / factor;
        scores->beta = known->beta;
        scores->even = known->scores == EVEN;
        out->gumbel = &scores->gumbel;
    }
}

/* ---- Without gaps ---- */

/* Against typical subjects. `counts` is NULL for a typical query. Unknown letters do not count. */
static bool find_chances(const sw_scoring *scoring, const double *counts, sw_score_chances *out)
{
    const bool bases = scoring->nucleotide.scale;
    const char *letters = bases ? "ACGT" : SW_STANDARD_RESIDUES;
    double typical[SW_ALPHABET_SIZE] = {0}, query[SW_ALPHABET_SIZE];
    for (size_t i = 0; letters[i]; i++)
        typical[sw_residue_code(letters[i])] = bases ? 1 : (double)sw_typical_frequencies[i];
    memcpy(query, counts ? counts : typical, sizeof query);
    query[sw_residue_code(bases ? 'N' : 'X')] = 0;
    return sw_score_chances_of(&scoring->matrix, query, typical, out);
}

/* blastn shortens the lengths only for the scores of its table. */
static sw_gumbel ungapped_gumbel(const sw_scoring *scoring, const sw_score_chances *chances,
                                 double lambda)
{
    sw_gumbel gumbel = {.lambda = lambda, .k = sw_ungapped_k(chances, lambda)};
    if (scoring->builtin)
        gumbel.a = scoring->builtin->ungapped_a;
    for (size_t i = 0; scoring->nucleotide.scale && i < SW_COUNT(blastn_table); i++)
        if (factor_for(&blastn_table[i], &scoring->nucleotide))
            gumbel.a = lambda / sw_ungapped_entropy(chances, lambda);
    return gumbel;
}

static void forbid_gaps(sw_scoring *out)
{
    sw_nucleotide_scores *bases = &out->nucleotide;
    out->ungapped = true;
    out->gap_open = SW_NO_GAP_OPEN;
    out->gap_extend = SW_NO_GAP_EXTEND;
    /* blastn's beta is 0 for all other scores. */
    if ((bases->match == 1 && bases->mismatch == -1) ||
        (bases->match == 2 && bases->mismatch == -3))
        bases->beta = -2;
    sw_score_chances chances;
    if (!(out->builtin || bases->scale) || !find_chances(out, NULL, &chances))
        return;
    out->typical = ungapped_gumbel(out, &chances, sw_ungapped_lambda(&chances));
    out->gumbel = &out->typical;
}

bool sw_scoring_for_composition(const sw_scoring *scoring, const double *counts, bool is_frame,
                                sw_gumbel *out)
{
    const double rounding = 1e-11;
    sw_score_chances chances;
    if (!find_chances(scoring, counts, &chances))
        return false;
    const double lambda = sw_ungapped_lambda(&chances), excess = lambda - scoring->typical.lambda;
    if (excess > -rounding && (is_frame || excess < rounding))
        return false;
    *out = ungapped_gumbel(scoring, &chances, lambda);
    return true;
}

/* ---- Choosing a system ---- */

sw_status sw_scoring_choose(const sw_scoring_request *request, const sw_observer *observer,
                            sw_scoring *out, sw_error *err)
{
    *out = (sw_scoring){0};
    SW_TRY(check_request(request, err));
    if (request->match != SW_NOT_GIVEN && request->mismatch > 0)
        sw_tell(observer, SW_WARNING,
                "`mismatch` %d rewards unequal letters; for a penalty, give `mismatch` -%d",
                request->mismatch, request->mismatch);
    if (request->match != SW_NOT_GIVEN)
        fill_matrix(&out->matrix, request->match, request->mismatch);
    else
        SW_TRY(use_matrix(request->matrix ? request->matrix : "BLOSUM62", observer, out, err));
    sw_score_range(out->matrix.rows, SW_ALPHABET_SIZE, &out->lowest, &out->highest);
    if (request->ungapped)
        forbid_gaps(out);
    else
        use_gap_costs(request, out);
    return SW_OK;
}

/* Ambiguity codes that share a base get the mean score of the more ambiguous one. */
static int32_t pair_score(const sw_nucleotide_scores *scores, unsigned one, unsigned other)
{
    if (!(one & other))
        return scores->mismatch;
    const int choices = SW_MAX(__builtin_popcount(one), __builtin_popcount(other));
    return (int32_t)lround((double)(scores->match + (choices - 1) * scores->mismatch) / choices);
}

sw_status sw_scoring_choose_nucleotide(const sw_scoring_request *request, sw_scoring *out,
                                       sw_error *err)
{
    *out = (sw_scoring){0};
    SW_TRY(check_request(request, err));
    if (request->matrix)
        return sw_fail(err, SW_EUSAGE,
                       "`mode` blastn takes no `matrix`; give `match` and `mismatch` instead");
    sw_nucleotide_scores *scores = &out->nucleotide;
    *scores = (sw_nucleotide_scores){
        .match = given_or(request->match, BLASTN_MATCH),
        .mismatch = given_or(request->mismatch, BLASTN_MISMATCH),
        .scale = 1,
        .gumbel = {.gap_open = given_or(request->gap_open, BLASTN_GAP_OPEN),
                   .gap_extend = given_or(request->gap_extend, BLASTN_GAP_EXTEND)}};
    if (scores->mismatch >= 0 || SW_MAX(scores->match, -scores->mismatch) > SW_MAX_SUBSTITUTION / 2)
        return sw_fail(err, SW_EUSAGE,
                       "for `mode` blastn, give a `match` from 1 to %d and a `mismatch` from -1 to "
                       "-%d",
                       SW_MAX_SUBSTITUTION / 2, SW_MAX_SUBSTITUTION / 2);
    out->gap_open = scores->gumbel.gap_open;
    out->gap_extend = scores->gumbel.gap_extend;
    if (out->gap_open == 0 && out->gap_extend == 0 && !request->ungapped) {
        scores->scale = scores->match % 2 ? 2 : 1;
        out->gap_extend = scores->scale * scores->match / 2 - scores->scale * scores->mismatch;
    }
    for (int query = 0; query < SW_ALPHABET_SIZE; query++)
        for (int subject = 0; subject < SW_ALPHABET_SIZE; subject++)
            out->matrix.rows[query].against[subject] =
                (int16_t)(scores->scale * pair_score(scores, sw_base_set((uint8_t)query),
                                                     sw_base_set((uint8_t)subject)));
    sw_score_range(out->matrix.rows, SW_ALPHABET_SIZE, &out->lowest, &out->highest);
    if (request->ungapped)
        forbid_gaps(out);
    else
        find_blastn_statistics(out);
    return SW_OK;
}

/* ---- Using a system ---- */

static sw_status explain_blastn(const sw_nucleotide_scores *scores, sw_buffer *text, sw_error *err)
{
    SW_TRY(sw_buffer_printf(
        text, err, "`match` %d with `mismatch` %d has no statistics for gap costs %d/%d (",
        scores->match, scores->mismatch, scores->gumbel.gap_open, scores->gumbel.gap_extend));
    const char *lead = "it has for";
    for (const blastn_parameters *known = blastn_table;
         known < blastn_table + SW_COUNT(blastn_table); known++) {
        const int32_t factor = factor_for(known, scores);
        if (!factor)
            continue;
        SW_TRY(sw_buffer_printf(text, err, "%s %d/%d", lead, known->gap_open * factor,
                                known->gap_extend * factor));
        if (known->costs == OR_MORE)
            return sw_buffer_printf(text, err, " or more)");
        lead = "";
    }
    SW_TRY(sw_buffer_printf(text, err, "nor for any; these scores have:"));
    for (const blastn_parameters *known = blastn_table;
         known < blastn_table + SW_COUNT(blastn_table); known++)
        if (known->costs == OR_MORE)
            SW_TRY(sw_buffer_printf(text, err, " %d/%d", known->match, known->mismatch));
    return sw_buffer_printf(text, err, ")");
}

sw_statistics sw_scoring_statistics(const sw_scoring *scoring, uint64_t database_size)
{
    if (scoring->nucleotide.scale)
        return (sw_statistics){.gapped = scoring->gumbel,
                               .database_size = (double)database_size,
                               .shortens = true,
                               .beta = scoring->nucleotide.beta,
                               .nucleotide = &scoring->nucleotide};
    return (sw_statistics){
        .gapped = scoring->gumbel,
        .ungapped_a = scoring->builtin->ungapped_a,
        .ungapped_alpha = scoring->builtin->ungapped_alpha,
        .database_size = (double)database_size,
        .shortens = scoring->ungapped,
        .beta = scoring->builtin->ungapped_beta,
    };
}

sw_status sw_scoring_explain(const sw_scoring *scoring, sw_buffer *text, sw_error *err)
{
    const sw_builtin_matrix *builtin = scoring->builtin;
    if (scoring->nucleotide.scale && scoring->ungapped)
        return sw_buffer_printf(
            text, err,
            "`match` %d with `mismatch` %d has no statistics without gaps (random bases must lose "
            "on average, and the two may differ by %d at most)",
            scoring->nucleotide.match, scoring->nucleotide.mismatch, SW_UNGAPPED_MOST_RANGE);
    if (scoring->nucleotide.scale)
        return explain_blastn(&scoring->nucleotide, text, err);
    if (!builtin)
        return sw_buffer_printf(text, err, "%s has no statistics (the built-in matrices have)",
                                scoring->name ? scoring->name : "`match` with `mismatch`");
    SW_TRY(sw_buffer_printf(text, err, "%s has no statistics for gap costs %d/%d (it has for",
                            builtin->name, scoring->gap_open, scoring->gap_extend));
    for (size_t i = 0; i < builtin->gapped_count; i++)
        SW_TRY(sw_buffer_printf(text, err, " %d/%d", builtin->gapped[i].gap_open,
                                builtin->gapped[i].gap_extend));
    return sw_buffer_printf(text, err, ")");
}

sw_profile sw_scoring_profile(const sw_scoring *scoring, const uint8_t *residues, uint32_t length)
{
    return (sw_profile){
        .rows = residues,
        .length = length,
        .table = scoring->matrix.rows,
        .table_rows = SW_ALPHABET_SIZE,
        .lowest = scoring->lowest,
        .highest = scoring->highest,
        .gap_open = scoring->gap_open,
        .gap_extend = scoring->gap_extend,
    };
}
