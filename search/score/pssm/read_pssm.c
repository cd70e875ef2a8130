/* A PssmWithParameters. The fields that matter have names that no other has, so they are taken
 * wherever they stand, and the rest is passed over. */
#include <math.h>
#include <string.h>

#include "search/score/pssm/asn.h"
#include "search/score/pssm/start.h"

enum { OLD_LETTER_COUNT = 26, NO_SCORE = INT16_MIN };

typedef struct {
    const char *name;
    sw_buffer values; /* of double */
    uint64_t line;
} array;

enum { SCORES, TARGETS, OBSERVED, ARRAYS };

typedef struct {
    sw_asn asn;
    sw_profile_start *out;
    double letters, length, scale, version, gi;
    bool by_letter;
    sw_buffer id, title;
    array arrays[ARRAYS];
} reader;

static bool is(const reader *self, const char *word)
{
    return self->asn.kind == SW_ASN_WORD && strcmp((const char *)self->asn.text.data, word) == 0;
}

static sw_status read_number(reader *self, double *value, sw_error *err)
{
    SW_TRY(sw_asn_next(&self->asn, err));
    return sw_asn_number(&self->asn, value, err);
}

static sw_status read_text(reader *self, sw_buffer *to, sw_error *err)
{
    SW_TRY(sw_asn_expect(&self->asn, SW_ASN_STRING, err));
    return to->size ? SW_OK : sw_buffer_printf(to, err, "%s", (const char *)self->asn.text.data);
}

static sw_status refuse_length(sw_error *err)
{
    return sw_fail(err, SW_EINPUT, "a PSSM has at most %d positions", SW_PSSM_MOST_LENGTH);
}

static sw_status read_array(reader *self, array *to, sw_error *err)
{
    to->line = self->asn.lines->number;
    SW_TRY(sw_asn_expect(&self->asn, '{', err));
    for (;;) {
        SW_TRY(sw_asn_next(&self->asn, err));
        if (self->asn.kind == '}')
            return SW_OK;
        double value;
        SW_TRY(sw_asn_number(&self->asn, &value, err));
        const bool score = to == &self->arrays[SCORES];
        if (score ? value > SW_MAX_SUBSTITUTION : value < 0 || value > 1000)
            return sw_fail(err, SW_EINPUT, "%g is out of range in %s", value, to->name);
        if (to->values.size / sizeof value == (size_t)SW_PSSM_MOST_LENGTH * SW_NCBI_LETTER_COUNT)
            return refuse_length(err);
        SW_TRY(sw_buffer_append(&to->values, &value, sizeof value, err));
    }
}

static sw_status read_query(reader *self, int kind, sw_error *err)
{
    SW_TRY(sw_asn_expect(&self->asn, kind, err));
    const char *text = (const char *)self->asn.text.data;
    for (size_t i = 0; i < self->asn.text.size; i += kind == SW_ASN_HEX ? 2 : 1) {
        int letter = (unsigned char)text[i];
        if (kind == SW_ASN_HEX) {
            const char digits[] = {text[i], text[i + 1], '\0'};
            char *end;
            const unsigned long index = strtoul(digits, &end, 16);
            letter = end == digits + 2 && index < SW_NCBI_LETTER_COUNT ? SW_NCBI_LETTERS[index] : 0;
        }
        const int code = sw_residue_code(letter);
        if (code < 0)
            return sw_fail(err, SW_EINPUT, "position %zu of the query is not a residue",
                           self->out->residues.size + 1);
        if (self->out->residues.size == SW_PSSM_MOST_LENGTH)
            return refuse_length(err);
        self->asn.most_bytes += SW_ASN_BYTES_A_POSITION;
        SW_TRY(sw_buffer_append(&self->out->residues, &(uint8_t){(uint8_t)code}, 1, err));
    }
    return SW_OK;
}

