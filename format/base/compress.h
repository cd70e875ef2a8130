/* Output as gzip or zstd. */
#ifndef SW_FORMAT_BASE_COMPRESS_H
#define SW_FORMAT_BASE_COMPRESS_H

#include "format/base/buffer.h"

typedef enum { SW_COMPRESS_NONE, SW_COMPRESS_GZIP, SW_COMPRESS_ZSTD } sw_compression;

/* Set *kind to what the ending of the name says, if anything. Fails where that goes against *kind,
 * or is a format that we do not write. */
SW_MUST_USE sw_status sw_compression_for_name(const char *path, sw_compression *kind,
                                              sw_error *err);

typedef struct sw_compressor sw_compressor;

/* Free *out after a failure too. */
SW_MUST_USE sw_status sw_compressor_new(sw_compression kind, sw_compressor **out, sw_error *err);

/* How much comes out: what the bytes complete, all so far, or that and the end of the stream. */
typedef enum { SW_PACK_SOME, SW_PACK_ALL, SW_PACK_END } sw_packing;

/* Appends to `out`. */
SW_MUST_USE sw_status sw_compress(sw_compressor *compressor, const void *bytes, size_t size,
                                  sw_packing how, sw_buffer *out, sw_error *err);

/* Takes NULL. */
void sw_compressor_free(sw_compressor *compressor);

#endif
