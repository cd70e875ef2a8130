/* What a caller lends to a kernel: working memory, and a way to be stopped. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "format/base/status.h"

/* Memory that is aligned for any vector and kept between calls. Start from {0}. */
typedef struct {
    uint8_t *data;
    size_t capacity;
} sw_scratch;

static inline void sw_scratch_free(sw_scratch *scratch)
{
    free(scratch->data);
    *scratch = (sw_scratch){0};
}

/* Make room for `size` bytes. The content is lost if it has to grow. */
SW_MUST_USE static inline sw_status sw_scratch_reserve(sw_scratch *scratch, size_t size,
                                                       sw_error *err)
{
    const size_t alignment = 64;
    if (scratch->data && size <= scratch->capacity)
        return SW_OK;
    sw_scratch_free(scratch);
    /* Only pages that are touched cost anything, so grow in few, large steps. */
    const size_t capacity = (2 * size / alignment + 1) * alignment;
    scratch->data = aligned_alloc(alignment, capacity);
    if (!scratch->data)
        return sw_out_of_memory(err);
    scratch->capacity = capacity;
    return SW_OK;
}

enum { SW_CELLS_BETWEEN_STOPS = 1 << 26 }; /* some milliseconds */

/* Asked now and then during a large matrix whether to give up. {0} never stops. */
typedef struct {
    bool (*is_due)(const void *context);
    const void *context;
} sw_stop;

static inline sw_status sw_stop_check(sw_stop stop, sw_error *err)
{
    return stop.is_due && stop.is_due(stop.context) ? sw_stopped(err) : SW_OK;
}