static sw_status read_field(reader *self, sw_error *err)
{
    const struct {
        const char *name;
        double *number;
        sw_buffer *text;
    } fields[] = {
        {"numRows", .number = &self->letters},
        {"numColumns", .number = &self->length},
        {"scalingFactor", .number = &self->scale},
        {"str", .text = &self->id},
        {"title", .text = &self->title},
        {"matrixName", .text = &self->out->matrix},
        {"gapOpen", .number = &self->out->gap_open},
        {"gapExtend", .number = &self->out->gap_extend},
        {"accession", .text = &self->id},
        {"version", .number = &self->version},
        {"gi", .number = &self->gi},
    };
    for (size_t i = 0; i < SW_COUNT(fields); i++)
        if (is(self, fields[i].name))
            return fields[i].text ? read_text(self, fields[i].text, err)
                                  : read_number(self, fields[i].number, err);
    for (int i = 0; i < ARRAYS; i++)
        if (is(self, self->arrays[i].name))
            return read_array(self, &self->arrays[i], err);
    if (is(self, "ncbistdaa") || is(self, "ncbieaa") || is(self, "iupacaa"))
        return read_query(self, is(self, "ncbistdaa") ? SW_ASN_HEX : SW_ASN_STRING, err);
    if (is(self, "byRow")) {
        SW_TRY(sw_asn_expect(&self->asn, SW_ASN_WORD, err));
        self->by_letter = is(self, "TRUE");
    }
    return SW_OK;
}

static sw_status check_sizes(reader *self, sw_error *err)
{
    const size_t length = self->out->residues.size;
    if (length == 0 || (double)length != self->length)
        return sw_fail(err, SW_EINPUT,
                       "numColumns is %g and the query has %zu residues; they must agree, and be "
                       "from 1 to %d",
                       self->length, length, SW_PSSM_MOST_LENGTH);
    if (self->letters != OLD_LETTER_COUNT && self->letters != SW_NCBI_LETTER_COUNT)
        return sw_fail(err, SW_EINPUT, "numRows is %g, but a protein PSSM has 26 or 28",
                       self->letters);
    if (self->scale < 1)
        return sw_fail(err, SW_EINPUT, "scalingFactor is %g, and must be at least 1", self->scale);
    const double costs[] = {self->out->gap_open, self->out->gap_extend};
    for (size_t i = 0; i < SW_COUNT(costs); i++)
        if (costs[i] != SW_NOT_GIVEN && (costs[i] < 0 || costs[i] > SW_MAX_GAP_COST))
            return sw_fail(err, SW_EINPUT, "the gap cost %g is not from 0 to %d", costs[i],
                           SW_MAX_GAP_COST);
    if (!self->arrays[SCORES].line && !self->arrays[TARGETS].line)
        return sw_fail(err, SW_EINPUT, "the PSSM has neither scores nor freqRatios");
    for (const array *each = self->arrays; each < self->arrays + ARRAYS; each++) {
        const size_t count = each->values.size / sizeof(double);
        if (each->line && count != length * (size_t)self->letters) {
            self->out->line = each->line;
            return sw_fail(err, SW_EINPUT, "%s has %zu values, not %g for each of %zu positions",
                           each->name, count, self->letters, length);
        }
    }
    return SW_OK;
}

static double value_at(const reader *self, int which, uint32_t position, int code, double absent)
{
    const size_t letter = sw_ncbi_index((uint8_t)code);
    const size_t letters = (size_t)self->letters, length = self->out->residues.size;
    const double *values = (const double *)self->arrays[which].values.data;
    if (!values || letter >= letters)
        return absent;
    return values[self->by_letter ? letter * length + position : position * letters + letter];
}

static void fill_scores(const reader *self, uint32_t at, sw_score_row *row)
{
    for (int code = 0; code < SW_ALPHABET_SIZE; code++) {
        const double score = value_at(self, SCORES, at, code, NO_SCORE);
        row->against[code] =
            (int16_t)(score > NO_SCORE ? fmax(round(score / self->scale), -SW_MAX_SUBSTITUTION)
                                       : NO_SCORE);
    }
}

/* Shares that are already whole stay as they are. */
static void fill_shares(const reader *self, int which, uint32_t at, uint32_t *shares)
{
    double values[SW_KINDS], sum = 0;
    for (int kind = 0; kind < SW_KINDS; kind++)
        sum += values[kind] =
            value_at(self, which, at, sw_residue_code(SW_STANDARD_RESIDUES[kind]), 0);
    const double whole = fabs(sum - 1) < 1e-5 ? 1 : sum;
    for (int kind = 0; sum > 0 && kind < SW_KINDS; kind++)
        shares[kind] = (uint32_t)fmax(round(values[kind] / whole * SW_PSSM_ONE), which == TARGETS);
}

/* psiblast calls a query Query_N, and keeps its whole header as the title, unless it parsed that.
 */
