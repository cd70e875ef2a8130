/* Reads and checks batches, whole or in ranges. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/swdb/reader.h"

bool swdb_is_run(const sw_batch_info *info, sw_base_run run, uint64_t *end)
{
    const uint8_t code = run.code;
    const bool follows = run.start >= *end && run.length > 0;
    *end = (uint64_t)run.start + run.length;
    return follows && *end <= info->size - swdb_tables_size(info) && sw_are_bases(&code, 1);
}

static bool tables_agree(const sw_batch *batch, const sw_batch_info *info, uint64_t sequences)
{
    const uint32_t *lengths = batch->lengths;
    const uint64_t *positions = batch->positions;
    uint64_t offset = swdb_tables_size(info);
    bool valid = lengths[0] == info->longest && lengths[batch->count - 1] == info->shortest;
    for (uint32_t i = 0; i < batch->count; i++) {
        valid &= batch->offsets[i] == offset && positions[i] < sequences;
        valid &= i == 0 || lengths[i] < lengths[i - 1] ||
                 (lengths[i] == lengths[i - 1] && positions[i] > positions[i - 1]);
        offset += sw_packed_size(lengths[i], info->width);
    }
    return valid && offset == swdb_runs_offset(info);
}

size_t swdb_batch_at(const sw_db *db, uint64_t offset)
{
    size_t first = 0;
    for (size_t left = db->summary.batch_count; left > 1; left -= left / 2)
        if (db->summary.batches[first + left / 2].file_offset <= offset)
            first += left / 2;
    return first;
}

static sw_batch batch_in(const void *space, const sw_batch_info *info)
{
    const uint32_t count = info->count;
    const uint64_t *positions = space;
    const uint32_t *lengths = (const uint32_t *)(positions + count);
    return (sw_batch){space, count, positions, lengths, lengths + count, info->width};
}

/* The tables keep the room of the rows that they had at first. */
static uint32_t residues_start(const sw_batch *batch)
{
    return (uint32_t)((const uint8_t *)batch->lengths - batch->bytes) * 2;
}

void sw_batch_unpack(sw_batch *batch)
{
    if (batch->width != SW_BYTE_WIDTH && batch->count > 0) {
        const uint32_t start = residues_start(batch), last = batch->count - 1;
        uint32_t *offsets = (uint32_t *)batch->offsets;
        const size_t end = offsets[last] + sw_packed_size(batch->lengths[last], batch->width);
        sw_unpack((uint8_t *)batch->bytes + start, end - start, batch->width);
        for (uint32_t i = 0; i <= last; i++)
            offsets[i] = start + (offsets[i] - start) / batch->width * SW_GROUP;
    }
    batch->width = SW_BYTE_WIDTH;
}

/* Unpack a batch of nucleotides, and say whether all its codes and runs are valid. */
static sw_status unpack_bases(const sw_batch_info *info, sw_batch *batch, bool *valid,
                              sw_error *err)
{
    sw_buffer copy = {0}; /* unpacking overwrites the runs */
    SW_TRY(sw_buffer_append(&copy, batch->bytes + swdb_runs_offset(info),
                            info->runs * sizeof(sw_base_run), err));
    sw_batch_unpack(batch);
    uint8_t *codes = (uint8_t *)batch->bytes + swdb_tables_size(info);
    const size_t count = info->size - swdb_tables_size(info);
    *valid = info->width == SW_BASE_WIDTH || sw_are_bases(codes, count);
    const sw_base_run *runs = (const sw_base_run *)copy.data;
    for (uint64_t i = 0, end = 0; i < info->runs && (*valid = swdb_is_run(info, runs[i], &end));
         i++)
        sw_apply_run(runs[i], 0, codes, count);
    sw_buffer_free(&copy);
    return SW_OK;
}

