#include "format/input/binary.h"

#include <string.h>

#include "format/base/temporary.h"
#include "format/input/lines.h"

enum { CHUNK = 16 << 10 };

typedef struct {
    sw_file file;
    sw_decompressor *decompressor; /* NULL for a pipe of plain bytes */
    sw_compressed waiting;
    uint8_t bytes[CHUNK + SW_COMPRESSED_PADDING];
} source;

/* Fill the whole chunk, unless the file ends. */
static sw_status read_more(source *from, sw_error *err)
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
static sw_status take(source *from, uint8_t *space, size_t *size, sw_error *err)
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
        if (status == SW_EINPUT)
            sw_lines_locate(from->file.name, 0, err);
        if (status != SW_OK || *size > 0 || sw_decompressor_ended(from->decompressor))
            return status;
        SW_TRY(read_more(from, err));
    }
}

static sw_status copy(source *from, const char *magic, sw_binary *out, sw_error *err)
{
    SW_TRY(read_more(from, err));
    if (sw_is_compressed(from->bytes) && !(from->decompressor = sw_decompressor_new()))
        return sw_out_of_memory(err);
    const char *folder = sw_temporary_directory();
    SW_TRY(sw_scratch_open(folder, &out->file.fd, err));
    out->is_copy = true;
    for (size_t size = 1; size > 0; out->size += size) {
        uint8_t space[CHUNK];
        SW_TRY(take(from, space, &size, err));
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
    source from = {.file = out->file, .waiting.bytes = from.bytes};
    out->file.fd = -1;
    const sw_status status = copy(&from, magic, out, err);
    sw_decompressor_free(from.decompressor);
    sw_close_quietly(from.file.fd);
    return status;
}
