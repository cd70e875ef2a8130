/* Lines of text from a file or a pipe, whatever their compression and line ends. Files get joined
 * with cat, so both may change at the start of any line. A file that starts with the byte-order
 * mark of UTF-16 becomes UTF-8. Errors give the cause alone. */
#pragma once

#include <iconv.h>

#include "format/base/buffer.h"
#include "format/base/file.h"
#include "format/input/decompress.h"

enum {
    SW_MAX_LINE_SIZE = 1 << 27,
    /* Zeros after the waiting bytes, so that scans need no end test. */
    SW_STREAM_PADDING = SW_COMPRESSED_PADDING,
};

/* The bytes of a file, or those that come of decompressing or converting another stream. */
typedef struct sw_stream {
    sw_buffer window;
    size_t taken; /* bytes of the window that the reader is done with */
    bool ended;   /* nothing follows the window */

    int fd, stop_fd;               /* -1 for none */
    uint64_t file_size, file_read; /* the size is 0 if unknown */

    struct sw_stream *outer;       /* NULL for the file itself */
    sw_decompressor *decompressor; /* with `outer`, either this or `converter` is set */
    iconv_t converter;
} sw_stream;

static inline const uint8_t *sw_stream_bytes(const sw_stream *stream)
{
    return stream->window.data + stream->taken;
}

static inline size_t sw_stream_waiting(const sw_stream *stream)
{
    return stream->window.size - stream->taken;
}

/* From 0 to 1, or -1 if the file's size is unknown. */
double sw_stream_share_read(const sw_stream *stream);

/* `text` is NULL at the end of the input. It is followed by a line end or a NUL, and
 * SW_STREAM_PADDING bytes may be read from there. */
typedef struct {
    const uint8_t *text;
    size_t size;
    bool hit_nul; /* NUL bytes cut it short; the rest comes next, under the same number */
} sw_line;

/* Start from {0}, but for the first two fields if wanted. */
typedef struct {
    const int *stop_fd; /* once it is readable, waiting for input ends with SW_ESTOPPED */
    size_t most_size;   /* of a line; default SW_MAX_LINE_SIZE */
    sw_stream *stream;
    uint64_t number; /* of the last line returned, or of the one that could not be read */
    uint64_t bytes;  /* in all lines so far */
    bool after_cr, after_nul, after_terminator;
} sw_lines;

/* "-" is standard input. */
SW_MUST_USE sw_status sw_lines_open(sw_lines *lines, const char *path, sw_error *err);

/* *line is valid until the next call. Nothing past its end is waited for. */
SW_MUST_USE sw_status sw_lines_next(sw_lines *lines, sw_line *line, sw_error *err);

/* Whether the stream's waiting bytes start a line, so that the caller may
 * take whole lines from them and report that with sw_lines_skip(). */
static inline bool sw_lines_are_plain(const sw_lines *lines)
{
    return !lines->after_cr && !lines->after_nul && !lines->after_terminator;
}

static inline void sw_lines_skip(sw_lines *lines, size_t bytes, size_t count)
{
    lines->stream->taken += bytes;
    lines->bytes += bytes;
    lines->number += count;
}

/* Give up on the lines, and look some way ahead for damaged compression, which often shows as bad
 * text well before a checksum fails. `err` changes only if there is some. */
void sw_lines_blame_compression(sw_lines *lines, sw_error *err);

void sw_lines_close(sw_lines *lines);

/* Put the file's name and the line, unless it is 0, before the cause in `err`. */
void sw_lines_locate(const char *name, uint64_t number, sw_error *err);

/* The size of the blank that starts `text`, or 0. Web pages and word processors add odd ones. */
size_t sw_blank_size(const uint8_t *text, size_t size);

/* The line without blanks at its start, and without ASCII ones at its end. */
sw_line sw_trim_blanks(sw_line line);

/* The same, without a call for the usual line or field, which has none. */
static inline sw_line sw_trimmed(sw_line line)
{
    if (line.size == 0 ||
        (line.text[0] > ' ' && line.text[0] < 0x80 && line.text[line.size - 1] > ' '))
        return line;
    const sw_line trimmed = sw_trim_blanks((sw_line){.text = line.text, .size = line.size});
    return (sw_line){trimmed.text, trimmed.size, line.hit_nul};
}

/* The size of the id that starts a trimmed line: as in a header, or up to a no-break space. */
size_t sw_id_size(sw_line line);

/* What a line that is not valid FASTA shows its file to be, and what to do; NULL if nothing.
 * Signs that could also be a slip in one record count only `on_top`, above the first header.
 * It is in other_formats.c. */
const char *sw_other_format(sw_line line, bool on_top);
