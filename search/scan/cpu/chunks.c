#include "search/scan/cpu/chunks.h"

enum { BYTES_PER_THREAD = 4 << 20, GROUPS_PER_FILL = 8 };

static size_t budget(const sw_cpu_chunks *self)
{
    return (size_t)self->options->threads * BYTES_PER_THREAD;
}

static size_t held_count(const sw_cpu_chunks *self)
{
    return self->batches.size / sizeof(sw_batch);
}

/* The next batches: as many as fit the budget, and at least one. */
typedef struct {
    size_t count, size;
    uint64_t subjects;
} load;

static load next_load(const sw_cpu_chunks *self)
{
    const sw_subjects *all = self->options->subjects;
    load next = {0};
    for (size_t i = self->unread; i < all->batch_count; i++, next.count++) {
        if (next.count > 0 && next.size + sw_subjects_room(all, i) > budget(self))
            break;
        next.size += sw_subjects_room(all, i);
        next.subjects += all->batches[i].info.count;
    }
    return next;
}

static sw_status read_load(sw_cpu_chunks *self, load next, sw_cpu_chunk *chunk, sw_error *err)
{
    self->batches.size = self->batch = 0;
    SW_TRY(sw_buffer_reserve(&self->batches, next.count * sizeof(sw_batch), err));
    SW_TRY(sw_scratch_reserve(&chunk->bytes, next.size, err));
    self->batches.size = next.count * sizeof(sw_batch);
    self->unread += next.count;
    return sw_subjects_read_run(self->options->subjects, self->options->pool,
                                self->unread - next.count, next.count, chunk->bytes.data,
                                (sw_batch *)self->batches.data, err);
}

/* Go on through the batches that were read, until the subjects would take `most` bytes and fill
 * whole vectors. */
static sw_status list_subjects(sw_cpu_chunks *self, sw_cpu_chunk *chunk, size_t most, sw_error *err)
{
    chunk->subjects.size = chunk->giants.size = 0;
    for (size_t size = 0; self->batch < held_count(self);) {
        if (size >= most && chunk->subjects.size % (SW_MAX_LANES * sizeof(sw_cpu_subject)) == 0)
            break;
        const sw_batch *batch = (const sw_batch *)self->batches.data + self->batch;
        if (self->subject == batch->count) {
            self->subject = 0;
            self->batch++;
            continue;
        }
        const uint32_t i = self->subject++;
        const sw_cpu_subject subject = {{batch->bytes + batch->offsets[i], batch->lengths[i]},
                                        batch->positions[i]};
        const bool giant = subject.sequence.length > SW_LONGEST_ORDINARY;
        SW_TRY(sw_buffer_append(giant ? &chunk->giants : &chunk->subjects, &subject, sizeof subject,
                                err));
        size += sizeof subject + (giant ? 0 : subject.sequence.length);
    }
    return SW_OK;
}

static sw_status fill_groups(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker, (void)err;
    const sw_buffer *buffer = context;
    const sw_cpu_group *groups = (const sw_cpu_group *)buffer->data;
    const size_t end = SW_MIN((index + 1) * GROUPS_PER_FILL, buffer->size / sizeof *groups);
    for (size_t i = index * GROUPS_PER_FILL; i < end; i++)
        if (!groups[i].alone)
            sw_cpu_group_fill(&groups[i]);
    return SW_OK;
}

static size_t columns_size(const sw_cpu_group *group)
{
    return group->alone ? 0 : sw_lanes_size(&group->lanes);
}

