/* How a kernel learns that its work is no longer wanted. */
#ifndef SW_KERNELS_STOP_H
#define SW_KERNELS_STOP_H

#include <stdbool.h>

#include "format/base/status.h"

enum { SW_CELLS_BETWEEN_STOPS = 1 << 26 }; /* some milliseconds */

/* Asked between the pieces of a large matrix. {0} never stops. */
typedef struct {
    bool (*is_due)(const void *context);
    const void *context;
} sw_stop;

static inline sw_status sw_stop_check(sw_stop stop, sw_error *err)
{
    return stop.is_due && stop.is_due(stop.context) ? sw_stopped(err) : SW_OK;
}

#endif