static sw_status make_header(reader *self, sw_error *err)
{
    if (self->id.size && self->version > 0)
        SW_TRY(sw_buffer_printf(&self->id, err, ".%.0f", self->version));
    if (!self->id.size && self->gi > 0)
        SW_TRY(sw_buffer_printf(&self->id, err, "gi|%.0f", self->gi));
    const char *id = self->id.size ? (const char *)self->id.data : "";
    const char *title = self->title.size ? (const char *)self->title.data : "";
    if (*title && strncmp(id, "Query_", strlen("Query_")) == 0)
        id = "";
    return sw_buffer_printf(&self->out->header, err, "%s%s%s", id, *id && *title ? " " : "", title);
}

static sw_status make_pssm(reader *self, sw_error *err)
{
    sw_profile_start *out = self->out;
    SW_TRY(sw_pssm_new((uint32_t)out->residues.size, &out->pssm, err));
    for (uint32_t at = 0; at < out->pssm->length; at++) {
        sw_pssm_column *column = &out->pssm->columns[at];
        fill_scores(self, at, &out->pssm->table[at]);
        fill_shares(self, OBSERVED, at, column->observed);
        fill_shares(self, TARGETS, at, column->target);
    }
    out->has_scores = self->arrays[SCORES].line > 0;
    return make_header(self, err);
}

static sw_status read_all(reader *self, sw_error *err)
{
    SW_TRY(sw_asn_next(&self->asn, err));
    if (self->asn.kind == SW_ASN_END)
        return SW_OK;
    if (!is(self, "PssmWithParameters"))
        return sw_fail(err, SW_EINPUT,
                       "a PSSM starts with 'PssmWithParameters ::= {'; give what `out_pssm` "
                       "writes, not the table of `out_ascii_pssm`");
    SW_TRY(sw_asn_expect(&self->asn, SW_ASN_WORD, err));
    SW_TRY(sw_asn_expect(&self->asn, '{', err));
    for (size_t depth = 1; depth > 0;) {
        SW_TRY(sw_asn_next(&self->asn, err));
        if (self->asn.kind == SW_ASN_END)
            return sw_asn_expect(&self->asn, '}', err);
        depth += (size_t)((self->asn.kind == '{') - (self->asn.kind == '}'));
        SW_TRY(read_field(self, err));
    }
    if (sw_trimmed(self->asn.rest).size > 0)
        return sw_fail(err, SW_EINPUT, "there is text after the PSSM's last brace");
    SW_TRY(check_sizes(self, err));
    return make_pssm(self, err);
}

sw_status sw_read_pssm(sw_lines *lines, sw_profile_start *out, sw_error *err)
{
    out->gap_open = out->gap_extend = SW_NOT_GIVEN;
    reader self = {
        .asn = {.lines = lines, .most_bytes = SW_ASN_BYTES_AT_START},
        .out = out,
        .scale = 1,
        .arrays = {{.name = "scores"}, {.name = "freqRatios"}, {.name = "weightedResFreqsPerPos"}},
    };
    const sw_status status = read_all(&self, err);
    for (int i = 0; i < ARRAYS; i++)
        sw_buffer_free(&self.arrays[i].values);
    sw_buffer_free(&self.id);
    sw_buffer_free(&self.title);
    sw_buffer_free(&self.asn.text);
    return status;
}

static void copy_given_scores(const sw_score_row *given, sw_score_row *row)
{
    for (int code = 0; code < SW_ALPHABET_SIZE; code++)
        if (given->against[code] != NO_SCORE)
            row->against[code] = given->against[code];
}

/* psiblast gives rare letters no score, and no targets where only the query has a residue. */
void sw_complete_pssm(sw_profile_start *start, const sw_profile_model *model)
{
    sw_pssm *pssm = start->pssm;
    for (uint32_t at = 0; at < pssm->length; at++) {
        const uint8_t residue = start->residues.data[at];
        sw_score_row *row = &pssm->table[at];
        const sw_score_row given = *row;
        *row = model->scoring->matrix.rows[residue];
        copy_given_scores(&given, row);
        sw_score_ambiguous_letters(row);
        copy_given_scores(&given, row);
        if (pssm->columns[at].target[0] == 0 && model->kind_of[residue] < SW_KINDS)
            sw_pssm_infer(pssm, model, at);
    }
}
