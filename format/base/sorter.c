#include "format/base/sorter.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "format/base/radix.h"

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
    sw_runs *runs;
};

static sw_status reserve(region *self, size_t size, size_t limit, sw_error *err)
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

static void release(region *self)
{
    if (self->bytes)
        (void)munmap(self->bytes, self->capacity);
    *self = (region){0};
}

static void forget_items(sw_sorter *self)
{
    release(&self->items);
    release(&self->entries);
    self->used = self->count = self->taken = 0;
}

sw_status sw_sorter_new(size_t memory, const char *directory, sw_sorter **out, sw_error *err)
{
    *out = NULL;
    sw_runs *runs;
    SW_TRY(sw_runs_new(directory, &runs, err));
    *out = malloc(sizeof **out);
    if (!*out) {
        sw_runs_free(runs);
        return sw_out_of_memory(err);
    }
    **out = (sw_sorter){.memory = (size_t)SW_MIN(memory, MOST_MEMORY), .runs = runs};
    return SW_OK;
}

static void sort(sw_sorter *self)
{
    entry *entries = self->entries.bytes;
    if (self->count > 0)
        sw_radix_sort(entries, entries + self->count, self->count);
}

static uint8_t *bytes_of(const sw_sorter *self, const entry *at)
{
    return (uint8_t *)self->items.bytes + (size_t)at->place * ALIGNMENT;
}

static sw_sort_item take(sw_sorter *self)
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
    sort(self);
    for (sw_sort_item item; (item = take(self)).bytes;)
        SW_TRY(sw_runs_put(self->runs, &item, err));
    forget_items(self);
    return sw_runs_end_run(self->runs, err);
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
    SW_TRY(reserve(&sorter->items, SW_MAX(sorter->used + room, 1), sorter->memory, err));
    SW_TRY(reserve(&sorter->entries, entries_size(sorter->count + 1), sorter->memory, err));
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
    const bool spilled = sw_runs_count(sorter->runs) > 0;
    if (!sorter->reading && spilled) {
        SW_TRY(spill(sorter, err));
        SW_TRY(sw_runs_start_merge(sorter->runs, sorter->memory, err));
    } else if (!sorter->reading) {
        sort(sorter);
    }
    sorter->reading = true;
    if (spilled)
        return sw_runs_next(sorter->runs, item, err);
    *item = take(sorter);
    return SW_OK;
}

void sw_sorter_free(sw_sorter *sorter)
{
    if (!sorter)
        return;
    forget_items(sorter);
    sw_runs_free(sorter->runs);
    free(sorter);
}
