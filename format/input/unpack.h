/* Decompression of any run of gzip members and zstd frames. */
#ifndef SW_FORMAT_INPUT_UNPACK_H
#define SW_FORMAT_INPUT_UNPACK_H

#include "format/input/stream.h"

enum { SW_PACKED_MAGIC_SIZE = 4 };

/* Whether gzip or zstd data starts at `bytes`, of which SW_PACKED_MAGIC_SIZE are readable. */
bool sw_is_packed(const uint8_t *bytes);

/* NULL when out of memory. */
sw_unpacker *sw_unpacker_new(void);

/* Unpack up to *size bytes from `from`. *size becomes 0 where the compressed data ends properly:
 * at the end of `from`, or before plain FASTA. */
SW_MUST_USE sw_status sw_unpack(sw_unpacker *unpacker, sw_stream *from, uint8_t *space,
                                size_t *size, sw_error *err);

/* Takes NULL. */
void sw_unpacker_free(sw_unpacker *unpacker);

#endif
