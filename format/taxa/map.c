/* Reads a map from ids to taxa, NCBI's accession2taxid or a table that a user has saved, and
 * joins it with the names of the records. */
#include "format/taxa/map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

#include "format/input/table.h"
#include "format/taxa/taxon.h"

/* What the last heading said. Start from {0}. */
typedef struct {
    size_t count, id, taxon;
    uint8_t separator;
    bool numbered; /* the first column has no name, as when R or pandas numbers the rows */
    bool has_rows; /* so that only the usual names make another heading */
} map_columns;

enum { NCBI_COLUMNS = 4 }; /* accession, accession.version, taxid and gi */

typedef struct {
    sw_line id, taxa;
} map_entry;

static bool starts_with_digit(sw_line field)
{
    return field.size > 0 && isdigit(field.text[0]);
}

static bool is_missing(sw_line field)
{
    static const char *const words[] = {"", "na", "nan", "null", "none"};
    if (field.size > 0 && isdigit(field.text[field.size - 1])) /* nearly every id and taxon */
        return false;
    for (size_t i = 0; i < SW_COUNT(words); i++)
        if (sw_field_is(field, words[i]))
            return true;
    return false;
}

/* R's write.table() gives its row numbers no heading at all. */
static bool pick_by_heading(const map_columns *columns, sw_line row, map_entry *out)
{
    const sw_fields all = {row, columns->separator};
    sw_fields fields = all;
    size_t count = 0;
    for (sw_line field; sw_next_field(&fields, &field); count++) {
        if (count == columns->id)
            out->id = field;
        if (count == columns->taxon)
            out->taxa = field;
    }
    if (count == columns->count + 1 && sw_is_number(sw_field_at(all, 0)))
        *out = (map_entry){sw_field_at(all, columns->id + 1), sw_field_at(all, columns->taxon + 1)};
    else if (count != columns->count)
        return false;
    if (columns->numbered && sw_is_number(out->id))
        out->id = sw_field_at(all, 1 + (columns->taxon == 1));
    else if (columns->count == NCBI_COLUMNS && columns->id == 1 && is_missing(out->id))
        out->id = sw_field_at(all, 0);
    return true;
}

static bool pick_by_shape(sw_fields fields, map_entry *out)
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
        *out = (map_entry){all[0], all[1]};
    else if (filled_count == 2 && starts_with_digit(filled[1]))
        *out = (map_entry){filled[0], filled[1]};
    else if (count == NCBI_COLUMNS &&
             (has_version || starts_with_digit(all[3]) || is_missing(all[3])))
        *out = (map_entry){all[!is_missing(all[1])], all[2]};
    else if (count == 3 && (has_version || (sw_is_number(all[0]) && !sw_is_number(all[1]))))
        *out = (map_entry){all[1], all[2]};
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

