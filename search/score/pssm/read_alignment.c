/* Aligned FASTA, A3M, Stockholm and Clustal. Only the columns where the query has a residue count.
 * The query's row is taken first, and is called the first row here. */
#include <ctype.h>
#include <string.h>

#include "search/score/pssm/start.h"
#include "search/shards/parts.h"

/* For each alignment. Cells are rows times the query's residues. */
enum { MOST_ROWS = 1 << 22, MOST_COLUMNS = 1 << 24, MOST_CELLS = 1 << 28, MOST_LINES = 1 << 25 };
enum { MOST_BYTES = 1 << 30 };

/* The residues among the first symbols tell whether they are nucleotides, if there are enough. */
enum { SAMPLED_SYMBOLS = 1 << 20, LEAST_SAMPLE = 20 };

typedef struct {
    sw_lines *lines;
    const sw_settings *settings;
    sw_profile_start *out;
    sw_line line;
    uint64_t line_count, bytes_at_start;
    sw_msa msa;
    sw_buffer first; /* the first row's symbols; with blocks, those of this block */
    sw_buffer symbols, kinds, sample;
    size_t sampled;
    size_t rows;      /* so far; with blocks, in this one */
    size_t query_row; /* from 1 */
    sw_buffer held;   /* the rows above the query's, each with a NUL after it */

    /* Stockholm and Clustal */
    sw_buffer names;  /* a fingerprint for each row */
    sw_buffer cells;  /* block after block, and in each, row after row */
    sw_buffer widths; /* how many cells a row has in each block */
    size_t columns;
    bool first_block_over;

    /* FASTA and A3M */
    bool is_a3m;
    bool after_nul, after_blank; /* what the last record ended with */
    bool rows_adjoin;            /* some two records have had no blank line between them */
    uint64_t stranger;           /* the line of a row after a blank line that could be a query */
} reader;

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

static bool is_gap(uint8_t symbol)
{
    return symbol == '-' || symbol == '.' || symbol == '~' || symbol == '_';
}

