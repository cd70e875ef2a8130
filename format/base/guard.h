/* The files that one run reads and writes. No output may be an input or another output, under any
 * name: links are seen through, and "-" is the file behind standard input or output. */
#ifndef SW_FORMAT_BASE_GUARD_H
#define SW_FORMAT_BASE_GUARD_H

#include "format/base/buffer.h"

/* Start from {0}. */
typedef struct {
    sw_buffer inputs, outputs;
} sw_guard;

/* Add a file, in any order. A clash is SW_EUSAGE. A NULL path adds nothing. */
SW_MUST_USE sw_status sw_guard_input(sw_guard *guard, const char *path, sw_error *err);
SW_MUST_USE sw_status sw_guard_output(sw_guard *guard, const char *path, sw_error *err);

/* Test an output without adding it, for many files whose names are known to differ. */
SW_MUST_USE sw_status sw_guard_check(const sw_guard *guard, const char *path, sw_error *err);

void sw_guard_free(sw_guard *guard);

#endif
