/* Parses a multiple alignment in aligned FASTA, A3M, Stockholm or Clustal into a PSSM. Only the
 * columns where the query has a residue count. */
#include <ctype.h>
#include <string.h>

#include "format/base/hash.h"
#include "format/input/fasta.h"
#include "search/score/pssm/formats.h"

/* For each alignment. Cells are rows times the query's residues. */
enum { MOST_ROWS = 1 << 22, MOST_COLUMNS = 1 << 24, MOST_CELLS = 1 << 28, MOST_LINES = 1 << 25 };
enum { MOST_BYTES = 1 << 30 };

/* To tell nucleotides from proteins: how many letters are looked at, and how few will do. */
enum { SAMPLED_LETTERS = 1 << 20, LEAST_SAMPLE = 20 };

typedef struct {
    sw_lines *lines;
    const sw_profile_model *model;
    sw_alphabet alphabet;
    sw_parsed_profile *out;
    sw_line line;
    uint64_t line_count, bytes_at_start;
    sw_msa msa;
    sw_buffer query;   /* the query row's letters and gaps; with blocks, those of this block */
    sw_buffer letters; /* the same for the row being read */
    sw_buffer symbols, sample;
    size_t sampled;
    size_t rows;      /* so far; with blocks, in this one */
    size_t query_row; /* from 1 */
    sw_buffer held;   /* the rows above the query's, each with a NUL after it */

    /* Stockholm and Clustal */
    SW_ARRAY(uint64_t) names;  /* a fingerprint for each row of the first block */
    sw_buffer cells;           /* block after block, and in each, row after row */
    SW_ARRAY(uint32_t) widths; /* how many cells a row has in each block */
    size_t columns;
    bool first_block_over;

    /* FASTA and A3M */
    bool is_a3m;
    bool after_nul, after_blank; /* what the last record ended with */
    bool rows_adjoin;            /* some two records have had no blank line between them */
    uint64_t second_query_line;  /* the line of a row after a blank line that could be a query */
} parser;

static sw_status check_limit(uint64_t count, int most, const char *what, sw_error *err)
{
    if (count <= (uint64_t)most)
        return SW_OK;
    return sw_fail(err, SW_EINPUT,
                   "the alignment is over the limit of %d %s; check that this is the right file, "
                   "or give a part of it",
                   most, what);
}

static sw_status check_cells(uint64_t count, sw_error *err)
{
    return check_limit(count, MOST_CELLS, "cells (rows times query residues)", err);
}

static bool is_gap(uint8_t letter)
{
    return letter == '-' || letter == '.' || letter == '~' || letter == '_';
}

/* In A3M these belong to no column. */
static bool is_insertion(uint8_t letter)
{
    return letter == '.' || (letter >= 'a' && letter <= 'z');
}

static bool starts_with(sw_line line, const char *word)
{
    return line.size >= strlen(word) && memcmp(line.text, word, strlen(word)) == 0;
}

static sw_line after(sw_line line, size_t size)
{
    return sw_trimmed((sw_line){.text = line.text + size, .size = line.size - size});
}

/* MMseqs2 and ColabFold end an alignment with a NUL. */
static sw_status next_line(parser *self, sw_error *err)
{
    SW_TRY(sw_lines_next(self->lines, &self->line, err));
    if (self->line.hit_nul && self->line.size > 0)
        return sw_fail(err, SW_EINPUT, "it has a NUL byte, so the file is damaged or not text");
    if (self->line.text)
        self->line = sw_trimmed(self->line);
    SW_TRY(check_limit(++self->line_count, MOST_LINES, "lines", err));
    return check_limit(self->lines->bytes - self->bytes_at_start, MOST_BYTES, "bytes", err);
}