static sw_status read_entry(const map_columns *columns, sw_line row, sw_line *name,
                            sw_taxon_array *taxa, sw_error *err)
{
    map_entry found = {0};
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

static bool read_heading(map_columns *columns, sw_fields heading)
{
    static const char *const names[] = {"taxid",     "taxids",  "taxonid", "taxonomyid",
                                        "ncbitaxid", "staxids", "staxid",  "organismid",
                                        "ox",        NULL};
    map_columns found = {.id = sw_find_id_column(heading),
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

/* Set *name, and replace `taxa`. A heading, which may come anywhere since maps get joined, has no
 * taxa. An SW_EINPUT gives the cause alone. */
static sw_status read_map_row(map_columns *columns, sw_line row, sw_line *name,
                              sw_taxon_array *taxa, sw_error *err)
{
    taxa->count = 0;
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
    taxa->count = 0;
    sw_error_clear(err);
    return SW_OK;
}

/* The join. Both sides are sorted by the hash of a name without its version. A Bloom filter of
 * the records' names keeps most lines of a large map out of the sort. */

enum { MOST_FILTER_SIZE = 8 << 20, MOST_TAXA_OF_A_NAME = 1 << 20 };

/* Keyed by the other half of the hash. */
typedef struct {
    uint64_t half;
    uint32_t version; /* plus 1; 0 for none */
    uint32_t taxon;   /* on the map's side */
} name_item;

typedef struct {
    name_item name;
    uint64_t position;
    uint32_t defline;
    sw_name_role role;
} record_item;

struct sw_taxon_map {
    sw_sorter *records, *rows;
    uint64_t *filter;
    size_t filter_words;
    uint64_t position; /* of the record being added */
    map_columns columns;
    sw_buffer name; /* of the row being read */
    sw_taxon_array taxa;
    SW_ARRAY(name_item) group; /* the rows with one key */
    sw_sort_item next_row;     /* the first after those */
};

sw_status sw_taxon_map_new(size_t memory, const char *directory, sw_taxon_map **out, sw_error *err)
{
    sw_taxon_map *self = *out = calloc(1, sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    self->filter_words = SW_MIN(memory / 4, MOST_FILTER_SIZE) / sizeof *self->filter + 1;
    self->filter = calloc(self->filter_words, sizeof *self->filter);
    if (!self->filter)
        return sw_out_of_memory(err);
    SW_TRY(sw_sorter_new(memory / 2, directory, &self->records, err));
    return sw_sorter_new(memory / 4, directory, &self->rows, err);
}

static uint64_t hash_name(const char *text, size_t length, size_t stem, name_item *item)
{
    const XXH128_hash_t hash = XXH3_128bits(text, stem);
    *item = (name_item){.half = hash.high64};
    if (stem < length && sw_parse_taxon(text + stem + 1, length - stem - 1, &item->version))
        item->version++;
    return hash.low64;
}

static uint64_t filter_bits(uint64_t half)
{
    const uint64_t one = 1;
    return one << half % 64 | one << (half >> 6) % 64 | one << (half >> 12) % 64;
}

static sw_status add_name(void *context, const sw_name *name, sw_error *err)
{
    sw_taxon_map *self = context;
    record_item item = {.position = self->position, .defline = name->defline, .role = name->role};
    const uint64_t key = hash_name(name->text, name->length, name->stem, &item.name);
    self->filter[key % self->filter_words] |= filter_bits(item.name.half);
    return sw_sorter_add(self->records, key, &item, sizeof item, NULL, 0, err);
}

sw_status sw_taxon_map_add_record(sw_taxon_map *map, const sw_record *record, uint64_t position,
                                  sw_error *err)
{
    map->position = position;
    return sw_visit_names(record->header, record->header_length, add_name, map, err);
}

static sw_status take_row(void *context, sw_line row, uint64_t line, sw_error *err)
{
    (void)line;
    sw_taxon_map *self = context;
    sw_line name;
    SW_TRY(read_map_row(&self->columns, row, &name, &self->taxa, err));
    if (self->taxa.count == 0 || name.size == 0)
        return SW_OK;
    self->name.size = 0;
    SW_TRY(sw_append_untagged(&self->name, (const char *)name.text, name.size, err));
    const char *text = (const char *)self->name.data;
    name_item item;
    const uint64_t key =
        hash_name(text, self->name.size, sw_stem_length(text, self->name.size), &item);
    if (~self->filter[key % self->filter_words] & filter_bits(item.half))
        return SW_OK;
    for (size_t i = 0; i < self->taxa.count; i++) {
        item.taxon = self->taxa.items[i];
        if (item.taxon)
            SW_TRY(sw_sorter_add(self->rows, key, &item, sizeof item, NULL, 0, err));
    }
    return SW_OK;
}

static int compare_rows(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(name_item));
}

static sw_status load_group(sw_taxon_map *self, uint64_t key, const char *path, sw_error *err)
{
    self->group.count = 0;
    while (self->next_row.bytes && self->next_row.key <= key) {
        if (self->next_row.key == key)
            SW_TRY(sw_array_push(&self->group, err, *(const name_item *)self->next_row.bytes));
        if (self->group.count > MOST_TAXA_OF_A_NAME)
            return sw_fail(err, SW_EINPUT, "%s: lists one id over %d times; check the file",
                           sw_input_name(path), MOST_TAXA_OF_A_NAME);
        SW_TRY(sw_sorter_next(self->rows, &self->next_row, err));
    }
    sw_array_sort_unique(&self->group, compare_rows);
    return SW_OK;
}

/* A whole id is better than an accession, and that better than other names. Then the same version
 * is best, a missing one next, and another will do, since NCBI lists only the latest. */
static uint32_t distance(const record_item *record, const name_item *row)
{
    const uint32_t own = record->name.version;
    const uint32_t versions = own == row->version ? 0 : !own || !row->version ? 1 : 2;
    return 3 * (uint32_t)record->role + versions;
}

static sw_status link_record(const sw_taxon_map *self, const record_item *record, sw_sorter *links,
                             sw_error *err)
{
    const name_item *rows = self->group.items;
    for (size_t i = 0; i < self->group.count; i++) {
        const sw_taxon_link link = {record->defline, distance(record, &rows[i]), rows[i].taxon};
        if (rows[i].half == record->name.half)
            SW_TRY(sw_sorter_add(links, record->position, &link, sizeof link, NULL, 0, err));
    }
    return SW_OK;
}

sw_status sw_taxon_map_join(sw_taxon_map *map, const char *path, const sw_observer *observer,
                            sw_sorter *links, sw_error *err)
{
    SW_TRY(sw_read_table(path, observer, take_row, map, err));
    SW_TRY(sw_sorter_next(map->rows, &map->next_row, err));
    sw_sort_item item = {0};
    for (;;) {
        const sw_sort_item before = item;
        SW_TRY(sw_sorter_next(map->records, &item, err));
        if (!item.bytes)
            return SW_OK;
        if (!before.bytes || item.key != before.key)
            SW_TRY(load_group(map, item.key, path, err));
        SW_TRY(link_record(map, item.bytes, links, err));
    }
}

void sw_taxon_map_free(sw_taxon_map *map)
{
    if (!map)
        return;
    sw_sorter_free(map->records);
    sw_sorter_free(map->rows);
    free(map->filter);
    sw_buffer_free(&map->name);
    sw_array_free(&map->taxa);
    sw_array_free(&map->group);
    free(map);
}
