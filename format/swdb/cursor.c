/* Records by position, through the record table, and by id, through the index. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/swdb/reader.h"

enum { ROWS_AHEAD = 128 };

struct sw_db_cursor {
    _Alignas(SW_FAST_READ_ALIGNMENT) swdb_id_page page;
    swdb_record_row rows[ROWS_AHEAD];
    size_t page_entries; /* 0 while no page is loaded */
    uint64_t first_row, end_row;
    const sw_db *db;
    swdb_block block;
    sw_buffer residues;
};

sw_status swdb_read_rows(const sw_db *db, uint64_t first, size_t count, swdb_record_row *rows,
                         sw_error *err)
{
    SW_TRY(sw_read_at(db->file, rows, count * sizeof *rows,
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

sw_status swdb_read_id_page(const sw_db *db, uint64_t number, swdb_id_page *page, size_t *count,
                            sw_error *err)
{
    *count = 0;
    const uint64_t sequences = db->header.sequences;
    const size_t held = (size_t)SW_MIN(SWDB_IDS_PER_PAGE, sequences - number * SWDB_IDS_PER_PAGE);
    const size_t size = swdb_id_page_size(held);
    SW_TRY(sw_read_at(db->file, page, size, db->sections[SWDB_IDS]->offset + number * sizeof *page,
                      err));
    if (page->checksum != swdb_seal(&db->header, page, size))
        return swdb_damaged(db, err, "page %" PRIu64 " of the id index fails its checksum", number);
    bool valid = page->number == number;
    for (size_t i = 0; i < held; i++)
        valid &= page->entries[i].position < sequences &&
                 (i == 0 || swdb_id_precedes(page->entries[i - 1], page->entries[i]));
    if (!valid)
        return swdb_damaged(db, err, "page %" PRIu64 " of the id index is impossible", number);
    *count = held;
    return SW_OK;
}

sw_status sw_db_cursor_new(const sw_db *db, sw_db_cursor **out, sw_error *err)
{
    *out = aligned_alloc(_Alignof(sw_db_cursor), sizeof **out);
    if (!*out)
        return sw_out_of_memory(err);
    **out = (sw_db_cursor){.db = db};
    return SW_OK;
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
    SW_TRY(swdb_read_rows(db, position, count, self->rows, err));
    self->end_row += count;
    return SW_OK;
}

const swdb_record_row *swdb_cursor_row(const sw_db_cursor *cursor, uint64_t position)
{
    return &cursor->rows[position - cursor->first_row];
}

sw_status sw_db_cursor_read(sw_db_cursor *cursor, uint64_t position, sw_record_parts parts,
                            sw_record *out, sw_error *err)
{
    const sw_db *db = cursor->db;
    *out = (sw_record){0};
    SW_TRY(load_row(cursor, position, err));
    const swdb_record_row *row = swdb_cursor_row(cursor, position);
    if (parts & SW_READ_HEADER)
        SW_TRY(swdb_read_block(db, &cursor->block, row->block_offset, position, out, err));
    if (!(parts & SW_READ_RESIDUES))
        return SW_OK;
    SW_TRY(sw_buffer_reserve(&cursor->residues, row->length, err));
    uint8_t *residues = cursor->residues.data;
    SW_TRY(sw_read_at(db->file, residues, row->length, row->residues_offset, err));
    if (swdb_hash(residues, row->length) != row->residues_checksum ||
        !swdb_are_residues(residues, row->length))
        return swdb_damaged(db, err, "the residues at byte %" PRIu64 " fail their check",
                            row->residues_offset);
    out->residues = residues;
    out->length = row->length;
    return SW_OK;
}

static sw_status load_page(sw_db_cursor *self, uint64_t number, sw_error *err)
{
    if (self->page_entries && self->page.number == number)
        return SW_OK;
    return swdb_read_id_page(self->db, number, &self->page, &self->page_entries, err);
}

/* Narrow the search to the page that holds the first entry not before `wanted`, or to the end of
 * the index. Hashes are spread evenly, so a few guesses nearly always find it; halving takes over
 * where repeated ids spoil that. */
static sw_status find_page(sw_db_cursor *self, swdb_id_entry wanted, uint64_t *number,
                           sw_error *err)
{
    enum { GUESSES = 4 };
    uint64_t low = 0, high = swdb_id_pages(self->db->header.sequences);
    double low_hash = 0, high_hash = (double)UINT64_MAX;
    for (int step = 0; low < high; step++) {
        const bool guessing = step < GUESSES && high_hash > low_hash;
        const double share =
            guessing ? ((double)wanted.hash - low_hash) / (high_hash - low_hash) : 0.5;
        const uint64_t probe = SW_MIN(low + (uint64_t)(share * (double)(high - low)), high - 1);
        SW_TRY(load_page(self, probe, err));
        const swdb_id_entry first = self->page.entries[0];
        const swdb_id_entry last = self->page.entries[self->page_entries - 1];
        if (swdb_id_precedes(last, wanted)) {
            low = probe + 1;
            low_hash = (double)last.hash;
        } else if (swdb_id_precedes(wanted, first)) {
            high = probe;
            high_hash = (double)first.hash;
        } else {
            low = high = probe;
        }
    }
    *number = low;
    return SW_OK;
}

sw_status sw_db_cursor_find(sw_db_cursor *cursor, const char *id, size_t id_length, uint64_t from,
                            uint64_t *position, sw_error *err)
{
    *position = SW_NO_POSITION;
    const swdb_id_entry wanted = {swdb_hash(id, id_length), from};
    uint64_t number;
    SW_TRY(find_page(cursor, wanted, &number, err));
    for (; number < swdb_id_pages(cursor->db->header.sequences); number++) {
        SW_TRY(load_page(cursor, number, err));
        for (size_t i = 0; i < cursor->page_entries; i++) {
            const swdb_id_entry entry = cursor->page.entries[i];
            if (swdb_id_precedes(entry, wanted))
                continue;
            if (entry.hash != wanted.hash)
                return SW_OK;
            sw_record record;
            SW_TRY(sw_db_cursor_read(cursor, entry.position, SW_READ_HEADER, &record, err));
            if (record.id_length == id_length && memcmp(record.header, id, id_length) == 0) {
                *position = entry.position;
                return SW_OK;
            }
        }
    }
    return SW_OK;
}

void sw_db_cursor_free(sw_db_cursor *cursor)
{
    if (!cursor)
        return;
    swdb_block_free(&cursor->block);
    sw_buffer_free(&cursor->residues);
    free(cursor);
}