static sw_status append_letters(sw_buffer *to, sw_line line, sw_error *err)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz*-.~_";
    SW_TRY(check_limit(to->size + line.size, MOST_COLUMNS, "columns", err));
    for (size_t at = 0, blank; at < line.size; at += blank) {
        const size_t run = strspn((const char *)line.text + at, letters);
        SW_TRY(sw_buffer_append(to, line.text + at, run, err));
        at += run;
        const uint8_t byte = line.text[at];
        if (!(blank = sw_blank_size(line.text + at, line.size - at)) && at < line.size)
            return isgraph(byte) && byte < 0x80
                       ? sw_fail(err, SW_EINPUT, "'%c' is neither a residue nor a gap", byte)
                       : sw_fail(err, SW_EINPUT, "byte 0x%02x is neither a residue nor a gap",
                                 byte);
    }
    return SW_OK;
}

static sw_status take_query(parser *self, const sw_buffer *letters, sw_error *err)
{
    sw_buffer *residues = &self->out->residues;
    self->query.size = 0;
    SW_TRY(sw_buffer_append(&self->query, letters->data, letters->size, err));
    SW_TRY(sw_buffer_reserve(residues, letters->size, err));
    for (size_t i = 0; i < letters->size; i++)
        if (!is_gap(letters->data[i]))
            residues->data[residues->size++] = (uint8_t)sw_residue_code(letters->data[i]);
    if (residues->size == 0 || residues->size > SW_PSSM_MOST_LENGTH)
        return sw_fail(err, SW_EINPUT, "row %zu is the query, and needs 1 to %d residues, not %zu",
                       self->query_row, SW_PSSM_MOST_LENGTH, residues->size);
    SW_TRY(sw_buffer_reserve(&self->symbols, residues->size, err));
    return sw_msa_begin(&self->msa, self->model, residues->data, (uint32_t)residues->size, err);
}

static size_t columns_in(const sw_buffer *letters)
{
    size_t count = 0;
    for (size_t i = 0; i < letters->size; i++)
        count += !is_insertion(letters->data[i]);
    return count;
}

static sw_status add_to_sample(parser *self, const sw_buffer *letters, sw_error *err)
{
    for (size_t i = 0; i < letters->size && self->sampled < SAMPLED_LETTERS; i++, self->sampled++) {
        const int code = sw_residue_code(letters->data[i]);
        if (code >= 0)
            SW_TRY(sw_buffer_append(&self->sample, &(uint8_t){(uint8_t)code}, 1, err));
    }
    return SW_OK;
}

/* Rows match the query's letter by letter, until one of another length shows that this is A3M. */
static sw_status take_row(parser *self, const sw_buffer *letters, sw_error *err)
{
    SW_TRY(add_to_sample(self, letters, err));
    SW_TRY(check_cells(self->rows * self->out->residues.size, err));
    if (self->msa.rows.count == 0)
        return take_query(self, letters, err);
    const sw_buffer *query = &self->query;
    const bool a3m = self->is_a3m |= letters->size != query->size;
    if (a3m && (columns_in(letters) != columns_in(query) || columns_in(query) == 0))
        return sw_fail(err, SW_EINPUT,
                       "this row has %zu columns and the query's has %zu; the file must hold one "
                       "alignment, with all its rows whole",
                       columns_in(query) ? columns_in(letters) : letters->size,
                       columns_in(query) ? columns_in(query) : query->size);
    if (!sw_msa_takes_next(&self->msa))
        return SW_OK;
    uint32_t count = 0;
    const uint8_t *symbol_of = self->model->symbol_of;
    const uint8_t *next = letters->data;
    for (size_t i = 0; i < query->size; i++) {
        const bool is_column = !a3m || !is_insertion(query->data[i]);
        while (a3m && is_column && is_insertion(*next))
            next++;
        const uint8_t letter = is_column ? *next++ : '-';
        if (!is_gap(query->data[i]))
            self->symbols.data[count++] =
                is_gap(letter) ? SW_SYMBOL_GAP : symbol_of[sw_residue_code(letter)];
    }
    return sw_msa_add(&self->msa, 0, self->symbols.data, count, err);
}

