#include "format/input/binary.h"

#include <string.h>

#include "format/base/temporary.h"
#include "format/input/lines.h"

static sw_status copy(sw_stream **stream, const char *magic, sw_binary *out, sw_error *err)
{
    const size_t length = strlen(magic);
    SW_TRY(sw_stream_want(*stream, SW_PACKED_MAGIC_SIZE, err));
    if (sw_is_packed(sw_stream_bytes(*stream)))
        SW_TRY(sw_stream_enter(stream, err));
    sw_stream *from = *stream;
    SW_TRY(sw_stream_want(from, length, err));
    const bool ours =
        sw_stream_waiting(from) >= length && memcmp(sw_stream_bytes(from), magic, length) == 0;
    sw_file scratch = {.name = sw_temporary_directory()};
    SW_TRY(sw_scratch_open(scratch.name, &scratch.fd, err));
    out->file.fd = scratch.fd;
    out->is_copy = true;
    for (;;) {
        const size_t size = sw_stream_waiting(from);
        SW_TRY(sw_write_at(scratch, sw_stream_bytes(from), size, out->size, err));
        out->size += size;
        from->taken += size;
        if (!ours || from->ended)
            return SW_OK;
        SW_TRY(sw_stream_fill(from, err));
    }
}

sw_status sw_binary_open(const char *path, const char *magic, sw_binary *out, sw_error *err)
{
    *out = (sw_binary){.file = {-1, sw_input_name(path)}};
    struct stat about;
    if (!sw_stat_input(path, &about) || S_ISREG(about.st_mode)) {
        uint8_t start[SW_PACKED_MAGIC_SIZE] = {0};
        SW_TRY(sw_open_input(path, &out->file, err));
        if (fstat(out->file.fd, &about) != 0)
            return sw_fail_errno(err, out->file.name, "read");
        const uint64_t size = (uint64_t)about.st_size;
        SW_TRY(sw_read_at(out->file, start, (size_t)SW_MIN(size, sizeof start), 0, err));
        if (!sw_is_packed(start)) {
            out->size = size;
            return SW_OK;
        }
        sw_close_quietly(out->file.fd);
        out->file.fd = -1;
    }
    sw_stream *stream = NULL;
    sw_status status = sw_stream_open(path, NULL, &stream, err);
    if (status == SW_OK)
        status = copy(&stream, magic, out, err);
    while (stream)
        stream = sw_stream_leave(stream);
    if (status != SW_OK && status != SW_ENOMEM)
        sw_lines_locate(out->file.name, 0, err);
    return status;
}
