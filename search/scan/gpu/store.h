/* The database on one card. If all of it fits as bundles, those stay. If not, loads stay packed
 * while there is room, and become bundles again for each pass; the rest are sent for each pass. */
#pragma once

#include "search/scan/gpu/card.h"

/* What one thread reads and sends to a card at a time: one batch, or a run of small ones, or a part
 * of a huge one, so that any file suits any card. */
typedef struct {
    size_t first_batch, batches;
    uint32_t part, parts; /* `parts` is 0 for whole batches */
    uint32_t size;        /* enough for its bytes */
    uint32_t longest;
    uint64_t residues; /* near enough for a part; the parts add up */
} sw_load;

typedef SW_ARRAY(sw_load) sw_loads;

/* Append the loads that cover `subjects`. None has a size over `most`, a multiple of 64. */
SW_MUST_USE sw_status sw_loads_cut(const sw_subjects *subjects, uint64_t most, sw_loads *loads,
                                   sw_error *err);

/* Subjects that are ready for a scan. Start from {0}. */
typedef struct {
    SW_ARRAY(sw_gpu_bundle) bundles;
    SW_ARRAY(sw_scored) for_host; /* not yet scored: those that the card has no room for */
} sw_ready;

void sw_ready_free(sw_ready *ready);

typedef struct sw_store sw_store;

/* `loads` and `options` must outlive the store. *out is to be freed after a failure too. */
SW_MUST_USE sw_status sw_store_new(sw_card *card, const sw_loads *loads,
                                   const sw_engine_options *options, sw_store **out, sw_error *err);

/* Takes NULL. */
void sw_store_free(sw_store *store);

/* Between passes: hold no load any longer. */
void sw_store_forget(sw_store *store);

bool sw_store_holds(const sw_store *store, size_t load);

/* Whether one more load can be asked for, whichever it is. */
bool sw_store_has_room(const sw_store *store);
SW_MUST_USE sw_status sw_store_ask(sw_store *store, size_t load, sw_error *err);

/* Add the loads that were asked for to `ready`, reading them side by side if need be. Those that
 * do not stay last until the next call with the same set of launch buffers. */
SW_MUST_USE sw_status sw_store_fetch(sw_store *store, int set, sw_ready *ready, sw_error *err);

uint64_t sw_store_uploaded_bytes(const sw_store *store);
