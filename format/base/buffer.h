/* Memory that grows: a run of bytes, or an array of any type. */
#ifndef SW_FORMAT_BASE_BUFFER_H
#define SW_FORMAT_BASE_BUFFER_H

#include <stddef.h>
#include <stdint.h>

#include "format/base/status.h"

/* Start from {0}. `data` is aligned as malloc aligns. A failed call leaves the content as
 * it was. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} sw_buffer;

/* Make room for `extra` bytes after the first `size`. */
SW_MUST_USE sw_status sw_buffer_reserve(sw_buffer *buffer, size_t extra, sw_error *err);

SW_MUST_USE sw_status sw_buffer_append(sw_buffer *buffer, const void *bytes, size_t size,
                                       sw_error *err);

/* Append formatted text. A NUL follows it, not counted in `size`. */
SW_MUST_USE SW_PRINTF(3) sw_status
    sw_buffer_printf(sw_buffer *buffer, sw_error *err, const char *format, ...);

/* Sort the content as items of `item_size` bytes, and keep one of each run of equal ones. */
void sw_buffer_sort_unique(sw_buffer *buffer, size_t item_size,
                           int (*compare)(const void *, const void *));

void sw_buffer_free(sw_buffer *buffer);

#endif
