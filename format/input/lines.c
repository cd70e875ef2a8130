#include "format/input/lines.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>

#include "format/base/text.h"
#include "format/record.h"

enum { LOOK_AHEAD_CHUNKS = 512 };

sw_status sw_lines_open(sw_lines *lines, const char *path, sw_error *err)
{
    if (lines->most_size == 0)
        lines->most_size = SW_MAX_LINE_SIZE;
    return sw_stream_open(path, lines->stop_fd, &lines->stream, err);
}

static size_t unit_size(const sw_lines *lines)
{
    return lines->encoding == SW_BYTES ? 1 : 2;
}

static unsigned unit_at(const sw_lines *lines, size_t offset)
{
    const uint8_t *at = sw_stream_bytes(lines->stream) + offset;
    if (lines->encoding == SW_BYTES)
        return at[0];
    return lines->encoding == SW_UTF16LE ? at[0] | at[1] << 8 : at[1] | at[0] << 8;
}

static sw_status finish_crlf(sw_lines *lines, sw_error *err)
{
    lines->after_cr = false;
    SW_TRY(sw_stream_want(lines->stream, unit_size(lines), err));
    if (sw_stream_waiting(lines->stream) >= unit_size(lines) && unit_at(lines, 0) == '\n')
        lines->stream->taken += unit_size(lines);
    return SW_OK;
}

/* Have enough bytes waiting to tell a magic number, but never wait on someone who has typed a
 * short line. */
static sw_status peek(sw_lines *lines, sw_error *err)
{
    sw_stream *stream = lines->stream;
    while (sw_stream_waiting(stream) < SW_PACKED_MAGIC_SIZE && !stream->ended &&
           (lines->encoding != SW_BYTES || !strpbrk((const char *)sw_stream_bytes(stream), "\r\n")))
        SW_TRY(sw_stream_fill(stream, err));
    return SW_OK;
}

static bool take_byte_order_mark(sw_lines *lines)
{
    static const char *const marks[] = {
        [SW_BYTES] = "\xef\xbb\xbf", [SW_UTF16LE] = "\xff\xfe", [SW_UTF16BE] = "\xfe\xff"};
    const uint8_t *bytes = sw_stream_bytes(lines->stream);
    for (size_t i = 0; i < SW_COUNT(marks) && bytes[0] >= 0xef; i++) {
        if (memcmp(bytes, marks[i], strlen(marks[i])) == 0) {
            lines->stream->taken += strlen(marks[i]);
            lines->encoding = (sw_encoding)i;
            return true;
        }
    }
    return false;
}

static bool starts_with_ascii(const uint8_t *bytes)
{
    for (size_t i = 0; i < SW_PACKED_MAGIC_SIZE; i++)
        if (bytes[i] == 0 || bytes[i] >= 0x80)
            return false;
    return true;
}

/* Without a mark, the zero half of an ASCII character in UTF-16 tells the two apart. */
static void notice_unmarked_encoding(sw_lines *lines)
{
    const uint8_t *bytes = sw_stream_bytes(lines->stream);
    if (lines->encoding != SW_BYTES) {
        if (starts_with_ascii(bytes))
            lines->encoding = SW_BYTES;
    } else if (lines->number == 1 && bytes[0] == '>' && !bytes[1] && bytes[2] && !bytes[3]) {
        lines->encoding = SW_UTF16LE;
    } else if (lines->number == 1 && !bytes[0] && bytes[1] == '>' && !bytes[2] && bytes[3]) {
        lines->encoding = SW_UTF16BE;
    }
}

static void leave_compression(sw_lines *lines)
{
    lines->missed_end_block |= sw_unpacker_missed_end_block(lines->stream->unpacker);
    lines->stream = sw_stream_leave(lines->stream);
}

static sw_status reach_text(sw_lines *lines, sw_error *err)
{
    bool marked = false;
    for (;;) {
        SW_TRY(peek(lines, err));
        if (sw_stream_waiting(lines->stream) == 0 && lines->stream->outer)
            leave_compression(lines);
        else if (sw_is_packed(sw_stream_bytes(lines->stream)))
            SW_TRY(sw_stream_enter(&lines->stream, err));
        else if (take_byte_order_mark(lines))
            marked = true;
        else
            break;
    }
    if (!marked && !lines->after_nul)
        notice_unmarked_encoding(lines);
    return SW_OK;
}

/* The offset of the first line end or NUL from `offset`, or of the end of the whole units. */
static size_t scan(const sw_lines *lines, size_t offset)
{
    if (lines->encoding == SW_BYTES)
        return offset + strcspn((const char *)sw_stream_bytes(lines->stream) + offset, "\r\n");
    for (; offset + 2 <= sw_stream_waiting(lines->stream); offset += 2) {
        const unsigned unit = unit_at(lines, offset);
        if (unit == '\n' || unit == '\r' || unit == 0)
            break;
    }
    return offset;
}

static sw_status measure_line(sw_lines *lines, size_t *size, sw_error *err)
{
    for (*size = 0;;) {
        *size = scan(lines, *size);
        if (*size > lines->most_size)
            return sw_fail(err, SW_EINPUT,
                           "the line is longer than the limit of %zu MiB; check that this is the "
                           "right file",
                           lines->most_size >> 20);
        if (*size + unit_size(lines) <= sw_stream_waiting(lines->stream) || lines->stream->ended)
            return SW_OK;
        SW_TRY(sw_stream_fill(lines->stream, err));
    }
}

