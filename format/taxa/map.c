/* Both sides are sorted by the hash of a name without its version. A Bloom filter of the records'
 * names keeps most lines of a large map out of the sort. */
#include "format/taxa/map.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "format/seq/accession.h"
#include "format/taxa/map_rows.h"
#include "format/taxa/table.h"
#include "format/taxa/taxonomy.h"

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
    sw_map_columns columns;
    sw_buffer name, taxa;  /* of the row being read */
    sw_buffer group;       /* name_item: the rows with one key */
    sw_sort_item next_row; /* the first after those */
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

static uint64_t describe(const char *text, size_t length, size_t stem, name_item *item)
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
    const uint64_t key = describe(name->text, name->length, name->stem, &item.name);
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
    SW_TRY(sw_read_map_row(&self->columns, row, &name, &self->taxa, err));
    if (self->taxa.size == 0 || name.size == 0)
        return SW_OK;
    self->name.size = 0;
    SW_TRY(sw_append_untagged(&self->name, (const char *)name.text, name.size, err));
    const char *text = (const char *)self->name.data;
    name_item item;
    const uint64_t key =
        describe(text, self->name.size, sw_stem_length(text, self->name.size), &item);
    if (~self->filter[key % self->filter_words] & filter_bits(item.half))
        return SW_OK;
    for (size_t at = 0; at < self->taxa.size; at += sizeof item.taxon) {
        memcpy(&item.taxon, self->taxa.data + at, sizeof item.taxon);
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
    const size_t most = MOST_TAXA_OF_A_NAME * sizeof(name_item);
    self->group.size = 0;
    while (self->next_row.bytes && self->next_row.key <= key) {
        if (self->next_row.key == key)
            SW_TRY(sw_buffer_append(&self->group, self->next_row.bytes, sizeof(name_item), err));
        if (self->group.size > most)
            return sw_fail(err, SW_EINPUT, "%s: lists one id over %d times; check the file",
                           sw_input_name(path), MOST_TAXA_OF_A_NAME);
        SW_TRY(sw_sorter_next(self->rows, &self->next_row, err));
    }
    sw_buffer_sort_unique(&self->group, sizeof(name_item), compare_rows);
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
    const name_item *rows = (const name_item *)self->group.data;
    for (size_t i = 0; i < self->group.size / sizeof *rows; i++) {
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
    sw_buffer_free(&map->taxa);
    sw_buffer_free(&map->group);
    free(map);
}
