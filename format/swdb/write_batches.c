#include <fcntl.h>
#include <string.h>

#include "format/swdb/draft.h"

typedef struct {
    swdb_sequence_item item;
    uint32_t length;
} member;

typedef struct {
    swdb_draft *draft;
    sw_file file;
    sw_buffer *table;
    sw_buffer members, bytes; /* of the batch in progress; `bytes` holds only residues so far */
    uint64_t end;             /* of the last batch written */
    uint64_t residues_written;
} batcher;

static size_t member_count(const batcher *self)
{
    return self->members.size / sizeof(member);
}

/* Put the tables before the residues, and note where each sequence went. */
static sw_status lay_out(batcher *self, uint64_t file_offset, sw_error *err)
{
    const size_t count = member_count(self);
    uint32_t offset = (uint32_t)(count * SWDB_TABLE_BYTES);
    SW_TRY(sw_buffer_reserve(&self->bytes, offset, err));
    memmove(self->bytes.data + offset, self->bytes.data, self->bytes.size);
    self->bytes.size += offset;
    uint64_t *positions = (uint64_t *)self->bytes.data;
    uint32_t *lengths = (uint32_t *)(positions + count), *offsets = lengths + count;
    for (size_t i = 0; i < count; i++) {
        const member *one = (const member *)self->members.data + i;
        positions[i] = one->item.position;
        lengths[i] = one->length;
        offsets[i] = offset;
        const swdb_record_row row = {.residues_offset = file_offset + offset,
                                     .residues_checksum = one->item.checksum,
                                     .length = one->length};
        SW_TRY(sw_sorter_add(self->draft->rows, positions[i], &row, sizeof row, NULL, 0, err));
        offset += one->length;
    }
    return SW_OK;
}

static sw_status write_batch(batcher *self, sw_error *err)
{
    const member *members = (const member *)self->members.data;
    swdb_batch_row row = {.offset = swdb_align(self->end, SWDB_PAGE),
                          .count = (uint32_t)member_count(self),
                          .residues = (uint32_t)self->bytes.size,
                          .shortest = members[member_count(self) - 1].length,
                          .longest = members[0].length};
    SW_TRY(lay_out(self, row.offset, err));
    row.size = (uint32_t)self->bytes.size;
    row.checksum = swdb_hash(self->bytes.data, row.size);
    SW_TRY(sw_write_at(self->file, self->bytes.data, row.size, row.offset, err));
    self->end = row.offset + row.size;
    self->members.size = self->bytes.size = 0;
    self->residues_written += row.residues;
    sw_progress(self->draft->options->observer, "residues", (double)self->residues_written,
                (double)self->draft->header.residues);
    return sw_buffer_append(self->table, &row, sizeof row, err);
}

static sw_status draw_sequences(batcher *self, sw_error *err)
{
    const swdb_header *header = &self->draft->header;
    for (uint64_t i = 0; i < header->sequences; i++) {
        sw_sort_item item;
        SW_TRY(sw_sorter_next(self->draft->sequences, &item, err));
        const swdb_sequence_item *sequence = item.bytes;
        const member added = {*sequence, item.size - (uint32_t)sizeof *sequence};
        const size_t count = member_count(self);
        const size_t size = (count + 1) * SWDB_TABLE_BYTES + self->bytes.size + added.length;
        if (count > 0 && size > header->batch_size)
            SW_TRY(write_batch(self, err));
        SW_TRY(sw_buffer_append(&self->members, &added, sizeof added, err));
        SW_TRY(sw_buffer_append(&self->bytes, sequence + 1, added.length, err));
    }
    return member_count(self) ? write_batch(self, err) : SW_OK;
}

sw_status swdb_write_batches(swdb_draft *draft, sw_file file, sw_buffer *table, sw_error *err)
{
    swdb_section *section = &draft->header.sections[SWDB_BATCHES];
    batcher self = {.draft = draft, .file = file, .table = table, .end = section->offset};
    const sw_status status = draw_sequences(&self, err);
    section->size = self.end - section->offset;
    sw_buffer_free(&self.members);
    sw_buffer_free(&self.bytes);
    return status;
}
