/* The public structures of options start with their size, so that they can grow at their end. */
#pragma once

#include "format/base/status.h"

/* Copy a caller's options, which may be NULL or from an earlier version, over the defaults in
 * `own`. */
SW_MUST_USE sw_status sw_options_adopt(void *own, const void *given, sw_error *err);
