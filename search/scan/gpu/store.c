/* Cuts the database into loads, reads them, plans their bundles and sends them to a card. */
#include "search/scan/gpu/store.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH_EXTRA = 1024, /* so that the margins of a tiny batch's bundles have room */
    /* Larger loads take fewer calls of the driver, but their buffers take longer to pin. */
    SMALL_LOAD = 1 << 20,
    LARGE_LOAD = 9 << 19,
    FEWEST_LARGE_LOADS = 400,
    LARGEST_LOAD = 17 << 20,
    RING_SIZE = 72 << 20,
};

/* Holds a huge batch while its parts are read. Start from {0}, and free `space`. */
typedef struct {
    sw_buffer space;
    size_t number; /* of the batch, from 1 */
    sw_batch batch;
} huge_batch;

/* What is known of one load. */
typedef struct {
    bool held; /* it stays on the card: as bundles if the layout is resident, and else as batches */
    uint64_t batches_at, bundles_at; /* in the arena; the places in `ready` count from these */
    sw_ready ready;
} entry;

typedef struct {
    size_t load;
    uint64_t place; /* in the inbox */
    bool stays;
} request;

struct sw_store {
    sw_card *card;
    const sw_gpu_layout *layout;
    const sw_engine_options *options;
    const sw_load *loads;
    entry *entries;
    size_t count;
    uint32_t largest; /* load */
    unsigned readers; /* threads, each with a slot of the ring */
    huge_batch huge;
    _Atomic uint64_t kept_bytes, uploaded_bytes;

    /* The fetch in progress. */
    SW_ARRAY(request) requests;
    SW_ARRAY(sw_gpu_bundle) arrivals; /* the bundles that the card has yet to arrange */
    uint64_t inbox_bytes;
    bool has_parts;
};

static uint64_t size_of(const sw_subjects *subjects, size_t index)
{
    const sw_batch_info *info = &subjects->batches[index].info;
    const uint64_t listed = info->residues + (uint64_t)info->count * SW_BATCH_TABLE_BYTES;
    return SW_MAX(sw_subjects_room(subjects, index), listed / 64 * 64) + BATCH_EXTRA;
}

/* The batch is cut every half load. A part takes the subjects that begin between two cuts, so its
 * last one has half a load to end in. */
static sw_status add_parts(const sw_subjects *subjects, size_t index, uint32_t size,
                           sw_loads *loads, sw_error *err)
{
    const sw_batch_info *info = &subjects->batches[index].info;
    const uint64_t residues = info->residues;
    const uint32_t parts = (uint32_t)(size_of(subjects, index) / (size / 2)) + 1;
    for (uint32_t part = 0; part < parts; part++) {
        const uint64_t share = residues * (part + 1) / parts - residues * part / parts;
        const sw_load load = {index, 1, part, parts, size, info->longest, share};
        SW_TRY(sw_array_push(loads, err, load));
    }
    return SW_OK;
}

sw_status sw_loads_cut(const sw_subjects *subjects, uint64_t most, sw_loads *loads, sw_error *err)
{
    const uint64_t wanted = SW_MAX(subjects->residues / FEWEST_LARGE_LOADS, SMALL_LOAD);
    const uint32_t usual = (uint32_t)SW_MIN(most, SW_MIN(wanted, LARGE_LOAD));
    for (size_t next = 0; next < subjects->batch_count;) {
        if (size_of(subjects, next) > SW_MIN(most, LARGEST_LOAD)) {
            SW_TRY(add_parts(subjects, next++, usual, loads, err));
            continue;
        }
        sw_load load = {.first_batch = next, .longest = subjects->batches[next].info.longest};
        do {
            load.batches++;
            load.size += (uint32_t)size_of(subjects, next);
            load.residues += subjects->batches[next++].info.residues;
        } while (next < subjects->batch_count && load.size + size_of(subjects, next) <= usual);
        SW_TRY(sw_array_push(loads, err, load));
    }
    return SW_OK;
}

static sw_status hold_batch(huge_batch *huge, const sw_subjects *subjects, size_t index,
                            sw_error *err)
{
    if (huge->number == index + 1)
        return SW_OK;
    huge->number = 0;
    SW_TRY(sw_buffer_reserve(&huge->space, sw_subjects_room(subjects, index), err));
    SW_TRY(sw_subjects_read(subjects, index, huge->space.data, &huge->batch, err));
    huge->number = index + 1;
    return SW_OK;
}

