#include "search/shards/container.h"

#include <string.h>

#include "format/base/hash.h"

enum { CHECKSUM_SIZE = sizeof(uint64_t) };

_Static_assert(sizeof(sw_container_header) == 56, "a change needs a new SW_CONTAINER_VERSION");

uint64_t sw_fingerprint_query(uint64_t so_far, const sw_record *query)
{
    so_far = sw_fingerprint(so_far, query->header, query->header_length);
    return sw_fingerprint(so_far, query->residues, query->length);
}

/* Append a head and its fields, and their checksum. */
static sw_status put(sw_container_writer *writer, sw_entry_field head, const sw_entry_field *fields,
                     size_t count, sw_error *err)
{
    sw_buffer *out = &writer->bytes;
    const size_t start = out->size;
    SW_TRY(sw_buffer_append(out, head.bytes, head.size, err));
    for (size_t i = 0; i < count; i++)
        SW_TRY(sw_buffer_append(out, fields[i].bytes, fields[i].size, err));
    writer->checksum = sw_fingerprint(writer->checksum, out->data + start, out->size - start);
    return sw_buffer_append(out, &writer->checksum, sizeof writer->checksum, err);
}

sw_status sw_container_begin(sw_container_writer *writer, const char *magic, uint32_t number,
                             uint32_t count, const sw_origin *origin, sw_error *err)
{
    sw_container_header header = {"", SW_CONTAINER_VERSION, number, count, *origin};
    memcpy(header.magic, magic, sizeof header.magic);
    return put(writer, (sw_entry_field){&header, sizeof header}, NULL, 0, err);
}

sw_status sw_container_add(sw_container_writer *writer, const sw_record *query,
                           const sw_entry_field *fields, size_t count, sw_error *err)
{
    writer->queries = sw_fingerprint_query(writer->queries, query);
    sw_entry_head head = {writer->queries, 0};
    for (size_t i = 0; i < count; i++)
        head.size += fields[i].size;
    return put(writer, (sw_entry_field){&head, sizeof head}, fields, count, err);
}

sw_status sw_container_finish(sw_container_writer *writer, sw_error *err)
{
    const sw_entry_head head = {writer->queries, SW_LAST_ENTRY};
    return put(writer, (sw_entry_field){&head, sizeof head}, NULL, 0, err);
}

static sw_status read_window(sw_container_reader *reader, size_t wanted, sw_error *err)
{
    sw_binary *source = &reader->source;
    if (!source->is_copy)
        SW_TRY(sw_binary_open(reader->path, reader->magic, source, err));
    const uint64_t left = source->size - SW_MIN(reader->offset, source->size);
    const size_t size = (size_t)SW_MIN(SW_MAX(wanted, reader->read_ahead), left);
    reader->window.size = 0;
    reader->window_offset = reader->offset;
    SW_TRY(sw_buffer_reserve(&reader->window, size, err));
    SW_TRY(sw_read_at(source->file, reader->window.data, size, reader->offset, err));
    reader->window.size = size;
    return SW_OK;
}

static sw_status refill(sw_container_reader *reader, size_t wanted, sw_error *err)
{
    const sw_status status = read_window(reader, wanted, err);
    if (!reader->source.is_copy)
        sw_close_quietly(reader->source.file.fd);
    return status;
}

static bool in_window(const sw_container_reader *reader, size_t size)
{
    return reader->offset + size <= reader->window_offset + reader->window.size;
}

static const uint8_t *next_bytes(const sw_container_reader *reader)
{
    return reader->window.data + (reader->offset - reader->window_offset);
}

/* Have the next `size` bytes in the window. */
static sw_status load(sw_container_reader *reader, size_t size, sw_error *err)
{
    if (!in_window(reader, size))
        SW_TRY(refill(reader, size, err));
    return in_window(reader, size) ? SW_OK : reader->refuse(reader, SW_CUT_SHORT, err);
}

/* Point at the next `size` bytes, check the checksum that follows them, and move past it. */
static sw_status take(sw_container_reader *reader, size_t size, const uint8_t **bytes,
                      sw_error *err)
{
    SW_TRY(load(reader, size + CHECKSUM_SIZE, err));
    *bytes = next_bytes(reader);
    reader->checksum = sw_fingerprint(reader->checksum, *bytes, size);
    if (memcmp(*bytes + size, &reader->checksum, CHECKSUM_SIZE) != 0)
        return reader->refuse(reader, SW_WRONG_CHECKSUM, err);
    reader->offset += size + CHECKSUM_SIZE;
    return SW_OK;
}

sw_status sw_container_start(sw_container_reader *reader, sw_error *err)
{
    sw_container_header *header = &reader->header;
    reader->offset = reader->checksum = 0;
    SW_TRY(refill(reader, sizeof *header, err));
    const size_t start = SW_MIN(reader->window.size, sizeof header->magic);
    if (memcmp(reader->window.data, reader->magic, start) != 0)
        return reader->refuse(reader, SW_OTHER_KIND, err);
    SW_TRY(load(reader, sizeof *header, err));
    memcpy(header, next_bytes(reader), sizeof *header);
    if (header->version != SW_CONTAINER_VERSION)
        return reader->refuse(reader, SW_OTHER_VERSION, err);
    const uint8_t *bytes;
    return take(reader, sizeof *header, &bytes, err);
}

sw_status sw_container_next(sw_container_reader *reader, sw_entry_head *head,
                            const uint8_t **content, sw_error *err)
{
    SW_TRY(load(reader, sizeof *head, err));
    memcpy(head, next_bytes(reader), sizeof *head);
    const bool last = head->size == SW_LAST_ENTRY;
    if (!last && head->size > reader->source.size)
        return reader->refuse(reader, SW_CUT_SHORT, err);
    SW_TRY(take(reader, sizeof *head + (last ? 0 : head->size), content, err));
    *content += sizeof *head;
    return last && reader->offset != reader->source.size ? reader->refuse(reader, SW_TOO_LONG, err)
                                                         : SW_OK;
}

void sw_container_reader_free(sw_container_reader *reader)
{
    if (reader->source.is_copy)
        sw_close_quietly(reader->source.file.fd);
    sw_buffer_free(&reader->window);
}
