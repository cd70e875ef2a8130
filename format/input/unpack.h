/* Decompression of any run of gzip members and zstd frames, from bytes that come in pieces. */
#ifndef SW_FORMAT_INPUT_UNPACK_H
#define SW_FORMAT_INPUT_UNPACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/base/status.h"

enum {
    SW_PACKED_MAGIC_SIZE = 4,
    SW_PACKED_PADDING = 16,
};

typedef struct sw_unpacker sw_unpacker;

/* The bytes at hand, followed by SW_PACKED_PADDING zeros. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    bool last; /* no more will come */
} sw_packed;

/* Whether gzip or zstd data starts at `bytes`, of which SW_PACKED_MAGIC_SIZE are readable. */
bool sw_is_packed(const uint8_t *bytes);

/* NULL when out of memory. */
sw_unpacker *sw_unpacker_new(void);

/* Unpack up to *size bytes, and move `from` past what was used. *size becomes 0 if more input is
 * needed, or where the compressed data ends properly: at the last byte, or before plain text. */
SW_MUST_USE sw_status sw_unpack(sw_unpacker *unpacker, sw_packed *from, uint8_t *space,
                                size_t *size, sw_error *err);

bool sw_unpacker_ended(const sw_unpacker *unpacker);

/* Whether bgzip data stopped without its end block, though not where a cut would leave it. */
bool sw_unpacker_missed_end_block(const sw_unpacker *unpacker);

/* Takes NULL. */
void sw_unpacker_free(sw_unpacker *unpacker);

#endif
