/* Reads the residues of one record, or some of them, without the rest of their batch. */
#include <inttypes.h>
#include <string.h>

#include "format/swdb/reader.h"

enum { RUNS_AT_ONCE = 1024 };

typedef struct {
    const sw_db *db;
    const sw_batch_info *batch;
    swdb_residues *room;
    bool by_ranges;  /* check each read; otherwise the record's checksum checks the result */
    uint64_t offset; /* of the record's residues, in the file */
} reading;

static sw_status fail_check(const reading *self, sw_error *err)
{
    return swdb_damaged(self->db, err, "the residues at byte %" PRIu64 " fail their check",
                        self->offset);
}

/* `at` counts from the start of the batch. */
static sw_status copy_stored(const reading *self, uint64_t at, size_t size, void *to, sw_error *err)
{
    const uint64_t offset = self->batch->file_offset + at;
    if (!self->by_ranges)
        return swdb_cached_read(self->room->cache, self->db, SWDB_BATCHES, to, size, offset, err);
    const uint8_t *bytes;
    SW_TRY(swdb_read_ranges(self->db, offset, size, &self->room->stored, &bytes, err));
    memcpy(to, bytes, size);
    return SW_OK;
}

static sw_status copy_runs(const reading *self, size_t first, size_t count, sw_base_run *to,
                           sw_error *err)
{
    return copy_stored(self, swdb_runs_offset(self->batch) + first * sizeof *to, count * sizeof *to,
                       to, err);
}

/* To `count` codes, which start at residue `first` of the batch. */
static sw_status apply_runs(const reading *self, uint64_t first, uint8_t *codes, size_t count,
                            sw_error *err)
{
    sw_base_run runs[RUNS_AT_ONCE];
    size_t next = 0; /* no run before it reaches `first` */
    for (size_t left = self->batch->runs; left > RUNS_AT_ONCE; left -= left / 2) {
        SW_TRY(copy_runs(self, next + left / 2, 1, runs, err));
        next += runs->start <= first ? left / 2 : 0;
    }
    for (uint64_t end = 0; next < self->batch->runs && end < first + count; next += RUNS_AT_ONCE) {
        const size_t some = SW_MIN(self->batch->runs - next, RUNS_AT_ONCE);
        SW_TRY(copy_runs(self, next, some, runs, err));
        for (size_t i = 0; i < some && end < first + count; i++) {
            if ((uint64_t)runs[i].start + runs[i].length <= first)
                continue;
            if (!swdb_is_run(self->batch, runs[i], &end))
                return fail_check(self, err);
            sw_apply_run(runs[i], first, codes, count);
        }
    }
    return SW_OK;
}

/* Put the residues from `start`, which begins a group, to `end` at the start of the room's codes.
 */
static sw_status read_groups(reading self, const swdb_record_row *row, uint32_t start, uint32_t end,
                             sw_error *err)
{
    self.offset = row->residues_offset;
    self.batch = &self.db->summary.batches[swdb_batch_at(self.db, self.offset)];
    const uint32_t width = self.batch->width;
    const size_t tables = swdb_tables_size(self.batch);
    const swdb_section residues = {.offset = self.batch->file_offset + tables,
                                   .size = swdb_runs_offset(self.batch) - tables};
    if (!swdb_lies_in(&residues, self.offset, sw_packed_size(row->length, width)))
        return fail_check(&self, err);
    const size_t at = self.offset - residues.offset + sw_packed_size(start, width);
    const size_t size = sw_packed_size(end - start, width), count = sw_unpacked_size(size, width);
    SW_TRY(sw_buffer_reserve(&self.room->codes, count, err));
    uint8_t *codes = self.room->codes.data;
    SW_TRY(copy_stored(&self, tables + at, size, codes, err));
    if (!self.db->summary.nucleotides && !sw_are_letters(codes, size, width))
        return fail_check(&self, err);
    sw_unpack(codes, size, width);
    if (self.db->summary.nucleotides && width != SW_BASE_WIDTH && !sw_are_bases(codes, count))
        return fail_check(&self, err);
    SW_TRY(apply_runs(&self, sw_unpacked_size(at, width), codes, count, err));
    if (!self.by_ranges && swdb_hash(codes, row->length) != row->residues_checksum)
        return fail_check(&self, err);
    return SW_OK;
}

sw_status swdb_read_sequence(const sw_db *db, const swdb_record_row *row, swdb_residues *residues,
                             sw_error *err)
{
    return read_groups((reading){.db = db, .room = residues}, row, 0, row->length, err);
}

sw_status swdb_read_bases(const sw_db *db, const swdb_record_row *row, uint32_t start,
                          uint32_t count, swdb_residues *residues, const uint8_t **codes,
                          sw_error *err)
{
    const reading self = {.db = db, .room = residues, .by_ranges = true};
    SW_TRY(read_groups(self, row, start - start % SW_GROUP, start + count, err));
    *codes = residues->codes.data + start % SW_GROUP;
    return SW_OK;
}

void swdb_residues_free(swdb_residues *residues)
{
    sw_buffer_free(&residues->codes);
    sw_buffer_free(&residues->stored);
}
