#include "search/shards/part_reader.h"

#include <inttypes.h>
#include <string.h>

enum { CHECKSUM_SIZE = sizeof(uint64_t), MAGIC_SIZE = sizeof SW_PART_MAGIC - 1 };

static sw_status refuse(const sw_part_reader *reader, const char *fault, sw_error *err)
{
    return sw_fail(err, SW_EINPUT, "%s: the part file is %s; run its shard again", reader->path,
                   fault);
}

static bool has_magic(const sw_buffer *start)
{
    return memcmp(start->data, SW_PART_MAGIC, SW_MIN(start->size, MAGIC_SIZE)) == 0;
}

static sw_status read_window(sw_part_reader *reader, size_t wanted, sw_error *err)
{
    sw_binary *source = &reader->source;
    if (!source->is_copy)
        SW_TRY(sw_binary_open(reader->path, SW_PART_MAGIC, source, err));
    const uint64_t left = source->size - SW_MIN(reader->offset, source->size);
    const size_t size = (size_t)SW_MIN(SW_MAX(wanted, reader->read_ahead), left);
    reader->window.size = 0;
    reader->window_offset = reader->offset;
    SW_TRY(sw_buffer_reserve(&reader->window, SW_MAX(size, MAGIC_SIZE), err));
    SW_TRY(sw_read_at(source->file, reader->window.data, size, reader->offset, err));
    reader->window.size = size;
    return SW_OK;
}

static sw_status refill(sw_part_reader *reader, size_t wanted, sw_error *err)
{
    const sw_status status = read_window(reader, wanted, err);
    if (!reader->source.is_copy)
        sw_close_quietly(reader->source.file.fd);
    return status;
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
        return reader->offset == reader->source.size
                   ? SW_OK
                   : refuse(reader, "followed by other bytes", err);
    }
    if (entry->hits > reader->header.origin.sequences)
        return refuse(reader, "damaged (it has more hits than there are subjects)", err);
    if (entry->hits > reader->source.size / sizeof(sw_scored))
        return refuse(reader, "cut short", err);
    const size_t size = entry->hits * sizeof(sw_scored);
    SW_TRY(take(reader, sizeof *entry + size, &bytes, err));
    SW_TRY(check_hits(reader, bytes + sizeof *entry, entry->hits, err));
    return sw_buffer_append(hits, bytes + sizeof *entry, size, err);
}

void sw_part_reader_free(sw_part_reader *reader)
{
    if (reader->source.is_copy)
        sw_close_quietly(reader->source.file.fd);
    sw_buffer_free(&reader->window);
}
