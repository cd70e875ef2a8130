#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/seq/alphabet.h"
#include "format/swdb/stretches.h"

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
        SW_TRY(swdb_read_stretches(db, info->file_offset, size, scratch, &batch.bytes, err));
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
