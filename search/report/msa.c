/* The formats of multiple alignments, in which each hit is a row under the query. */
#include <inttypes.h>
#include <search.h>

#include "format/base/differences.h"
#include "search/report/format.h"

/* '*' has no lower case, and readers of alignments do not know it. */
static char row_letter(char letter, bool inserted)
{
    const int known = letter == '*' ? 'X' : letter;
    return (char)(inserted ? known - 'A' + 'a' : known);
}

/* ---- Choosing the rows ---- */

/* The rows so far. Those in `kept` have one letter or '-' for every query residue that it spans. */
typedef struct {
    SW_ARRAY(sw_placed_bytes) kept;
    SW_ARRAY(sw_row) rows;
    sw_buffer letters;
    sw_arena arena;
} filter;

static sw_status keep(filter *self, sw_placed_bytes row, sw_error *err)
{
    row.bytes = (const uint8_t *)sw_arena_text(&self->arena, row.bytes, row.end - row.start);
    return row.bytes ? sw_array_push(&self->kept, err, row) : sw_out_of_memory(err);
}

/* A row is redundant if it is too like an earlier one. If not, it is kept. */
static sw_status check_row(filter *self, const sw_alignment *alignment, double most_identity,
                           bool *redundant, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(&self->letters, alignment->length, err));
    uint32_t count = 0;
    for (uint32_t i = 0; i < alignment->length; i++)
        if (alignment->query_row[i] != '-')
            self->letters.data[count++] = (uint8_t)alignment->subject_row[i];
    const sw_placed_bytes row = {alignment->query_start - 1, alignment->query_end,
                                 self->letters.data};
    const uint32_t most_same = (uint32_t)(count * most_identity / 100 + 1e-9);
    *redundant = false;
    for (size_t i = self->kept.count; most_same < count && !*redundant && i-- > 0;)
        *redundant = sw_nearly_within(row, self->kept.items[i], count - most_same - 1);
    return *redundant ? SW_OK : keep(self, row, err);
}

static sw_status choose(filter *self, const sw_report *report, const sw_result *result,
                        sw_error *err)
{
    const sw_report_options *options = &report->options;
    const sw_entry *query = result->query;
    if (options->max_row_identity > 0 && result->hit_count > 0)
        SW_TRY(
            keep(self, (sw_placed_bytes){0, query->length, (const uint8_t *)query->letters}, err));
    for (size_t i = 0; i < result->hit_count; i++) {
        const sw_hit *hit = result->hits[i];
        for (size_t k = 0; k < hit->alignment_count; k++) {
            const sw_row row = {query, hit, hit->alignments[k], result->first_hit + i,
                                .options = options};
            bool left_out = options->dialect == SW_HMMER_DIALECT &&
                            !sw_hmmer_includes(report, result, hit, row.alignment);
            if (!left_out && options->max_row_identity > 0)
                SW_TRY(check_row(self, row.alignment, options->max_row_identity, &left_out, err));
            SW_TRY(left_out ? SW_OK : sw_array_push(&self->rows, err, row));
        }
    }
    return SW_OK;
}

void sw_put_msa_rows(sw_text *text, const sw_report *report, const sw_result *result)
{
    filter self = {0};
    if (text->status == SW_OK)
        text->status = choose(&self, report, result, text->err);
    sw_array_free(&self.kept);
    sw_buffer_free(&self.letters);
    sw_arena_free(&self.arena);
    if (text->status == SW_OK)
        report->format->rows(text, report, result, self.rows.items, self.rows.count);
    sw_array_free(&self.rows);
}

/* ---- A3M ---- */

/* The query, then each hit with one capital or '-' for each query residue. Subject residues
 * that face a gap are lower case. A blank line parts one query's alignment from the next. */

static void put_a3m_name(sw_text *text, const sw_entry *entry)
{
    sw_put_char(text, '>');
    sw_put_header(text, entry);
    sw_put_char(text, '\n');
}

