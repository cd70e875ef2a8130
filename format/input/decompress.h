/* Decompression of any run of gzip members and zstd frames, from bytes that come in pieces. */
#ifndef SW_FORMAT_INPUT_DECOMPRESS_H
#define SW_FORMAT_INPUT_DECOMPRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/base/status.h"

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

#endif
