/* The database on one card. Slabs stay while there is room; the rest pass through a slot. */
#ifndef SW_SEARCH_GPU_STORE_H
#define SW_SEARCH_GPU_STORE_H

#include "search/gpu/card.h"
#include "search/gpu/slabs.h"

/* Subjects that are ready for a scan. Start from {0}. */
typedef struct {
    sw_buffer bundles;   /* of sw_gpu_bundle */
    sw_buffer outsiders; /* of sw_scored, unscored: subjects that the card has no room for */
    uint64_t residues;
} sw_cargo;

void sw_cargo_free(sw_cargo *cargo);

typedef struct sw_store sw_store;

/* `slabs` and `options` must outlive the store. */
SW_MUST_USE sw_status sw_store_new(sw_card *card, const sw_slab *slabs, size_t slab_count,
                                   const sw_engine_options *options, sw_store **out, sw_error *err);

/* Takes NULL. */
void sw_store_free(sw_store *store);

bool sw_store_holds(const sw_store *store, size_t slab);

/* Add a slab to `cargo`, loading it if need be. One that the store does not then hold is in the
 * slot of `flight`, which must not be in use. */
SW_MUST_USE sw_status sw_store_fetch(sw_store *store, size_t slab, int flight, sw_cargo *cargo,
                                     sw_error *err);

uint64_t sw_store_uploaded_bytes(const sw_store *store);

#endif