static void put_gaps(sw_text *text, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        sw_put_char(text, '-');
}

static void put_a3m_query(sw_text *text, const sw_report *report, const sw_result *result)
{
    (void)report;
    if (result->number > 0)
        sw_put_char(text, '\n');
    put_a3m_name(text, result->query);
    for (uint32_t i = 0; i < result->query->length; i++)
        sw_put_char(text, row_letter(result->query->letters[i], false));
    sw_put_char(text, '\n');
}

static void put_a3m_rows(sw_text *text, const sw_report *report, const sw_result *result,
                         const sw_row *rows, size_t count)
{
    (void)report;
    for (size_t k = 0; k < count; k++) {
        const sw_alignment *alignment = rows[k].alignment;
        put_a3m_name(text, rows[k].hit->subject);
        put_gaps(text, alignment->query_start - 1);
        for (uint32_t i = 0; i < alignment->length; i++)
            sw_put_char(text,
                        row_letter(alignment->subject_row[i], alignment->query_row[i] == '-'));
        put_gaps(text, result->query->length - alignment->query_end);
        sw_put_char(text, '\n');
    }
}

const sw_format sw_a3m_format = {.name = "a3m",
                                 .extension = "a3m",
                                 .needs = SW_NEEDS_ROWS,
                                 .by_query_residue = true,
                                 .start_query = put_a3m_query,
                                 .rows = put_a3m_rows};

/* ---- Stockholm ---- */

/* One alignment for each query, in one block. The query comes first, and its columns are
 * marked in the RF line. Every gap is '-', which is all that AlphaFold's reader knows. */

typedef struct {
    const sw_report *report;
    const sw_entry *query;
    const sw_row *rows;
    size_t count;
    const char **names; /* the query's, then the rows' */
    int name_width;
    size_t *columns; /* for each query residue, and for the end */
    sw_arena arena;
    void *used; /* a tree of the names */
} layout;

static int by_text(const void *left, const void *right)
{
    return strcmp(left, right);
}

static void leave_alone(void *name)
{
    (void)name;
}

/* A name is one word, and one that starts as markup or as the last line does would be misread. */
static void put_name(sw_text *text, const layout *self, size_t index, unsigned tries)
{
    const sw_entry *entry = index > 0 ? self->rows[index - 1].hit->subject : self->query;
    sw_put(text, *entry->id == '#' || *entry->id == '/' ? "_" : "");
    sw_put_id(text, entry);
    for (; tries > 0; tries--)
        sw_put_format(text, "@%zu", index + 1);
    if (index > 0) {
        const sw_alignment *alignment = self->rows[index - 1].alignment;
        sw_put_format(text, "/%" PRIu32 "-%" PRIu32, alignment->subject_start,
                      alignment->subject_end);
    }
}

/* Readers join the rows that share a name, so a repeated one gets its row's number. */
static void choose_name(sw_text *text, layout *self, size_t index)
{
    const size_t mark = text->out->size;
    for (unsigned tries = 0; text->status == SW_OK; tries++) {
        put_name(text, self, index, tries);
        const size_t size = text->out->size - mark;
        const char *name = self->names[index] =
            sw_arena_text(&self->arena, text->out->data + mark, size);
        text->out->size = mark;
        self->name_width = SW_MAX(self->name_width, (int)size);
        const char **found = name ? tsearch(name, &self->used, by_text) : NULL;
        if (!found)
            text->status = sw_out_of_memory(text->err);
        else if (*found == name)
            return;
    }
}

/* Before each query residue there is room for the longest insertion that any row has there. */
static void place_columns(const layout *self)
{
    memset(self->columns, 0, ((size_t)self->query->length + 1) * sizeof *self->columns);
    for (size_t row = 0; row < self->count; row++) {
        const sw_alignment *alignment = self->rows[row].alignment;
        size_t *room = self->columns + alignment->query_start - 1, inserted = 0;
        for (const char *letter = alignment->query_row; *letter; letter++) {
            inserted = *letter == '-' ? inserted + 1 : 0;
            *room = SW_MAX(*room, inserted);
            room += *letter != '-';
        }
    }
    for (uint32_t at = 1; at <= self->query->length; at++)
        self->columns[at] += self->columns[at - 1] + 1;
}