/* Make a batch of one part in `space`. Subjects that are too long for it are left to the host. */
static sw_status read_part(huge_batch *huge, const sw_subjects *subjects, const sw_load *load,
                           uint8_t *space, sw_batch *out, sw_ready *ready, sw_error *err)
{
    SW_TRY(hold_batch(huge, subjects, load->first_batch, err));
    const sw_batch *whole = &huge->batch;
    const uint64_t from = (uint64_t)load->part * (load->size / 2);
    uint32_t first = 0, count = 0;
    uint64_t at = 0, size = 0;
    while (first < whole->count && at < from)
        at += whole->lengths[first++] + SW_BATCH_TABLE_BYTES;
    while (first + count < whole->count && at < from + load->size / 2) {
        const uint32_t i = first + count, bytes = whole->lengths[i] + SW_BATCH_TABLE_BYTES;
        at += bytes;
        if (size + bytes > load->size) {
            const sw_scored subject = {whole->positions[i], whole->lengths[i], 0};
            SW_TRY(sw_array_push(&ready->for_host, err, subject));
            break;
        }
        size += bytes;
        count++;
    }

    uint64_t *positions = memcpy(space, whole->positions + first, count * sizeof *positions);
    uint32_t *lengths = memcpy(positions + count, whole->lengths + first, count * sizeof *lengths);
    uint32_t *offsets = lengths + count;
    for (uint32_t i = 0, offset = count * SW_BATCH_TABLE_BYTES; i < count; offset += lengths[i++]) {
        offsets[i] = offset;
        memcpy(space + offset, whole->bytes + whole->offsets[first + i], lengths[i]);
    }
    *out = (sw_batch){space, count, positions, lengths, offsets, SW_BYTE_WIDTH};
    return SW_OK;
}

void sw_ready_free(sw_ready *ready)
{
    sw_array_free(&ready->bundles);
    sw_array_free(&ready->for_host);
}

sw_status sw_store_new(sw_card *card, const sw_loads *loads, const sw_engine_options *options,
                       sw_store **out, sw_error *err)
{
    const size_t count = loads->count;
    sw_store *store = *out = calloc(1, sizeof *store);
    if (!store || !(store->entries = calloc(count + 1, sizeof *store->entries)))
        return sw_out_of_memory(err);
    store->card = card;
    store->layout = &sw_card_describe(card)->layout;
    store->options = options;
    store->loads = loads->items;
    store->count = count;
    if (count == 0)
        return SW_OK;
    for (size_t i = 0; i < count; i++)
        store->largest = SW_MAX(store->largest, store->loads[i].size);
    const size_t slots = SW_MIN(RING_SIZE / SW_MAX(store->largest, 1), count);
    store->readers = (unsigned)SW_MIN(SW_MIN(options->threads, SW_GPU_MOST_SLOTS), slots);
    SW_TRY(sw_card_enter(card, err));
    return sw_card_leave(card, sw_card_pin(card, store->readers, store->largest, err), err);
}

void sw_store_forget(sw_store *store)
{
    for (size_t i = 0; i < store->count; i++) {
        sw_ready_free(&store->entries[i].ready);
        store->entries[i].held = false;
    }
    store->kept_bytes = store->huge.number = 0;
}

void sw_store_free(sw_store *store)
{
    if (!store)
        return;
    sw_store_forget(store);
    free(store->entries);
    sw_buffer_free(&store->huge.space);
    sw_array_free(&store->requests);
    sw_array_free(&store->arrivals);
    free(store);
}

bool sw_store_holds(const sw_store *store, size_t load)
{
    return store->entries[load].held;
}

uint64_t sw_store_uploaded_bytes(const sw_store *store)
{
    return store->uploaded_bytes;
}

bool sw_store_has_room(const sw_store *store)
{
    return store->inbox_bytes + store->largest <= store->layout->inbox_size;
}

static bool is_arranged(const sw_store *store, size_t load)
{
    return store->entries[load].held && store->layout->resident;
}

/* A place in the inbox stands for one among the transient bundles too. */
sw_status sw_store_ask(sw_store *store, size_t load, sw_error *err)
{
    const request asked = {load, store->inbox_bytes, false};
    store->inbox_bytes += is_arranged(store, load) ? 0 : store->loads[load].size;
    store->has_parts |= !sw_store_holds(store, load) && store->loads[load].parts > 0;
    return sw_array_push(&store->requests, err, asked);
}