static sw_status fill_chunk(sw_cpu_chunks *self, sw_cpu_chunk *chunk, size_t most, sw_error *err)
{
    const sw_engine_options *options = self->options;
    SW_TRY(list_subjects(self, chunk, most, err));
    SW_TRY(sw_cpu_make_groups(options->isa, self->width, &chunk->subjects, &chunk->groups, err));
    sw_cpu_group *groups = (sw_cpu_group *)chunk->groups.data;
    const size_t count = chunk->groups.size / sizeof *groups;
    chunk->column_bytes = 0;
    for (size_t i = 0; i < count; i++)
        chunk->column_bytes += columns_size(&groups[i]);
    SW_TRY(sw_scratch_reserve(&chunk->columns, chunk->column_bytes, err));
    for (size_t i = 0, at = 0; i < count; at += columns_size(&groups[i++]))
        groups[i].lanes.columns = chunk->columns.data + at;
    return sw_pool_for(options->pool, options->threads,
                       (count + GROUPS_PER_FILL - 1) / GROUPS_PER_FILL, fill_groups, &chunk->groups,
                       err);
}

/* A database of one chunk takes no more memory for being kept. */
static bool can_keep(const sw_cpu_chunks *self, load next)
{
    const uint64_t size =
        next.size * (1 + self->width) + 2 * next.subjects * sizeof(sw_cpu_subject);
    if (next.count == self->options->subjects->batch_count && next.size <= budget(self))
        return true;
    return self->unread == self->kept_batches &&
           self->kept_bytes + size <= self->options->cpu_memory;
}

static sw_status keep_load(sw_cpu_chunks *self, load next, sw_error *err)
{
    SW_TRY(sw_buffer_append(&self->kept, &(sw_cpu_chunk){0}, sizeof(sw_cpu_chunk), err));
    sw_cpu_chunk *chunk = (sw_cpu_chunk *)(self->kept.data + self->kept.size) - 1;
    SW_TRY(read_load(self, next, chunk, err));
    SW_TRY(fill_chunk(self, chunk, SIZE_MAX, err));
    self->kept_batches += next.count;
    self->kept_bytes += next.size + chunk->column_bytes + chunk->subjects.size + chunk->groups.size;
    return SW_OK;
}

static void free_chunk(sw_cpu_chunk *chunk)
{
    sw_buffer_free(&chunk->groups);
    sw_buffer_free(&chunk->giants);
    sw_buffer_free(&chunk->subjects);
    sw_scratch_free(&chunk->bytes);
    sw_scratch_free(&chunk->columns);
}

static void drop_kept(sw_cpu_chunks *self)
{
    for (size_t i = 0; i < self->kept.size / sizeof(sw_cpu_chunk); i++)
        free_chunk((sw_cpu_chunk *)self->kept.data + i);
    sw_buffer_free(&self->kept);
    self->kept_batches = self->kept_bytes = 0;
}

void sw_cpu_chunks_rewind(sw_cpu_chunks *chunks, unsigned width)
{
    if (width != chunks->width)
        drop_kept(chunks);
    chunks->width = width;
    chunks->unread = chunks->kept_batches;
    chunks->given = chunks->batches.size = chunks->batch = chunks->subject = 0;
}

sw_status sw_cpu_chunks_next(sw_cpu_chunks *chunks, const sw_cpu_chunk **out, sw_error *err)
{
    *out = NULL;
    if (chunks->given * sizeof **out == chunks->kept.size && chunks->batch == held_count(chunks)) {
        const load next = next_load(chunks);
        if (next.count == 0)
            return SW_OK;
        SW_TRY(can_keep(chunks, next) ? keep_load(chunks, next, err)
                                      : read_load(chunks, next, &chunks->passing, err));
    }
    if (chunks->given * sizeof **out < chunks->kept.size) {
        *out = (const sw_cpu_chunk *)chunks->kept.data + chunks->given++;
        return SW_OK;
    }
    /* A huge batch takes several chunks, so that its transposed copy stays small. */
    *out = &chunks->passing;
    return fill_chunk(chunks, &chunks->passing, 2 * budget(chunks), err);
}

void sw_cpu_chunks_free(sw_cpu_chunks *chunks)
{
    drop_kept(chunks);
    free_chunk(&chunks->passing);
    sw_buffer_free(&chunks->batches);
}
