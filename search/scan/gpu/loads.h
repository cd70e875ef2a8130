/* Loads: what one thread reads and sends to a card at a time. A load is one batch, or a run of
 * small ones, or a part of a huge one, so that any file suits any card. */
#ifndef SW_SEARCH_SCAN_GPU_LOADS_H
#define SW_SEARCH_SCAN_GPU_LOADS_H

#include <stdbool.h>

#include "format/base/buffer.h"
#include "search/subjects/batches.h"

typedef struct {
    size_t first_batch, batches;
    uint32_t part, parts; /* `parts` is 0 for whole batches */
    uint32_t size;        /* enough for its bytes */
    uint32_t longest;
    uint64_t residues; /* near enough for a part; the parts add up */
} sw_load;

/* Append the sw_loads that cover `subjects`. None has a size over `most`, a multiple of 64. */
SW_MUST_USE sw_status sw_loads_cut(const sw_subjects *subjects, uint64_t most, sw_buffer *loads,
                                   sw_error *err);

/* Holds a huge batch while its parts are read. Start from {0}, and free `space`. */
typedef struct {
    sw_buffer space;
    size_t number; /* of the batch, from 1 */
    sw_batch batch;
} sw_huge_batch;

/* Make a batch of one part in `space`. Subjects that are too long for it are added to `left`, a
 * list of sw_scored. */
SW_MUST_USE sw_status sw_load_read_part(sw_huge_batch *huge, const sw_subjects *subjects,
                                        const sw_load *load, uint8_t *space, sw_batch *out,
                                        sw_buffer *left, sw_error *err);

#endif