static uint32_t stride_for(uint32_t columns)
{
    return (columns + SW_GPU_COLUMN_STEP - 1) / SW_GPU_COLUMN_STEP * SW_GPU_COLUMN_STEP +
           SW_GPU_MARGIN;
}

/* Set the rest of a bundle from its subjects, and tell whether they fill three quarters of it. */
static bool deal(const uint32_t *lengths, sw_gpu_bundle *bundle)
{
    const uint32_t streams = sw_gpu_streams(bundle);
    uint32_t most = 0;
    bundle->residues = 0;
    for (uint32_t stream = 0, left = bundle->subjects; stream < streams; stream++) {
        uint32_t columns = 0;
        for (uint32_t place = 0; place < bundle->per_stream && left > 0; place++, left--) {
            const uint32_t length = lengths[sw_gpu_dealt(bundle, streams, stream, place)];
            columns += sw_gpu_columns(length);
            bundle->residues += length;
        }
        most = SW_MAX(most, columns);
    }
    bundle->stride = stride_for(most);
    bundle->longest = lengths[0];
    bundle->shortest = lengths[bundle->subjects - 1];
    const uint32_t full_streams = bundle->subjects / bundle->per_stream;
    return bundle->residues + 3 * bundle->subjects >= full_streams * (most - most / 4);
}

/* Shape a bundle for the first few of `count` subjects, which come longest first. It gets none if
 * the first is too long for the layout. */
static sw_gpu_bundle shape_bundle(const uint32_t *lengths, uint32_t count,
                                  const sw_gpu_layout *layout)
{
    /* Few subjects are spread over all the streams, so that every warp has work. */
    const uint32_t most = SW_MIN((count - 1) / SW_GPU_STREAMS + 1, SW_GPU_STREAM_SUBJECTS);
    sw_gpu_bundle bundle = {.per_stream = 1};
    uint32_t columns = sw_gpu_columns(lengths[0]);
    while (bundle.per_stream < most &&
           columns + sw_gpu_columns(lengths[bundle.per_stream]) <= layout->stream_columns)
        columns += sw_gpu_columns(lengths[bundle.per_stream++]);

    /* The coarse scan may take them two at a time, with half the carry. */
    uint32_t streams = SW_MIN(layout->bundle_columns / stride_for(columns), SW_GPU_STREAMS);
    for (streams -= streams > 1 && streams % 2; streams > 0; streams--) {
        bundle.subjects = SW_MIN(streams * bundle.per_stream, count);
        if (deal(lengths, &bundle))
            break;
    }
    return bundle;
}

/* Plan the bundles of a batch that is at `place` in its load. They lie end to end, take
 * `*size` bytes so far, and may take `room`. */
static sw_status plan_bundles(const sw_store *store, const sw_batch *batch, uint64_t place,
                              uint64_t room, uint64_t *size, sw_ready *ready, sw_error *err)
{
    for (uint32_t i = 0; i < batch->count;) {
        sw_gpu_bundle bundle = shape_bundle(batch->lengths + i, batch->count - i, store->layout);
        const uint64_t bytes =
            sw_gpu_stream_start(&bundle, sw_gpu_streams(&bundle)) + SW_GPU_READ_AHEAD;
        if (bundle.subjects == 0 || *size + bytes > room) {
            const sw_scored subject = {batch->positions[i], batch->lengths[i], 0};
            SW_TRY(sw_array_push(&ready->for_host, err, subject));
            i++;
            continue;
        }
        bundle.offset = *size;
        bundle.batch = place;
        bundle.width = batch->width;
        bundle.positions = (uint32_t)((const uint8_t *)&batch->positions[i] - batch->bytes);
        bundle.lengths = (uint32_t)((const uint8_t *)&batch->lengths[i] - batch->bytes);
        bundle.offsets = (uint32_t)((const uint8_t *)&batch->offsets[i] - batch->bytes);
        SW_TRY(sw_array_push(&ready->bundles, err, bundle));
        *size += bytes;
        i += bundle.subjects;
    }
    return SW_OK;
}

