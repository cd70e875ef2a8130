/* Remembers the copies of each batch, takes them out of its tables, and gives them back. */
#include "search/subjects/copies.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

typedef struct {
    atomic_bool seen; /* then its links stay as they are */
    sw_copy_links links;
} known_batch;

struct sw_copies {
    sw_copy_plan plan;
    size_t most, batch_count;
    pthread_mutex_t lock;        /* over the next two, and changes to `batches` */
    SW_ARRAY(sw_keyed) pairings; /* the position of an original, and that of its copy */
    bool sorted;
    known_batch batches[];
};

sw_status sw_copies_new(size_t batch_count, size_t most, sw_copies **out, sw_error *err)
{
    sw_copies *self = *out = calloc(1, sizeof *self + batch_count * sizeof(known_batch));
    if (!self)
        return sw_out_of_memory(err);
    *self = (sw_copies){.most = most,
                        .batch_count = batch_count,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .sorted = true};
    return SW_OK;
}

static void forget(sw_copies *self)
{
    for (size_t i = 0; i < self->batch_count; i++) {
        sw_array_free(&self->batches[i].links);
        self->batches[i].seen = false;
    }
    sw_array_free(&self->pairings);
    self->sorted = true;
}

void sw_copies_free(sw_copies *copies)
{
    if (!copies)
        return;
    forget(copies);
    pthread_mutex_destroy(&copies->lock);
    free(copies);
}

sw_copy_plan *sw_copies_plan(sw_copies *copies)
{
    return &copies->plan;
}

void sw_copies_start(sw_copies *copies, int32_t limit)
{
    forget(copies);
    copies->plan.started = true;
    copies->plan.nearness.limit = limit;
    copies->plan.lost_seconds = 0;
}

/* ---- Leaving out ---- */

/* Takes the links, if there is room for them. */
static sw_status remember(sw_copies *self, known_batch *known, const sw_batch *batch,
                          sw_copy_links *links, sw_error *err)
{
    if (known->seen)
        return SW_OK;
    if (links->count > 0 && self->pairings.count + links->count <= self->most) {
        SW_TRY(sw_array_reserve(&self->pairings, links->count, err));
        for (const sw_copy_link *link = links->items; link < links->items + links->count; link++)
            self->pairings.items[self->pairings.count++] =
                (sw_keyed){batch->positions[link->original],
                           {sw_with_margin(batch->positions[link->copy], link->distance)}};
        self->sorted = false;
        known->links = *links;
        *links = (sw_copy_links){0};
    }
    known->seen = true;
    return SW_OK;
}

static sw_status find_links(sw_copies *self, known_batch *known, const sw_batch *batch,
                            sw_error *err)
{
    sw_copy_links links = {0};
    sw_status status = sw_find_copies(batch, &self->plan.nearness, &links, err);
    pthread_mutex_lock(&self->lock);
    if (status == SW_OK)
        status = remember(self, known, batch, &links, err);
    pthread_mutex_unlock(&self->lock);
    sw_array_free(&links);
    return status;
}

typedef struct {
    bool scanned;
    uint8_t margin;
} row_mark;

static void mark_rows(const sw_copy_links *links, const uint64_t *unwanted, const sw_batch *batch,
                      row_mark *marks)
{
    for (uint32_t row = 0; row < batch->count; row++)
        marks[row] = (row_mark){!sw_is_unwanted(unwanted, batch->positions[row]), 0};
    /* Backwards, so that a copy has heard from its own copies. */
    for (size_t i = links->count; i-- > 0;) {
        const sw_copy_link link = links->items[i];
        row_mark *original = &marks[link.original];
        if (marks[link.copy].scanned)
            *original = (row_mark){true, (uint8_t)SW_MAX(original->margin, link.distance)};
        marks[link.copy].scanned = false;
    }
}

static void keep_marked(sw_batch *batch, const row_mark *marks)
{
    uint32_t kept = 0;
    for (uint32_t row = 0; row < batch->count; row++) {
        if (!marks[row].scanned)
            continue;
        ((uint64_t *)batch->positions)[kept] =
            sw_with_margin(batch->positions[row], marks[row].margin);
        ((uint32_t *)batch->lengths)[kept] = batch->lengths[row];
        ((uint32_t *)batch->offsets)[kept++] = batch->offsets[row];
    }
    batch->count = kept;
}

sw_status sw_copies_leave_out(sw_copies *copies, size_t index, const uint64_t *unwanted,
                              sw_batch *batch, sw_error *err)
{
    known_batch *known = &copies->batches[index];
    if (copies->plan.started && !known->seen)
        SW_TRY(find_links(copies, known, batch, err));
    if (batch->count == 0 || (known->links.count == 0 && !unwanted))
        return SW_OK;
    row_mark *marks = calloc(batch->count, sizeof *marks);
    if (!marks)
        return sw_out_of_memory(err);
    mark_rows(&known->links, unwanted, batch, marks);
    keep_marked(batch, marks);
    free(marks);
    return SW_OK;
}

/* ---- Giving back ---- */

bool sw_copies_any(const sw_copies *copies)
{
    return copies->pairings.count > 0;
}

sw_status sw_copies_index(sw_copies *copies, sw_error *err)
{
    if (copies->sorted)
        return SW_OK;
    sw_keyed *spare = malloc(copies->pairings.count * sizeof *spare);
    if (!spare)
        return sw_out_of_memory(err);
    sw_radix_sort(copies->pairings.items, spare, copies->pairings.count);
    free(spare);
    copies->sorted = true;
    return SW_OK;
}

const sw_keyed *sw_copies_find(const sw_copies *copies, uint64_t original, size_t *count)
{
    const sw_keyed *pairings = copies->pairings.items;
    const size_t total = copies->pairings.count;
    const size_t first = sw_first_from(pairings, total, key, original);
    for (*count = 0; first + *count < total && pairings[first + *count].key == original;)
        ++*count;
    return *count > 0 ? pairings + first : NULL;
}

sw_status sw_copies_give_back(const sw_copies *copies, sw_hit_list *hits, sw_buffer *scratch,
                              sw_error *err)
{
    SW_TRY(sw_hit_list_copy(hits, scratch, err));
    const sw_scored *listed = (const sw_scored *)scratch->data;
    for (size_t i = 0; i < scratch->size / sizeof *listed; i++) {
        size_t count;
        const sw_keyed *found = sw_copies_find(copies, listed[i].position, &count);
        for (size_t k = 0; k < count; k++) {
            const sw_scored copy = {found[k].value, listed[i].length, listed[i].score};
            if (sw_margin_of(copy.position) == 0)
                SW_TRY(sw_hit_list_add(hits, &copy, 1, err));
        }
    }
    return SW_OK;
}

static sw_status append_copies(const sw_copies *self, uint64_t original, sw_buffer *positions,
                               sw_error *err)
{
    size_t count;
    const sw_keyed *found = sw_copies_find(self, original, &count);
    for (size_t i = 0; i < count; i++) {
        const uint64_t position = sw_without_margin(found[i].value);
        SW_TRY(sw_buffer_append(positions, &position, sizeof position, err));
    }
    return SW_OK;
}

sw_status sw_copies_of(sw_copies *copies, uint64_t original, sw_buffer *positions, sw_error *err)
{
    SW_TRY(sw_copies_index(copies, err));
    size_t next = positions->size;
    SW_TRY(append_copies(copies, original, positions, err));
    for (; next < positions->size; next += sizeof original) {
        memcpy(&original, positions->data + next, sizeof original);
        SW_TRY(append_copies(copies, original, positions, err));
    }
    return SW_OK;
}