typedef sw_status (*row_taker)(parser *self, const sw_buffer *letters, sw_error *err);

/* Take the row that has been read. Rows above the query's are held back until it has come. */
static sw_status offer_row(parser *self, row_taker take, sw_error *err)
{
    sw_buffer *held = &self->held;
    SW_TRY(check_limit(++self->rows, MOST_ROWS, "rows", err));
    if (self->rows < self->query_row) {
        SW_TRY(check_cells(held->size + self->letters.size, err));
        SW_TRY(sw_buffer_append(held, self->letters.data, self->letters.size, err));
        return sw_buffer_append(held, "", 1, err);
    }
    SW_TRY(take(self, &self->letters, err));
    for (size_t at = 0; at < held->size;) {
        const sw_buffer row = {.data = held->data + at, .size = strlen((char *)held->data + at)};
        SW_TRY(take(self, &row, err));
        at += row.size + 1;
    }
    held->size = 0;
    return SW_OK;
}

static sw_status check_query_row(const parser *self, sw_error *err)
{
    if (self->held.size == 0)
        return SW_OK;
    return sw_fail(err, SW_EINPUT, "`msa_query_row` is %zu, but the alignment has %zu rows",
                   self->query_row, self->rows);
}

/* HH-suite puts secondary structure and the like among the rows. */
static bool is_annotation(sw_line header)
{
    static const char *const names[] = {"ss_pred", "ss_conf", "ss_dssp", "sa_dssp", "aa_dssp"};
    for (size_t i = 0; i < SW_COUNT(names); i++)
        if (starts_with(header, names[i]) && sw_id_size(header) == strlen(names[i]))
            return true;
    return false;
}

static bool could_be_another_query(const parser *self)
{
    const sw_buffer *row = &self->letters, *query = &self->query;
    for (size_t i = 0; i < row->size; i++)
        if (is_gap(row->data[i]))
            return false;
    return row->size > 0 && self->msa.rows.count > 0 &&
           (row->size != query->size || memcmp(row->data, query->data, row->size) != 0);
}

/* A3M does not mark its end, but a NUL or a blank line comes between the alignments of one file.
 * Blank lines between all the rows are only a layout. */
static sw_status check_one_alignment(parser *self, sw_error *err)
{
    const bool apart = self->after_nul || self->after_blank;
    if (apart && !self->second_query_line && could_be_another_query(self))
        self->second_query_line = self->out->line;
    self->rows_adjoin |= !apart && self->msa.rows.count > 0;
    if (!self->second_query_line || !(self->rows_adjoin || self->after_nul))
        return SW_OK;
    self->out->line = self->second_query_line;
    return sw_fail(err, SW_EINPUT,
                   "a second alignment seems to start here, after a blank line or a NUL; give each "
                   "a file of its own, or if they are one, remove that line");
}

static sw_status read_record(parser *self, sw_error *err)
{
    const uint64_t number = self->lines->number;
    const sw_line header = after(self->line, 1);
    const bool wanted = !is_annotation(header);
    if (wanted && self->rows + 1 == self->query_row)
        SW_TRY(sw_buffer_append(&self->out->header, header.text, header.size, err));
    self->letters.size = 0;
    bool nul = false, blank = false;
    for (;;) {
        SW_TRY(next_line(self, err));
        if (!self->line.text || starts_with(self->line, ">"))
            break;
        nul |= self->lines->after_terminator;
        blank = self->line.size == 0;
        if (wanted && !starts_with(self->line, ";") && !starts_with(self->line, "#"))
            SW_TRY(append_letters(&self->letters, self->line, err));
    }
    self->out->line = number;
    SW_TRY(wanted ? check_one_alignment(self, err) : SW_OK);
    SW_TRY(wanted ? offer_row(self, take_row, err) : SW_OK);
    self->after_nul = nul;
    self->after_blank = blank;
    self->out->line = 0;
    return SW_OK;
}

