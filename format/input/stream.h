/* Bytes from a file or a pipe, or unpacked from the gzip and zstd data in another stream.
 * Errors give the cause alone; the caller knows the file's name and the line. */
#ifndef SW_FORMAT_INPUT_STREAM_H
#define SW_FORMAT_INPUT_STREAM_H

#include <stdbool.h>

#include "format/base/buffer.h"
#include "format/input/unpack.h"

enum {
    /* Zeros after the waiting bytes, so that scans need no end test. */
    SW_STREAM_PADDING = SW_PACKED_PADDING,
    SW_STREAM_CHUNK = 1 << 17,
};

typedef struct sw_stream {
    sw_buffer window;
    size_t taken; /* bytes of the window that the reader is done with */
    bool ended;   /* nothing follows the window */

    int fd, stop_fd;               /* -1 for none */
    uint64_t file_size, file_read; /* the size is 0 if unknown */

    struct sw_stream *outer; /* what is being unpacked; NULL for the file itself */
    sw_unpacker *unpacker;
} sw_stream;

static inline const uint8_t *sw_stream_bytes(const sw_stream *stream)
{
    return stream->window.data + stream->taken;
}

static inline size_t sw_stream_waiting(const sw_stream *stream)
{
    return stream->window.size - stream->taken;
}

/* "-" is standard input. Once *stop_fd, unless NULL, is readable, waiting ends with SW_ESTOPPED. */
SW_MUST_USE sw_status sw_stream_open(const char *path, const int *stop_fd, sw_stream **out,
                                     sw_error *err);

/* Add at least one byte to those waiting, which may move, or set `ended`. */
SW_MUST_USE sw_status sw_stream_fill(sw_stream *stream, sw_error *err);

/* Fill until `count` bytes wait or the stream has ended. */
SW_MUST_USE sw_status sw_stream_want(sw_stream *stream, size_t count, sw_error *err);

/* Replace *stream by one that unpacks the compressed data at its front. */
SW_MUST_USE sw_status sw_stream_enter(sw_stream **stream, sw_error *err);

/* Free the stream and return its outer one. */
sw_stream *sw_stream_leave(sw_stream *stream);

/* From 0 to 1, or -1 if the file's size is unknown. */
double sw_stream_share_read(const sw_stream *stream);

#endif
