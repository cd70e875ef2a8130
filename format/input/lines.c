/* Reads lines through layers of decompression and conversion. */
#include "format/input/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/base/text.h"
#include "format/seq/record.h"

enum {
    CHUNK = 1 << 17,
    LOOK_AHEAD_CHUNKS = 512,
    MOST_LAYERS = 3, /* a compressed file can be made to contain itself */
};

static void pad(sw_stream *stream)
{
    memset(stream->window.data + stream->window.size, 0, SW_STREAM_PADDING);
}

static sw_status make_room(sw_stream *stream, sw_error *err)
{
    if (stream->taken > 0) {
        memmove(stream->window.data, sw_stream_bytes(stream), sw_stream_waiting(stream));
        stream->window.size -= stream->taken;
        stream->taken = 0;
        pad(stream);
    }
    return sw_buffer_reserve(&stream->window, CHUNK + SW_STREAM_PADDING, err);
}

/* Put a new stream in front of lines->stream, if there is one. */
static sw_status push_stream(sw_lines *lines, sw_error *err)
{
    sw_stream stream = {.fd = -1, .stop_fd = -1, .outer = lines->stream};
    SW_TRY(make_room(&stream, err));
    pad(&stream);
    sw_stream *kept = malloc(sizeof stream);
    if (!kept) {
        sw_buffer_free(&stream.window);
        return sw_out_of_memory(err);
    }
    *kept = stream;
    lines->stream = kept;
    return SW_OK;
}

static void pop_stream(sw_lines *lines)
{
    sw_stream *stream = lines->stream;
    lines->stream = stream->outer;
    if (stream->fd >= 0)
        close(stream->fd); /* only read, so a failure loses nothing */
    if (stream->converter)
        iconv_close(stream->converter);
    sw_decompressor_free(stream->decompressor);
    sw_buffer_free(&stream->window);
    free(stream);
}

sw_status sw_lines_open(sw_lines *lines, const char *path, sw_error *err)
{
    if (lines->most_size == 0)
        lines->most_size = SW_MAX_LINE_SIZE;
    SW_TRY(push_stream(lines, err));
    sw_stream *stream = lines->stream;
    /* Opening a FIFO would wait for its writer; this way poll() does. */
    const int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY | (lines->stop_fd ? O_NONBLOCK : 0);
    stream->fd =
        strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, flags);
    struct stat file;
    if (stream->fd < 0 || fstat(stream->fd, &file) != 0)
        sw_error_set(err, "cannot open: %s", strerror(errno));
    else if (S_ISDIR(file.st_mode))
        sw_error_set(err, "this is a directory; name the files in it");
    else {
        stream->file_size = S_ISREG(file.st_mode) ? (uint64_t)file.st_size : 0;
        stream->stop_fd = lines->stop_fd && !S_ISREG(file.st_mode) ? *lines->stop_fd : -1;
        return SW_OK;
    }
    pop_stream(lines);
    return SW_EIO;
}

void sw_lines_close(sw_lines *lines)
{
    while (lines->stream)
        pop_stream(lines);
}

static sw_status wait_for_bytes(const sw_stream *stream, sw_error *err)
{
    struct pollfd watched[] = {{stream->stop_fd, POLLIN, 0}, {stream->fd, POLLIN, 0}};
    while (poll(watched, SW_COUNT(watched), -1) < 0)
        if (errno != EINTR)
            return sw_fail(err, SW_EIO, "cannot wait for input: %s", strerror(errno));
    return watched[0].revents ? sw_fail(err, SW_ESTOPPED, "the reading was stopped") : SW_OK;
}

static sw_status read_file(sw_stream *stream, uint8_t *space, size_t *size, sw_error *err)
{
    if (stream->stop_fd >= 0)
        SW_TRY(wait_for_bytes(stream, err));
    const ssize_t count = sw_read_waiting(stream->fd, space, *size);
    if (count < 0)
        return sw_fail(err, SW_EIO, "cannot read: %s", strerror(errno));
    *size = (size_t)count;
    stream->file_read += *size;
    return SW_OK;
}

static sw_status fill(sw_stream *stream, sw_error *err);

