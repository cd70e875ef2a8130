#include "search/cpu/window.h"

enum { BYTES_PER_THREAD = 4 << 20, GROUPS_PER_FILL = 8 };

static size_t budget(const sw_cpu_windows *self)
{
    return (size_t)self->options->threads * BYTES_PER_THREAD;
}

static size_t held_count(const sw_cpu_windows *self)
{
    return self->batches.size / sizeof(sw_batch);
}

/* The next batches: as many as fit the budget, and at least one. */
typedef struct {
    size_t count, size;
    uint64_t subjects;
} load;

static load next_load(const sw_cpu_windows *self)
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

static sw_status read_load(sw_cpu_windows *self, load next, sw_cpu_window *window, sw_error *err)
{
    self->batches.size = self->batch = 0;
    SW_TRY(sw_buffer_reserve(&self->batches, next.count * sizeof(sw_batch), err));
    SW_TRY(sw_scratch_reserve(&window->bytes, next.size, err));
    self->batches.size = next.count * sizeof(sw_batch);
    self->unread += next.count;
    return sw_subjects_read_run(self->options->subjects, self->options->pool,
                                self->unread - next.count, next.count, window->bytes.data,
                                (sw_batch *)self->batches.data, err);
}

/* Go on through the batches that were read, until the subjects would take `most` bytes. */
static sw_status list_subjects(sw_cpu_windows *self, sw_cpu_window *window, size_t most,
                               sw_error *err)
{
    window->subjects.size = window->giants.size = 0;
    for (size_t size = 0; self->batch < held_count(self) && size < most;) {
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
        SW_TRY(sw_buffer_append(giant ? &window->giants : &window->subjects, &subject,
                                sizeof subject, err));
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

static sw_status fill_window(sw_cpu_windows *self, sw_cpu_window *window, size_t most,
                             sw_error *err)
{
    const sw_engine_options *options = self->options;
    SW_TRY(list_subjects(self, window, most, err));
    SW_TRY(sw_cpu_make_groups(options->isa, self->width, &window->subjects, &window->groups, err));
    sw_cpu_group *groups = (sw_cpu_group *)window->groups.data;
    const size_t count = window->groups.size / sizeof *groups;
    window->column_bytes = 0;
    for (size_t i = 0; i < count; i++)
        window->column_bytes += columns_size(&groups[i]);
    SW_TRY(sw_scratch_reserve(&window->columns, window->column_bytes, err));
    for (size_t i = 0, at = 0; i < count; at += columns_size(&groups[i++]))
        groups[i].lanes.columns = window->columns.data + at;
    return sw_pool_for(options->pool, options->threads,
                       (count + GROUPS_PER_FILL - 1) / GROUPS_PER_FILL, fill_groups,
                       &window->groups, err);
}

/* A database of one window takes no more memory for being kept. */
static bool can_keep(const sw_cpu_windows *self, load next)
{
    const uint64_t size =
        next.size * (1 + self->width) + 2 * next.subjects * sizeof(sw_cpu_subject);
    if (next.count == self->options->subjects->batch_count && next.size <= budget(self))
        return true;
    return self->unread == self->kept_batches &&
           self->kept_bytes + size <= self->options->cpu_memory;
}

static sw_status keep_load(sw_cpu_windows *self, load next, sw_error *err)
{
    SW_TRY(sw_buffer_append(&self->kept, &(sw_cpu_window){0}, sizeof(sw_cpu_window), err));
    sw_cpu_window *window = (sw_cpu_window *)(self->kept.data + self->kept.size) - 1;
    SW_TRY(read_load(self, next, window, err));
    SW_TRY(fill_window(self, window, SIZE_MAX, err));
    self->kept_batches += next.count;
    self->kept_bytes +=
        next.size + window->column_bytes + window->subjects.size + window->groups.size;
    return SW_OK;
}

static void free_window(sw_cpu_window *window)
{
    sw_buffer_free(&window->groups);
    sw_buffer_free(&window->giants);
    sw_buffer_free(&window->subjects);
    sw_scratch_free(&window->bytes);
    sw_scratch_free(&window->columns);
}

static void drop_kept(sw_cpu_windows *self)
{
    for (size_t i = 0; i < self->kept.size / sizeof(sw_cpu_window); i++)
        free_window((sw_cpu_window *)self->kept.data + i);
    sw_buffer_free(&self->kept);
    self->kept_batches = self->kept_bytes = 0;
}

void sw_cpu_windows_rewind(sw_cpu_windows *windows, unsigned width)
{
    if (width != windows->width)
        drop_kept(windows);
    windows->width = width;
    windows->unread = windows->kept_batches;
    windows->given = windows->batches.size = windows->batch = windows->subject = 0;
}

sw_status sw_cpu_windows_next(sw_cpu_windows *windows, const sw_cpu_window **out, sw_error *err)
{
    *out = NULL;
    if (windows->given * sizeof **out == windows->kept.size &&
        windows->batch == held_count(windows)) {
        const load next = next_load(windows);
        if (next.count == 0)
            return SW_OK;
        SW_TRY(can_keep(windows, next) ? keep_load(windows, next, err)
                                       : read_load(windows, next, &windows->passing, err));
    }
    if (windows->given * sizeof **out < windows->kept.size) {
        *out = (const sw_cpu_window *)windows->kept.data + windows->given++;
        return SW_OK;
    }
    /* A huge batch takes several windows, so that its transposed copy stays small. */
    *out = &windows->passing;
    return fill_window(windows, &windows->passing, 2 * budget(windows), err);
}

void sw_cpu_windows_free(sw_cpu_windows *windows)
{
    drop_kept(windows);
    free_window(&windows->passing);
    sw_buffer_free(&windows->batches);
}
