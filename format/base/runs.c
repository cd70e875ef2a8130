#include "format/base/runs.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "format/base/file.h"
#include "format/base/temporary.h"

enum { LEAST_WINDOW = 16 << 10, MOST_WINDOW = 256 << 10 };

typedef struct __attribute__((packed)) {
    uint64_t key;
    uint32_t size;
} item_head;

/* A place in one run. */
typedef struct {
    item_head head;       /* of its next item */
    uint64_t offset, end; /* of what is not yet in the window */
    uint8_t *window;
    size_t at, filled;
} reader;

struct sw_runs {
    const char *directory;
    sw_buffer name;
    sw_appender out;
    sw_buffer ends; /* uint64_t: where each run ends */

    sw_buffer heap; /* reader: a binary heap with the next item at its root */
    size_t heap_count, window_size;
    sw_buffer windows, item;
};

sw_status sw_runs_new(const char *directory, sw_runs **out, sw_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return sw_out_of_memory(err);
    **out = (sw_runs){.directory = directory, .out.file.fd = -1};
    return SW_OK;
}

sw_status sw_runs_put(sw_runs *runs, const sw_sort_item *item, sw_error *err)
{
    if (runs->out.file.fd < 0) {
        SW_TRY(sw_buffer_printf(&runs->name, err, "a temporary file in %s", runs->directory));
        runs->out.file.name = (const char *)runs->name.data;
        SW_TRY(sw_scratch_open(runs->directory, &runs->out.file.fd, err));
    }
    const item_head head = {item->key, item->size};
    SW_TRY(sw_append(&runs->out, &head, sizeof head, err));
    return sw_append(&runs->out, item->bytes, item->size, err);
}

sw_status sw_runs_end_run(sw_runs *runs, sw_error *err)
{
    SW_TRY(sw_append_flush(&runs->out, err));
    return sw_buffer_append(&runs->ends, &runs->out.offset, sizeof runs->out.offset, err);
}

size_t sw_runs_count(const sw_runs *runs)
{
    return runs->ends.size / sizeof(uint64_t);
}

static sw_status read_from(const sw_runs *self, reader *run, void *bytes, size_t size,
                           sw_error *err)
{
    for (size_t done = 0; done < size;) {
        if (run->at == run->filled) {
            run->at = 0;
            run->filled = (size_t)SW_MIN(self->window_size, run->end - run->offset);
            if (run->filled == 0)
                return sw_fail(err, SW_EIO, "%s was damaged while in use", self->out.file.name);
            SW_TRY(sw_read_at(self->out.file, run->window, run->filled, run->offset, err));
            run->offset += run->filled;
        }
        const size_t part = SW_MIN(size - done, run->filled - run->at);
        memcpy((uint8_t *)bytes + done, run->window + run->at, part);
        run->at += part;
        done += part;
    }
    return SW_OK;
}

static bool comes_first(const reader *a, const reader *b)
{
    return a->head.key != b->head.key ? a->head.key < b->head.key : a->end < b->end;
}

static void sift_down(sw_runs *self, size_t at)
{
    reader *heap = (reader *)self->heap.data;
    for (size_t child; (child = 2 * at + 1) < self->heap_count; at = child) {
        child += child + 1 < self->heap_count && comes_first(&heap[child + 1], &heap[child]);
        if (!comes_first(&heap[child], &heap[at]))
            break;
        const reader held = heap[at];
        heap[at] = heap[child];
        heap[child] = held;
    }
}

static sw_status open_runs(sw_runs *self, size_t first, size_t count, size_t memory, sw_error *err)
{
    self->window_size = SW_MIN(SW_MAX(memory / count, LEAST_WINDOW), MOST_WINDOW);
    SW_TRY(sw_buffer_reserve(&self->heap, count * sizeof(reader), err));
    SW_TRY(sw_buffer_reserve(&self->windows, count * self->window_size, err));
    const uint64_t *ends = (const uint64_t *)self->ends.data;
    for (size_t i = 0; i < count; i++) {
        reader *run = (reader *)self->heap.data + i;
        *run = (reader){.offset = first + i ? ends[first + i - 1] : 0,
                        .end = ends[first + i],
                        .window = self->windows.data + i * self->window_size};
        SW_TRY(read_from(self, run, &run->head, sizeof run->head, err));
    }
    self->heap_count = count;
    for (size_t i = count / 2; i-- > 0;)
        sift_down(self, i);
    return SW_OK;
}

sw_status sw_runs_next(sw_runs *runs, sw_sort_item *item, sw_error *err)
{
    *item = (sw_sort_item){0};
    if (runs->heap_count == 0)
        return SW_OK;
    reader *root = (reader *)runs->heap.data;
    const item_head head = root->head;
    SW_TRY(sw_buffer_reserve(&runs->item, head.size, err));
    SW_TRY(read_from(runs, root, runs->item.data, head.size, err));
    if (root->at == root->filled && root->offset == root->end)
        *root = root[--runs->heap_count];
    else
        SW_TRY(read_from(runs, root, &root->head, sizeof root->head, err));
    sift_down(runs, 0);
    *item = (sw_sort_item){.key = head.key, .size = head.size, .bytes = runs->item.data};
    return SW_OK;
}

static sw_status merge_groups(sw_runs *from, sw_runs *to, size_t group, size_t memory,
                              sw_error *err)
{
    const size_t count = sw_runs_count(from);
    for (size_t first = 0; first < count; first += group) {
        SW_TRY(open_runs(from, first, SW_MIN(group, count - first), memory, err));
        while (from->heap_count > 0) {
            sw_sort_item item;
            SW_TRY(sw_runs_next(from, &item, err));
            SW_TRY(sw_runs_put(to, &item, err));
        }
        SW_TRY(sw_runs_end_run(to, err));
    }
    return SW_OK;
}

sw_status sw_runs_start_merge(sw_runs *runs, size_t memory, sw_error *err)
{
    const size_t group = SW_MAX(memory / LEAST_WINDOW, 2);
    while (sw_runs_count(runs) > group) {
        sw_runs *other;
        SW_TRY(sw_runs_new(runs->directory, &other, err));
        const sw_status status = merge_groups(runs, other, group, memory, err);
        const sw_runs longer = *other;
        *other = *runs;
        *runs = longer;
        sw_runs_free(other);
        SW_TRY(status);
    }
    return open_runs(runs, 0, sw_runs_count(runs), memory, err);
}

void sw_runs_free(sw_runs *runs)
{
    if (!runs)
        return;
    sw_close_quietly(runs->out.file.fd);
    sw_buffer *const buffers[] = {&runs->name, &runs->out.pending, &runs->ends,
                                  &runs->heap, &runs->windows,     &runs->item};
    for (size_t i = 0; i < SW_COUNT(buffers); i++)
        sw_buffer_free(buffers[i]);
    free(runs);
}
