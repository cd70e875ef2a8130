/* Parses a PSSM as psiblast saves it, a PssmWithParameters in ASN.1 text: tokens, then fields. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "search/score/pssm/formats.h"

/* A brace is its own kind of token. Commas count as blanks. */
enum { TOKEN_END = 0, TOKEN_WORD = 'w', TOKEN_STRING = '"', TOKEN_HEX = '\'' };

/* The limit on a PSSM's text, which grows with each residue of its query. */
enum { BASE_BYTES = 16 << 20, BYTES_PER_POSITION = 16 << 10 };

typedef struct {
    sw_lines *lines;
    uint64_t most_bytes, bytes;
    sw_line rest;
    int kind;       /* of the current token */
    sw_buffer text; /* ends in a NUL; without quotes and line ends */
} tokenizer;

static sw_status refuse_end(sw_error *err)
{
    return sw_fail(err, SW_EINPUT, "the PSSM stops before its end, so the file is cut short");
}

static uint8_t take(tokenizer *self)
{
    self->rest.size--;
    return *self->rest.text++;
}

/* Go on to a line with something left in it. At the end of the input, none is. */
static sw_status fill(tokenizer *self, sw_error *err)
{
    while (self->rest.size == 0) {
        SW_TRY(sw_lines_next(self->lines, &self->rest, err));
        if (!self->rest.text)
            return SW_OK;
        if (self->rest.hit_nul)
            return sw_fail(err, SW_EINPUT,
                           "it has a NUL byte, so the file is damaged or binary; a PSSM must be "
                           "the text that psiblast's -out_pssm writes");
        if ((self->bytes += self->rest.size + 1) > self->most_bytes)
            return sw_fail(
                err, SW_EINPUT,
                "the PSSM is over the limit of %d MiB and %d KiB for each residue of its "
                "query; check that this is the right file",
                BASE_BYTES >> 20, BYTES_PER_POSITION >> 10);
    }
    return SW_OK;
}

static bool is_at(const tokenizer *self, const char *bytes)
{
    return self->rest.size > 0 && strchr(bytes, *self->rest.text);
}

static sw_status read_quoted(tokenizer *self, sw_error *err)
{
    for (;;) {
        SW_TRY(fill(self, err));
        if (!self->rest.text)
            return refuse_end(err);
        const uint8_t byte = take(self);
        if (byte == self->kind) {
            const bool doubled = byte == '"' && is_at(self, "\"");
            if (doubled || is_at(self, "H"))
                take(self);
            if (!doubled)
                return SW_OK;
        }
        if (self->text.size > BASE_BYTES)
            return sw_fail(err, SW_EINPUT, "a quoted text is over the limit of %d MiB",
                           BASE_BYTES >> 20);
        if (self->kind == TOKEN_STRING || !sw_blank_size(&byte, 1))
            SW_TRY(sw_buffer_append(&self->text, &byte, 1, err));
    }
}

static size_t blank_size(const tokenizer *self)
{
    return is_at(self, ",") ? 1 : sw_blank_size(self->rest.text, self->rest.size);
}

static sw_status next_token(tokenizer *asn, sw_error *err)
{
    asn->text.size = 0;
    asn->kind = TOKEN_END;
    for (size_t blank = 1; blank > 0; asn->rest.text += blank, asn->rest.size -= blank) {
        SW_TRY(fill(asn, err));
        if (!asn->rest.text)
            return SW_OK;
        blank = blank_size(asn);
    }
    asn->kind = is_at(asn, "{}\"'") ? take(asn) : TOKEN_WORD;
    if (asn->kind == TOKEN_STRING || asn->kind == TOKEN_HEX)
        SW_TRY(read_quoted(asn, err));
    while (asn->kind == TOKEN_WORD && asn->rest.size > 0 && !is_at(asn, "{}\"'") &&
           !blank_size(asn))
        SW_TRY(sw_buffer_append(&asn->text, &(uint8_t){take(asn)}, 1, err));
    SW_TRY(sw_buffer_reserve(&asn->text, 1, err));
    asn->text.data[asn->text.size] = '\0';
    return SW_OK;
}

/* Read on, and fail unless the token is of this kind. */
static sw_status expect_token(tokenizer *asn, int kind, sw_error *err)
{
    SW_TRY(next_token(asn, err));
    if (asn->kind == kind)
        return SW_OK;
    if (asn->kind == TOKEN_END)
        return refuse_end(err);
    return kind == TOKEN_WORD ? sw_fail(err, SW_EINPUT, "a value is missing here")
                              : sw_fail(err, SW_EINPUT, "a %c is missing here", kind);
}

/* Not strtod(), which follows the caller's locale. */
static sw_status read_integer(const tokenizer *self, double *value, sw_error *err)
{
    if (self->kind == TOKEN_END)
        return refuse_end(err);
    char *end;
    *value = (double)strtoll((const char *)self->text.data, &end, 10);
    if (self->kind != TOKEN_WORD || *end)
        return sw_fail(err, SW_EINPUT, "a whole number is wanted here");
    return SW_OK;
}

