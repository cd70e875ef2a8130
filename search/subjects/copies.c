/* Finds the copies in each batch by hashing, and remembers which original each has. */
#include "search/subjects/copies.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "format/base/sorter.h"

enum { MOST_PROBES = 16 };

typedef enum { UNSEEN, COPIES_LEFT_OUT, WHOLE } batch_state;

typedef sw_keyed pairing; /* the position of an original, and that of its copy */

struct sw_copies {
    atomic_bool started;
    size_t most;
    pthread_rwlock_t lock; /* over the next two, and changes to `states` */
    SW_ARRAY(pairing) pairings;
    bool sorted;
    _Atomic uint8_t states[];
};

sw_status sw_copies_new(size_t batch_count, size_t most, sw_copies **out, sw_error *err)
{
    *out = calloc(1, sizeof **out + batch_count);
    if (!*out)
        return sw_out_of_memory(err);
    **out = (sw_copies){.most = most, .lock = PTHREAD_RWLOCK_INITIALIZER, .sorted = true};
    return SW_OK;
}

void sw_copies_free(sw_copies *copies)
{
    if (!copies)
        return;
    pthread_rwlock_destroy(&copies->lock);
    sw_array_free(&copies->pairings);
    free(copies);
}

void sw_copies_start(sw_copies *copies)
{
    atomic_store(&copies->started, true);
}

/* The earlier row of which `row` is a copy, or else itself. The slots hold rows, from 1. */
static uint32_t original_of(const sw_batch *batch, uint32_t row, uint32_t *slots, size_t mask)
{
    const uint32_t length = batch->lengths[row];
    if ((row == 0 || batch->lengths[row - 1] != length) &&
        (row + 1 == batch->count || batch->lengths[row + 1] != length))
        return row;
    const uint8_t *residues = batch->bytes + batch->offsets[row];
    const size_t size = sw_packed_size(length, batch->width);
    const uint64_t hash = XXH3_64bits(residues, size);
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        uint32_t *slot = &slots[(hash + probe) & mask];
        const uint32_t other = *slot - 1;
        if (*slot == 0 || batch->lengths[other] != length) {
            *slot = row + 1;
            break;
        }
        if (batch->positions[other] < batch->positions[row] &&
            memcmp(batch->bytes + batch->offsets[other], residues, size) == 0)
            return other;
    }
    return row;
}

/* The first reading of a batch decides whether its copies are left out. */
static sw_status remember(sw_copies *self, size_t index, const sw_batch *batch,
                          const uint32_t *originals, size_t found, sw_error *err)
{
    if (self->states[index] != UNSEEN)
        return SW_OK;
    if (found == 0 || self->pairings.count + found > self->most) {
        self->states[index] = WHOLE;
        return SW_OK;
    }
    SW_TRY(sw_array_reserve(&self->pairings, found, err));
    pairing *next = self->pairings.items + self->pairings.count;
    for (uint32_t row = 0; row < batch->count; row++)
        if (originals[row] != row)
            *next++ = (pairing){batch->positions[originals[row]], {batch->positions[row]}};
    self->pairings.count += found;
    self->sorted = false;
    self->states[index] = COPIES_LEFT_OUT;
    return SW_OK;
}

static void keep_originals(sw_batch *batch, const uint32_t *originals)
{
    uint32_t kept = 0;
    for (uint32_t row = 0; row < batch->count; row++) {
        if (originals[row] != row)
            continue;
        ((uint64_t *)batch->positions)[kept] = batch->positions[row];
        ((uint32_t *)batch->lengths)[kept] = batch->lengths[row];
        ((uint32_t *)batch->offsets)[kept++] = batch->offsets[row];
    }
    batch->count = kept;
}

sw_status sw_copies_leave_out(sw_copies *copies, size_t index, sw_batch *batch, sw_error *err)
{
    if (!copies->started || copies->states[index] == WHOLE)
        return SW_OK;
    size_t slot_count = MOST_PROBES, found = 0;
    while (slot_count < 2 * (size_t)batch->count)
        slot_count *= 2;
    uint32_t *slots = calloc(slot_count + batch->count, sizeof *slots);
    if (!slots)
        return sw_out_of_memory(err);
    uint32_t *originals = slots + slot_count;
    for (uint32_t row = 0; row < batch->count; row++) {
        originals[row] = original_of(batch, row, slots, slot_count - 1);
        found += originals[row] != row;
    }
    pthread_rwlock_wrlock(&copies->lock);
    const sw_status status = remember(copies, index, batch, originals, found, err);
    pthread_rwlock_unlock(&copies->lock);
    if (copies->states[index] == COPIES_LEFT_OUT)
        keep_originals(batch, originals);
    free(slots);
    return status;
}

bool sw_copies_any(sw_copies *copies)
{
    pthread_rwlock_rdlock(&copies->lock);
    const bool any = copies->pairings.count > 0;
    pthread_rwlock_unlock(&copies->lock);
    return any;
}

/* False, and without the lock, if there is no memory to sort in. */
static bool lock_sorted(sw_copies *self)
{
    for (pthread_rwlock_rdlock(&self->lock); !self->sorted; pthread_rwlock_rdlock(&self->lock)) {
        pthread_rwlock_unlock(&self->lock);
        pthread_rwlock_wrlock(&self->lock);
        pairing *spare = self->sorted ? NULL : malloc(self->pairings.count * sizeof *spare);
        if (spare)
            sw_radix_sort(self->pairings.items, spare, self->pairings.count);
        const bool sorted = self->sorted |= spare != NULL;
        free(spare);
        pthread_rwlock_unlock(&self->lock);
        if (!sorted)
            return false;
    }
    return true;
}

/* An engine may hold a batch from before the start, and so have offered its copies itself. */
static sw_status offer_copies(const sw_copies *self, sw_hit_list *hits, const sw_scored *listed,
                              size_t count, sw_error *err)
{
    const pairing *pairings = self->pairings.items;
    const size_t total = self->pairings.count;
    size_t at = 0;
    for (const sw_scored *hit = listed; hit < listed + count; hit++) {
        for (size_t end = total; at < end;) {
            const size_t middle = at + (end - at) / 2;
            if (pairings[middle].key < hit->position)
                at = middle + 1;
            else
                end = middle;
        }
        for (; at < total && pairings[at].key == hit->position; at++) {
            const sw_scored copy = {pairings[at].value, hit->length, hit->score};
            if (!bsearch(&copy, listed, count, sizeof copy, sw_by_position))
                SW_TRY(sw_hit_list_add(hits, &copy, 1, err));
        }
    }
    return SW_OK;
}

sw_status sw_copies_give_back(sw_copies *copies, sw_hit_list *hits, sw_buffer *scratch,
                              sw_error *err)
{
    SW_TRY(sw_hit_list_copy(hits, scratch, err));
    const size_t count = scratch->size / sizeof(sw_scored);
    if (count == 0)
        return SW_OK;
    qsort(scratch->data, count, sizeof(sw_scored), sw_by_position);
    if (!lock_sorted(copies))
        return sw_out_of_memory(err);
    const sw_status status =
        offer_copies(copies, hits, (const sw_scored *)scratch->data, count, err);
    pthread_rwlock_unlock(&copies->lock);
    return status;
}