/* Start a line that is all `blank`. Returns its columns, or NULL after a failure. */
static char *put_line(sw_text *text, const layout *self, const char *name, char blank)
{
    const size_t width = self->columns[self->query->length];
    sw_report_flush_if_long(text, self->report);
    sw_put_format(text, "%-*s ", self->name_width, name);
    if (text->status != SW_OK ||
        (text->status = sw_buffer_reserve(text->out, width + 1, text->err)) != SW_OK)
        return NULL;
    char *line = memset(text->out->data + text->out->size, blank, width);
    line[width] = '\n';
    text->out->size += width + 1;
    return line;
}

static void put_rows(sw_text *text, const layout *self)
{
    char *line = put_line(text, self, self->names[0], '-');
    for (uint32_t at = 0; line && at < self->query->length; at++)
        line[self->columns[at]] = row_letter(self->query->letters[at], false);
    for (size_t row = 0; row < self->count; row++) {
        const sw_alignment *alignment = self->rows[row].alignment;
        const size_t *next = self->columns + alignment->query_start - 1;
        line = put_line(text, self, self->names[row + 1], '-');
        for (size_t i = 0, column = 0; line && i < alignment->length; i++) {
            const bool inserted = alignment->query_row[i] == '-';
            column = inserted ? column + 1 : *next++;
            line[column] = row_letter(alignment->subject_row[i], inserted);
        }
    }
    line = put_line(text, self, "#=GC RF", '.');
    for (uint32_t at = 0; line && at < self->query->length; at++)
        line[self->columns[at]] = 'x';
}

static void put_description(sw_text *text, const layout *self, size_t index)
{
    const sw_entry *entry = index > 0 ? self->rows[index - 1].hit->subject : self->query;
    const bool titled = entry->header_length > entry->id_length;
    if (index == 0 && !titled)
        return;
    sw_put_format(text, "#=GS %-*s DE %s", self->name_width, self->names[index],
                  index > 0 ? "[subseq from] " : "");
    (titled ? sw_put_after_id : sw_put_id)(text, entry);
    sw_put_char(text, '\n');
}

static void put_stockholm(sw_text *text, const sw_report *report, const sw_result *result,
                          const sw_row *rows, size_t count)
{
    if (result->query->length == 0)
        return;
    layout self = {report, result->query, rows, count, .name_width = (int)strlen("#=GC RF")};
    self.names = sw_arena_take(&self.arena, (count + 1) * sizeof *self.names);
    self.columns = sw_arena_take(&self.arena, ((size_t)self.query->length + 1) * sizeof(size_t));
    if (!self.names || !self.columns)
        text->status = sw_out_of_memory(text->err);
    for (size_t i = 0; text->status == SW_OK && i <= count; i++)
        choose_name(text, &self, i);
    if (text->status == SW_OK) {
        place_columns(&self);
        sw_put_format(text, "# STOCKHOLM 1.0\n#=GF ID %s-i%" PRIu32 "\n\n", self.names[0],
                      result->round);
        for (size_t i = 0; i <= count; i++)
            put_description(text, &self, i);
        sw_put_char(text, '\n');
        put_rows(text, &self);
        sw_put(text, "//\n");
    }
    tdestroy(self.used, leave_alone);
    sw_arena_free(&self.arena);
}

const sw_format sw_stockholm_format = {.name = "stockholm",
                                       .extension = "sto",
                                       .needs = SW_NEEDS_ROWS,
                                       .whole_lists = true,
                                       .by_query_residue = true,
                                       .rows = put_stockholm};
