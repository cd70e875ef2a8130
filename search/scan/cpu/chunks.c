/* Reads batches into chunks, groups their subjects, and keeps the chunks that fit in memory. */
#include "search/scan/cpu/chunks.h"

#include "search/scan/costs.h"

enum { BYTES_PER_THREAD = 4 << 20, GROUPS_PER_FILL = 8 };

/* ---- Groups ---- */

sw_cpu_group sw_cpu_group_first(const sw_isa *isa, unsigned width, bool bound,
                                const sw_cpu_subject *subjects, size_t count)
{
    const unsigned lanes = sw_lane_count(isa, width);
    const uint32_t longest = subjects->sequence.length;
    sw_cpu_group group = {subjects, 1, longest, longest, true, {isa, width, .longest = longest}};
    const sw_cpu_group single = group;
    const uint64_t striped_cost = SW_COST_CPU_STRIPED_CELL / (bound ? 1 : 2) / SW_MIN(width, 2);
    for (; group.count < SW_MIN(count, lanes); group.count++) {
        const uint32_t length = subjects[group.count].sequence.length;
        if (length > longest)
            break;
        /* Would the group be shorter by more than it costs to take those before this singly? */
        if ((uint64_t)(longest - length) * lanes > group.residues * striped_cost)
            return single;
        group.shortest = SW_MIN(group.shortest, length);
        group.residues += length;
    }
    group.alone = false;
    const bool pays =
        group.count == lanes || group.residues * striped_cost >= (uint64_t)longest * lanes;
    return lanes > 0 && pays ? group : single;
}

void sw_cpu_group_fill(const sw_cpu_group *group)
{
    sw_sequence sequences[SW_MAX_LANES];
    for (uint32_t i = 0; i < group->count; i++)
        sequences[i] = group->subjects[i].sequence;
    sw_transpose(&group->transposed, sequences, group->count);
}

double sw_cpu_group_cost(const sw_cpu_group *group)
{
    return group->alone ? (double)group->residues * SW_COST_CPU_STRIPED_CELL
                        : (double)sw_transposed_size(&group->transposed);
}

static uint8_t digit_of(const sw_cpu_subject *subject, unsigned shift)
{
    return (uint8_t)((SW_LONGEST_GROUPED - subject->sequence.length) >> shift);
}

static void sort_by_digit(const sw_cpu_subject *from, size_t count, unsigned shift,
                          sw_cpu_subject *to)
{
    size_t starts[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++)
        starts[digit_of(&from[i], shift) + 1]++;
    for (unsigned digit = 0; digit < UINT8_MAX; digit++)
        starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++)
        to[starts[digit_of(&from[i], shift)]++] = from[i];
}

/* The other threads wait for this, and qsort() would take longer than their scan of one query. */
static sw_status sort_subjects(sw_cpu_subjects *list, sw_error *err)
{
    const size_t count = list->count;
    sw_cpu_subject *subjects = list->items;
    size_t sorted = 1;
    while (sorted < count &&
           subjects[sorted].sequence.length <= subjects[sorted - 1].sequence.length)
        sorted++;
    if (sorted >= count)
        return SW_OK;
    SW_TRY(sw_array_reserve(list, count, err));
    subjects = list->items;
    sort_by_digit(subjects, count, 0, subjects + count);
    sort_by_digit(subjects + count, count, 8, subjects);
    return SW_OK;
}

sw_status sw_cpu_make_groups(const sw_isa *isa, unsigned width, sw_cpu_subjects *subjects,
                             sw_cpu_groups *groups, sw_error *err)
{
    SW_TRY(sort_subjects(subjects, err));
    groups->count = 0;
    for (size_t done = 0; done < subjects->count;) {
        const sw_cpu_group group =
            sw_cpu_group_first(isa, width, true, subjects->items + done, subjects->count - done);
        SW_TRY(sw_array_push(groups, err, group));
        done += group.count;
    }
    return SW_OK;
}

/* ---- Chunks ---- */

