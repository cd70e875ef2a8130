/* Aligned FASTA, A3M and Stockholm. Only the columns where the first row has a residue count. */
#include <ctype.h>
#include <string.h>

#include "search/profile/start.h"

typedef struct {
    sw_buffer name, symbols;
} named_row;

typedef struct {
    sw_lines *lines;
    const sw_profile_model *model;
    sw_profile_start *out;
    sw_line line;
    sw_msa msa;
    sw_buffer first; /* the first row's symbols; in Stockholm, those of this block */
    sw_buffer symbols, kinds;
    sw_buffer rows;  /* of named_row, in Stockholm */
    size_t in_block; /* how many of them this block has had */
    bool first_block_over;
    bool after_nul, after_blank; /* what the last record ended with */
    bool rows_adjoin;            /* some two records have had no blank line between them */
    uint64_t stranger;           /* the line of a row after a blank line that could be a query */
} reader;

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
    return SW_OK;
}

static sw_status append_symbols(sw_buffer *to, sw_line line, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(to, line.size, err));
    for (size_t i = 0, blank; i < line.size; i += SW_MAX(blank, 1)) {
        const uint8_t symbol = line.text[i];
        blank = 0;
        if (sw_residue_code(symbol) >= 0 || is_gap(symbol))
            to->data[to->size++] = symbol;
        else if (!(blank = sw_blank_size(line.text + i, line.size - i)))
            return isgraph(symbol) && symbol < 0x80
                       ? sw_fail(err, SW_EINPUT, "'%c' is neither a residue nor a gap", symbol)
                       : sw_fail(err, SW_EINPUT, "byte 0x%02x is neither a residue nor a gap",
                                 symbol);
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
        return sw_fail(err, SW_EINPUT,
                       "the first row is the query, and needs 1 to %d residues, not %zu",
                       SW_PSSM_MOST_LENGTH, residues->size);
    SW_TRY(sw_buffer_reserve(&self->kinds, residues->size, err));
    return sw_msa_begin(&self->msa, self->model, residues->data, (uint32_t)residues->size, err);
}

static size_t columns_in(const sw_buffer *symbols)
{
    size_t count = 0;
    for (size_t i = 0; i < symbols->size; i++)
        count += !is_insertion(symbols->data[i]);
    return count;
}

/* A row as long as the first goes with it symbol by symbol. Any other must be A3M. */
static sw_status take_row(reader *self, const sw_buffer *symbols, sw_error *err)
{
    if (sw_msa_count(&self->msa) == 0)
        return take_query(self, symbols, err);
    const sw_buffer *first = &self->first;
    const bool a3m = symbols->size != first->size;
    if (a3m && (columns_in(symbols) != columns_in(first) || columns_in(first) == 0))
        return sw_fail(err, SW_EINPUT,
                       "this row has %zu columns and the first has %zu; the file must hold one "
                       "alignment, with all its rows whole",
                       columns_in(first) ? columns_in(symbols) : symbols->size,
                       columns_in(first) ? columns_in(first) : first->size);
    if (!sw_msa_takes_next(&self->msa))
        return SW_OK;
    uint32_t count = 0;
    const uint8_t *next = symbols->data;
    for (size_t i = 0; i < first->size; i++) {
        const bool faced = !a3m || !is_insertion(first->data[i]);
        while (a3m && faced && is_insertion(*next))
            next++;
        const uint8_t symbol = faced ? *next++ : '-';
        if (!is_gap(first->data[i]))
            self->kinds.data[count++] =
                is_gap(symbol) ? SW_KIND_GAP : self->model->kind_of[sw_residue_code(symbol)];
    }
    return sw_msa_add(&self->msa, 0, self->kinds.data, count, err);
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
    if (wanted && sw_msa_count(&self->msa) == 0)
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
    SW_TRY(wanted ? take_row(self, &self->symbols, err) : SW_OK);
    self->after_nul = nul;
    self->after_blank = blank;
    self->out->line = 0;
    return SW_OK;
}

static size_t row_count(const reader *self)
{
    return self->rows.size / sizeof(named_row);
}

static bool is_named(const reader *self, const named_row *row, size_t name_size)
{
    return row->name.size == name_size && memcmp(row->name.data, self->line.text, name_size) == 0;
}

