#include "format/input/unpack.h"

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
    FULL_BGZF_BLOCK = 0xff00,
    MOST_PADDING = 1 << 27,
};

typedef enum { NO_MEMBER, GZIP, ZSTD } member_kind;

struct sw_unpacker {
    member_kind member;
    ZSTD_DCtx *zstd;
    z_stream gzip;
    bool gzip_ready;
    bool after_gzip, ended, missed_end_block;
    size_t padding;
    /* BGZF ends with an empty block, which shows a cut between two blocks. */
    bool in_bgzf;
    size_t last_block, block_before;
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

bool sw_is_packed(const uint8_t *bytes)
{
    return kind_at(bytes) != NO_MEMBER;
}

static void advance(sw_packed *from, size_t count)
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

static sw_status begin_gzip(sw_unpacker *u, sw_error *err)
{
    if (!u->gzip_ready && inflateInit2(&u->gzip, GZIP_WRAPPER + MAX_WBITS) != Z_OK)
        return sw_out_of_memory(err);
    u->gzip_ready = true;
    if (inflateReset(&u->gzip) != Z_OK)
        return sw_fail(err, SW_EIO, "zlib cannot start on a gzip member");
    return SW_OK;
}

static sw_status step_gzip(sw_unpacker *u, sw_packed *from, uint8_t *space, size_t *size,
                           sw_error *err)
{
    z_stream *z = &u->gzip;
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
        u->member = NO_MEMBER;
        u->block_before = u->last_block;
        u->last_block = u->in_bgzf ? z->total_out : 0;
    } else if (result != Z_OK && result != Z_BUF_ERROR && *size == 0) {
        /* The bytes before the damage go first, since zlib repeats its verdict. */
        return damaged("gzip", z->msg ? z->msg : zError(result), err);
    }
    return SW_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): zstd writes to `space` through `out`. */
static sw_status step_zstd(sw_unpacker *u, sw_packed *from, uint8_t *space, size_t *size,
                           sw_error *err)
{
    if (!u->zstd)
        u->zstd = ZSTD_createDCtx();
    if (!u->zstd)
        return sw_out_of_memory(err);
    ZSTD_inBuffer in = {from->bytes, from->size, 0};
    ZSTD_outBuffer out = {space, *size, 0};
    const size_t result = ZSTD_decompressStream(u->zstd, &out, &in);
    advance(from, in.pos);
    *size = out.pos;
    if (result == 0)
        u->member = NO_MEMBER;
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
static bool starts_text(const sw_packed *from)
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

/* Early writers of BGZF left out the end block. Their last block is shorter than the others. */
static sw_status end_bgzf(sw_unpacker *u, sw_error *err)
{
    if (u->last_block == 0)
        return SW_OK;
    if (u->last_block >= (u->block_before ? u->block_before : FULL_BGZF_BLOCK))
        return cut_short("bgzip", err);
    u->missed_end_block = true;
    u->last_block = 0;
    return SW_OK;
}

/* Tapes and block devices fill a file up with zeros, which gzip allows at the very end. */
static sw_status skip_padding(sw_unpacker *u, sw_packed *from, sw_error *err)
{
    for (; from->size > 0 && from->bytes[0] == 0; u->padding++)
        advance(from, 1);
    if (from->size > 0 || u->padding > MOST_PADDING)
        return damaged("gzip", "a run of NUL bytes follows a member", err);
    u->ended = from->last;
    return SW_OK;
}

/* Leaves NO_MEMBER at the end, or if it takes more bytes to tell. */
static sw_status begin_member(sw_unpacker *u, sw_packed *from, sw_error *err)
{
    if (u->padding > 0)
        return skip_padding(u, from, err);
    const member_kind kind = kind_at(from->bytes);
    if (from->size < (kind == GZIP ? GZIP_SUBFIELD_AT + 2 : SW_PACKED_MAGIC_SIZE) && !from->last)
        return SW_OK;
    if (kind == NO_MEMBER && !(u->after_gzip && from->bytes[0] == 0) && !starts_text(from))
        return damaged("compressed", "it is cut short, or followed by other bytes", err);
    u->in_bgzf = kind == GZIP && is_bgzf(from->bytes);
    if (!u->in_bgzf)
        SW_TRY(end_bgzf(u, err));
    if (from->bytes[0] == 0)
        return skip_padding(u, from, err);
    u->member = kind;
    u->after_gzip = kind == GZIP;
    u->ended = kind == NO_MEMBER;
    return kind == GZIP ? begin_gzip(u, err) : SW_OK;
}

sw_status sw_unpack(sw_unpacker *u, sw_packed *from, uint8_t *space, size_t *size, sw_error *err)
{
    const size_t room = *size;
    for (*size = 0; *size == 0 && !u->ended;) {
        if (u->member == NO_MEMBER)
            SW_TRY(begin_member(u, from, err));
        if (u->member == NO_MEMBER)
            break;
        *size = room;
        SW_TRY((u->member == GZIP ? step_gzip : step_zstd)(u, from, space, size, err));
        if (*size == 0 && u->member != NO_MEMBER && from->size == 0)
            return from->last ? cut_short(u->member == GZIP ? "gzip" : "zstd", err) : SW_OK;
    }
    return SW_OK;
}

bool sw_unpacker_ended(const sw_unpacker *unpacker)
{
    return unpacker->ended;
}

bool sw_unpacker_missed_end_block(const sw_unpacker *unpacker)
{
    return unpacker->missed_end_block;
}

sw_unpacker *sw_unpacker_new(void)
{
    return calloc(1, sizeof(sw_unpacker));
}

void sw_unpacker_free(sw_unpacker *unpacker)
{
    if (!unpacker)
        return;
    if (unpacker->gzip_ready)
        inflateEnd(&unpacker->gzip);
    ZSTD_freeDCtx(unpacker->zstd);
    free(unpacker);
}
