/* Records by position, through the record table, and by id, through the index. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/swdb/pairs.h"
#include "format/swdb/stretches.h"
#include "format/taxa/taxonomy.h"

enum { ROWS_AHEAD = 128 };

struct sw_db_cursor {
    swdb_pairs ids, links;
    swdb_record_row rows[ROWS_AHEAD];
    uint64_t first_row, end_row;
    const sw_db *db;
    swdb_block block;
    sw_db_cache *cache;
    sw_buffer residues, taxa;
    uint64_t held; /* the position of the whole sequence in `residues`, if there is one */
};

static sw_status read_rows(sw_db_cache *cache, const sw_db *db, uint64_t first, size_t count,
                           swdb_record_row *rows, sw_error *err)
{
    SW_TRY(swdb_cached_read(cache, db, SWDB_RECORDS, rows, count * sizeof *rows,
                            db->sections[SWDB_RECORDS]->offset + first * sizeof *rows, err));
    for (size_t i = 0; i < count; i++) {
        const swdb_record_row *row = &rows[i];
        if (row->check != swdb_row_check(&db->header, row, first + i))
            return swdb_damaged(db, err, "row %" PRIu64 " of the record table fails its checksum",
                                first + i);
        if (row->length < db->header.min_length || row->length > db->header.max_length ||
            !swdb_lies_in(db->sections[SWDB_BATCHES], row->residues_offset, row->length))
            return swdb_damaged(db, err, "row %" PRIu64 " of the record table is impossible",
                                first + i);
    }
    return SW_OK;
}

sw_status swdb_read_rows(const sw_db *db, uint64_t first, size_t count, swdb_record_row *rows,
                         sw_error *err)
{
    return read_rows(NULL, db, first, count, rows, err);
}

sw_status sw_db_cursor_new(const sw_db *db, sw_db_cursor **out, sw_error *err)
{
    *out = aligned_alloc(_Alignof(sw_db_cursor), sizeof **out);
    if (!*out)
        return sw_out_of_memory(err);
    **out = (sw_db_cursor){.db = db, .held = SW_NO_POSITION};
    swdb_pairs_start(&(*out)->ids, db, SWDB_IDS);
    swdb_pairs_start(&(*out)->links, db, SWDB_TAXA);
    return SW_OK;
}

void sw_db_cursor_use_cache(sw_db_cursor *cursor, sw_db_cache *cache)
{
    cursor->cache = cache;
}

static sw_status load_row(sw_db_cursor *self, uint64_t position, sw_error *err)
{
    const sw_db *db = self->db;
    if (position >= self->first_row && position < self->end_row)
        return SW_OK;
    if (position >= db->header.sequences)
        return sw_fail(err, SW_EINPUT, "%s: has no record at position %" PRIu64, db->name,
                       position);
    const bool in_order = position == self->end_row;
    const size_t count = in_order ? (size_t)SW_MIN(ROWS_AHEAD, db->header.sequences - position) : 1;
    self->first_row = self->end_row = position;
    SW_TRY(read_rows(self->cache, db, position, count, self->rows, err));
    self->end_row += count;
    return SW_OK;
}

sw_status swdb_cursor_row(sw_db_cursor *cursor, uint64_t position, const swdb_record_row **row,
                          sw_error *err)
{
    SW_TRY(load_row(cursor, position, err));
    *row = &cursor->rows[position - cursor->first_row];
    return SW_OK;
}

sw_status sw_db_cursor_read(sw_db_cursor *cursor, uint64_t position, sw_record_parts parts,
                            sw_record *out, sw_error *err)
{
    const sw_db *db = cursor->db;
    *out = (sw_record){0};
    const swdb_record_row *row;
    SW_TRY(swdb_cursor_row(cursor, position, &row, err));
    if (parts & SW_READ_AFRESH)
        SW_TRY(swdb_read_rows(db, position, 1, &(swdb_record_row){0}, err));
    if (parts & SW_READ_HEADER)
        SW_TRY(swdb_cached_block(cursor->cache, db, &cursor->block, row->block_offset, position,
                                 out, err));
    if (!(parts & SW_READ_RESIDUES))
        return SW_OK;
    cursor->held = SW_NO_POSITION;
    SW_TRY(sw_buffer_reserve(&cursor->residues, row->length, err));
    uint8_t *residues = cursor->residues.data;
    SW_TRY(swdb_cached_read(cursor->cache, db, SWDB_BATCHES, residues, row->length,
                            row->residues_offset, err));
    if (swdb_hash(residues, row->length) != row->residues_checksum ||
        !swdb_are_residues(db, residues, row->length))
        return swdb_damaged(db, err, "the residues at byte %" PRIu64 " fail their check",
                            row->residues_offset);
    cursor->held = position;
    out->residues = residues;
    out->length = row->length;
    return SW_OK;
}

