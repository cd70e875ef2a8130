/* Reads and checks batches, whole or in ranges. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "format/seq/alphabet.h"
#include "format/swdb/reader.h"

typedef uint8_t code_vector __attribute__((vector_size(16)));

static bool are_bases(const uint8_t *codes, size_t count)
{
    static const char letters[] = "ACGTNRYSWKMBDHV";
    code_vector wrong = {0};
    for (size_t at = 0; at < count; at += sizeof wrong) {
        code_vector some = {0}, known = {0};
        if (count - at >= sizeof some)
            memcpy(&some, codes + at, sizeof some);
        else
            memcpy(&some, codes + at, count - at);
#pragma GCC unroll 16
        for (size_t i = 0; i < sizeof letters - 1; i++)
            known |= (code_vector)(some == (uint8_t)(letters[i] - 'A'));
        wrong |= ~known;
    }
    uint64_t halves[2];
    memcpy(halves, &wrong, sizeof halves);
    return !(halves[0] | halves[1]);
}

bool swdb_are_residues(const sw_db *db, const uint8_t *codes, size_t count)
{
    if (db->summary.nucleotides)
        return are_bases(codes, count);
    /* A fixed inner loop is what compilers turn into vector maxima at -O2. */
    enum { LANES = 64 };
    uint8_t highest[LANES] = {0};
    size_t at = 0;
    for (; count - at >= LANES; at += LANES)
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++)
            highest[lane] = SW_MAX(highest[lane], codes[at + lane]);
    uint8_t top = 0;
    for (; at < count; at++)
        top = SW_MAX(top, codes[at]);
    for (size_t lane = 0; lane < LANES; lane++)
        top = SW_MAX(top, highest[lane]);
    return top < SW_ALPHABET_SIZE;
}

static bool tables_agree(const sw_batch *batch, const sw_batch_info *info, uint64_t sequences)
{
    const uint32_t *lengths = batch->lengths;
    const uint64_t *positions = batch->positions;
    uint64_t offset = (uint64_t)batch->count * SWDB_TABLE_BYTES;
    bool valid = lengths[0] == info->longest && lengths[batch->count - 1] == info->shortest;
    for (uint32_t i = 0; i < batch->count; i++) {
        valid &= batch->offsets[i] == offset && positions[i] < sequences;
        valid &= i == 0 || lengths[i] < lengths[i - 1] ||
                 (lengths[i] == lengths[i - 1] && positions[i] > positions[i - 1]);
        offset += lengths[i];
    }
    return valid && offset == info->size;
}

size_t swdb_batch_at(const sw_db *db, uint64_t offset)
{
    size_t first = 0;
    for (size_t left = db->summary.batch_count; left > 1; left -= left / 2)
        if (db->summary.batches[first + left / 2].file_offset <= offset)
            first += left / 2;
    return first;
}

static sw_batch batch_in(const void *space, uint32_t count)
{
    const uint64_t *positions = space;
    const uint32_t *lengths = (const uint32_t *)(positions + count);
    return (sw_batch){space, count, positions, lengths, lengths + count};
}

sw_status sw_db_read_batch(const sw_db *db, size_t index, void *space, sw_batch *out, sw_error *err)
{
    const sw_batch_info *info = &db->summary.batches[index];
    SW_TRY(sw_read_at(db->file, space, info->size, info->file_offset, err));
    *out = batch_in(space, info->count);
    const char *fault;
    if (swdb_hash(space, info->size) != info->checksum)
        fault = "fails its checksum";
    else if (!tables_agree(out, info, db->header.sequences))
        fault = "has impossible tables";
    else if (!swdb_are_residues(db, out->bytes + out->offsets[0], info->residues))
        fault = "holds an unknown residue code";
    else
        return SW_OK;
    return swdb_damaged(db, err, "batch %zu, at byte %" PRIu64 ", %s", index, info->file_offset,
                        fault);
}

static sw_status copy_tables(const sw_db *db, size_t index, sw_buffer *scratch, void *space,
                             sw_error *err)
{
    const sw_batch_info *info = &db->summary.batches[index];
    const size_t size = (size_t)info->count * SWDB_TABLE_BYTES;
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
    *out = batch_in(space, info->count);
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
    void *space = malloc((size_t)batches[index].count * SWDB_TABLE_BYTES);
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

enum { ENTRIES_AT_ONCE = 256, PIECE_SIZE = 16 * SWDB_RANGE_SIZE };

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
        count += ranges_in(db->summary.batches[i].size);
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
    if (from + size > info->size)
        return swdb_damaged(db, err, "the residues at byte %" PRIu64 " lie in no batch", offset);
    const uint64_t start = from / SWDB_RANGE_SIZE * SWDB_RANGE_SIZE;
    const size_t whole =
        (size_t)(SW_MIN(swdb_align(from + size, SWDB_RANGE_SIZE), info->size) - start);
    SW_TRY(sw_buffer_reserve(space, whole, err));
    SW_TRY(sw_read_at(db->file, space->data, whole, info->file_offset + start, err));
    *bytes = space->data + (from - start);
    return check_ranges(db, index, start, space->data, whole, err);
}

sw_status swdb_verify_ranges(const sw_db *db, size_t index, const uint8_t *batch, sw_error *err)
{
    return db->summary.nucleotides
               ? check_ranges(db, index, 0, batch, db->summary.batches[index].size, err)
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
        SW_TRY(swdb_read_ranges(db, info->file_offset + at, size, space, &bytes, err));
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