static sw_status check_name(parser *self, size_t name_size, sw_error *err)
{
    const uint64_t name = sw_fingerprint(0, self->line.text, name_size);
    const uint64_t *names = self->names.items;
    if (self->rows > 0 && name == names[0])
        return sw_fail(err, SW_EINPUT,
                       "this row has the name of the block's first; put a blank line between "
                       "blocks, and give each row its own name");
    if (!self->first_block_over)
        return sw_array_push(&self->names, err, name);
    if (self->rows == self->names.count)
        return sw_fail(err, SW_EINPUT, "this block has more rows than the first");
    if (name == names[self->rows])
        return SW_OK;
    return sw_fail(err, SW_EINPUT, "the rows of this block are not those of the first, in order");
}

static sw_status begin_block(parser *self, const sw_buffer *letters, sw_error *err)
{
    uint32_t width = 0;
    for (size_t i = 0; i < letters->size; i++)
        width += !is_gap(letters->data[i]);
    SW_TRY(check_limit(self->columns += letters->size, MOST_COLUMNS, "columns", err));
    self->query.size = 0;
    SW_TRY(sw_buffer_append(&self->query, letters->data, letters->size, err));
    return width > 0 ? sw_array_push(&self->widths, err, width) : SW_OK;
}

static sw_status take_block_row(parser *self, const sw_buffer *letters, sw_error *err)
{
    if (self->rows == self->query_row && letters == &self->letters)
        SW_TRY(begin_block(self, letters, err));
    if (letters->size != self->query.size)
        return sw_fail(err, SW_EINPUT, "this row has %zu columns and the query's has %zu",
                       letters->size, self->query.size);
    SW_TRY(sw_buffer_reserve(&self->cells, letters->size, err));
    for (size_t i = 0; i < letters->size; i++)
        if (!is_gap(self->query.data[i]))
            self->cells.data[self->cells.size++] = letters->data[i];
    return check_cells(self->cells.size, err);
}

static sw_status read_block_row(parser *self, sw_error *err)
{
    const size_t name_size = SW_MAX(sw_id_size(self->line), 1);
    SW_TRY(check_name(self, name_size, err));
    if (!self->first_block_over && self->rows + 1 == self->query_row)
        SW_TRY(sw_buffer_append(&self->out->header, self->line.text, name_size, err));
    self->letters.size = 0;
    SW_TRY(append_letters(&self->letters, after(self->line, name_size), err));
    return offer_row(self, take_block_row, err);
}

static sw_status end_block(parser *self, sw_error *err)
{
    if (self->rows > 0 && self->rows < self->names.count)
        return sw_fail(err, SW_EINPUT, "the block before this line has %zu rows, and the first %zu",
                       self->rows, self->names.count);
    SW_TRY(check_query_row(self, err));
    self->first_block_over |= self->rows > 0;
    self->rows = 0;
    return SW_OK;
}

static sw_status join_blocks(parser *self, sw_error *err)
{
    const uint32_t *widths = self->widths.items;
    const size_t rows = self->names.count, blocks = self->widths.count;
    for (size_t row = 0; row < rows; row++) {
        self->letters.size = 0;
        const uint8_t *block = self->cells.data;
        for (size_t i = 0; i < blocks; block += rows * widths[i++])
            SW_TRY(sw_buffer_append(&self->letters, block + row * widths[i], widths[i], err));
        SW_TRY(take_row(self, &self->letters, err));
    }
    return SW_OK;
}

static sw_status read_stockholm(parser *self, sw_error *err)
{
    while (!starts_with(self->line, "//")) {
        SW_TRY(next_line(self, err));
        if (!self->line.text)
            return sw_fail(err, SW_EINPUT, "the closing // is missing, so the file is cut short");
        if (self->line.size == 0 || starts_with(self->line, "//"))
            SW_TRY(end_block(self, err));
        else if (!starts_with(self->line, "#"))
            SW_TRY(read_block_row(self, err));
    }
    return join_blocks(self, err);
}

