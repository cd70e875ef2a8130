/* Binary files of our own, to be read at any offset. */
#ifndef SW_FORMAT_INPUT_BINARY_H
#define SW_FORMAT_INPUT_BINARY_H

#include "format/base/file.h"

typedef struct {
    sw_file file;
    uint64_t size;
    bool is_copy;
} sw_binary;

/* "-" is standard input. A pipe, or gzip or zstd data, is unpacked to a temporary file; if it does
 * not start with `magic`, only its start is. Close out->file.fd after a failure too. */
SW_MUST_USE sw_status sw_binary_open(const char *path, const char *magic, sw_binary *out,
                                     sw_error *err);

#endif
