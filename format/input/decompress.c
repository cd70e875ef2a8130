/* Decompression of gzip and zstd input, piece by piece or into a temporary file. */
#include "format/input/decompress.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    GZIP_WRAPPER = 16,     /* added to zlib's window bits */
    GZIP_SUBFIELD_AT = 12, /* the two letters that name the first extra field */
    MOST_PADDING = 1 << 27,
};

typedef enum { NO_MEMBER, GZIP, ZSTD } member_kind;

struct sw_decompressor {
    member_kind member;
    ZSTD_DCtx *zstd;
    z_stream gzip;
    bool gzip_ready;
    bool after_gzip, ended;
    size_t padding;
    /* BGZF ends with an empty block, which shows a cut between two blocks. */
    bool in_bgzf, needs_end_block;
};

static member_kind kind_at(const uint8_t *bytes)
{
    uint32_t magic;
    memcpy(&magic, bytes, sizeof magic);
    if (magic == ZSTD_MAGICNUMBER ||
        (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
        return ZSTD;
    return bytes[0] == 0x1f && bytes[1] == 0x8b ? GZIP : NO_MEMBER;
}

bool sw_is_compressed(const uint8_t *bytes)
{
    return kind_at(bytes) != NO_MEMBER;
}

static void advance(sw_compressed *from, size_t count)
{
    from->bytes += count;
    from->size -= count;
}

static sw_status cut_short(const char *format, sw_error *err)
{
    return sw_fail(err, SW_EINPUT, "the %s data is truncated; download or copy the file again",
                   format);
}

static sw_status damaged(const char *format, const char *detail, sw_error *err)
{
    return sw_fail(err, SW_EINPUT, "the %s data is damaged (%s); download or copy the file again",
                   format, detail);
}

static sw_status begin_gzip(sw_decompressor *self, sw_error *err)
{
    if (!self->gzip_ready && inflateInit2(&self->gzip, GZIP_WRAPPER + MAX_WBITS) != Z_OK)
        return sw_out_of_memory(err);
    self->gzip_ready = true;
    if (inflateReset(&self->gzip) != Z_OK)
        return sw_fail(err, SW_EIO, "zlib cannot start on a gzip member");
    return SW_OK;
}

static sw_status step_gzip(sw_decompressor *self, sw_compressed *from, uint8_t *space, size_t *size,
                           sw_error *err)
{
    z_stream *z = &self->gzip;
    z->next_in = from->bytes;
    z->avail_in = (uInt)SW_MIN(from->size, UINT_MAX);
    z->next_out = space;
    z->avail_out = (uInt)*size;
    const int result = inflate(z, Z_NO_FLUSH);
    advance(from, (size_t)(z->next_in - from->bytes));
    *size -= z->avail_out;
    if (result == Z_MEM_ERROR)
        return sw_out_of_memory(err);
    if (result == Z_STREAM_END) {
        self->member = NO_MEMBER;
        self->needs_end_block = self->in_bgzf && z->total_out > 0;
    } else if (result != Z_OK && result != Z_BUF_ERROR && *size == 0) {
        /* The bytes before the damage go first, since zlib repeats its verdict. */
        return damaged("gzip", z->msg ? z->msg : zError(result), err);
    }
    return SW_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): zstd writes to `space` through `out`. */
static sw_status step_zstd(sw_decompressor *self, sw_compressed *from, uint8_t *space, size_t *size,
                           sw_error *err)
{
    if (!self->zstd)
        self->zstd = ZSTD_createDCtx();
    if (!self->zstd)
        return sw_out_of_memory(err);
    ZSTD_inBuffer in = {from->bytes, from->size, 0};
    ZSTD_outBuffer out = {space, *size, 0};
    const size_t result = ZSTD_decompressStream(self->zstd, &out, &in);
    advance(from, in.pos);
    *size = out.pos;
    if (result == 0)
        self->member = NO_MEMBER;
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return SW_OK;
    case ZSTD_error_memory_allocation:
        return sw_out_of_memory(err);
    case ZSTD_error_frameParameter_windowTooLarge:
        return sw_fail(err, SW_EINPUT,
                       "the zstd data is damaged or needs a window over the limit of 128 MiB; "
                       "pipe it in with 'zstd -dc --long=31'");
    default:
        return damaged("zstd", ZSTD_getErrorName(result), err);
    }
}

/* Anything else after a member is most likely another member with a damaged start. */
static bool starts_text(const sw_compressed *from)
{
    const char *text = (const char *)from->bytes;
    const size_t blanks = strspn(text, " \t\r\n");
    return blanks == from->size || strspn(text + blanks, ">@;#") > 0 ||
           !memcmp(text, "\xef\xbb\xbf", 3) || !memcmp(text, "\xff\xfe", 2) ||
           !memcmp(text, "\xfe\xff", 2);
}

/* Not asked of zlib: before 1.2.13, inflateGetHeader() writes past a short buffer for the extra
 * field when that field comes in two pieces. */
static bool is_bgzf(const uint8_t *header)
{
    enum { FLAGS_AT = 3, HAS_EXTRA_FIELD = 4 };
    return header[FLAGS_AT] & HAS_EXTRA_FIELD && memcmp(header + GZIP_SUBFIELD_AT, "BC", 2) == 0;
}

/* Tapes and block devices fill a file up with zeros, which gzip allows at the very end. */
static sw_status skip_padding(sw_decompressor *self, sw_compressed *from, sw_error *err)
{
    for (; from->size > 0 && from->bytes[0] == 0; self->padding++)
        advance(from, 1);
    if (from->size > 0 || self->padding > MOST_PADDING)
        return damaged("gzip", "a run of NUL bytes follows a member", err);
    self->ended = from->last;
    return SW_OK;
}

/* Leaves NO_MEMBER at the end, or if it takes more bytes to tell. */
static sw_status begin_member(sw_decompressor *self, sw_compressed *from, sw_error *err)
{
    if (self->padding > 0)
        return skip_padding(self, from, err);
    const member_kind kind = kind_at(from->bytes);
    if (from->size < (kind == GZIP ? GZIP_SUBFIELD_AT + 2 : SW_COMPRESSED_MAGIC_SIZE) &&
        !from->last)
        return SW_OK;
    if (kind == NO_MEMBER && !(self->after_gzip && from->bytes[0] == 0) && !starts_text(from))
        return damaged("compressed", "it is cut short, or followed by other bytes", err);
    self->in_bgzf = kind == GZIP && is_bgzf(from->bytes);
    if (self->needs_end_block && !self->in_bgzf)
        return sw_fail(
            err, SW_EINPUT,
            "the bgzip data is truncated: it has no end block; download or copy the file "
            "again, or if an old program wrote it so, pipe it in with 'gzip -dc'");
    if (from->bytes[0] == 0)
        return skip_padding(self, from, err);
    self->member = kind;
    self->after_gzip = kind == GZIP;
    self->ended = kind == NO_MEMBER;
    return kind == GZIP ? begin_gzip(self, err) : SW_OK;
}

sw_status sw_decompress(sw_decompressor *self, sw_compressed *from, uint8_t *space, size_t *size,
                        sw_error *err)
{
    const size_t room = *size;
    for (*size = 0; *size == 0 && !self->ended;) {
        if (self->member == NO_MEMBER)
            SW_TRY(begin_member(self, from, err));
        if (self->member == NO_MEMBER)
            break;
        *size = room;
        SW_TRY((self->member == GZIP ? step_gzip : step_zstd)(self, from, space, size, err));
        if (*size == 0 && self->member != NO_MEMBER && from->size == 0)
            return from->last ? cut_short(self->member == GZIP ? "gzip" : "zstd", err) : SW_OK;
    }
    return SW_OK;
}

bool sw_decompressor_ended(const sw_decompressor *decompressor)
{
    return decompressor->ended;
}

sw_decompressor *sw_decompressor_new(void)
{
    return calloc(1, sizeof(sw_decompressor));
}

void sw_decompressor_free(sw_decompressor *decompressor)
{
    if (!decompressor)
        return;
    if (decompressor->gzip_ready)
        inflateEnd(&decompressor->gzip);
    ZSTD_freeDCtx(decompressor->zstd);
    free(decompressor);
}

/* A whole file into a temporary one. */

enum { CHUNK = 16 << 10 };

typedef struct {
    sw_file file;
    sw_decompressor *decompressor; /* NULL for a pipe of plain bytes */
    sw_compressed waiting;
    uint8_t bytes[CHUNK + SW_COMPRESSED_PADDING];
} binary_source;

/* Fill the whole chunk, unless the file ends. */
static sw_status read_more(binary_source *from, sw_error *err)
{
    sw_compressed *waiting = &from->waiting;
    waiting->bytes = memmove(from->bytes, waiting->bytes, waiting->size);
    while (waiting->size < CHUNK && !waiting->last) {
        const ssize_t count =
            sw_read_waiting(from->file.fd, from->bytes + waiting->size, CHUNK - waiting->size);
        if (count < 0)
            return sw_fail_errno(err, from->file.name, "read");
        waiting->size += (size_t)count;
        waiting->last = count == 0;
    }
    memset(from->bytes + waiting->size, 0, SW_COMPRESSED_PADDING);
    return SW_OK;
}

/* Give up to CHUNK bytes, and none at the end. */
static sw_status next_chunk(binary_source *from, uint8_t *space, size_t *size, sw_error *err)
{
    if (!from->decompressor) {
        memcpy(space, from->bytes, *size = from->waiting.size);
        from->waiting.size = 0;
        return read_more(from, err);
    }
    for (;;) {
        *size = CHUNK;
        const sw_status status =
            sw_decompress(from->decompressor, &from->waiting, space, size, err);
        if (status == SW_EINPUT && err->text)
            sw_error_set(err, "%s: %s", from->file.name, err->text);
        if (status != SW_OK || *size > 0 || sw_decompressor_ended(from->decompressor))
            return status;
        SW_TRY(read_more(from, err));
    }
}

static sw_status copy_to_scratch(binary_source *from, const char *magic, sw_binary *out,
                                 sw_error *err)
{
    SW_TRY(read_more(from, err));
    if (sw_is_compressed(from->bytes) && !(from->decompressor = sw_decompressor_new()))
        return sw_out_of_memory(err);
    const char *folder = sw_temporary_directory();
    SW_TRY(sw_scratch_open(folder, &out->file.fd, err));
    out->is_copy = true;
    for (size_t size = 1; size > 0; out->size += size) {
        uint8_t space[CHUNK];
        SW_TRY(next_chunk(from, space, &size, err));
        SW_TRY(sw_write_at((sw_file){out->file.fd, folder}, space, size, out->size, err));
        if (out->size == 0 && memcmp(space, magic, SW_MIN(size, strlen(magic))) != 0) {
            out->size = size;
            break;
        }
    }
    return SW_OK;
}

sw_status sw_binary_open(const char *path, const char *magic, sw_binary *out, sw_error *err)
{
    *out = (sw_binary){0};
    SW_TRY(sw_open_input(path, &out->file, err));
    struct stat about;
    if (fstat(out->file.fd, &about) != 0)
        return sw_fail_errno(err, out->file.name, "read");
    if (S_ISREG(about.st_mode)) {
        uint8_t start[SW_COMPRESSED_MAGIC_SIZE] = {0};
        const uint64_t size = (uint64_t)about.st_size;
        SW_TRY(sw_read_at(out->file, start, (size_t)SW_MIN(size, sizeof start), 0, err));
        if (!sw_is_compressed(start)) {
            out->size = size;
            return SW_OK;
        }
    }
    binary_source from = {.file = out->file, .waiting.bytes = from.bytes};
    out->file.fd = -1;
    const sw_status status = copy_to_scratch(&from, magic, out, err);
    sw_decompressor_free(from.decompressor);
    sw_close_quietly(from.file.fd);
    return status;
}
