#include "format/swdb/stretches.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum { ENTRIES_AT_ONCE = 256, PIECE_SIZE = 16 * SWDB_STRETCH };

static uint64_t stretches_in(uint64_t size)
{
    return (size + SWDB_STRETCH - 1) / SWDB_STRETCH;
}

static uint64_t entry_of(const swdb_header *header, uint64_t number, const uint8_t *bytes,
                         size_t left)
{
    return swdb_hash(bytes, SW_MIN(left, SWDB_STRETCH)) ^ (header->content_hash.low + number);
}

sw_status swdb_add_stretches(const swdb_header *header, const uint8_t *batch, size_t size,
                             sw_buffer *entries, sw_error *err)
{
    for (size_t at = 0; at < size; at += SWDB_STRETCH) {
        const uint64_t entry =
            entry_of(header, entries->size / sizeof entry, batch + at, size - at);
        SW_TRY(sw_buffer_append(entries, &entry, sizeof entry, err));
    }
    return SW_OK;
}

sw_status swdb_open_stretches(sw_db *db, sw_error *err)
{
    const swdb_section *section = db->sections[SWDB_STRETCHES];
    if ((section != NULL) != db->summary.nucleotides)
        return swdb_damaged(db, err, "the section 'stretches' is %s",
                            section ? "stray" : "missing");
    if (!section)
        return SW_OK;
    uint64_t count = 0;
    for (size_t i = 0; i < db->summary.batch_count; i++) {
        SW_TRY(sw_buffer_append(&db->first_stretches, &count, sizeof count, err));
        count += stretches_in(db->summary.batches[i].size);
    }
    if (section->size != count * sizeof count)
        return swdb_damaged(db, err, "the section 'stretches' does not fit the batches");
    return SW_OK;
}

/* `bytes` start a stretch, `start` bytes into the batch, and end one. */
static sw_status check(const sw_db *db, size_t index, uint64_t start, const uint8_t *bytes,
                       size_t size, sw_error *err)
{
    const uint64_t first =
        ((const uint64_t *)db->first_stretches.data)[index] + start / SWDB_STRETCH;
    const uint64_t count = stretches_in(size);
    uint64_t entries[ENTRIES_AT_ONCE];
    for (uint64_t i = 0; i < count; i++) {
        if (i % ENTRIES_AT_ONCE == 0)
            SW_TRY(sw_read_at(
                db->file, entries, SW_MIN(count - i, ENTRIES_AT_ONCE) * sizeof *entries,
                db->sections[SWDB_STRETCHES]->offset + (first + i) * sizeof *entries, err));
        const size_t at = (size_t)i * SWDB_STRETCH;
        if (entries[i % ENTRIES_AT_ONCE] != entry_of(&db->header, first + i, bytes + at, size - at))
            return swdb_damaged(db, err,
                                "the stretch of batch %zu at byte %" PRIu64 " fails its checksum",
                                index, db->summary.batches[index].file_offset + start + at);
    }
    return SW_OK;
}

sw_status swdb_read_stretches(const sw_db *db, uint64_t offset, size_t size, sw_buffer *space,
                              const uint8_t **bytes, sw_error *err)
{
    const size_t index = swdb_batch_at(db, offset);
    const sw_batch_info *info = &db->summary.batches[index];
    const uint64_t from = offset - info->file_offset;
    if (from + size > info->size)
        return swdb_damaged(db, err, "the residues at byte %" PRIu64 " lie in no batch", offset);
    const uint64_t start = from / SWDB_STRETCH * SWDB_STRETCH;
    const size_t whole =
        (size_t)(SW_MIN(swdb_align(from + size, SWDB_STRETCH), info->size) - start);
    SW_TRY(sw_buffer_reserve(space, whole, err));
    SW_TRY(sw_read_at(db->file, space->data, whole, info->file_offset + start, err));
    *bytes = space->data + (from - start);
    return check(db, index, start, space->data, whole, err);
}

sw_status swdb_verify_stretches(const sw_db *db, size_t index, const uint8_t *batch, sw_error *err)
{
    return db->summary.nucleotides
               ? check(db, index, 0, batch, db->summary.batches[index].size, err)
               : SW_OK;
}

static sw_status hash_pieces(const sw_db *db, size_t index, sw_buffer *space, XXH3_state_t *batch,
                             XXH3_state_t *residues, sw_error *err)
{
    const sw_batch_info *info = &db->summary.batches[index];
    XXH3_64bits_reset(batch);
    XXH3_64bits_reset(residues);
    for (size_t at = 0; at < info->size; at += PIECE_SIZE) {
        const size_t size = SW_MIN(info->size - at, PIECE_SIZE), tables = at ? 0 : SWDB_TABLE_BYTES;
        const uint8_t *bytes;
        SW_TRY(swdb_read_stretches(db, info->file_offset + at, size, space, &bytes, err));
        if (!swdb_are_residues(db, bytes + tables, size - tables))
            return swdb_damaged(db, err, "batch %zu holds an unknown residue code", index);
        XXH3_64bits_update(batch, bytes, size);
        XXH3_64bits_update(residues, bytes + tables, size - tables);
    }
    if (XXH3_64bits_digest(batch) != info->checksum)
        return swdb_damaged(db, err, "batch %zu fails its checksum", index);
    return SW_OK;
}

sw_status swdb_verify_in_pieces(const sw_db *db, size_t index, sw_buffer *space,
                                uint64_t *residues_checksum, sw_error *err)
{
    XXH3_state_t *batch = XXH3_createState(), *residues = XXH3_createState();
    const sw_status status = batch && residues ? hash_pieces(db, index, space, batch, residues, err)
                                               : sw_out_of_memory(err);
    if (status == SW_OK)
        *residues_checksum = XXH3_64bits_digest(residues);
    XXH3_freeState(batch);
    XXH3_freeState(residues);
    return status;
}
