#include "format/taxa/map_rows.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "format/taxa/taxonomy.h"

enum { NCBI_COLUMNS = 4 }; /* accession, accession.version, taxid and gi */

typedef struct {
    sw_line id, taxa;
} entry;

static bool starts_with_digit(sw_line field)
{
    return field.size > 0 && isdigit(field.text[0]);
}

static bool is_missing(sw_line field)
{
    static const char *const words[] = {"", "na", "nan", "null", "none"};
    for (size_t i = 0; i < SW_COUNT(words); i++)
        if (sw_field_is(field, words[i]))
            return true;
    return false;
}

/* R's write.table() gives its row numbers no heading at all. */
static bool pick_by_heading(const sw_map_columns *columns, sw_line row, entry *out)
{
    const sw_fields all = {row, columns->separator};
    sw_fields fields = all;
    size_t count = 0;
    for (sw_line field; sw_next_field(&fields, &field); count++) {
        out->id = count == columns->id ? field : out->id;
        out->taxa = count == columns->taxon ? field : out->taxa;
    }
    if (count == columns->count + 1 && sw_is_number(sw_field_at(all, 0)))
        *out = (entry){sw_field_at(all, columns->id + 1), sw_field_at(all, columns->taxon + 1)};
    else if (count != columns->count)
        return false;
    if (columns->numbered && sw_is_number(out->id))
        out->id = sw_field_at(all, 1 + (columns->taxon == 1));
    else if (columns->count == NCBI_COLUMNS && columns->id == 1 && is_missing(out->id))
        out->id = sw_field_at(all, 0);
    return true;
}

static bool pick_by_shape(sw_fields fields, entry *out)
{
    sw_line all[NCBI_COLUMNS] = {0}, filled[2] = {0};
    size_t count = 0, filled_count = 0;
    for (sw_line field; sw_next_field(&fields, &field); count++) {
        if (count < SW_COUNT(all))
            all[count] = field;
        if (field.size > 0 && filled_count++ < SW_COUNT(filled))
            filled[filled_count - 1] = field;
    }
    const bool has_version = all[0].size > 0 && all[1].size >= all[0].size &&
                             memcmp(all[0].text, all[1].text, all[0].size) == 0;
    if (count == 2)
        *out = (entry){all[0], all[1]};
    else if (filled_count == 2 && starts_with_digit(filled[1]))
        *out = (entry){filled[0], filled[1]};
    else if (count == NCBI_COLUMNS &&
             (has_version || starts_with_digit(all[3]) || is_missing(all[3])))
        *out = (entry){all[!is_missing(all[1])], all[2]};
    else if (count == 3 && (has_version || (sw_is_number(all[0]) && !sw_is_number(all[1]))))
        *out = (entry){all[1], all[2]};
    else
        return false;
    return true;
}

static bool ends_in_taxon(sw_line word, uint8_t separator)
{
    return sw_is_number(sw_field_at((sw_fields){word, separator}, 1));
}

/* An id may hold commas and semicolons if a blank stands between it and its taxa. */
static sw_fields fields_of(sw_line row)
{
    const sw_fields words = {row, ' '};
    const uint8_t separator = sw_separator_of(row);
    if (separator != ',' && separator != ';')
        return (sw_fields){row, separator};
    const sw_line id = sw_field_at(words, 0);
    const bool by_blanks =
        id.size > 0 && id.text[id.size - 1] != ',' && !ends_in_taxon(id, separator) &&
        starts_with_digit(sw_field_at(words, 1)) && sw_field_at(words, 2).size == 0;
    return by_blanks ? words : (sw_fields){row, separator};
}

/* As a spreadsheet writes 83,333, which must not pass for two taxa. */
static bool has_thousands(sw_line taxa)
{
    bool grouped = taxa.size > 4 && taxa.size % 4 != 0;
    for (size_t i = 0; grouped && i < taxa.size; i++)
        grouped = (taxa.text[i] == ',' || taxa.text[i] == ' ') == ((taxa.size - i) % 4 == 0);
    return grouped && starts_with_digit(taxa);
}

static sw_status read_entry(const sw_map_columns *columns, sw_line row, sw_line *name,
                            sw_buffer *taxa, sw_error *err)
{
    entry found = {0};
    if (!(columns->count && pick_by_heading(columns, row, &found)) &&
        !pick_by_shape(fields_of(row), &found))
        return sw_fail(err, SW_EINPUT,
                       "expected an id and a taxon, or the four columns of NCBI's accession2taxid; "
                       "correct the line, or name the columns 'id' and 'taxid' in a heading");
    *name = sw_id_in(found.id);
    if (has_thousands(found.taxa))
        return sw_fail(
            err, SW_EINPUT,
            "'%.*s' could be one taxon or several; write digits alone, or ';' between taxa",
            (int)found.taxa.size, found.taxa.text);
    return is_missing(found.taxa)
               ? SW_OK
               : sw_parse_taxa((const char *)found.taxa.text, found.taxa.size, taxa, err);
}

static bool mentions_taxa(sw_line field)
{
    for (size_t at = 0; at + 3 <= field.size; at++)
        if (strncasecmp((const char *)field.text + at, "tax", 3) == 0)
            return true;
    return false;
}

static bool read_heading(sw_map_columns *columns, sw_fields heading)
{
    static const char *const names[] = {"taxid",     "taxids",  "taxonid", "taxonomyid",
                                        "ncbitaxid", "staxids", "staxid",  "organismid",
                                        "ox",        NULL};
    sw_map_columns found = {.id = sw_find_id_column(heading),
                            .taxon = sw_column_named(heading, names),
                            .separator = heading.separator};
    const bool unnamed_first = sw_field_at(heading, 0).size == 0;
    if (columns->has_rows && found.taxon == SW_NO_COLUMN && found.id == SW_NO_COLUMN)
        return false;
    for (sw_line field; sw_next_field(&heading, &field); found.count++) {
        if (starts_with_digit(field))
            return false;
        if (found.taxon == SW_NO_COLUMN && mentions_taxa(field))
            found.taxon = found.count;
    }
    if (found.taxon == SW_NO_COLUMN) /* the rows' shape must tell */
        return found.id != SW_NO_COLUMN || unnamed_first;
    if (found.id == SW_NO_COLUMN || found.id == found.taxon) {
        found.id = found.taxon == 0;
        found.numbered = unnamed_first && found.count > 2;
    }
    if (found.count > 1)
        *columns = found;
    return found.count > 1;
}

sw_status sw_read_map_row(sw_map_columns *columns, sw_line row, sw_line *name, sw_buffer *taxa,
                          sw_error *err)
{
    taxa->size = 0;
    const sw_status status = read_entry(columns, row, name, taxa, err);
    columns->has_rows |= status == SW_OK;
    if (status != SW_EINPUT)
        return status;
    /* Names of columns may hold blanks, so those separate only where nothing else does. */
    const uint8_t *separator = NULL;
    for (const char *each = "\t,;"; *each && !separator; each++)
        separator = memchr(row.text, *each, row.size);
    if (!read_heading(columns, (sw_fields){row, separator ? *separator : ' '}))
        return status;
    taxa->size = 0;
    sw_error_clear(err);
    return SW_OK;
}
