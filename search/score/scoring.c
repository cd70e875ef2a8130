#include "search/score/scoring.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "format/base/file.h"
#include "search/score/nucleotide.h"

/* For scores that are not built in: those of the default matrix. */
enum { DEFAULT_GAP_OPEN = 11, DEFAULT_GAP_EXTEND = 1 };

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

static void use_identity(const sw_scoring_request *request, const sw_observer *observer,
                         sw_scoring *out)
{
    if (request->mismatch > 0)
        sw_tell(observer, SW_WARNING,
                "`mismatch` %d rewards unequal letters; for a penalty, give `mismatch` -%d",
                request->mismatch, request->mismatch);
    for (int query = 0; query < SW_ALPHABET_SIZE; query++)
        for (int subject = 0; subject < SW_ALPHABET_SIZE; subject++)
            out->matrix.rows[query].against[subject] =
                (int16_t)(query == subject ? request->match : request->mismatch);
}

static sw_status parse_builtin(const sw_builtin_matrix *builtin, sw_matrix *out, sw_error *err)
{
    return sw_matrix_parse(builtin->name, builtin->text, strlen(builtin->text), NULL, out, err);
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
        SW_TRY(parse_builtin(&sw_builtin_matrices[i], &known, err));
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
    for (size_t i = 0; i < SW_BUILTIN_MATRIX_COUNT; i++)
        if (strcasecmp(name, sw_builtin_matrices[i].name) == 0) {
            out->builtin = &sw_builtin_matrices[i];
            out->name = out->builtin->name;
            return parse_builtin(out->builtin, &out->matrix, err);
        }
    return use_file(name, observer, out, err);
}

static void use_gap_costs(const sw_scoring_request *request, sw_scoring *out)
{
    const sw_builtin_matrix *builtin = out->builtin;
    out->gap_open = builtin ? builtin->gap_open : DEFAULT_GAP_OPEN;
    out->gap_extend = builtin ? builtin->gap_extend : DEFAULT_GAP_EXTEND;
    if (request->gap_open != SW_NOT_GIVEN)
        out->gap_open = request->gap_open;
    if (request->gap_extend != SW_NOT_GIVEN)
        out->gap_extend = request->gap_extend;
    for (size_t i = 0; builtin && i < builtin->gapped_count; i++)
        if (builtin->gapped[i].gap_open == out->gap_open &&
            builtin->gapped[i].gap_extend == out->gap_extend)
            out->gumbel = &builtin->gapped[i];
}

sw_status sw_scoring_choose(const sw_scoring_request *request, const sw_observer *observer,
                            sw_scoring *out, sw_error *err)
{
    *out = (sw_scoring){0};
    SW_TRY(check_request(request, err));
    if (request->match != SW_NOT_GIVEN)
        use_identity(request, observer, out);
    else
        SW_TRY(use_matrix(request->matrix ? request->matrix : "BLOSUM62", observer, out, err));
    sw_score_range(out->matrix.rows, SW_ALPHABET_SIZE, &out->lowest, &out->highest);
    use_gap_costs(request, out);
    return SW_OK;
}

sw_status sw_scoring_choose_nucleotide(const sw_scoring_request *request, sw_scoring *out,
                                       sw_error *err)
{
    *out = (sw_scoring){0};
    SW_TRY(check_request(request, err));
    return sw_nucleotide_scoring(request, out, err);
}

sw_statistics sw_scoring_statistics(const sw_scoring *scoring, uint64_t database_size)
{
    if (scoring->nucleotide.scale)
        return (sw_statistics){.gapped = scoring->gumbel,
                               .database_size = (double)database_size,
                               .nucleotide = &scoring->nucleotide};
    return (sw_statistics){
        .gapped = scoring->gumbel,
        .ungapped_a = scoring->builtin->ungapped_a,
        .ungapped_alpha = scoring->builtin->ungapped_alpha,
        .database_size = (double)database_size,
    };
}

sw_status sw_scoring_explain(const sw_scoring *scoring, sw_buffer *text, sw_error *err)
{
    const sw_builtin_matrix *builtin = scoring->builtin;
    if (scoring->nucleotide.scale)
        return sw_nucleotide_explain(&scoring->nucleotide, text, err);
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