static sw_status bad_batch(const sw_db *db, size_t index, const char *fault, sw_error *err)
{
    return swdb_damaged(db, err, "batch %zu, at byte %" PRIu64 ", %s", index,
                        db->summary.batches[index].file_offset, fault);
}

sw_status swdb_read_stored_batch(const sw_db *db, size_t index, void *space, sw_error *err)
{
    const sw_batch_info *info = &db->summary.batches[index];
    SW_TRY(sw_read_at(db->file, space, info->stored_size, info->file_offset, err));
    return swdb_hash(space, info->stored_size) == info->checksum
               ? SW_OK
               : bad_batch(db, index, "fails its checksum", err);
}

sw_status swdb_take_batch(const sw_db *db, size_t index, void *space, sw_batch *out, sw_error *err)
{
    const sw_batch_info *info = &db->summary.batches[index];
    *out = batch_in(space, info);
    if (!tables_agree(out, info, db->header.sequences))
        return bad_batch(db, index, "has impossible tables", err);
    bool valid;
    if (db->summary.nucleotides)
        SW_TRY(unpack_bases(info, out, &valid, err));
    else
        valid = sw_are_letters(out->bytes + out->offsets[0], info->stored_size - out->offsets[0],
                               info->width);
    return valid ? SW_OK : bad_batch(db, index, "holds an unknown residue code", err);
}

sw_status sw_db_read_batch(const sw_db *db, size_t index, void *space, sw_batch *out, sw_error *err)
{
    SW_TRY(swdb_read_stored_batch(db, index, space, err));
    return swdb_take_batch(db, index, space, out, err);
}

static sw_status copy_tables(const sw_db *db, size_t index, sw_buffer *scratch, void *space,
                             sw_error *err)
{
    const sw_batch_info *info = &db->summary.batches[index];
    const size_t size = swdb_tables_size(info);
    sw_batch batch;
    if (db->summary.nucleotides) {
        SW_TRY(swdb_read_ranges(db, info->file_offset, size, scratch, &batch.bytes, err));
    } else {
        SW_TRY(sw_buffer_reserve(scratch, info->size, err));
        SW_TRY(sw_db_read_batch(db, index, scratch->data, &batch, err));
    }
    memcpy(space, batch.bytes, size);
    return SW_OK;
}

sw_status sw_db_read_batch_tables(const sw_db *db, size_t index, void *space, sw_batch *out,
                                  sw_error *err)
{
    const sw_batch_info *info = &db->summary.batches[index];
    sw_buffer scratch = {0};
    const sw_status status = copy_tables(db, index, &scratch, space, err);
    sw_buffer_free(&scratch);
    SW_TRY(status);
    *out = batch_in(space, info);
    if (!tables_agree(out, info, db->header.sequences))
        return swdb_damaged(db, err, "batch %zu has impossible tables", index);
    return SW_OK;
}

sw_status sw_db_count_at_least(const sw_db *db, uint32_t length, uint64_t *count, sw_error *err)
{
    const sw_batch_info *batches = db->summary.batches;
    size_t index = 0;
    for (*count = 0; index < db->summary.batch_count && batches[index].shortest >= length; index++)
        *count += batches[index].count;
    if (index == db->summary.batch_count || batches[index].longest < length)
        return SW_OK;
    void *space = malloc(swdb_tables_size(&batches[index]));
    if (!space)
        return sw_out_of_memory(err);
    sw_batch batch;
    const sw_status status = sw_db_read_batch_tables(db, index, space, &batch, err);
    for (uint32_t i = 0; status == SW_OK && i < batch.count; i++)
        *count += batch.lengths[i] >= length;
    free(space);
    return status;
}

/* Ranges of a nucleotide batch. */

enum { ENTRIES_AT_ONCE = 256 };

static uint64_t ranges_in(uint64_t size)
{
    return (size + SWDB_RANGE_SIZE - 1) / SWDB_RANGE_SIZE;
}

