/* Where a search's output goes. */
#ifndef SW_SEARCH_SINK_H
#define SW_SEARCH_SINK_H

#include <stddef.h>

#include "format/base/status.h"

typedef struct {
    /* Take all the bytes and pass them on at once. One call at a time, from any thread. */
    sw_status (*write)(void *context, const void *bytes, size_t size, sw_error *err);
    /* Fail if nobody reads the output any more. From any thread, at any time. */
    sw_status (*check)(void *context, sw_error *err);
    void *context;
} sw_sink;

#endif
