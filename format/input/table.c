/* Reads the rows of a table, splits them into fields, and finds columns by their headings. */
#include "format/input/table.h"

#include <ctype.h>
#include <string.h>

enum { LINES_PER_REPORT = 1 << 16, MOST_IDLE_LINES = 1 << 23 };

typedef struct {
    sw_lines lines;
    const sw_observer *observer;
    sw_row_visitor visit;
    void *context;
    bool has_comments;
    uint64_t last_row; /* its line */
} table;

static sw_status take_line(table *self, sw_line line, sw_error *err)
{
    const uint64_t number = self->lines.number;
    if (line.hit_nul || (number == 1 && sw_other_format(line, false)))
        return sw_fail(err, SW_EINPUT,
                       "this is binary data, not a table of text; save it as text or CSV, plain or "
                       "compressed with gzip or zstd");
    if (number % LINES_PER_REPORT == 0)
        sw_progress(self->observer, "lines", (double)number, 0);
    if (number - self->last_row > MOST_IDLE_LINES)
        return sw_fail(err, SW_EINPUT, "%d lines in a row hold nothing; check the file",
                       MOST_IDLE_LINES);
    const sw_line text = sw_trimmed(line);
    if (strspn((const char *)text.text, ",; \t") >= text.size ||
        (self->has_comments && text.text[0] == '#'))
        return SW_OK;
    self->last_row = number;
    return self->visit(self->context, line, number, err);
}

static sw_status read_rows(table *self, const char *path, sw_error *err)
{
    SW_TRY(sw_lines_open(&self->lines, path, err));
    for (;;) {
        sw_line line;
        SW_TRY(sw_lines_next(&self->lines, &line, err));
        if (!line.text)
            return SW_OK;
        const sw_status status = take_line(self, line, err);
        if (status == SW_EINPUT)
            sw_lines_blame_compression(&self->lines, err);
        SW_TRY(status);
    }
}

static sw_status read_file(table *self, const char *path, sw_error *err)
{
    const sw_status status = read_rows(self, path, err);
    sw_lines_close(&self->lines);
    if (status != SW_OK)
        sw_lines_locate(sw_input_name(path), self->lines.number, err);
    return status;
}

sw_status sw_read_rows(const char *path, sw_row_visitor visit, void *context, sw_error *err)
{
    return read_file(&(table){.visit = visit, .context = context}, path, err);
}

sw_status sw_read_table(const char *path, const sw_observer *observer, sw_row_visitor visit,
                        void *context, sw_error *err)
{
    table self = {.observer = observer, .visit = visit, .context = context, .has_comments = true};
    SW_TRY(read_file(&self, path, err));
    if (self.last_row == 0)
        return sw_fail(err, SW_EINPUT, "%s: is empty; check that it is the right file, and whole",
                       sw_input_name(path));
    return SW_OK;
}

static sw_line part(sw_line line, size_t start, size_t end)
{
    return (sw_line){.text = line.text + start, .size = end - start};
}

/* The size of the quoted text that starts the line, quotes included, or 0. */
static size_t quoted_size(sw_line line)
{
    if (line.size == 0 || (line.text[0] != '"' && line.text[0] != '\''))
        return 0;
    for (size_t at = 1; at < line.size; at++)
        if (line.text[at] == line.text[0] && (++at == line.size || line.text[at] != line.text[0]))
            return at;
    return 0;
}

uint8_t sw_separator_of(sw_line row)
{
    if (memchr(row.text, '\t', row.size))
        return '\t';
    row = sw_trimmed(row);
    size_t at = quoted_size(row);
    while (at < row.size && row.text[at] != ' ' && row.text[at] != ',' && row.text[at] != ';')
        at++;
    while (at < row.size && row.text[at] == ' ')
        at++;
    return at < row.size && (row.text[at] == ',' || row.text[at] == ';') ? row.text[at] : ' ';
}

bool sw_next_field(sw_fields *fields, sw_line *field)
{
    if (!fields->rest.text)
        return false;
    const bool by_blanks = fields->separator == ' ';
    const sw_line rest = fields->separator == '\t' ? fields->rest : sw_trimmed(fields->rest);
    if (by_blanks && rest.size == 0)
        return false;
    const size_t quoted = quoted_size(rest);
    const uint8_t *stop = memchr(rest.text + quoted, fields->separator, rest.size - quoted);
    size_t end = stop ? (size_t)(stop - rest.text) : rest.size;
    if (by_blanks && !quoted)
        end = sw_id_size(part(rest, 0, end));
    const size_t next = end + !by_blanks;
    fields->rest.text = end < rest.size ? rest.text + next : NULL;
    fields->rest.size = end < rest.size ? rest.size - next : 0;
    sw_line found = sw_trimmed(part(rest, 0, end));
    if (found.size > 0 && quoted_size(found) == found.size)
        found = sw_trimmed(part(found, 1, found.size - 1));
    *field = (sw_line){.text = found.text, .size = found.size};
    return true;
}

sw_line sw_field_at(sw_fields fields, size_t column)
{
    sw_line field;
    while (sw_next_field(&fields, &field))
        if (column-- == 0)
            return field;
    return (sw_line){.text = (const uint8_t *)""};
}

sw_line sw_id_in(sw_line field)
{
    if (field.size > 0 && field.text[0] == '>')
        field = sw_trimmed(part(field, 1, field.size));
    return part(field, 0, sw_id_size(field));
}

bool sw_is_number(sw_line field)
{
    for (size_t i = 0; i < field.size; i++)
        if (!isdigit(field.text[i]))
            return false;
    return field.size > 0;
}

bool sw_field_is(sw_line field, const char *name)
{
    for (size_t i = 0; i < field.size; i++)
        if ((isalnum(field.text[i]) || field.text[i] >= 0x80) && tolower(field.text[i]) != *name++)
            return false;
    return !*name;
}

size_t sw_column_named(sw_fields heading, const char *const *names)
{
    for (; *names; names++) {
        sw_fields fields = heading;
        sw_line field;
        for (size_t column = 0; sw_next_field(&fields, &field); column++)
            if (sw_field_is(field, *names))
                return column;
    }
    return SW_NO_COLUMN;
}

size_t sw_find_id_column(sw_fields heading)
{
    static const char *const anywhere[] = {
        "accessionversion", "sseqid",    "saccver", "sacc",  "subjectid", "proteinid", "seqid",
        "sequenceid",       "accession", "acc",     "entry", "id",        "ids",       NULL};
    /* These could also be values. R and pandas give the last three to a column without a name. */
    static const char *const leading[] = {"name",  "protein", "gene", "subject", "header",
                                          "taxid", "x",       "v1",   "0",       NULL};
    const size_t found = sw_column_named(heading, anywhere);
    if (found != SW_NO_COLUMN && (found == 0 || heading.separator != ' '))
        return found;
    const size_t first = sw_field_at(heading, 0).size == 0;
    const sw_fields alone = {sw_field_at(heading, first), '\t'};
    return sw_column_named(alone, leading) == 0 ? first : SW_NO_COLUMN;
}