static sw_status decompress(sw_stream *stream, uint8_t *space, size_t *size, sw_error *err)
{
    sw_stream *outer = stream->outer;
    for (const size_t room = *size;; *size = room) {
        sw_compressed from = {sw_stream_bytes(outer), sw_stream_waiting(outer), outer->ended};
        const sw_status status = sw_decompress(stream->decompressor, &from, space, size, err);
        outer->taken = outer->window.size - from.size;
        if (status != SW_OK || *size > 0 || sw_decompressor_ended(stream->decompressor))
            return status;
        SW_TRY(fill(outer, err));
    }
}

static sw_status bad_utf16(sw_error *err)
{
    return sw_fail(err, SW_EINPUT,
                   "the UTF-16 text is damaged, truncated or joined to text in another encoding; "
                   "save each file as UTF-8");
}

static sw_status convert(sw_stream *stream, uint8_t *space, size_t *size, sw_error *err)
{
    for (sw_stream *outer = stream->outer;;) {
        char *from = (char *)sw_stream_bytes(outer), *to = (char *)space;
        size_t left = sw_stream_waiting(outer), room = *size;
        const bool invalid =
            iconv(stream->converter, &from, &left, &to, &room) == (size_t)-1 && errno == EILSEQ;
        outer->taken = outer->window.size - left;
        if (room < *size || (outer->ended && left == 0)) {
            *size -= room;
            return SW_OK;
        }
        if (invalid || outer->ended)
            return bad_utf16(err);
        SW_TRY(fill(outer, err));
    }
}

/* Add at least one byte to those waiting, which may move, or set `ended`. */
static sw_status fill(sw_stream *stream, sw_error *err)
{
    SW_TRY(make_room(stream, err));
    uint8_t *space = stream->window.data + stream->window.size;
    size_t size = CHUNK;
    const sw_status status = stream->decompressor ? decompress(stream, space, &size, err)
                             : stream->converter  ? convert(stream, space, &size, err)
                                                  : read_file(stream, space, &size, err);
    if (status == SW_OK) {
        stream->window.size += size;
        stream->ended = size == 0;
    }
    pad(stream);
    return status;
}

/* Fill until `count` bytes wait or the stream has ended. */
static sw_status want(sw_stream *stream, size_t count, sw_error *err)
{
    while (sw_stream_waiting(stream) < count && !stream->ended)
        SW_TRY(fill(stream, err));
    return SW_OK;
}

static sw_status start_decompressing(sw_lines *lines, sw_error *err)
{
    int layers = 0;
    for (const sw_stream *layer = lines->stream; layer; layer = layer->outer)
        layers += layer->decompressor != NULL;
    if (layers == MOST_LAYERS)
        return sw_fail(err, SW_EINPUT, "compressed more than %d times over; unpack it first",
                       MOST_LAYERS);
    SW_TRY(push_stream(lines, err));
    lines->stream->decompressor = sw_decompressor_new();
    return lines->stream->decompressor ? SW_OK : sw_out_of_memory(err);
}

static sw_status start_converting(sw_lines *lines, sw_error *err)
{
    if (lines->bytes > 0)
        return bad_utf16(err);
    SW_TRY(push_stream(lines, err));
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return sw_fail(err, SW_EINPUT, "cannot convert UTF-16 (%s); save the file as UTF-8",
                       strerror(errno));
    lines->stream->converter = converter;
    return SW_OK;
}

/* Enter and leave streams until text waits, or the input has ended. */
static sw_status reach_text(sw_lines *lines, sw_error *err)
{
    for (;;) {
        sw_stream *stream = lines->stream;
        const uint8_t *bytes = sw_stream_bytes(stream);
        /* A magic number takes a few bytes, but someone who has typed a short line sends no more.
         */
        if (sw_stream_waiting(stream) < SW_COMPRESSED_MAGIC_SIZE && !stream->ended &&
            !strpbrk((const char *)bytes, "\r\n"))
            SW_TRY(fill(stream, err));
        else if (sw_stream_waiting(stream) == 0 && stream->outer)
            pop_stream(lines);
        else if (sw_is_compressed(bytes))
            SW_TRY(start_decompressing(lines, err));
        else if (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2))
            SW_TRY(start_converting(lines, err));
        else if (!memcmp(bytes, "\xef\xbb\xbf", 3))
            stream->taken += 3;
        else
            return SW_OK;
    }
}

