/* Finds tight ranges of a long sequence that no good alignment enters or leaves. Each can then be
 * traced by itself, with the result that the whole sequence would give. */
#pragma once

#include "kernels/segmenter.h"
#include "kernels/striped.h"

typedef struct {
    sw_range range;
    int32_t best; /* the score of its best alignment */
} sw_enclosure;

typedef SW_ARRAY(sw_enclosure) sw_enclosures;

typedef struct {
    sw_locator *locator;
    const sw_profile *profile;
    int32_t least;   /* an alignment is good from this score on; at least 1 */
    uint32_t length; /* of the sequence */
    /* Its residues in `range`, which stay valid until the next call. */
    sw_status (*read)(void *context, sw_range range, const uint8_t **out, sw_error *err);
    void *context;
    bool has_all_places; /* no good alignment lies wholly outside them */
    /* If not 0, only those alignments count that never fall by more than this, nor end below their
     * highest score. Others may then leave an enclosure, whose `best` means nothing. */
    int32_t max_drop;
} sw_enclosure_task;

/* Append enclosures, in order, that hold every good alignment that touches one of `places`. Those
 * are in the order of their starts. */
SW_MUST_USE sw_status sw_enclose(const sw_enclosure_task *task, const sw_ranges *places,
                                 sw_enclosures *found, sw_error *err);
