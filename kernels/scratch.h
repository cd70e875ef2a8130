/* Working memory that is aligned for any vector and kept between calls. */
#ifndef SW_KERNELS_SCRATCH_H
#define SW_KERNELS_SCRATCH_H

#include <stddef.h>
#include <stdint.h>

#include "format/base/status.h"

/* Start from {0}. */
typedef struct {
    uint8_t *data;
    size_t capacity;
} sw_scratch;

/* Make room for `size` bytes. The content is lost if it has to grow. */
SW_MUST_USE sw_status sw_scratch_reserve(sw_scratch *scratch, size_t size, sw_error *err);

void sw_scratch_free(sw_scratch *scratch);

#endif
