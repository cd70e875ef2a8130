#include "format/input/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/base/file.h"

/* A compressed file can be made to contain itself. */
enum { MOST_LAYERS = 3 };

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
    return sw_buffer_reserve(&stream->window, SW_STREAM_CHUNK + SW_STREAM_PADDING, err);
}

static sw_status new_stream(sw_stream **out, sw_error *err)
{
    sw_stream stream = {.fd = -1, .stop_fd = -1};
    SW_TRY(make_room(&stream, err));
    pad(&stream);
    *out = malloc(sizeof stream);
    if (!*out) {
        sw_buffer_free(&stream.window);
        return sw_out_of_memory(err);
    }
    **out = stream;
    return SW_OK;
}

sw_status sw_stream_open(const char *path, const int *stop_fd, sw_stream **out, sw_error *err)
{
    SW_TRY(new_stream(out, err));
    /* Opening a FIFO would wait for its writer; this way poll() does. */
    const int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY | (stop_fd ? O_NONBLOCK : 0);
    const int fd =
        strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, flags);
    (*out)->fd = fd;
    struct stat file;
    if (fd < 0 || fstat(fd, &file) != 0)
        sw_error_set(err, "cannot open: %s", strerror(errno));
    else if (S_ISDIR(file.st_mode))
        sw_error_set(err, "this is a directory; name the files in it");
    else {
        (*out)->file_size = S_ISREG(file.st_mode) ? (uint64_t)file.st_size : 0;
        (*out)->stop_fd = stop_fd && !S_ISREG(file.st_mode) ? *stop_fd : -1;
        return SW_OK;
    }
    *out = sw_stream_leave(*out);
    return SW_EIO;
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

static sw_status unpack(sw_stream *stream, uint8_t *space, size_t *size, sw_error *err)
{
    sw_stream *outer = stream->outer;
    for (const size_t room = *size;; *size = room) {
        sw_packed from = {sw_stream_bytes(outer), sw_stream_waiting(outer), outer->ended};
        const sw_status status = sw_unpack(stream->unpacker, &from, space, size, err);
        outer->taken = outer->window.size - from.size;
        if (status != SW_OK || *size > 0 || sw_unpacker_ended(stream->unpacker))
            return status;
        SW_TRY(sw_stream_fill(outer, err));
    }
}

sw_status sw_stream_fill(sw_stream *stream, sw_error *err)
{
    SW_TRY(make_room(stream, err));
    uint8_t *space = stream->window.data + stream->window.size;
    size_t size = SW_STREAM_CHUNK;
    const sw_status status =
        stream->outer ? unpack(stream, space, &size, err) : read_file(stream, space, &size, err);
    if (status == SW_OK) {
        stream->window.size += size;
        stream->ended = size == 0;
    }
    pad(stream);
    return status;
}

sw_status sw_stream_want(sw_stream *stream, size_t count, sw_error *err)
{
    while (sw_stream_waiting(stream) < count && !stream->ended)
        SW_TRY(sw_stream_fill(stream, err));
    return SW_OK;
}

sw_status sw_stream_enter(sw_stream **stream, sw_error *err)
{
    int layers = 0;
    for (const sw_stream *layer = *stream; layer->outer; layer = layer->outer)
        layers++;
    if (layers == MOST_LAYERS)
        return sw_fail(err, SW_EINPUT, "compressed more than %d times over; unpack it first",
                       MOST_LAYERS);
    sw_stream *inner;
    SW_TRY(new_stream(&inner, err));
    inner->unpacker = sw_unpacker_new();
    if (!inner->unpacker) {
        sw_stream_leave(inner);
        return sw_out_of_memory(err);
    }
    inner->outer = *stream;
    *stream = inner;
    return SW_OK;
}

sw_stream *sw_stream_leave(sw_stream *stream)
{
    sw_stream *outer = stream->outer;
    if (stream->fd >= 0)
        close(stream->fd); /* only read, so a failure loses nothing */
    sw_unpacker_free(stream->unpacker);
    sw_buffer_free(&stream->window);
    free(stream);
    return outer;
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
