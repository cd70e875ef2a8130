#include <fcntl.h>
#include <string.h>

#include "format/swdb/draft.h"
#include "format/swdb/stretches.h"

typedef struct {
    swdb_sequence_item item;
    uint32_t length;
} member;

/* Smaller batches are not worth a thread, or a trip to the disk, of their own. */
enum { LEAST_TASK_SIZE = 64 << 10 };

typedef struct {
    sw_buffer members;
    sw_buffer bytes; /* only the residues, until it is laid out */
} open_batch;

/* One batch fills while a task writes the one before it. */
typedef struct {
    swdb_draft *draft;
    sw_file file;
    sw_buffer *table;
    open_batch filling, full;
    sw_task task;
    uint64_t end; /* of the last batch written */
    uint64_t residues_written;
} batcher;

static size_t member_count(const open_batch *batch)
{
    return batch->members.size / sizeof(member);
}

/* Put the tables before the residues, and note where each sequence went. */
static sw_status lay_out(batcher *self, uint64_t file_offset, sw_error *err)
{
    const size_t count = member_count(&self->full);
    uint32_t offset = (uint32_t)(count * SWDB_TABLE_BYTES);
    SW_TRY(sw_buffer_reserve(&self->full.bytes, offset, err));
    memmove(self->full.bytes.data + offset, self->full.bytes.data, self->full.bytes.size);
    self->full.bytes.size += offset;
    uint64_t *positions = (uint64_t *)self->full.bytes.data;
    uint32_t *lengths = (uint32_t *)(positions + count), *offsets = lengths + count;
    for (size_t i = 0; i < count; i++) {
        const member *one = (const member *)self->full.members.data + i;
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

static sw_status write_batch(void *context, sw_error *err)
{
    batcher *self = context;
    const member *members = (const member *)self->full.members.data;
    swdb_batch_row row = {.offset = swdb_align(self->end, SWDB_PAGE),
                          .count = (uint32_t)member_count(&self->full),
                          .residues = (uint32_t)self->full.bytes.size,
                          .shortest = members[member_count(&self->full) - 1].length,
                          .longest = members[0].length};
    SW_TRY(lay_out(self, row.offset, err));
    row.size = (uint32_t)self->full.bytes.size;
    row.checksum = swdb_hash(self->full.bytes.data, row.size);
    if (self->draft->header.alphabet == SWDB_NUCLEOTIDE)
        SW_TRY(swdb_add_stretches(&self->draft->header, self->full.bytes.data, row.size,
                                  &self->draft->stretches, err));
    SW_TRY(sw_write_at(self->file, self->full.bytes.data, row.size, row.offset, err));
    /* The disk starts early, so less is left for the final sync, which also reports any failure. */
    if (self->draft->options->output && row.size >= LEAST_TASK_SIZE)
        (void)sync_file_range(self->file.fd, (off_t)row.offset, row.size, SYNC_FILE_RANGE_WRITE);
    self->end = row.offset + row.size;
    self->full.members.size = self->full.bytes.size = 0;
    self->residues_written += row.residues;
    sw_progress(self->draft->options->observer, "residues", (double)self->residues_written,
                (double)self->draft->header.residues);
    return sw_buffer_append(self->table, &row, sizeof row, err);
}

static sw_status hand_over(batcher *self, sw_error *err)
{
    SW_TRY(sw_task_wait(&self->task, err));
    const open_batch emptied = self->full;
    self->full = self->filling;
    self->filling = emptied;
    const size_t size = self->full.bytes.size;
    if (self->draft->options->threads > 1 && size >= LEAST_TASK_SIZE)
        return sw_task_start(&self->task, write_batch, self, err);
    return write_batch(self, err);
}

static sw_status draw_sequences(batcher *self, sw_error *err)
{
    const swdb_header *header = &self->draft->header;
    for (uint64_t i = 0; i < header->sequences; i++) {
        sw_sort_item item;
        SW_TRY(sw_sorter_next(self->draft->sequences, &item, err));
        const swdb_sequence_item *sequence = item.bytes;
        const member added = {*sequence, item.size - (uint32_t)sizeof *sequence};
        const size_t count = member_count(&self->filling);
        const size_t size =
            (count + 1) * SWDB_TABLE_BYTES + self->filling.bytes.size + added.length;
        if (count > 0 && size > header->batch_size)
            SW_TRY(hand_over(self, err));
        SW_TRY(sw_buffer_append(&self->filling.members, &added, sizeof added, err));
        SW_TRY(sw_buffer_append(&self->filling.bytes, sequence + 1, added.length, err));
    }
    return hand_over(self, err);
}

sw_status swdb_write_batches(swdb_draft *draft, sw_file file, sw_buffer *table, sw_error *err)
{
    swdb_section *section = &draft->header.sections[SWDB_BATCHES];
    batcher self = {.draft = draft, .file = file, .table = table, .end = section->offset};
    sw_status status = draw_sequences(&self, err);
    const sw_status last = sw_task_wait(&self.task, err);
    status = last != SW_OK ? last : status;
    section->size = self.end - section->offset;
    sw_buffer_free(&self.filling.members);
    sw_buffer_free(&self.filling.bytes);
    sw_buffer_free(&self.full.members);
    sw_buffer_free(&self.full.bytes);
    return status;
}
