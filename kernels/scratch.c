#include "kernels/scratch.h"

#include <stdlib.h>

enum { ALIGNMENT = 64 };

sw_status sw_scratch_reserve(sw_scratch *scratch, size_t size, sw_error *err)
{
    if (scratch->data && size <= scratch->capacity)
        return SW_OK;
    sw_scratch_free(scratch);
    /* Fresh pages are dear and untouched ones are free, so grow in few steps. */
    const size_t capacity = (2 * size / ALIGNMENT + 1) * ALIGNMENT;
    scratch->data = aligned_alloc(ALIGNMENT, capacity);
    if (!scratch->data)
        return sw_out_of_memory(err);
    scratch->capacity = capacity;
    return SW_OK;
}

void sw_scratch_free(sw_scratch *scratch)
{
    free(scratch->data);
    *scratch = (sw_scratch){0};
}