static sw_status find_row(reader *self, size_t name_size, named_row **row, sw_error *err)
{
    if (self->in_block > 0 && is_named(self, (const named_row *)self->rows.data, name_size))
        return sw_fail(err, SW_EINPUT,
                       "this row has the name of the block's first; put a blank line between "
                       "blocks, and give each row its own name");
    if (!self->first_block_over)
        SW_TRY(sw_buffer_append(&self->rows, &(named_row){0}, sizeof **row, err));
    if (self->in_block == row_count(self))
        return sw_fail(err, SW_EINPUT, "this block has more rows than the first");
    *row = (named_row *)self->rows.data + self->in_block++;
    if (!self->first_block_over)
        return sw_buffer_append(&(*row)->name, self->line.text, name_size, err);
    if (is_named(self, *row, name_size))
        return SW_OK;
    return sw_fail(err, SW_EINPUT, "the rows of this block are not those of the first, in order");
}

static sw_status read_block_row(reader *self, sw_error *err)
{
    const size_t name_size = SW_MAX(sw_id_size(self->line), 1);
    named_row *row;
    SW_TRY(find_row(self, name_size, &row, err));
    sw_buffer *symbols = self->in_block == 1 ? &self->first : &self->symbols;
    symbols->size = 0;
    SW_TRY(append_symbols(symbols, after(self->line, name_size), err));
    if (symbols->size != self->first.size)
        return sw_fail(err, SW_EINPUT, "this row has %zu columns and the block's first has %zu",
                       symbols->size, self->first.size);
    for (size_t i = 0; i < symbols->size; i++)
        if (!is_gap(self->first.data[i]))
            SW_TRY(sw_buffer_append(&row->symbols, &symbols->data[i], 1, err));
    return SW_OK;
}

static sw_status end_block(reader *self, sw_error *err)
{
    if (self->in_block > 0 && self->in_block < row_count(self))
        return sw_fail(err, SW_EINPUT, "the block before this line has %zu rows, and the first %zu",
                       self->in_block, row_count(self));
    self->first_block_over |= self->in_block > 0;
    self->in_block = 0;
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
    const named_row *rows = (const named_row *)self->rows.data;
    for (size_t i = 0; i < row_count(self); i++)
        SW_TRY(take_row(self, &rows[i].symbols, err));
    return rows ? sw_buffer_append(&self->out->header, rows->name.data, rows->name.size, err)
                : SW_OK;
}

static sw_status read_any(reader *self, sw_error *err)
{
    do
        SW_TRY(next_line(self, err));
    while (self->line.text && !starts_with(self->line, "# STOCKHOLM") &&
           (self->line.size == 0 || starts_with(self->line, "#") || starts_with(self->line, ";")));
    if (!self->line.text)
        return SW_OK;
    if (starts_with(self->line, "#"))
        SW_TRY(read_stockholm(self, err));
    else if (starts_with(self->line, ">"))
        while (self->line.text)
            SW_TRY(read_record(self, err));
    else
        return sw_fail(err, SW_EINPUT,
                       "an alignment starts with '>' (aligned FASTA or A3M) or with '# STOCKHOLM "
                       "1.0'; save it in one of these formats");
    if (sw_msa_count(&self->msa) == 0)
        return sw_fail(err, SW_EINPUT, "the alignment has no rows");
    SW_TRY(sw_pssm_new((uint32_t)self->out->residues.size, &self->out->pssm, err));
    return sw_pssm_estimate(self->out->pssm, self->model, &self->msa, err);
}

sw_status sw_read_alignment(sw_lines *lines, const sw_profile_model *model, sw_profile_start *out,
                            sw_error *err)
{
    reader self = {.lines = lines, .model = model, .out = out};
    const sw_status status = read_any(&self, err);
    for (size_t i = 0; i < row_count(&self); i++) {
        sw_buffer_free(&((named_row *)self.rows.data)[i].name);
        sw_buffer_free(&((named_row *)self.rows.data)[i].symbols);
    }
    sw_buffer_free(&self.rows);
    sw_buffer_free(&self.first);
    sw_buffer_free(&self.symbols);
    sw_buffer_free(&self.kinds);
    sw_msa_free(&self.msa);
    return status;
}