/* Take `size` bytes among those that stay, if there is room. */
static bool keep(sw_store *store, uint64_t size, uint64_t *place)
{
    uint64_t next = store->kept_bytes;
    do
        if (size > store->layout->kept_size - next)
            return false;
    while (!atomic_compare_exchange_weak(&store->kept_bytes, &next, next + size));
    *place = next;
    return true;
}

/* Up to the end of its last subject, and to where the next batch can start. */
static uint64_t size_to_send(const sw_batch *batch)
{
    if (batch->count == 0)
        return 0;
    const uint32_t last = batch->count - 1;
    const uint64_t end = batch->offsets[last] + sw_packed_size(batch->lengths[last], batch->width);
    return (end + SW_FAST_READ_ALIGNMENT - 1) / SW_FAST_READ_ALIGNMENT * SW_FAST_READ_ALIGNMENT;
}

static sw_status read_and_send(sw_store *store, request *asked, unsigned slot, sw_error *err)
{
    const sw_subjects *subjects = store->options->subjects;
    const sw_load *load = &store->loads[asked->load];
    entry *known = &store->entries[asked->load];
    uint8_t *space;
    SW_TRY(sw_card_slot(store->card, slot, &space, err));

    uint64_t filled = 0, size = 0;
    for (size_t i = load->first_batch; i < load->first_batch + load->batches; i++) {
        sw_batch batch;
        SW_TRY(load->parts
                   ? read_part(&store->huge, subjects, load, space, &batch, &known->ready, err)
                   : sw_subjects_read_packed(subjects, i, space + filled, &batch, err));
        SW_TRY(plan_bundles(store, &batch, filled, sw_gpu_arranged_size(load->size), &size,
                            &known->ready, err));
        filled += size_to_send(&batch);
    }
    known->batches_at = store->layout->inbox + asked->place;
    asked->stays = store->layout->resident ? keep(store, size, &known->bundles_at)
                                           : keep(store, filled, &known->batches_at);
    if (size == 0)
        return SW_OK;
    store->uploaded_bytes += filled;
    return sw_card_send(store->card, slot, known->batches_at, filled, err);
}

static sw_status send_load(void *context, size_t index, unsigned slot, sw_error *err)
{
    sw_store *store = context;
    request *asked = &store->requests.items[index];
    if (sw_store_holds(store, asked->load))
        return SW_OK;
    SW_TRY(sw_card_enter(store->card, err));
    return sw_card_leave(store->card, read_and_send(store, asked, slot, err), err);
}

static sw_status add_to_ready(sw_store *store, const request *asked, int set, sw_ready *ready,
                              sw_error *err)
{
    entry *fetched = &store->entries[asked->load];
    const bool arrives = !is_arranged(store, asked->load);
    fetched->held |= asked->stays;
    if (!is_arranged(store, asked->load))
        fetched->bundles_at =
            store->layout->set[set].transient + sw_gpu_arranged_size(asked->place);
    const sw_ready *own = &fetched->ready;
    for (size_t i = 0; i < own->bundles.count; i++) {
        sw_gpu_bundle bundle = own->bundles.items[i];
        bundle.batch += fetched->batches_at;
        bundle.offset += fetched->bundles_at;
        SW_TRY(sw_array_push(&ready->bundles, err, bundle));
        if (arrives)
            SW_TRY(sw_array_push(&store->arrivals, err, bundle));
    }
    for (size_t i = 0; i < own->for_host.count; i++)
        SW_TRY(sw_array_push(&ready->for_host, err, own->for_host.items[i]));
    return SW_OK;
}

sw_status sw_store_fetch(sw_store *store, int set, sw_ready *ready, sw_error *err)
{
    const request *requests = store->requests.items;
    const size_t count = store->requests.count;
    if (store->inbox_bytes > 0) {
        SW_TRY(sw_card_await_inbox(store->card, err));
        SW_TRY(sw_pool_for(store->options->pool, store->has_parts ? 1 : store->readers, count,
                           send_load, store, err));
    }
    for (size_t i = 0; i < count; i++) {
        entry *fetched = &store->entries[requests[i].load];
        SW_TRY(add_to_ready(store, &requests[i], set, ready, err));
        if (!fetched->held)
            sw_ready_free(&fetched->ready);
    }
    SW_TRY(sw_card_arrange(store->card, store->arrivals.items, store->arrivals.count, err));
    store->requests.count = store->arrivals.count = store->inbox_bytes = 0;
    store->has_parts = false;
    return SW_OK;
}
