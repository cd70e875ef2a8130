/* Writing through a function that the library's caller gave. */
#pragma once

#include "format/base/status.h"

/* `write` and `context` are those of an sw_sink, which may fail without a message. The message is
 * then that `what` cannot be written. */
SW_MUST_USE static inline sw_status
sw_sink_write(sw_status (*write)(void *, const void *, size_t, sw_error *), void *context,
              const void *bytes, size_t size, const char *what, sw_error *err)
{
    sw_error fault = {0};
    const sw_status status = write(context, bytes, size, &fault);
    if (status == SW_OK)
        return SW_OK;
    if (!fault.text && status != SW_ENOMEM)
        sw_error_set(&fault, "cannot write %s", what);
    sw_error_move(err, &fault);
    return status;
}
