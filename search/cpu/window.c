#include "search/cpu/window.h"

enum { BYTES_PER_THREAD = 4 << 20, GROUPS_PER_FILL = 8 };

sw_cpu_group sw_cpu_group_first(const sw_isa *isa, unsigned width, const sw_cpu_subject *subjects,
                                size_t count)
{
    const unsigned lanes = sw_lane_count(isa, width);
    const uint32_t longest = subjects->sequence.length;
    sw_cpu_group group = {subjects, 1, longest, longest, true, {isa, width, longest, NULL}};
    const sw_cpu_group single = group;
    for (; group.count < SW_MIN(count, lanes); group.count++) {
        const uint32_t length = subjects[group.count].sequence.length;
        if (length > longest) /* another database begins */
            break;
        group.shortest = SW_MIN(group.shortest, length);
        group.residues += length;
    }
    /* How many times longer the pair kernel takes over a cell than full lanes do. */
    const uint64_t pair_cost = width == 1 ? 4 : 2;
    group.alone = false;
    return lanes > 0 && group.residues * pair_cost >= (uint64_t)longest * lanes ? group : single;
}

void sw_cpu_group_fill(const sw_cpu_group *group)
{
    sw_sequence sequences[SW_MAX_LANES];
    for (uint32_t i = 0; i < group->count; i++)
        sequences[i] = group->subjects[i].sequence;
    sw_lanes_fill(&group->lanes, sequences, group->count);
}

static size_t budget(const sw_cpu_window *window)
{
    return (size_t)window->options->threads * BYTES_PER_THREAD;
}

static size_t held_count(const sw_cpu_window *window)
{
    return window->batches.size / sizeof(sw_batch);
}

/* Replace the batches in memory with as many as fit the budget, and at least one. */
static sw_status read_batches(sw_cpu_window *window, sw_error *err)
{
    const sw_subjects *all = window->options->subjects;
    const size_t first = window->unread;
    size_t size = 0;
    window->batches.size = window->batch = 0;
    do
        size += sw_subjects_room(all, window->unread++);
    while (window->unread < all->batch_count &&
           size + sw_subjects_room(all, window->unread) <= budget(window));
    const size_t count = window->unread - first;
    SW_TRY(sw_buffer_reserve(&window->batches, count * sizeof(sw_batch), err));
    SW_TRY(sw_scratch_reserve(&window->bytes, size, err));
    window->batches.size = count * sizeof(sw_batch);
    return sw_subjects_read_run(all, window->options->pool, first, count, window->bytes.data,
                                (sw_batch *)window->batches.data, err);
}

/* Ordinary batches are listed whole. A huge one takes several windows, so that its transposed copy
 * stays small. */
static sw_status list_subjects(sw_cpu_window *window, sw_error *err)
{
    window->subjects.size = window->giants.size = 0;
    for (size_t size = 0; window->batch < held_count(window) && size < 2 * budget(window);) {
        const sw_batch *batch = (const sw_batch *)window->batches.data + window->batch;
        if (batch->count == 0) {
            window->batch++;
            continue;
        }
        const uint32_t i = window->subject;
        const sw_cpu_subject subject = {{batch->bytes + batch->offsets[i], batch->lengths[i]},
                                        batch->positions[i]};
        const bool giant = subject.sequence.length > SW_LONGEST_ORDINARY;
        SW_TRY(sw_buffer_append(giant ? &window->giants : &window->subjects, &subject,
                                sizeof subject, err));
        size += sizeof subject + (giant ? 0 : subject.sequence.length);
        if (++window->subject == batch->count) {
            window->subject = 0;
            window->batch++;
        }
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

static sw_status make_groups(sw_cpu_window *window, sw_error *err)
{
    const sw_cpu_subject *subjects = (const sw_cpu_subject *)window->subjects.data;
    const size_t total = window->subjects.size / sizeof *subjects;
    size_t size = 0, count = 0;
    window->groups.size = 0;
    for (size_t done = 0; done < total; count++) {
        const sw_cpu_group group =
            sw_cpu_group_first(window->options->isa, window->width, subjects + done, total - done);
        SW_TRY(sw_buffer_append(&window->groups, &group, sizeof group, err));
        size += columns_size(&group);
        done += group.count;
    }
    SW_TRY(sw_scratch_reserve(&window->columns, size, err));
    sw_cpu_group *groups = (sw_cpu_group *)window->groups.data;
    for (size_t i = 0, at = 0; i < count; at += columns_size(&groups[i++]))
        groups[i].lanes.columns = window->columns.data + at;
    return sw_pool_for(window->options->pool, window->options->threads,
                       (count + GROUPS_PER_FILL - 1) / GROUPS_PER_FILL, fill_groups,
                       &window->groups, err);
}

static bool at_end(const sw_cpu_window *window)
{
    return window->batch == held_count(window) &&
           window->unread == window->options->subjects->batch_count;
}

void sw_cpu_window_rewind(sw_cpu_window *window, unsigned width)
{
    window->replay = window->whole && width == window->width;
    window->width = width;
    if (window->replay)
        return;
    window->batch = window->subject = 0;
    if (held_count(window) < window->options->subjects->batch_count)
        window->batches.size = window->unread = 0;
}

sw_status sw_cpu_window_next(sw_cpu_window *window, bool *more, sw_error *err)
{
    *more = window->replay || !at_end(window);
    window->replay = false;
    if (at_end(window))
        return SW_OK;
    if (window->batch == held_count(window))
        SW_TRY(read_batches(window, err));
    const bool first =
        window->unread == held_count(window) && window->batch == 0 && window->subject == 0;
    SW_TRY(list_subjects(window, err));
    window->whole = first && at_end(window);
    return make_groups(window, err);
}

void sw_cpu_window_free(sw_cpu_window *window)
{
    sw_buffer_free(&window->groups);
    sw_buffer_free(&window->giants);
    sw_buffer_free(&window->batches);
    sw_buffer_free(&window->subjects);
    sw_scratch_free(&window->bytes);
    sw_scratch_free(&window->columns);
}
