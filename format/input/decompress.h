/* Decompression of any run of gzip members and zstd frames, from bytes that come in pieces. */
#pragma once

#include "format/base/file.h"

enum {
    SW_COMPRESSED_MAGIC_SIZE = 4,
    SW_COMPRESSED_PADDING = 16,
};

typedef struct sw_decompressor sw_decompressor;

/* The bytes at hand, followed by SW_COMPRESSED_PADDING zeros. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool last; /* no more will come */
} sw_compressed;

/* Whether gzip or zstd data starts at `bytes`, of which SW_COMPRESSED_MAGIC_SIZE are readable. */
bool sw_is_compressed(const uint8_t *bytes);

/* NULL when out of memory. */
sw_decompressor *sw_decompressor_new(void);

/* Decompress up to *size bytes, and move `from` past what was used. *size becomes 0 if more input
 * is needed, or where the compressed data ends properly: at the last byte, or before plain text. */
SW_MUST_USE sw_status sw_decompress(sw_decompressor *decompressor, sw_compressed *from,
                                    uint8_t *space, size_t *size, sw_error *err);

bool sw_decompressor_ended(const sw_decompressor *decompressor);

/* Takes NULL. */
void sw_decompressor_free(sw_decompressor *decompressor);

/* A binary file of our own, such as a part file, which may have been compressed or piped. */

typedef struct {
    sw_file file;
    uint64_t size;
    bool is_copy;
} sw_binary;

/* "-" is standard input. A pipe, or gzip or zstd data, is unpacked to a temporary file; if it does
 * not start with `magic`, only its start is. Close out->file.fd after a failure too. */
SW_MUST_USE sw_status sw_binary_open(const char *path, const char *magic, sw_binary *out,
                                     sw_error *err);
