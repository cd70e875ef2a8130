#include "format/input/fields.h"

#include <ctype.h>
#include <string.h>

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
    bool after_space = false;
    for (size_t at = quoted_size(row); at < row.size; at++) {
        if (row.text[at] == ',' || row.text[at] == ';')
            return row.text[at];
        if (after_space && row.text[at] != ' ')
            break;
        after_space = row.text[at] == ' ';
    }
    return ' ';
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
    fields->rest = end < rest.size ? part(rest, end + !by_blanks, rest.size) : (sw_line){0};
    *field = sw_trimmed(part(rest, 0, end));
    if (field->size > 0 && quoted_size(*field) == field->size)
        *field = sw_trimmed(part(*field, 1, field->size - 1));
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
    return sw_column_named(heading, leading) == first ? first : SW_NO_COLUMN;
}