/* The value that starts with the current token: an integer, or { mantissa, base, exponent }. */
static sw_status token_number(tokenizer *asn, double *value, sw_error *err)
{
    if (asn->kind != '{')
        return read_integer(asn, value, err);
    double parts[3];
    for (size_t i = 0; i < SW_COUNT(parts); i++) {
        SW_TRY(next_token(asn, err));
        SW_TRY(read_integer(asn, &parts[i], err));
    }
    *value = parts[0] * pow(parts[1], parts[2]);
    if (!isfinite(*value))
        return sw_fail(err, SW_EINPUT, "this number is out of range");
    return expect_token(asn, '}', err);
}

enum { OLD_LETTER_COUNT = 26, NO_SCORE = INT16_MIN };

typedef struct {
    const char *name;
    SW_ARRAY(double) values;
    uint64_t line;
} array;

typedef struct {
    tokenizer asn;
    sw_parsed_profile *out;
    double letters, length, scale, version, gi;
    bool by_letter;
    sw_buffer id, title;
    array arrays[SW_ASN_ARRAYS];
} parser;

static bool is(const parser *self, const char *word)
{
    return self->asn.kind == TOKEN_WORD && strcmp((const char *)self->asn.text.data, word) == 0;
}

static sw_status read_number(parser *self, double *value, sw_error *err)
{
    SW_TRY(next_token(&self->asn, err));
    return token_number(&self->asn, value, err);
}

static sw_status read_text(parser *self, sw_buffer *to, sw_error *err)
{
    SW_TRY(expect_token(&self->asn, TOKEN_STRING, err));
    return to->size ? SW_OK : sw_buffer_printf(to, err, "%s", (const char *)self->asn.text.data);
}

static sw_status refuse_length(sw_error *err)
{
    return sw_fail(err, SW_EINPUT, "a PSSM has at most %d positions", SW_PSSM_MOST_LENGTH);
}

static sw_status read_array(parser *self, array *to, sw_error *err)
{
    to->line = self->asn.lines->number;
    SW_TRY(expect_token(&self->asn, '{', err));
    for (;;) {
        SW_TRY(next_token(&self->asn, err));
        if (self->asn.kind == '}')
            return SW_OK;
        double value;
        SW_TRY(token_number(&self->asn, &value, err));
        const bool score = to == &self->arrays[SW_ASN_SCORES];
        if (score ? value > SW_MAX_SUBSTITUTION : value < 0 || value > 1000)
            return sw_fail(err, SW_EINPUT, "%g is out of range in %s", value, to->name);
        if (to->values.count == (size_t)SW_PSSM_MOST_LENGTH * SW_NCBI_LETTER_COUNT)
            return refuse_length(err);
        SW_TRY(sw_array_push(&to->values, err, value));
    }
}

static sw_status read_query(parser *self, int kind, sw_error *err)
{
    SW_TRY(expect_token(&self->asn, kind, err));
    const char *text = (const char *)self->asn.text.data;
    for (size_t i = 0; i < self->asn.text.size; i += kind == TOKEN_HEX ? 2 : 1) {
        int letter = (unsigned char)text[i];
        if (kind == TOKEN_HEX) {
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
        self->asn.most_bytes += BYTES_PER_POSITION;
        SW_TRY(sw_buffer_append(&self->out->residues, &(uint8_t){(uint8_t)code}, 1, err));
    }
    return SW_OK;
}

/* The fields that matter have unique names, so they are taken at any depth; the rest is skipped. */
static sw_status read_field(parser *self, sw_error *err)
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
    for (int i = 0; i < SW_ASN_ARRAYS; i++)
        if (is(self, self->arrays[i].name))
            return read_array(self, &self->arrays[i], err);
    if (is(self, "ncbistdaa") || is(self, "ncbieaa") || is(self, "iupacaa"))
        return read_query(self, is(self, "ncbistdaa") ? TOKEN_HEX : TOKEN_STRING, err);
    if (is(self, "byRow")) {
        SW_TRY(expect_token(&self->asn, TOKEN_WORD, err));
        self->by_letter = is(self, "TRUE");
    }
    return SW_OK;
}

static sw_status check_sizes(parser *self, sw_error *err)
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
    if (!self->arrays[SW_ASN_SCORES].line && !self->arrays[SW_ASN_TARGETS].line)
        return sw_fail(err, SW_EINPUT, "the PSSM has neither scores nor freqRatios");
    for (const array *each = self->arrays; each < self->arrays + SW_ASN_ARRAYS; each++) {
        const size_t count = each->values.count;
        if (each->line && count != length * (size_t)self->letters) {
            self->out->line = each->line;
            return sw_fail(err, SW_EINPUT, "%s has %zu values, not %g for each of %zu positions",
                           each->name, count, self->letters, length);
        }
    }
    return SW_OK;
}

