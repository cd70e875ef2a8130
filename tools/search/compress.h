/* Output as gzip or zstd. */
#ifndef SW_TOOLS_SEARCH_COMPRESS_H
#define SW_TOOLS_SEARCH_COMPRESS_H

#include <stdbool.h>

#include "format/base/buffer.h"

typedef enum { SW_COMPRESS_NONE, SW_COMPRESS_GZIP, SW_COMPRESS_ZSTD } sw_compression;

/* If the name is that of a compressed file, how to get one; otherwise NULL. */
const char *sw_compression_of_name(const char *path);

typedef struct sw_compressor sw_compressor;

/* Free *out after a failure too. */
SW_MUST_USE sw_status sw_compressor_new(sw_compression kind, sw_compressor **out, sw_error *err);

/* Append to `out` whatever these bytes complete, or with `last` all that is left. */
SW_MUST_USE sw_status sw_compress(sw_compressor *compressor, const void *bytes, size_t size,
                                  bool last, sw_buffer *out, sw_error *err);

/* Takes NULL. */
void sw_compressor_free(sw_compressor *compressor);

#endif