/* In A3M these belong to no column. */
static bool is_insertion(uint8_t symbol)
{
    return symbol == '.' || (symbol >= 'a' && symbol <= 'z');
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
static sw_status next_line(reader *self, sw_error *err)
{
    SW_TRY(sw_lines_next(self->lines, &self->line, err));
    if (self->line.hit_nul && self->line.size > 0)
        return sw_fail(err, SW_EINPUT, "it has a NUL byte, so the file is damaged or not text");
    if (self->line.text)
        self->line = sw_trimmed(self->line);
    SW_TRY(check_limit(++self->line_count, MOST_LINES, "lines", err));
    return check_limit(self->lines->bytes - self->bytes_at_start, MOST_BYTES, "bytes", err);
}

static sw_status append_symbols(sw_buffer *to, sw_line line, sw_error *err)
{
    static const char symbols[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz*-.~_";
    SW_TRY(check_limit(to->size + line.size, MOST_COLUMNS, "columns", err));
    for (size_t at = 0, blank; at < line.size; at += blank) {
        const size_t run = strspn((const char *)line.text + at, symbols);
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

static sw_status take_query(reader *self, const sw_buffer *symbols, sw_error *err)
{
    sw_buffer *residues = &self->out->residues;
    self->first.size = 0;
    SW_TRY(sw_buffer_append(&self->first, symbols->data, symbols->size, err));
    SW_TRY(sw_buffer_reserve(residues, symbols->size, err));
    for (size_t i = 0; i < symbols->size; i++)
        if (!is_gap(symbols->data[i]))
            residues->data[residues->size++] = (uint8_t)sw_residue_code(symbols->data[i]);
    if (residues->size == 0 || residues->size > SW_PSSM_MOST_LENGTH)
        return sw_fail(err, SW_EINPUT, "row %zu is the query, and needs 1 to %d residues, not %zu",
                       self->query_row, SW_PSSM_MOST_LENGTH, residues->size);
    SW_TRY(sw_buffer_reserve(&self->kinds, residues->size, err));
    return sw_msa_begin(&self->msa, self->settings->model, residues->data, (uint32_t)residues->size,
                        err);
}

static size_t columns_in(const sw_buffer *symbols)
{
    size_t count = 0;
    for (size_t i = 0; i < symbols->size; i++)
        count += !is_insertion(symbols->data[i]);
    return count;
}

static sw_status add_to_sample(reader *self, const sw_buffer *symbols, sw_error *err)
{
    for (size_t i = 0; i < symbols->size && self->sampled < SAMPLED_SYMBOLS; i++, self->sampled++) {
        const int code = sw_residue_code(symbols->data[i]);
        if (code >= 0)
            SW_TRY(sw_buffer_append(&self->sample, &(uint8_t){(uint8_t)code}, 1, err));
    }
    return SW_OK;
}

/* Rows go with the first symbol by symbol, until one of another length shows that they are A3M. */
static sw_status take_row(reader *self, const sw_buffer *symbols, sw_error *err)
{
    SW_TRY(add_to_sample(self, symbols, err));
    SW_TRY(check_cells(self->rows * self->out->residues.size, err));
    if (sw_msa_count(&self->msa) == 0)
        return take_query(self, symbols, err);
    const sw_buffer *first = &self->first;
    const bool a3m = self->is_a3m |= symbols->size != first->size;
    if (a3m && (columns_in(symbols) != columns_in(first) || columns_in(first) == 0))
        return sw_fail(err, SW_EINPUT,
                       "this row has %zu columns and the query's has %zu; the file must hold one "
                       "alignment, with all its rows whole",
                       columns_in(first) ? columns_in(symbols) : symbols->size,
                       columns_in(first) ? columns_in(first) : first->size);
    if (!sw_msa_takes_next(&self->msa))
        return SW_OK;
    uint32_t count = 0;
    const uint8_t *kind_of = self->settings->model->kind_of;
    const uint8_t *next = symbols->data;
    for (size_t i = 0; i < first->size; i++) {
        const bool faced = !a3m || !is_insertion(first->data[i]);
        while (a3m && faced && is_insertion(*next))
            next++;
        const uint8_t symbol = faced ? *next++ : '-';
        if (!is_gap(first->data[i]))
            self->kinds.data[count++] =
                is_gap(symbol) ? SW_KIND_GAP : kind_of[sw_residue_code(symbol)];
    }
    return sw_msa_add(&self->msa, 0, self->kinds.data, count, err);
}

typedef sw_status (*row_taker)(reader *self, const sw_buffer *symbols, sw_error *err);

/* Take the row that has been read. Those above the query's wait for it. */
static sw_status offer_row(reader *self, row_taker take, sw_error *err)
{
    sw_buffer *held = &self->held;
    SW_TRY(check_limit(++self->rows, MOST_ROWS, "rows", err));
    if (self->rows < self->query_row) {
        SW_TRY(check_cells(held->size + self->symbols.size, err));
        SW_TRY(sw_buffer_append(held, self->symbols.data, self->symbols.size, err));
        return sw_buffer_append(held, "", 1, err);
    }
    SW_TRY(take(self, &self->symbols, err));
    for (size_t at = 0; at < held->size;) {
        const sw_buffer row = {.data = held->data + at, .size = strlen((char *)held->data + at)};
        SW_TRY(take(self, &row, err));
        at += row.size + 1;
    }
    held->size = 0;
    return SW_OK;
}

static sw_status check_query_row(const reader *self, sw_error *err)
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

static bool could_be_another_query(const reader *self)
{
    const sw_buffer *row = &self->symbols, *first = &self->first;
    for (size_t i = 0; i < row->size; i++)
        if (is_gap(row->data[i]))
            return false;
    return row->size > 0 && sw_msa_count(&self->msa) > 0 &&
           (row->size != first->size || memcmp(row->data, first->data, row->size) != 0);
}

/* A3M does not mark its end, but a NUL or a blank line comes between the alignments of one file.
 * Blank lines between all the rows are only a layout. */
static sw_status check_one_alignment(reader *self, sw_error *err)
{
    const bool apart = self->after_nul || self->after_blank;
    if (apart && !self->stranger && could_be_another_query(self))
        self->stranger = self->out->line;
    self->rows_adjoin |= !apart && sw_msa_count(&self->msa) > 0;
    if (!self->stranger || !(self->rows_adjoin || self->after_nul))
        return SW_OK;
    self->out->line = self->stranger;
    return sw_fail(err, SW_EINPUT,
                   "a second alignment seems to start here, after a blank line or a NUL; give each "
                   "a file of its own, or if they are one, remove that line");
}

static sw_status read_record(reader *self, sw_error *err)
{
    const uint64_t number = self->lines->number;
    const sw_line header = after(self->line, 1);
    const bool wanted = !is_annotation(header);
    if (wanted && self->rows + 1 == self->query_row)
        SW_TRY(sw_buffer_append(&self->out->header, header.text, header.size, err));
    self->symbols.size = 0;
    bool nul = false, blank = false;
    for (;;) {
        SW_TRY(next_line(self, err));
        if (!self->line.text || starts_with(self->line, ">"))
            break;
        nul |= self->lines->after_terminator;
        blank = self->line.size == 0;
        if (wanted && !starts_with(self->line, ";") && !starts_with(self->line, "#"))
            SW_TRY(append_symbols(&self->symbols, self->line, err));
    }
    self->out->line = number;
    SW_TRY(wanted ? check_one_alignment(self, err) : SW_OK);
    SW_TRY(wanted ? offer_row(self, take_row, err) : SW_OK);
    self->after_nul = nul;
    self->after_blank = blank;
    self->out->line = 0;
    return SW_OK;
}

static size_t rows_in_first_block(const reader *self)
{
    return self->names.size / sizeof(uint64_t);
}

static sw_status check_name(reader *self, size_t name_size, sw_error *err)
{
    const uint64_t name = sw_fingerprint(0, self->line.text, name_size);
    const uint64_t *names = (const uint64_t *)self->names.data;
    if (self->rows > 0 && name == names[0])
        return sw_fail(err, SW_EINPUT,
                       "this row has the name of the block's first; put a blank line between "
                       "blocks, and give each row its own name");
    if (!self->first_block_over)
        return sw_buffer_append(&self->names, &name, sizeof name, err);
    if (self->rows == rows_in_first_block(self))
        return sw_fail(err, SW_EINPUT, "this block has more rows than the first");
    if (name == names[self->rows])
        return SW_OK;
    return sw_fail(err, SW_EINPUT, "the rows of this block are not those of the first, in order");
}

static sw_status begin_block(reader *self, const sw_buffer *symbols, sw_error *err)
{
    uint32_t width = 0;
    for (size_t i = 0; i < symbols->size; i++)
        width += !is_gap(symbols->data[i]);
    SW_TRY(check_limit(self->columns += symbols->size, MOST_COLUMNS, "columns", err));
    self->first.size = 0;
    SW_TRY(sw_buffer_append(&self->first, symbols->data, symbols->size, err));
    return width > 0 ? sw_buffer_append(&self->widths, &width, sizeof width, err) : SW_OK;
}

static sw_status take_block_row(reader *self, const sw_buffer *symbols, sw_error *err)
{
    if (self->rows == self->query_row && symbols == &self->symbols)
        SW_TRY(begin_block(self, symbols, err));
    if (symbols->size != self->first.size)
        return sw_fail(err, SW_EINPUT, "this row has %zu columns and the query's has %zu",
                       symbols->size, self->first.size);
    SW_TRY(sw_buffer_reserve(&self->cells, symbols->size, err));
    for (size_t i = 0; i < symbols->size; i++)
        if (!is_gap(self->first.data[i]))
            self->cells.data[self->cells.size++] = symbols->data[i];
    return check_cells(self->cells.size, err);
}

static sw_status read_block_row(reader *self, sw_error *err)
{
    const size_t name_size = SW_MAX(sw_id_size(self->line), 1);
    SW_TRY(check_name(self, name_size, err));
    if (!self->first_block_over && self->rows + 1 == self->query_row)
        SW_TRY(sw_buffer_append(&self->out->header, self->line.text, name_size, err));
    self->symbols.size = 0;
    SW_TRY(append_symbols(&self->symbols, after(self->line, name_size), err));
    return offer_row(self, take_block_row, err);
}

static sw_status end_block(reader *self, sw_error *err)
{
    if (self->rows > 0 && self->rows < rows_in_first_block(self))
        return sw_fail(err, SW_EINPUT, "the block before this line has %zu rows, and the first %zu",
                       self->rows, rows_in_first_block(self));
    SW_TRY(check_query_row(self, err));
    self->first_block_over |= self->rows > 0;
    self->rows = 0;
    return SW_OK;
}

static sw_status join_blocks(reader *self, sw_error *err)
{
    const uint32_t *widths = (const uint32_t *)self->widths.data;
    const size_t rows = rows_in_first_block(self), blocks = self->widths.size / sizeof *widths;
    for (size_t row = 0; row < rows; row++) {
        self->symbols.size = 0;
        const uint8_t *block = self->cells.data;
        for (size_t i = 0; i < blocks; block += rows * widths[i++])
            SW_TRY(sw_buffer_append(&self->symbols, block + row * widths[i], widths[i], err));
        SW_TRY(take_row(self, &self->symbols, err));
    }
    return SW_OK;
}

static sw_status read_stockholm(reader *self, sw_error *err)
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
static sw_status read_clustal(reader *self, sw_error *err)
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

static sw_status read_rows(reader *self, sw_error *err)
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

static sw_status read_any(reader *self, sw_error *err)
{
    do
        SW_TRY(next_line(self, err));
    while (self->line.text && !starts_with(self->line, "# STOCKHOLM") &&
           (self->line.size == 0 || starts_with(self->line, "#") || starts_with(self->line, ";")));
    if (!self->line.text)
        return SW_OK;
    const uint64_t first_line = self->lines->number;
    SW_TRY(read_rows(self, err));
    if (sw_msa_count(&self->msa) == 0)
        return sw_fail(err, SW_EINPUT, "the alignment has no rows");
    if (self->settings->reading.alphabet == SW_ALPHABET_AUTO && self->sample.size >= LEAST_SAMPLE &&
        sw_looks_like_nucleotides(self->sample.data, self->sample.size)) {
        self->out->line = first_line;
        return sw_fail(
            err, SW_EINPUT,
            "this looks like an alignment of nucleotides, but profiles are for proteins; "
            "align the translations, or give `alphabet` protein if these are proteins "
            "after all");
    }
    SW_TRY(sw_pssm_new((uint32_t)self->out->residues.size, &self->out->pssm, err));
    return sw_pssm_estimate(self->out->pssm, self->settings->model, &self->msa, err);
}

sw_status sw_read_alignment(sw_lines *lines, const sw_settings *settings, sw_profile_start *out,
                            sw_error *err)
{
    reader self = {.lines = lines,
                   .settings = settings,
                   .out = out,
                   .bytes_at_start = lines->bytes,
                   .query_row = (size_t)SW_MAX(settings->options.msa_query_row, 1)};
    const sw_status status = read_any(&self, err);
    sw_buffer *const buffers[] = {&self.first, &self.symbols, &self.kinds, &self.sample,
                                  &self.held,  &self.names,   &self.cells, &self.widths};
    for (size_t i = 0; i < SW_COUNT(buffers); i++)
        sw_buffer_free(buffers[i]);
    sw_msa_free(&self.msa);
    return status;
}
