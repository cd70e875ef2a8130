#include "format/base/compress.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { STEP = 128 << 10, GZIP_WINDOW = 15 + 16, GZIP_MEMORY = 8 };

struct sw_compressor {
    ZSTD_CCtx *zstd; /* NULL for gzip */
    z_stream gzip;
};

sw_status sw_compression_for_name(const char *path, sw_compression *kind, sw_error *err)
{
    const char *dot = strrchr(path, '.'), *ending = dot ? dot : "";
    if (strcasecmp(ending, ".bz2") == 0 || strcasecmp(ending, ".xz") == 0)
        return sw_fail(err, SW_EUSAGE, "%s: %s files are not written; end the name in .gz or .zst",
                       path, ending);
    const sw_compression named = strcasecmp(ending, ".gz") == 0    ? SW_COMPRESS_GZIP
                                 : strcasecmp(ending, ".zst") == 0 ? SW_COMPRESS_ZSTD
                                                                   : *kind;
    if (*kind != SW_COMPRESS_NONE && *kind != named)
        return sw_fail(err, SW_EUSAGE,
                       "%s: the name says another format than `compress`; change one of them",
                       path);
    *kind = named;
    return SW_OK;
}

sw_status sw_compressor_new(sw_compression kind, sw_compressor **out, sw_error *err)
{
    sw_compressor *self = *out = calloc(1, sizeof *self);
    if (self && kind == SW_COMPRESS_GZIP &&
        deflateInit2(&self->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY,
                     Z_DEFAULT_STRATEGY) == Z_OK)
        return SW_OK;
    if (self && kind == SW_COMPRESS_ZSTD && (self->zstd = ZSTD_createCCtx()) &&
        !ZSTD_isError(ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_checksumFlag, 1)))
        return SW_OK;
    return sw_out_of_memory(err);
}

/* Each of these two moves some bytes on, and tells whether all are through. */

static sw_status step_zstd(ZSTD_CCtx *zstd, ZSTD_inBuffer *in, ZSTD_outBuffer *to, sw_packing how,
                           bool *through, sw_error *err)
{
    static const ZSTD_EndDirective modes[] = {ZSTD_e_continue, ZSTD_e_flush, ZSTD_e_end};
    const size_t left = ZSTD_compressStream2(zstd, to, in, modes[how]);
    *through = how == SW_PACK_SOME ? in->pos == in->size : left == 0;
    return ZSTD_isError(left)
               ? sw_fail(err, SW_ENOMEM, "cannot compress: %s", ZSTD_getErrorName(left))
               : SW_OK;
}

static sw_status step_gzip(z_stream *gzip, ZSTD_inBuffer *in, ZSTD_outBuffer *to, sw_packing how,
                           bool *through, sw_error *err)
{
    static const int modes[] = {Z_NO_FLUSH, Z_SYNC_FLUSH, Z_FINISH};
    const uInt offered = (uInt)SW_MIN(in->size - in->pos, STEP);
    gzip->next_in = offered ? (const Bytef *)in->src + in->pos : NULL;
    gzip->avail_in = offered;
    gzip->next_out = to->dst;
    gzip->avail_out = STEP;
    const int code = deflate(gzip, in->pos + offered == in->size ? modes[how] : Z_NO_FLUSH);
    in->pos += offered - gzip->avail_in;
    to->pos = STEP - gzip->avail_out;
    *through = how == SW_PACK_END ? code == Z_STREAM_END : in->pos == in->size && to->pos < STEP;
    return code == Z_STREAM_ERROR ? sw_fail(err, SW_EIO, "cannot compress: %s", zError(code))
                                  : SW_OK;
}

sw_status sw_compress(sw_compressor *compressor, const void *bytes, size_t size, sw_packing how,
                      sw_buffer *out, sw_error *err)
{
    ZSTD_inBuffer in = {bytes, size, 0};
    for (bool through = false; !through;) {
        SW_TRY(sw_buffer_reserve(out, STEP, err));
        ZSTD_outBuffer to = {out->data + out->size, STEP, 0};
        SW_TRY(compressor->zstd ? step_zstd(compressor->zstd, &in, &to, how, &through, err)
                                : step_gzip(&compressor->gzip, &in, &to, how, &through, err));
        out->size += to.pos;
    }
    return SW_OK;
}

void sw_compressor_free(sw_compressor *compressor)
{
    if (!compressor)
        return;
    ZSTD_freeCCtx(compressor->zstd);
    deflateEnd(&compressor->gzip);
    free(compressor);
}
