/* Reading alignments from their short form, which kernels/path.h describes. */
#pragma once

#include "format/base/buffer.h"
#include "kernels/path.h"

/* Read the alignment at *words, whose first word is not 0, and move past it. The path lies in
 * `steps`, which must be empty. */
SW_MUST_USE sw_status sw_path_read(const uint32_t **words, sw_buffer *steps, sw_path *out,
                                   sw_error *err);
