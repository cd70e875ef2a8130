#include "search/gpu/store.h"

#include <stdlib.h>

#include "format/base/parallel.h"
#include "search/gpu/bundles.h"

enum { PACK_BYTES_A_THREAD = 512 << 10 }; /* less does not pay for starting the thread */

typedef struct {
    bool held;
    sw_cargo cargo;
} shelf;

struct sw_store {
    sw_card *card;
    const sw_engine_options *options;
    const sw_slab *slabs;
    size_t slab_count;
    shelf *shelves; /* one for each slab */
    uint64_t kept_bytes, uploaded_bytes;
    sw_slab_reader reader;
    sw_buffer firsts; /* of size_t: each planned bundle's first subject in the reader */
};

void sw_cargo_free(sw_cargo *cargo)
{
    sw_buffer_free(&cargo->bundles);
    sw_buffer_free(&cargo->outsiders);
    cargo->residues = 0;
}

sw_status sw_store_new(sw_card *card, const sw_slab *slabs, size_t slab_count,
                       const sw_engine_options *options, sw_store **out, sw_error *err)
{
    sw_store *store = calloc(1, sizeof *store);
    shelf *shelves = calloc(slab_count + 1, sizeof *shelves);
    *out = NULL;
    if (!store || !shelves) {
        free(store);
        free(shelves);
        return sw_out_of_memory(err);
    }
    *store = (sw_store){.card = card,
                        .options = options,
                        .slabs = slabs,
                        .slab_count = slab_count,
                        .shelves = shelves};
    *out = store;
    return SW_OK;
}

void sw_store_free(sw_store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < store->slab_count; i++)
        sw_cargo_free(&store->shelves[i].cargo);
    free(store->shelves);
    sw_slab_reader_free(&store->reader);
    sw_buffer_free(&store->firsts);
    free(store);
}

bool sw_store_holds(const sw_store *store, size_t slab)
{
    return store->shelves[slab].held;
}

uint64_t sw_store_uploaded_bytes(const sw_store *store)
{
    return store->uploaded_bytes;
}

/* Shape the subjects that were read into bundles, end to end from offset 0, that fit a slot. */
static sw_status plan(sw_store *store, sw_cargo *cargo, uint64_t *size, sw_error *err)
{
    const sw_gpu_layout *layout = &sw_card_describe(store->card)->layout;
    const sw_slab_subject *subjects = (const sw_slab_subject *)store->reader.subjects.data;
    const size_t count = store->reader.subjects.size / sizeof *subjects;
    store->firsts.size = 0;
    *size = 0;
    for (size_t first = 0; first < count;) {
        sw_gpu_bundle bundle = sw_bundle_plan(subjects + first, count - first, layout);
        if (bundle.subjects == 0 || *size + sw_bundle_size(&bundle) > layout->slot_size) {
            const sw_scored outsider = {subjects[first].position, subjects[first].length, 0};
            SW_TRY(sw_buffer_append(&cargo->outsiders, &outsider, sizeof outsider, err));
            cargo->residues += subjects[first++].length;
            continue;
        }
        bundle.offset = *size;
        *size += sw_bundle_size(&bundle);
        SW_TRY(sw_buffer_append(&cargo->bundles, &bundle, sizeof bundle, err));
        SW_TRY(sw_buffer_append(&store->firsts, &first, sizeof first, err));
        cargo->residues += bundle.residues;
        first += bundle.subjects;
    }
    return SW_OK;
}

typedef struct {
    const sw_gpu_bundle *bundles;
    const size_t *firsts;
    const sw_slab_subject *subjects;
    uint8_t *stage;
} packing;

static sw_status pack_bundle(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker, (void)err;
    const packing *p = context;
    sw_bundle_pack(&p->bundles[index], p->subjects + p->firsts[index],
                   p->stage + (p->bundles[index].offset - p->bundles[0].offset));
    return SW_OK;
}

/* Pack the planned bundles into one pinned buffer while the other is being copied. */
static sw_status upload(sw_store *store, const sw_gpu_bundle *bundles, size_t count, sw_error *err)
{
    const size_t stage_size = sw_card_describe(store->card)->stage_size;
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t size = 0;
        while (end < count && size + sw_bundle_size(&bundles[end]) <= stage_size)
            size += sw_bundle_size(&bundles[end++]);
        packing p = {bundles + first, (const size_t *)store->firsts.data + first,
                     (const sw_slab_subject *)store->reader.subjects.data, NULL};
        const unsigned threads =
            (unsigned)SW_MIN(store->options->threads, size / PACK_BYTES_A_THREAD);
        SW_TRY(sw_card_stage(store->card, &p.stage, err));
        SW_TRY(sw_pool_for(store->options->pool, threads, end - first, pack_bundle, &p, err));
        SW_TRY(sw_card_send(store->card, bundles[first].offset, size, err));
        store->uploaded_bytes += size;
    }
    return SW_OK;
}

static sw_status load(sw_store *store, size_t slab, int flight, sw_error *err)
{
    const sw_gpu_layout *layout = &sw_card_describe(store->card)->layout;
    shelf *loaded = &store->shelves[slab];
    uint64_t size;
    SW_TRY(sw_slab_read(&store->reader, store->options->subjects, &store->slabs[slab],
                        store->options->pool, err));
    SW_TRY(plan(store, &loaded->cargo, &size, err));

    loaded->held = size <= layout->kept_size - store->kept_bytes;
    const uint64_t place = loaded->held ? store->kept_bytes : layout->flight[flight].slot;
    store->kept_bytes += loaded->held ? size : 0;
    sw_gpu_bundle *bundles = (sw_gpu_bundle *)loaded->cargo.bundles.data;
    const size_t count = loaded->cargo.bundles.size / sizeof *bundles;
    for (size_t i = 0; i < count; i++)
        bundles[i].offset += place;
    return upload(store, bundles, count, err);
}

sw_status sw_store_fetch(sw_store *store, size_t slab, int flight, sw_cargo *cargo, sw_error *err)
{
    shelf *fetched = &store->shelves[slab];
    if (!fetched->held)
        SW_TRY(load(store, slab, flight, err));
    const sw_cargo *from = &fetched->cargo;
    SW_TRY(sw_buffer_append(&cargo->bundles, from->bundles.data, from->bundles.size, err));
    SW_TRY(sw_buffer_append(&cargo->outsiders, from->outsiders.data, from->outsiders.size, err));
    cargo->residues += from->residues;
    if (!fetched->held)
        sw_cargo_free(&fetched->cargo);
    return SW_OK;
}
