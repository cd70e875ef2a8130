#include "search/shards/part_reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { CHECKSUM_SIZE = sizeof(uint64_t), MAGIC_SIZE = sizeof SW_PART_MAGIC - 1 };

static sw_status refuse(const sw_part_reader *reader, const char *fault, sw_error *err)
{
    return sw_fail(err, SW_EINPUT, "%s: the part file is %s; run its shard again", reader->path,
                   fault);
}

static sw_status cannot_read(const sw_part_reader *reader, sw_error *err)
{
    return sw_fail(err, SW_EIO, "%s: cannot read the part file: %s", reader->path, strerror(errno));
}

static bool has_magic(const sw_buffer *start)
{
    return memcmp(start->data, SW_PART_MAGIC, SW_MIN(start->size, MAGIC_SIZE)) == 0;
}

static sw_status read_more(sw_part_reader *reader, FILE *file, size_t size, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(&reader->window, size, err));
    reader->window.size += fread(reader->window.data + reader->window.size, 1, size, file);
    return ferror(file) ? cannot_read(reader, err) : SW_OK;
}

static sw_status read_window(sw_part_reader *reader, FILE *file, size_t wanted, sw_error *err)
{
    struct stat about;
    if (fstat(fileno(file), &about) != 0)
        return cannot_read(reader, err);
    reader->window.size = 0;
    reader->window_offset = reader->offset;
    reader->is_pipe = !S_ISREG(about.st_mode);
    if (reader->is_pipe) {
        do
            SW_TRY(read_more(reader, file, reader->read_ahead, err));
        while (!feof(file) && has_magic(&reader->window));
        reader->size = reader->window.size;
        return SW_OK;
    }
    reader->size = about.st_size;
    if (fseeko(file, (off_t)reader->offset, SEEK_SET) != 0)
        return cannot_read(reader, err);
    return read_more(reader, file, SW_MAX(wanted, reader->read_ahead), err);
}

static sw_status refill(sw_part_reader *reader, size_t wanted, sw_error *err)
{
    if (reader->is_pipe)
        return SW_OK;
    FILE *file = fopen(strcmp(reader->path, "-") == 0 ? "/dev/stdin" : reader->path, "rbe");
    if (!file)
        return cannot_read(reader, err);
    const sw_status status = read_window(reader, file, wanted, err);
    return fclose(file) != 0 && status == SW_OK ? cannot_read(reader, err) : status;
}

static bool in_window(const sw_part_reader *reader, size_t size)
{
    return reader->offset + size <= reader->window_offset + reader->window.size;
}

/* Point at the next `size` bytes, until the next call. */
static sw_status peek(sw_part_reader *reader, size_t size, const uint8_t **bytes, sw_error *err)
{
    if (!in_window(reader, size))
        SW_TRY(refill(reader, size, err));
    if (!in_window(reader, size))
        return refuse(reader, "cut short", err);
    *bytes = reader->window.data + (reader->offset - reader->window_offset);
    return SW_OK;
}

/* The same, but check the checksum that follows them and move past it. */
static sw_status take(sw_part_reader *reader, size_t size, const uint8_t **bytes, sw_error *err)
{
    SW_TRY(peek(reader, size + CHECKSUM_SIZE, bytes, err));
    reader->checksum = sw_fingerprint(reader->checksum, *bytes, size);
    if (memcmp(*bytes + size, &reader->checksum, CHECKSUM_SIZE) != 0)
        return refuse(reader, "damaged (a checksum is wrong)", err);
    reader->offset += size + CHECKSUM_SIZE;
    return SW_OK;
}

sw_status sw_part_reader_start(sw_part_reader *reader, sw_error *err)
{
    sw_part_header *header = &reader->header;
    const uint8_t *bytes;
    reader->offset = reader->checksum = 0;
    SW_TRY(refill(reader, sizeof *header, err));
    if (!has_magic(&reader->window))
        return sw_fail(err, SW_EINPUT, "%s: not a part file; `merge` takes what `shard` wrote",
                       reader->path);
    SW_TRY(peek(reader, sizeof *header, &bytes, err));
    memcpy(header, bytes, sizeof *header);
    if (header->version != SW_PART_VERSION)
        return sw_fail(err, SW_EINPUT,
                       "%s: the part file is of version %" PRIu64 ", not %d, or is damaged; run "
                       "the shards and the merge with the same sw-search",
                       reader->path, header->version, SW_PART_VERSION);
    SW_TRY(take(reader, sizeof *header, &bytes, err));
    if (header->shard == 0 || header->shard > header->shards)
        return refuse(reader, "damaged (its shard number is impossible)", err);
    return SW_OK;
}

static sw_status check_hits(const sw_part_reader *reader, const uint8_t *bytes, size_t count,
                            sw_error *err)
{
    for (size_t i = 0; i < count; i++) {
        sw_scored hit;
        memcpy(&hit, bytes + i * sizeof hit, sizeof hit);
        if (hit.position >= reader->header.origin.sequences || hit.length == 0 || hit.score < 0)
            return refuse(reader, "damaged (a hit is impossible)", err);
    }
    return SW_OK;
}

sw_status sw_part_reader_next(sw_part_reader *reader, sw_part_entry *entry, sw_buffer *hits,
                              sw_error *err)
{
    const uint8_t *bytes;
    SW_TRY(peek(reader, sizeof *entry, &bytes, err));
    memcpy(entry, bytes, sizeof *entry);
    if (entry->hits == SW_PART_END) {
        SW_TRY(take(reader, sizeof *entry, &bytes, err));
        return reader->offset == reader->size ? SW_OK
                                              : refuse(reader, "followed by other bytes", err);
    }
    if (entry->hits > reader->header.origin.sequences)
        return refuse(reader, "damaged (it has more hits than there are subjects)", err);
    if (entry->hits > reader->size / sizeof(sw_scored))
        return refuse(reader, "cut short", err);
    const size_t size = entry->hits * sizeof(sw_scored);
    SW_TRY(take(reader, sizeof *entry + size, &bytes, err));
    SW_TRY(check_hits(reader, bytes + sizeof *entry, entry->hits, err));
    return sw_buffer_append(hits, bytes + sizeof *entry, size, err);
}

void sw_part_reader_free(sw_part_reader *reader)
{
    sw_buffer_free(&reader->window);
}