/* MMseqs2 and ColabFold end each alignment with one NUL, where damage leaves a run of them. */
static sw_status find_terminator(sw_lines *lines, size_t size, sw_error *err)
{
    sw_stream *stream = lines->stream;
    lines->after_terminator = false;
    if (lines->encoding != SW_BYTES || lines->after_nul || size == sw_stream_waiting(stream) ||
        unit_at(lines, size) != 0)
        return SW_OK;
    SW_TRY(sw_stream_want(stream, size + 2, err));
    const unsigned next = unit_at(lines, size + 1);
    lines->after_terminator = size + 1 == sw_stream_waiting(stream) || next == '>' || next == '#' ||
                              (size == 0 && (next == '\n' || next == '\r'));
    return SW_OK;
}

/* The size of what ends the line that fills the first `size` waiting bytes. */
static size_t measure_ending(sw_lines *lines, size_t size)
{
    const size_t unit = unit_size(lines), waiting = sw_stream_waiting(lines->stream);
    size_t end = size;
    while (end + unit <= waiting && unit_at(lines, end) == 0)
        end += unit;
    lines->after_nul = end > size;
    if (lines->after_nul || size == waiting)
        return end - size;
    lines->after_cr = unit_at(lines, size) == '\r';
    if (!lines->after_cr || size + 2 * unit > waiting)
        return unit;
    lines->after_cr = false;
    return unit_at(lines, size + unit) == '\n' ? 2 * unit : unit;
}

static sw_status bad_utf16(sw_error *err)
{
    return sw_fail(err, SW_EINPUT, "the UTF-16 text is damaged or truncated; save it as UTF-8");
}

static sw_status convert(sw_lines *lines, sw_line *line, sw_error *err)
{
    size_t left = line->size, room = line->size / 2 * 3;
    SW_TRY(sw_buffer_reserve(&lines->converted, room + SW_STREAM_PADDING, err));
    iconv_t converter =
        iconv_open("UTF-8", lines->encoding == SW_UTF16LE ? "UTF-16LE" : "UTF-16BE");
    if ((intptr_t)converter == -1)
        return sw_fail(err, SW_EINPUT, "cannot convert UTF-16 (%s); save the file as UTF-8",
                       strerror(errno));
    char *from = (char *)line->text, *to = (char *)lines->converted.data;
    const bool converted = iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    iconv_close(converter);
    memset(to, 0, SW_STREAM_PADDING);
    line->text = lines->converted.data;
    line->size = (size_t)((uint8_t *)to - line->text);
    return converted ? SW_OK : bad_utf16(err);
}

sw_status sw_lines_next(sw_lines *lines, sw_line *line, sw_error *err)
{
    *line = (sw_line){0};
    lines->number += !lines->after_nul && !lines->after_terminator;
    if (lines->after_cr)
        SW_TRY(finish_crlf(lines, err));
    SW_TRY(reach_text(lines, err));
    if (sw_stream_waiting(lines->stream) == 0)
        return SW_OK;
    size_t size;
    SW_TRY(measure_line(lines, &size, err));
    if (unit_size(lines) == 2 && size + 1 == sw_stream_waiting(lines->stream))
        return bad_utf16(err);
    SW_TRY(find_terminator(lines, size, err));
    const size_t ending = lines->after_terminator ? 1 : measure_ending(lines, size);
    *line = (sw_line){sw_stream_bytes(lines->stream), size, lines->after_nul};
    sw_lines_skip(lines, size + ending, 0);
    return lines->encoding == SW_BYTES ? SW_OK : convert(lines, line, err);
}

void sw_lines_blame_compression(sw_lines *lines, sw_error *err)
{
    sw_stream *stream = lines->stream;
    if (!stream)
        return;
    sw_error found = {0};
    sw_status status = SW_OK;
    for (int i = 0; i < LOOK_AHEAD_CHUNKS && stream->outer && !stream->ended && !status; i++) {
        stream->taken = stream->window.size;
        status = sw_stream_fill(stream, &found);
    }
    if (status == SW_EINPUT)
        sw_error_move(err, &found);
    sw_error_clear(&found);
}

void sw_lines_close(sw_lines *lines)
{
    while (lines->stream)
        lines->stream = sw_stream_leave(lines->stream);
    sw_buffer_free(&lines->converted);
}

void sw_lines_locate(const char *name, uint64_t number, sw_error *err)
{
    if (err->text && number > 0)
        sw_error_set(err, "line %" PRIu64 ": %s", number, err->text);
    if (err->text)
        sw_error_set(err, "%s: %s", name, err->text);
}

size_t sw_blank_size(const uint8_t *text, size_t size)
{
    enum { DOS_END_OF_FILE = 0x1a };
    if (size == 0)
        return 0;
    if (*text < 0x80)
        return *text == ' ' || *text == '\t' || *text == '\v' || *text == '\f' ||
               *text == DOS_END_OF_FILE;
    uint32_t code;
    const size_t length = sw_next_character((const char *)text, size, &code);
    const bool blank = code == 0xa0 || (code >= 0x2000 && code <= 0x200b) || code == 0x202f ||
                       code == 0x2060 || code == 0x3000 || code == 0xfeff;
    return blank ? length : 0;
}

sw_line sw_trimmed(sw_line line)
{
    for (size_t blank; (blank = sw_blank_size(line.text, line.size)) > 0; line.size -= blank)
        line.text += blank;
    while (line.size > 0 && line.text[line.size - 1] < 0x80 &&
           sw_blank_size(line.text + line.size - 1, 1))
        line.size--;
    return line;
}

size_t sw_id_size(sw_line line)
{
    const size_t size = sw_header_id_length((const char *)line.text, (uint32_t)line.size);
    const uint8_t *space = memmem(line.text, size, "\xc2\xa0", 2);
    return space ? (size_t)(space - line.text) : size;
}