static uint64_t entry_of(const swdb_header *header, uint64_t number, const uint8_t *bytes,
                         size_t left)
{
    return swdb_hash(bytes, SW_MIN(left, SWDB_RANGE_SIZE)) ^ (header->content_hash.low + number);
}

sw_status swdb_add_range_checksums(const swdb_header *header, const uint8_t *batch, size_t size,
                                   swdb_words *entries, sw_error *err)
{
    for (size_t at = 0; at < size; at += SWDB_RANGE_SIZE) {
        const uint64_t entry = entry_of(header, entries->count, batch + at, size - at);
        SW_TRY(sw_array_push(entries, err, entry));
    }
    return SW_OK;
}

sw_status swdb_open_ranges(sw_db *db, sw_error *err)
{
    const swdb_section *section = db->sections[SWDB_RANGE_CHECKSUMS];
    if ((section != NULL) != db->summary.nucleotides)
        return swdb_damaged(db, err, "the section 'stretches' is %s",
                            section ? "stray" : "missing");
    if (!section)
        return SW_OK;
    uint64_t count = 0;
    for (size_t i = 0; i < db->summary.batch_count; i++) {
        SW_TRY(sw_array_push(&db->first_ranges, err, count));
        count += ranges_in(db->summary.batches[i].stored_size);
    }
    if (section->size != count * sizeof count)
        return swdb_damaged(db, err, "the section 'stretches' does not fit the batches");
    return SW_OK;
}

/* `bytes` start a range, `start` bytes into the batch, and end one. */
static sw_status check_ranges(const sw_db *db, size_t index, uint64_t start, const uint8_t *bytes,
                              size_t size, sw_error *err)
{
    const uint64_t first = db->first_ranges.items[index] + start / SWDB_RANGE_SIZE;
    const uint64_t count = ranges_in(size);
    uint64_t entries[ENTRIES_AT_ONCE];
    for (uint64_t i = 0; i < count; i++) {
        if (i % ENTRIES_AT_ONCE == 0)
            SW_TRY(sw_read_at(
                db->file, entries, SW_MIN(count - i, ENTRIES_AT_ONCE) * sizeof *entries,
                db->sections[SWDB_RANGE_CHECKSUMS]->offset + (first + i) * sizeof *entries, err));
        const size_t at = (size_t)i * SWDB_RANGE_SIZE;
        if (entries[i % ENTRIES_AT_ONCE] != entry_of(&db->header, first + i, bytes + at, size - at))
            return swdb_damaged(db, err,
                                "the stretch of batch %zu at byte %" PRIu64 " fails its checksum",
                                index, db->summary.batches[index].file_offset + start + at);
    }
    return SW_OK;
}

sw_status swdb_read_ranges(const sw_db *db, uint64_t offset, size_t size, sw_buffer *space,
                           const uint8_t **bytes, sw_error *err)
{
    const size_t index = swdb_batch_at(db, offset);
    const sw_batch_info *info = &db->summary.batches[index];
    const uint64_t from = offset - info->file_offset;
    if (from + size > info->stored_size)
        return swdb_damaged(db, err, "the residues at byte %" PRIu64 " lie in no batch", offset);
    const uint64_t start = from / SWDB_RANGE_SIZE * SWDB_RANGE_SIZE;
    const size_t whole =
        (size_t)(SW_MIN(swdb_align(from + size, SWDB_RANGE_SIZE), info->stored_size) - start);
    SW_TRY(sw_buffer_reserve(space, whole, err));
    SW_TRY(sw_read_at(db->file, space->data, whole, info->file_offset + start, err));
    *bytes = space->data + (from - start);
    return check_ranges(db, index, start, space->data, whole, err);
}

sw_status swdb_verify_ranges(const sw_db *db, size_t index, const uint8_t *batch, sw_error *err)
{
    return db->summary.nucleotides
               ? check_ranges(db, index, 0, batch, db->summary.batches[index].stored_size, err)
               : SW_OK;
}
