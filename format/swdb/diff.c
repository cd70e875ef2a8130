/* Compares two databases. Each is read once, in order. A sort by id brings the fingerprints of an
 * id's records together, and a second sort puts the ids that differ back into input order. */
#include <string.h>
#include <xxhash.h>

#include "format/base/sorter.h"
#include "format/swdb/reader.h"

enum { NEWER, OLDER, SIDES };
enum { RECORDS_MEMORY = 64 << 20, CHANGES_MEMORY = 16 << 20 };

/* Keyed by one half of the id's hash. */
typedef struct {
    uint64_t other_half;
    uint64_t place; /* the side times SW_MAX_RECORDS, plus the position */
    uint64_t fingerprint;
} record_item;

typedef struct {
    uint64_t other_half;
    uint64_t place; /* of its first record */
    bool present[SIDES];
    uint64_t fingerprints[SIDES]; /* of all its records, in order */
} id_tally;

typedef struct {
    const sw_db *dbs[SIDES];
    sw_db_cursor *cursors[SIDES];
    sw_sorter *records, *changes;
    SW_ARRAY(id_tally) tallies; /* of the ids that share a key: nearly always one */
    bool with_taxa;
    sw_diff_visitor visit;
    void *context;
} comparison;

static sw_status add_record(comparison *self, uint64_t side, uint64_t position, sw_error *err)
{
    sw_record record;
    SW_TRY(sw_db_cursor_read(self->cursors[side], position, SW_READ_HEADER, &record, err));
    const XXH128_hash_t id = XXH3_128bits(record.header, record.id_length);
    const swdb_record_row *row;
    SW_TRY(swdb_cursor_row(self->cursors[side], position, &row, err));
    const uint64_t residues = row->residues_checksum;
    record_item item = {id.high64, side * SW_MAX_RECORDS + position,
                        XXH3_64bits_withSeed(record.header, record.header_length, residues)};
    const uint32_t *taxa = NULL;
    size_t count = 0;
    if (self->with_taxa)
        SW_TRY(sw_db_cursor_taxa(self->cursors[side], position, &taxa, &count, err));
    if (count > 0)
        item.fingerprint = XXH3_64bits_withSeed(taxa, count * sizeof *taxa, item.fingerprint);
    return sw_sorter_add(self->records, id.low64, &item, sizeof item, NULL, 0, err);
}

static sw_status tally(comparison *self, const record_item *item, sw_error *err)
{
    size_t at = 0;
    while (at < self->tallies.count && self->tallies.items[at].other_half != item->other_half)
        at++;
    const id_tally fresh = {.other_half = item->other_half, .place = item->place};
    if (at == self->tallies.count)
        SW_TRY(sw_array_push(&self->tallies, err, fresh));
    id_tally *id = &self->tallies.items[at];
    const uint64_t side = item->place / SW_MAX_RECORDS;
    id->present[side] = true;
    id->fingerprints[side] =
        swdb_hash((uint64_t[]){id->fingerprints[side], item->fingerprint}, 2 * sizeof(uint64_t));
    return SW_OK;
}

static sw_status flush_tallies(comparison *self, sw_error *err)
{
    for (size_t at = 0; at < self->tallies.count; at++) {
        const id_tally *id = &self->tallies.items[at];
        const sw_id_change change = !id->present[OLDER]   ? SW_ID_ADDED
                                    : !id->present[NEWER] ? SW_ID_REMOVED
                                                          : SW_ID_CHANGED;
        if (id->fingerprints[NEWER] != id->fingerprints[OLDER])
            SW_TRY(sw_sorter_add(self->changes, id->place, &change, sizeof change, NULL, 0, err));
    }
    self->tallies.count = 0;
    return SW_OK;
}

static sw_status find_changes(comparison *self, sw_error *err)
{
    for (uint64_t key = 0;;) {
        sw_sort_item item;
        SW_TRY(sw_sorter_next(self->records, &item, err));
        if (!item.bytes || item.key != key)
            SW_TRY(flush_tallies(self, err));
        if (!item.bytes)
            return SW_OK;
        key = item.key;
        SW_TRY(tally(self, item.bytes, err));
    }
}

static sw_status visit_changes(comparison *self, sw_error *err)
{
    for (;;) {
        sw_sort_item item;
        SW_TRY(sw_sorter_next(self->changes, &item, err));
        if (!item.bytes)
            return SW_OK;
        sw_record record;
        SW_TRY(sw_db_cursor_read(self->cursors[item.key / SW_MAX_RECORDS],
                                 item.key % SW_MAX_RECORDS, SW_READ_HEADER, &record, err));
        SW_TRY(self->visit(self->context, *(const sw_id_change *)item.bytes, record.header,
                           record.id_length, err));
    }
}

static sw_status compare_records(comparison *self, sw_error *err)
{
    SW_TRY(sw_sorter_new(RECORDS_MEMORY, sw_temporary_directory(), &self->records, err));
    SW_TRY(sw_sorter_new(CHANGES_MEMORY, sw_temporary_directory(), &self->changes, err));
    for (uint64_t side = 0; side < SIDES; side++) {
        SW_TRY(sw_db_cursor_new(self->dbs[side], &self->cursors[side], err));
        for (uint64_t position = 0; position < self->dbs[side]->header.sequences; position++)
            SW_TRY(add_record(self, side, position, err));
    }
    SW_TRY(find_changes(self, err));
    return visit_changes(self, err);
}

static const swdb_section *section_of_same_name(const swdb_header *header,
                                                const swdb_section *section)
{
    for (uint32_t i = 0; i < header->section_count; i++)
        if (strcmp(header->sections[i].name, section->name) == 0)
            return &header->sections[i];
    return NULL;
}

static sw_status compare_sections(const comparison *self, int side, sw_error *err)
{
    const swdb_header *header = &self->dbs[side]->header;
    for (uint32_t i = 0; i < header->section_count; i++) {
        const swdb_section *own = &header->sections[i];
        const swdb_section *other = section_of_same_name(&self->dbs[!side]->header, own);
        /* Where both have taxa, the ids have told what differs. */
        const bool differs = !other || (side == NEWER && other->checksum != own->checksum &&
                                        swdb_kind_of(own) != SWDB_TAXA);
        if (differs && swdb_is_extra(own))
            SW_TRY(
                self->visit(self->context, SW_SECTION_CHANGED, own->name, strlen(own->name), err));
    }
    return SW_OK;
}

sw_status sw_db_diff(const sw_db *older, const sw_db *newer, sw_diff_visitor visit, void *context,
                     sw_error *err)
{
    if (older->header.alphabet != newer->header.alphabet)
        return sw_fail(err, SW_EINPUT,
                       "%s: is a %s database, and %s a %s one; compare two of a kind", older->name,
                       older->summary.alphabet, newer->name, newer->summary.alphabet);
    comparison self = {.dbs = {newer, older}, .visit = visit, .context = context};
    self.with_taxa = older->summary.has_taxa || newer->summary.has_taxa;
    const bool same =
        older->summary.extras_hash == newer->summary.extras_hash &&
        memcmp(&older->header.content_hash, &newer->header.content_hash, sizeof(swdb_sum)) == 0;
    sw_status status = same ? SW_OK : compare_records(&self, err);
    for (int side = 0; side < SIDES; side++) {
        if (status == SW_OK)
            status = compare_sections(&self, side, err);
        sw_db_cursor_free(self.cursors[side]);
    }
    sw_sorter_free(self.records);
    sw_sorter_free(self.changes);
    sw_array_free(&self.tallies);
    return status;
}
