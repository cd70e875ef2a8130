/* Lines of text, whatever their compression, encoding and line ends. Files get joined with cat, so
 * each of these may change at the start of any line. Errors give the cause alone. */
#ifndef SW_FORMAT_INPUT_LINES_H
#define SW_FORMAT_INPUT_LINES_H

#include "format/base/file.h"
#include "format/input/stream.h"

enum { SW_MAX_LINE_SIZE = 1 << 27 };

typedef enum { SW_BYTES, SW_UTF16LE, SW_UTF16BE } sw_encoding;

/* `text` is NULL at the end of the input. It is followed by a line end or a NUL, and
 * SW_STREAM_PADDING bytes may be read from there. UTF-16 has become UTF-8. */
typedef struct {
    const uint8_t *text;
    size_t size;
    bool hit_nul; /* NUL bytes cut it short; the rest comes next, under the same number */
} sw_line;

/* Start from {0}, but for the first two fields if wanted. */
typedef struct {
    const int *stop_fd; /* as sw_stream_open() takes it */
    size_t most_size;   /* of a line; default SW_MAX_LINE_SIZE */
    sw_stream *stream;
    uint64_t number; /* of the last line returned, or of the one that could not be read */
    uint64_t bytes;  /* in all lines so far */
    sw_encoding encoding;
    bool after_cr, after_nul, after_terminator;
    bool missed_end_block; /* as sw_unpacker_missed_end_block() */
    sw_buffer converted;
} sw_lines;

SW_MUST_USE sw_status sw_lines_open(sw_lines *lines, const char *path, sw_error *err);

/* *line is valid until the next call. Nothing past its end is waited for. */
SW_MUST_USE sw_status sw_lines_next(sw_lines *lines, sw_line *line, sw_error *err);

/* Whether the stream's waiting bytes start a line and need no conversion, so that the caller may
 * take whole lines from them and report that with sw_lines_skip(). */
static inline bool sw_lines_are_plain(const sw_lines *lines)
{
    return lines->encoding == SW_BYTES && !lines->after_cr && !lines->after_nul &&
           !lines->after_terminator;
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
sw_line sw_trimmed(sw_line line);

/* The size of the id that starts a trimmed line: as in a header, or up to a no-break space. */
size_t sw_id_size(sw_line line);

#endif
