/* A radix sort, sorted runs on disk, and the external merge sort made of the two. */
#include "format/base/sorter.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "format/base/buffer.h"
#include "format/base/file.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEW = 64 };

static void sort_by_digit(const sw_keyed *from, sw_keyed *to, size_t count, int shift)
{
    size_t next[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        next[(from[i].key >> shift) % DIGITS]++;
    for (size_t digit = 0, start = 0; digit < DIGITS; digit++) {
        const size_t found = next[digit];
        next[digit] = start;
        start += found;
    }
    for (size_t i = 0; i < count; i++)
        to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
}

static void sort_few(sw_keyed *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const sw_keyed moved = entries[i];
        size_t at = i;
        for (; at > 0 && entries[at - 1].key > moved.key; at--)
            entries[at] = entries[at - 1];
        entries[at] = moved;
    }
}

/* By the two highest digits in which keys differ. Of hashes, few then still tie. */
void sw_radix_sort(sw_keyed *entries, sw_keyed *spare, size_t count)
{
    if (count <= FEW) {
        sort_few(entries, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= entries[i].key ^ entries[0].key;
    if (differing == 0)
        return;
    const int shift = SW_MAX(64 - __builtin_clzll(differing) - 2 * DIGIT_BITS, 0);
    sort_by_digit(entries, spare, count, shift);
    sort_by_digit(spare, entries, count, shift + DIGIT_BITS);
    for (size_t start = 0, end = 0; shift > 0 && start < count; start = end) {
        while (end < count && entries[end].key >> shift == entries[start].key >> shift)
            end++;
        sw_radix_sort(entries + start, spare, end - start);
    }
}

/* Sorted runs in a scratch file, and their merge. */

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
} run_reader;

typedef struct {
    const char *directory;
    sw_buffer name;
    sw_appender out;
    SW_ARRAY(uint64_t) ends; /* where each run ends */

    SW_ARRAY(run_reader) heap; /* a binary heap with the next item at its root */
    size_t window_size;
    sw_buffer windows, item;
} run_file;

static void runs_free(run_file *runs)
{
    sw_close_quietly(runs->out.file.fd);
    sw_buffer_free(&runs->name);
    sw_buffer_free(&runs->out.pending);
    sw_array_free(&runs->ends);
    sw_array_free(&runs->heap);
    sw_buffer_free(&runs->windows);
    sw_buffer_free(&runs->item);
}

/* No file is made until the first item is put. */
static run_file no_runs(const char *directory)
{
    return (run_file){.directory = directory, .out.file.fd = -1};
}

/* Keys must not fall within a run, and no run may be empty. */
static sw_status runs_put(run_file *runs, const sw_sort_item *item, sw_error *err)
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

static sw_status runs_end_run(run_file *runs, sw_error *err)
{
    SW_TRY(sw_append_flush(&runs->out, err));
    return sw_array_push(&runs->ends, err, runs->out.offset);
}

static sw_status read_from(const run_file *self, run_reader *run, void *bytes, size_t size,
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

static bool comes_first(const run_reader *a, const run_reader *b)
{
    return a->head.key != b->head.key ? a->head.key < b->head.key : a->end < b->end;
}

static void sift_down(run_file *self, size_t at)
{
    run_reader *heap = self->heap.items;
    for (size_t child; (child = 2 * at + 1) < self->heap.count; at = child) {
        child += child + 1 < self->heap.count && comes_first(&heap[child + 1], &heap[child]);
        if (!comes_first(&heap[child], &heap[at]))
            break;
        const run_reader held = heap[at];
        heap[at] = heap[child];
        heap[child] = held;
    }
}

static sw_status open_runs(run_file *self, size_t first, size_t count, size_t memory, sw_error *err)
{
    self->window_size = SW_MIN(SW_MAX(memory / count, LEAST_WINDOW), MOST_WINDOW);
    SW_TRY(sw_array_reserve(&self->heap, count, err));
    SW_TRY(sw_buffer_reserve(&self->windows, count * self->window_size, err));
    const uint64_t *ends = self->ends.items;
    for (size_t i = 0; i < count; i++) {
        run_reader *run = self->heap.items + i;
        *run = (run_reader){.offset = first + i ? ends[first + i - 1] : 0,
                            .end = ends[first + i],
                            .window = self->windows.data + i * self->window_size};
        SW_TRY(read_from(self, run, &run->head, sizeof run->head, err));
    }
    self->heap.count = count;
    for (size_t i = count / 2; i-- > 0;)
        sift_down(self, i);
    return SW_OK;
}

/* Equal keys come in the order they were put. item->bytes is NULL after the last. */
static sw_status runs_next(run_file *runs, sw_sort_item *item, sw_error *err)
{
    *item = (sw_sort_item){0};
    if (runs->heap.count == 0)
        return SW_OK;
    run_reader *root = runs->heap.items;
    const item_head head = root->head;
    SW_TRY(sw_buffer_reserve(&runs->item, head.size, err));
    SW_TRY(read_from(runs, root, runs->item.data, head.size, err));
    if (root->at == root->filled && root->offset == root->end)
        *root = root[--runs->heap.count];
    else
        SW_TRY(read_from(runs, root, &root->head, sizeof root->head, err));
    sift_down(runs, 0);
    *item = (sw_sort_item){.key = head.key, .size = head.size, .bytes = runs->item.data};
    return SW_OK;
}

static sw_status merge_groups(run_file *from, run_file *to, size_t group, size_t memory,
                              sw_error *err)
{
    const size_t count = from->ends.count;
    for (size_t first = 0; first < count; first += group) {
        SW_TRY(open_runs(from, first, SW_MIN(group, count - first), memory, err));
        while (from->heap.count > 0) {
            sw_sort_item item;
            SW_TRY(runs_next(from, &item, err));
            SW_TRY(runs_put(to, &item, err));
        }
        SW_TRY(runs_end_run(to, err));
    }
    return SW_OK;
}

/* Where `memory` cannot buffer every run, groups of them are first merged into longer ones. */
static sw_status runs_start_merge(run_file *runs, size_t memory, sw_error *err)
{
    const size_t group = SW_MAX(memory / LEAST_WINDOW, 2);
    while (runs->ends.count > group) {
        run_file longer = no_runs(runs->directory);
        const sw_status status = merge_groups(runs, &longer, group, memory, err);
        runs_free(runs);
        *runs = longer;
        SW_TRY(status);
    }
    return open_runs(runs, 0, runs->ends.count, memory, err);
}

/* The sorter: items gather in memory, and go to a new run whenever that is full. */

enum { ALIGNMENT = 8, LOOK_AHEAD = 8 };
#define MOST_MEMORY ((uint64_t)UINT32_MAX * ALIGNMENT) /* as far as entry.place reaches */

/* Mapped rather than allocated: it grows without a copy, may have huge pages, and really goes back
 * to the system, which a memory cap depends on. */
typedef struct {
    void *bytes;
    size_t capacity;
} region;

typedef sw_keyed entry; /* its place is in units of ALIGNMENT */

struct sw_sorter {
    size_t memory;
    region items, entries;
    size_t used, count;
    size_t taken;
    bool reading;
    run_file runs;
};

static sw_status reserve_region(region *self, size_t size, size_t limit, sw_error *err)
{
    if (size <= self->capacity)
        return SW_OK;
    const size_t capacity = SW_MAX(size, SW_MIN(2 * size, limit));
    void *bytes = self->bytes ? mremap(self->bytes, self->capacity, capacity, MREMAP_MAYMOVE)
                              : mmap(NULL, capacity, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return sw_fail(err, SW_ENOMEM, "out of memory while sorting; try a lower memory cap");
    (void)madvise(bytes, capacity, MADV_HUGEPAGE);
    *self = (region){bytes, capacity};
    return SW_OK;
}

static void release_region(region *self)
{
    if (self->bytes)
        (void)munmap(self->bytes, self->capacity);
    *self = (region){0};
}

static void forget_items(sw_sorter *self)
{
    release_region(&self->items);
    release_region(&self->entries);
    self->used = self->count = self->taken = 0;
}

sw_status sw_sorter_new(size_t memory, const char *directory, sw_sorter **out, sw_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return sw_out_of_memory(err);
    **out = (sw_sorter){.memory = (size_t)SW_MIN(memory, MOST_MEMORY), .runs = no_runs(directory)};
    return SW_OK;
}

static void sort_entries(sw_sorter *self)
{
    entry *entries = self->entries.bytes;
    if (self->count > 0)
        sw_radix_sort(entries, entries + self->count, self->count);
}

static uint8_t *bytes_of(const sw_sorter *self, const entry *at)
{
    return (uint8_t *)self->items.bytes + (size_t)at->place * ALIGNMENT;
}

static sw_sort_item take_next(sw_sorter *self)
{
    if (self->taken == self->count)
        return (sw_sort_item){0};
    const entry *at = (const entry *)self->entries.bytes + self->taken++;
    if (self->count - self->taken >= LOOK_AHEAD)
        __builtin_prefetch(bytes_of(self, at + LOOK_AHEAD));
    return (sw_sort_item){.key = at->key, .size = at->size, .bytes = bytes_of(self, at)};
}

static sw_status spill(sw_sorter *self, sw_error *err)
{
    sort_entries(self);
    for (sw_sort_item item; (item = take_next(self)).bytes;)
        SW_TRY(runs_put(&self->runs, &item, err));
    forget_items(self);
    return runs_end_run(&self->runs, err);
}

/* With room to sort them. */
static size_t entries_size(size_t count)
{
    return 2 * count * sizeof(entry);
}

sw_status sw_sorter_add(sw_sorter *sorter, uint64_t key, const void *head, uint32_t head_size,
                        const void *tail, uint32_t tail_size, sw_error *err)
{
    const uint32_t size = head_size + tail_size;
    const size_t room = ((size_t)size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (sorter->count && sorter->used + room + entries_size(sorter->count + 1) > sorter->memory)
        SW_TRY(spill(sorter, err));
    SW_TRY(reserve_region(&sorter->items, SW_MAX(sorter->used + room, 1), sorter->memory, err));
    SW_TRY(reserve_region(&sorter->entries, entries_size(sorter->count + 1), sorter->memory, err));
    entry *added = (entry *)sorter->entries.bytes + sorter->count++;
    *added = (entry){.key = key, .place = (uint32_t)(sorter->used / ALIGNMENT), .size = size};
    memcpy(bytes_of(sorter, added), head, head_size);
    if (tail_size)
        memcpy(bytes_of(sorter, added) + head_size, tail, tail_size);
    sorter->used += room;
    return SW_OK;
}

sw_status sw_sorter_next(sw_sorter *sorter, sw_sort_item *item, sw_error *err)
{
    const bool spilled = sorter->runs.ends.count > 0;
    if (!sorter->reading && spilled) {
        SW_TRY(spill(sorter, err));
        SW_TRY(runs_start_merge(&sorter->runs, sorter->memory, err));
    } else if (!sorter->reading) {
        sort_entries(sorter);
    }
    sorter->reading = true;
    if (spilled)
        return runs_next(&sorter->runs, item, err);
    *item = take_next(sorter);
    return SW_OK;
}

void sw_sorter_free(sw_sorter *sorter)
{
    if (!sorter)
        return;
    forget_items(sorter);
    runs_free(&sorter->runs);
    free(sorter);
}