/* The size up to the first line end or NUL, or to the end of the stream. */
static sw_status measure_line(sw_lines *lines, size_t *size, sw_error *err)
{
    sw_stream *stream = lines->stream;
    for (*size = 0;;) {
        *size += strcspn((const char *)sw_stream_bytes(stream) + *size, "\r\n");
        if (*size > lines->most_size)
            return sw_fail(err, SW_EINPUT,
                           "the line is longer than the limit of %zu MiB; check that this is the "
                           "right file",
                           lines->most_size >> 20);
        if (*size < sw_stream_waiting(stream))
            return SW_OK;
        /* Text in another encoding, converted as UTF-16, has neither ASCII nor a line end. */
        const uint8_t *text = sw_stream_bytes(stream);
        if (stream->ended)
            return stream->converter && text[0] >= 0x80 && text[*size - 1] >= 0x80 ? bad_utf16(err)
                                                                                   : SW_OK;
        SW_TRY(fill(stream, err));
    }
}

/* MMseqs2 and ColabFold end each alignment with one NUL, where damage leaves a run of them. */
static sw_status examine_nul(sw_lines *lines, size_t size, sw_error *err)
{
    sw_stream *stream = lines->stream;
    SW_TRY(want(stream, size + 2, err));
    const uint8_t next = sw_stream_bytes(stream)[size + 1];
    lines->after_terminator = size + 1 == sw_stream_waiting(stream) || next == '>' || next == '#' ||
                              (size == 0 && (next == '\n' || next == '\r'));
    if (size > 1 || next == 0)
        return SW_OK;
    SW_TRY(want(stream, size + 4, err));
    const uint8_t *nul = sw_stream_bytes(stream) + size;
    if (nul[2] == 0 && nul[3] != 0)
        return sw_fail(err, SW_EINPUT,
                       "every other byte is NUL, as in UTF-16 without a byte-order mark; save the "
                       "file as UTF-8");
    return SW_OK;
}

/* The size of what ends the line that fills the first `size` waiting bytes. */
static size_t measure_ending(sw_lines *lines, size_t size)
{
    const uint8_t *ending = sw_stream_bytes(lines->stream) + size;
    const size_t left = sw_stream_waiting(lines->stream) - size;
    size_t nuls = 0;
    while (nuls < left && ending[nuls] == 0)
        nuls++;
    lines->after_nul = nuls > 0;
    if (nuls > 0 || left == 0)
        return nuls;
    lines->after_cr = ending[0] == '\r' && left == 1;
    return ending[0] == '\r' && ending[1] == '\n' ? 2 : 1;
}

sw_status sw_lines_next(sw_lines *lines, sw_line *line, sw_error *err)
{
    *line = (sw_line){0};
    lines->number += !lines->after_nul && !lines->after_terminator;
    if (lines->after_cr) {
        lines->after_cr = false;
        SW_TRY(want(lines->stream, 1, err));
        lines->stream->taken += *sw_stream_bytes(lines->stream) == '\n';
    }
    SW_TRY(reach_text(lines, err));
    const sw_stream *stream = lines->stream;
    if (sw_stream_waiting(stream) == 0)
        return SW_OK;
    size_t size;
    SW_TRY(measure_line(lines, &size, err));
    lines->after_terminator = false;
    if (!lines->after_nul && size < sw_stream_waiting(stream) && sw_stream_bytes(stream)[size] == 0)
        SW_TRY(examine_nul(lines, size, err));
    const size_t ending = lines->after_terminator ? 1 : measure_ending(lines, size);
    *line = (sw_line){sw_stream_bytes(stream), size, lines->after_nul};
    sw_lines_skip(lines, size + ending, 0);
    return SW_OK;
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
        status = fill(stream, &found);
    }
    if (status == SW_EINPUT)
        sw_error_move(err, &found);
    sw_error_clear(&found);
}

double sw_stream_share_read(const sw_stream *stream)
{
    while (stream->outer)
        stream = stream->outer;
    if (stream->file_size == 0)
        return -1;
    const uint64_t used = stream->file_read - sw_stream_waiting(stream);
    return SW_MIN((double)used / (double)stream->file_size, 1);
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

sw_line sw_trim_blanks(sw_line line)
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
    for (size_t at = 0; at < line.size; at++) {
        const uint8_t byte = line.text[at];
        if (byte > ' ' && byte < 0x80)
            continue;
        if (at > 0 && sw_ends_id((char)byte))
            return at;
        if (byte == 0xc2 && at + 1 < line.size && line.text[at + 1] == 0xa0)
            return at;
    }
    return line.size;
}
