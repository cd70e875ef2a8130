/* From a traced path to the alignment that the library's callers see. */
#pragma once

#include "format/base/buffer.h"
#include "search/align/traceback.h"

/* Fill in the coordinates, the frames, the counts, the CIGAR and, if they are wanted, the rows. The
 * text goes into the arena. */
SW_MUST_USE sw_status sw_describe_alignment(const sw_traced *traced, const sw_mode *mode,
                                            bool with_rows, sw_arena *arena, sw_alignment *out,
                                            sw_error *err);