sw_status sw_db_cursor_length(sw_db_cursor *cursor, uint64_t position, uint32_t *length,
                              sw_error *err)
{
    const swdb_record_row *row;
    SW_TRY(swdb_cursor_row(cursor, position, &row, err));
    *length = row->length;
    return SW_OK;
}

sw_status sw_db_cursor_read_range(sw_db_cursor *cursor, uint64_t position, uint32_t start,
                                  uint32_t length, sw_record *out, sw_error *err)
{
    const sw_db *db = cursor->db;
    *out = (sw_record){0};
    const swdb_record_row *row;
    SW_TRY(swdb_cursor_row(cursor, position, &row, err));
    if (start >= row->length)
        return sw_fail(err, SW_EUSAGE,
                       "%s: the record at position %" PRIu64 " has only %" PRIu32 " residues",
                       db->name, position, row->length);
    length = SW_MIN(length, row->length - start);
    const uint8_t *residues;
    if (db->summary.nucleotides && row->length > SWDB_STRETCH) {
        const uint64_t offset = row->residues_offset + start;
        cursor->held = SW_NO_POSITION;
        SW_TRY(swdb_read_stretches(db, offset, length, &cursor->residues, &residues, err));
        if (!swdb_are_residues(db, residues, length))
            return swdb_damaged(db, err, "the residues at byte %" PRIu64 " fail their check",
                                offset);
    } else {
        if (cursor->held != position)
            SW_TRY(sw_db_cursor_read(cursor, position, SW_READ_RESIDUES, out, err));
        residues = cursor->residues.data + start;
    }
    *out = (sw_record){.residues = residues, .length = length};
    return SW_OK;
}

static sw_status read_stored_taxa(sw_db_cursor *self, uint64_t position, sw_error *err)
{
    const swdb_pair *link;
    SW_TRY(swdb_pairs_seek(&self->links, (swdb_pair){position, 1}, &link, err));
    while (link && link->key == position) {
        const uint32_t taxon = (uint32_t)link->value;
        SW_TRY(sw_buffer_append(&self->taxa, &taxon, sizeof taxon, err));
        SW_TRY(swdb_pairs_next(&self->links, &link, err));
    }
    return SW_OK;
}

sw_status sw_db_cursor_taxa(sw_db_cursor *cursor, uint64_t position, const uint32_t **taxa,
                            size_t *count, sw_error *err)
{
    cursor->taxa.size = 0;
    if (cursor->db->summary.has_taxa) {
        SW_TRY(read_stored_taxa(cursor, position, err));
    } else {
        sw_record record;
        SW_TRY(sw_db_cursor_read(cursor, position, SW_READ_HEADER, &record, err));
        SW_TRY(sw_taxa_of_header(record.header, record.header_length, &cursor->taxa, err));
    }
    *taxa = (const uint32_t *)cursor->taxa.data;
    *count = cursor->taxa.size / sizeof **taxa;
    return SW_OK;
}

sw_status sw_db_cursor_find(sw_db_cursor *cursor, const char *id, size_t id_length, uint64_t from,
                            uint64_t *position, sw_error *err)
{
    *position = SW_NO_POSITION;
    const uint64_t hash = swdb_hash(id, id_length);
    const swdb_pair *entry;
    SW_TRY(swdb_pairs_seek(&cursor->ids, (swdb_pair){hash, from}, &entry, err));
    while (entry && entry->key == hash) {
        sw_record record;
        SW_TRY(sw_db_cursor_read(cursor, entry->value, SW_READ_HEADER, &record, err));
        if (swdb_id_length(record.header, record.header_length) == id_length &&
            memcmp(record.header, id, id_length) == 0) {
            *position = entry->value;
            return SW_OK;
        }
        SW_TRY(swdb_pairs_next(&cursor->ids, &entry, err));
    }
    return SW_OK;
}

void sw_db_cursor_free(sw_db_cursor *cursor)
{
    if (!cursor)
        return;
    swdb_block_free(&cursor->block);
    sw_buffer_free(&cursor->residues);
    sw_buffer_free(&cursor->taxa);
    free(cursor);
}