static size_t budget(const sw_cpu_chunks *self)
{
    return (size_t)self->options->threads * BYTES_PER_THREAD;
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

static sw_status read_batch(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker;
    const sw_cpu_chunks *self = context;
    sw_batch *out = &self->batches.items[index];
    return sw_subjects_read(self->options->subjects, self->unread - self->batches.count + index,
                            (uint8_t *)out->bytes, out, err);
}

/* The batches lie end to end in the chunk, and are read side by side. */
static sw_status read_load(sw_cpu_chunks *self, load next, sw_cpu_chunk *chunk, sw_error *err)
{
    self->batches.count = self->batch = 0;
    SW_TRY(sw_array_reserve(&self->batches, next.count, err));
    SW_TRY(sw_scratch_reserve(&chunk->bytes, next.size, err));
    for (size_t at = 0; self->batches.count < next.count;
         at += sw_subjects_room(self->options->subjects, self->unread++))
        self->batches.items[self->batches.count++].bytes = chunk->bytes.data + at;
    sw_pool *pool = self->options->pool;
    return sw_pool_for(pool, sw_pool_threads(pool), next.count, read_batch, self, err);
}

/* Go on through the batches that were read, until the subjects would take `most` bytes and fill
 * whole vectors. */
static sw_status list_subjects(sw_cpu_chunks *self, sw_cpu_chunk *chunk, size_t most, sw_error *err)
{
    chunk->subjects.count = chunk->long_subjects.count = 0;
    for (size_t size = 0; self->batch < self->batches.count;) {
        if (size >= most && chunk->subjects.count % SW_MAX_LANES == 0)
            break;
        const sw_batch *batch = self->batches.items + self->batch;
        if (self->subject == batch->count) {
            self->subject = 0;
            self->batch++;
            continue;
        }
        const uint32_t i = self->subject++;
        const sw_cpu_subject subject = {{batch->bytes + batch->offsets[i], batch->lengths[i]},
                                        batch->positions[i]};
        const bool is_long = subject.sequence.length > SW_LONGEST_GROUPED;
        sw_cpu_subjects *list = is_long ? &chunk->long_subjects : &chunk->subjects;
        SW_TRY(sw_array_push(list, err, subject));
        size += sizeof subject + (is_long ? 0 : subject.sequence.length);
    }
    return SW_OK;
}

static sw_status fill_groups(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker, (void)err;
    const sw_cpu_groups *groups = context;
    const size_t end = SW_MIN((index + 1) * GROUPS_PER_FILL, groups->count);
    for (size_t i = index * GROUPS_PER_FILL; i < end; i++)
        if (!groups->items[i].alone)
            sw_cpu_group_fill(&groups->items[i]);
    return SW_OK;
}

static size_t columns_size(const sw_cpu_group *group)
{
    return group->alone ? 0 : sw_transposed_size(&group->transposed);
}

static sw_status fill_chunk(sw_cpu_chunks *self, sw_cpu_chunk *chunk, size_t most, sw_error *err)
{
    const sw_engine_options *options = self->options;
    SW_TRY(list_subjects(self, chunk, most, err));
    SW_TRY(sw_cpu_make_groups(options->isa, self->width, &chunk->subjects, &chunk->groups, err));
    sw_cpu_group *groups = chunk->groups.items;
    const size_t count = chunk->groups.count;
    chunk->column_bytes = 0;
    for (size_t i = 0; i < count; i++)
        chunk->column_bytes += columns_size(&groups[i]);
    SW_TRY(sw_scratch_reserve(&chunk->columns, chunk->column_bytes, err));
    for (size_t i = 0, at = 0; i < count; at += columns_size(&groups[i++]))
        groups[i].transposed.columns = chunk->columns.data + at;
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
    SW_TRY(sw_array_push(&self->kept, err, (sw_cpu_chunk){0}));
    sw_cpu_chunk *chunk = &self->kept.items[self->kept.count - 1];
    SW_TRY(read_load(self, next, chunk, err));
    SW_TRY(fill_chunk(self, chunk, SIZE_MAX, err));
    self->kept_batches += next.count;
    self->kept_bytes += next.size + chunk->column_bytes +
                        chunk->subjects.count * sizeof(sw_cpu_subject) +
                        chunk->groups.count * sizeof(sw_cpu_group);
    return SW_OK;
}

static void free_chunk(sw_cpu_chunk *chunk)
{
    sw_array_free(&chunk->groups);
    sw_array_free(&chunk->long_subjects);
    sw_array_free(&chunk->subjects);
    sw_scratch_free(&chunk->bytes);
    sw_scratch_free(&chunk->columns);
}

void sw_cpu_chunks_forget(sw_cpu_chunks *chunks)
{
    for (size_t i = 0; i < chunks->kept.count; i++)
        free_chunk(&chunks->kept.items[i]);
    sw_array_free(&chunks->kept);
    chunks->kept_batches = chunks->kept_bytes = 0;
}

void sw_cpu_chunks_rewind(sw_cpu_chunks *chunks, unsigned width)
{
    if (width != chunks->width)
        sw_cpu_chunks_forget(chunks);
    chunks->width = width;
    chunks->unread = chunks->kept_batches;
    chunks->given = chunks->batches.count = chunks->batch = chunks->subject = 0;
}

sw_status sw_cpu_chunks_next(sw_cpu_chunks *chunks, const sw_cpu_chunk **out, sw_error *err)
{
    *out = NULL;
    if (chunks->given == chunks->kept.count && chunks->batch == chunks->batches.count) {
        const load next = next_load(chunks);
        if (next.count == 0)
            return SW_OK;
        SW_TRY(can_keep(chunks, next) ? keep_load(chunks, next, err)
                                      : read_load(chunks, next, &chunks->streamed, err));
    }
    if (chunks->given < chunks->kept.count) {
        *out = &chunks->kept.items[chunks->given++];
        return SW_OK;
    }
    /* A huge batch takes several chunks, so that its transposed copy stays small. */
    *out = &chunks->streamed;
    return fill_chunk(chunks, &chunks->streamed, 2 * budget(chunks), err);
}

void sw_cpu_chunks_free(sw_cpu_chunks *chunks)
{
    sw_cpu_chunks_forget(chunks);
    free_chunk(&chunks->streamed);
    sw_array_free(&chunks->batches);
}
