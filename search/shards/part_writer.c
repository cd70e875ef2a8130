#include "search/shards/part_layout.h"

uint64_t sw_fingerprint_query(uint64_t so_far, const sw_record *query)
{
    so_far = sw_fingerprint(so_far, query->header, query->header_length);
    return sw_fingerprint(so_far, query->residues, query->length);
}

void sw_part_origin_add(sw_part_origin *origin, const sw_db_summary *db)
{
    origin->content = sw_fingerprint(origin->content, db->content_hash, sizeof db->content_hash);
    if (db->extras_hash != 0)
        origin->content = sw_fingerprint(origin->content, &db->extras_hash, sizeof db->extras_hash);
    origin->sequences += db->sequences;
    for (size_t i = 0; i < db->batch_count; i++) {
        const uint32_t shape[] = {db->batches[i].count, db->batches[i].residues};
        origin->layout = sw_fingerprint(origin->layout, shape, sizeof shape);
    }
}

/* Append the checksum of what stands in `out` from `start` on. */
static sw_status seal(sw_part_writer *writer, size_t start, sw_buffer *out, sw_error *err)
{
    writer->checksum = sw_fingerprint(writer->checksum, out->data + start, out->size - start);
    return sw_buffer_append(out, &writer->checksum, sizeof writer->checksum, err);
}

sw_status sw_part_begin(sw_part_writer *writer, const sw_part_origin *origin, uint32_t shard,
                        uint32_t shards, sw_buffer *out, sw_error *err)
{
    const sw_part_header header = {SW_PART_MAGIC, SW_PART_VERSION, shard, shards, *origin};
    const size_t start = out->size;
    *writer = (sw_part_writer){0};
    SW_TRY(sw_buffer_append(out, &header, sizeof header, err));
    return seal(writer, start, out, err);
}

sw_status sw_part_add(sw_part_writer *writer, const sw_record *query, const sw_scored *hits,
                      size_t count, sw_buffer *out, sw_error *err)
{
    writer->queries = sw_fingerprint_query(writer->queries, query);
    const sw_part_entry entry = {writer->queries, count};
    const size_t start = out->size;
    SW_TRY(sw_buffer_append(out, &entry, sizeof entry, err));
    SW_TRY(sw_buffer_append(out, hits, count * sizeof *hits, err));
    return seal(writer, start, out, err);
}

sw_status sw_part_finish(sw_part_writer *writer, sw_buffer *out, sw_error *err)
{
    const sw_part_entry entry = {writer->queries, SW_PART_END};
    const size_t start = out->size;
    SW_TRY(sw_buffer_append(out, &entry, sizeof entry, err));
    return seal(writer, start, out, err);
}