/* The aligners that write Clustal's layout each start with their own name. */
static bool starts_clustal(sw_line line)
{
    static const char *const names[] = {"CLUSTAL",  "MUSCLE", "T-COFFEE",
                                        "PROBCONS", "Kalign", "MSAPROBS"};
    for (size_t i = 0; i < SW_COUNT(names); i++)
        if (starts_with(line, names[i]))
            return true;
    return false;
}

/* A row may end in the count of its residues so far. */
static sw_line without_count(sw_line line)
{
    size_t size = line.size;
    while (size > 0 && isdigit(line.text[size - 1]))
        size--;
    line.size = size > 0 && isblank(line.text[size - 1]) ? size : line.size;
    return line;
}

/* Below a block, a line marks its conserved columns. Clustal W starts its masks with '!'. */
static sw_status read_clustal(parser *self, sw_error *err)
{
    while (self->line.text) {
        SW_TRY(next_line(self, err));
        if (!self->line.text ||
            strspn((const char *)self->line.text, "*:. \t") >= self->line.size) {
            SW_TRY(end_block(self, err));
        } else if (!starts_with(self->line, "!")) {
            self->line = without_count(self->line);
            SW_TRY(read_block_row(self, err));
        }
    }
    return join_blocks(self, err);
}

static sw_status read_rows(parser *self, sw_error *err)
{
    if (starts_with(self->line, "#"))
        return read_stockholm(self, err);
    if (starts_clustal(self->line))
        return read_clustal(self, err);
    if (!starts_with(self->line, ">"))
        return sw_fail(err, SW_EINPUT,
                       "an alignment starts with '>' (aligned FASTA or A3M), '# STOCKHOLM 1.0' or "
                       "'CLUSTAL'; save it in one of these formats");
    while (self->line.text)
        SW_TRY(read_record(self, err));
    return check_query_row(self, err);
}

static sw_status read_any(parser *self, sw_error *err)
{
    do
        SW_TRY(next_line(self, err));
    while (self->line.text && !starts_with(self->line, "# STOCKHOLM") &&
           (self->line.size == 0 || starts_with(self->line, "#") || starts_with(self->line, ";")));
    if (!self->line.text)
        return SW_OK;
    const uint64_t first_line = self->lines->number;
    SW_TRY(read_rows(self, err));
    if (self->msa.rows.count == 0)
        return sw_fail(err, SW_EINPUT, "the alignment has no rows");
    if (self->alphabet == SW_ALPHABET_AUTO && self->sample.size >= LEAST_SAMPLE &&
        sw_looks_like_nucleotides(self->sample.data, self->sample.size)) {
        self->out->line = first_line;
        return sw_fail(
            err, SW_EINPUT,
            "this looks like an alignment of nucleotides, but profiles are for proteins; "
            "align the translations, or give `alphabet` protein if these are proteins "
            "after all");
    }
    SW_TRY(sw_pssm_new((uint32_t)self->out->residues.size, &self->out->pssm, err));
    return sw_pssm_estimate(self->out->pssm, self->model, &self->msa, err);
}

sw_status sw_parse_alignment(sw_lines *lines, const sw_profile_model *model, size_t query_row,
                             sw_alphabet alphabet, sw_parsed_profile *out, sw_error *err)
{
    parser self = {.lines = lines,
                   .model = model,
                   .alphabet = alphabet,
                   .out = out,
                   .bytes_at_start = lines->bytes,
                   .query_row = query_row};
    const sw_status status = read_any(&self, err);
    sw_buffer *const buffers[] = {&self.query,  &self.letters, &self.symbols,
                                  &self.sample, &self.held,    &self.cells};
    for (size_t i = 0; i < SW_COUNT(buffers); i++)
        sw_buffer_free(buffers[i]);
    sw_array_free(&self.names);
    sw_array_free(&self.widths);
    sw_msa_free(&self.msa);
    return status;
}