static double value_at(const parser *self, int which, uint32_t position, int code, double absent)
{
    const size_t letter = sw_ncbi_index((uint8_t)code);
    const size_t letters = (size_t)self->letters, length = self->out->residues.size;
    const double *values = self->arrays[which].values.items;
    if (!values || letter >= letters)
        return absent;
    return values[self->by_letter ? letter * length + position : position * letters + letter];
}

static void fill_scores(const parser *self, uint32_t at, sw_score_row *row)
{
    for (int code = 0; code < SW_ALPHABET_SIZE; code++) {
        const double score = value_at(self, SW_ASN_SCORES, at, code, NO_SCORE);
        row->against[code] =
            (int16_t)(score > NO_SCORE ? fmax(round(score / self->scale), -SW_MAX_SUBSTITUTION)
                                       : NO_SCORE);
    }
}

/* Scale the frequencies to a sum of 1, unless they have it but for rounding. */
static void fill_frequencies(const parser *self, int which, uint32_t at, uint32_t *frequencies)
{
    double values[SW_AMINO_ACIDS], sum = 0;
    for (int aa = 0; aa < SW_AMINO_ACIDS; aa++)
        sum += values[aa] = value_at(self, which, at, sw_residue_code(SW_STANDARD_RESIDUES[aa]), 0);
    const double whole = fabs(sum - 1) < 1e-5 ? 1 : sum;
    for (int aa = 0; sum > 0 && aa < SW_AMINO_ACIDS; aa++)
        frequencies[aa] =
            (uint32_t)fmax(round(values[aa] / whole * SW_PSSM_ONE), which == SW_ASN_TARGETS);
}

/* Unless it parsed the header, psiblast gives a query the id Query_N and its header as title. */
static sw_status make_header(parser *self, sw_error *err)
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

static sw_status make_pssm(parser *self, sw_error *err)
{
    sw_parsed_profile *out = self->out;
    SW_TRY(sw_pssm_new((uint32_t)out->residues.size, &out->pssm, err));
    for (uint32_t at = 0; at < out->pssm->length; at++) {
        sw_pssm_column *column = &out->pssm->columns[at];
        fill_scores(self, at, &out->pssm->table[at]);
        fill_frequencies(self, SW_ASN_OBSERVED, at, column->observed);
        fill_frequencies(self, SW_ASN_TARGETS, at, column->target);
    }
    out->has_scores = self->arrays[SW_ASN_SCORES].line > 0;
    return make_header(self, err);
}

static sw_status read_all(parser *self, sw_error *err)
{
    SW_TRY(next_token(&self->asn, err));
    if (self->asn.kind == TOKEN_END)
        return SW_OK;
    if (!is(self, "PssmWithParameters"))
        return sw_fail(err, SW_EINPUT,
                       "a PSSM starts with 'PssmWithParameters ::= {'; give what `out_pssm` "
                       "writes, not the table of `out_ascii_pssm`");
    SW_TRY(expect_token(&self->asn, TOKEN_WORD, err));
    SW_TRY(expect_token(&self->asn, '{', err));
    for (size_t depth = 1; depth > 0;) {
        SW_TRY(next_token(&self->asn, err));
        if (self->asn.kind == TOKEN_END)
            return expect_token(&self->asn, '}', err);
        depth += (size_t)((self->asn.kind == '{') - (self->asn.kind == '}'));
        SW_TRY(read_field(self, err));
    }
    if (sw_trimmed(self->asn.rest).size > 0)
        return sw_fail(err, SW_EINPUT, "there is text after the PSSM's last brace");
    SW_TRY(check_sizes(self, err));
    return make_pssm(self, err);
}

sw_status sw_parse_pssm(sw_lines *lines, sw_parsed_profile *out, sw_error *err)
{
    out->gap_open = out->gap_extend = SW_NOT_GIVEN;
    parser self = {
        .asn = {.lines = lines, .most_bytes = BASE_BYTES},
        .out = out,
        .scale = 1,
        .arrays = {{.name = "scores"}, {.name = "freqRatios"}, {.name = "weightedResFreqsPerPos"}},
    };
    const sw_status status = read_all(&self, err);
    for (int i = 0; i < SW_ASN_ARRAYS; i++)
        sw_array_free(&self.arrays[i].values);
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
void sw_complete_pssm(sw_parsed_profile *parsed, const sw_profile_model *model)
{
    sw_pssm *pssm = parsed->pssm;
    for (uint32_t at = 0; at < pssm->length; at++) {
        const uint8_t residue = parsed->residues.data[at];
        sw_score_row *row = &pssm->table[at];
        const sw_score_row given = *row;
        *row = model->scoring->matrix.rows[residue];
        copy_given_scores(&given, row);
        sw_score_ambiguous_letters(row);
        copy_given_scores(&given, row);
        if (pssm->columns[at].target[0] == 0 && model->symbol_of[residue] < SW_AMINO_ACIDS)
            sw_pssm_infer(pssm, model, at);
    }
}
