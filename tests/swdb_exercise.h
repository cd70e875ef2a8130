/* Reads a database in every way there is, and compares what the ways give. */
#pragma once

#include <string.h>

#include "format/base/buffer.h"
#include "format/db.h"
#include "format/seq/alphabet.h"
#include "format/swdb/reader.h"
#include "tests/check.h"

/* What a kernel relies on must hold for any batch that is handed out. */
static inline void check_batch_is_safe(const sw_db_summary *summary, size_t index,
                                       const sw_batch *batch)
{
    const sw_batch_info *info = &summary->batches[index];
    CHECK(info->file_offset % 4096 == 0 && batch->count == info->count);
    for (uint32_t i = 0; i < batch->count; i++) {
        const uint32_t length = batch->lengths[i];
        CHECK(length >= SW_MAX(info->shortest, 1) && length <= info->longest);
        CHECK((uint64_t)batch->offsets[i] + length <= info->size);
        CHECK(batch->positions[i] < summary->sequences);
        for (uint32_t at = 0; at < length; at++)
            CHECK(batch->bytes[batch->offsets[i] + at] < SW_ALPHABET_SIZE);
    }
}

static inline bool lineages_can_be_read(const sw_db *db, sw_db_cursor *cursor, uint64_t position)
{
    const uint32_t *taxa;
    size_t count;
    if (sw_db_cursor_taxa(cursor, position, &taxa, &count, &check_error) != SW_OK)
        return false;
    for (size_t i = 0; i < count; i++)
        for (sw_taxon taxon = {.parent = taxa[i]}; taxon.parent;)
            if (sw_taxonomy_find(sw_db_taxonomy(db), taxon.parent, &taxon, &check_error) != SW_OK)
                return false;
    return true;
}

static inline sw_status strike_position(void *wanted, size_t name, size_t db, uint64_t position,
                                        sw_error *err)
{
    (void)name, (void)db, (void)err;
    if (position == *(uint64_t *)wanted)
        *(uint64_t *)wanted = SW_NO_POSITION;
    return SW_OK;
}

/* Whether each record has readable taxa, and is found through both indexes. */
static inline bool optional_parts_agree(const sw_db *db)
{
    sw_db_cursor *cursor;
    CHECK_OK(sw_db_cursor_new(db, &cursor, &check_error));
    bool agree = true;
    for (uint64_t position = 0; position < SW_MIN(sw_db_describe(db)->sequences, 20); position++) {
        sw_record record;
        uint64_t wanted = position;
        agree &=
            lineages_can_be_read(db, cursor, position) &&
            sw_db_cursor_read(cursor, position, SW_READ_HEADER, &record, &check_error) == SW_OK &&
            sw_db_lookup(&db, 1, &(sw_id){record.header, record.id_length}, 1, strike_position,
                         &wanted, &check_error) == SW_OK &&
            wanted == SW_NO_POSITION;
    }
    sw_db_cursor_free(cursor);
    return agree;
}

/* Whether the id index lists the record under its id. */
static inline bool is_indexed(const sw_db *db, const sw_record *record, uint64_t position)
{
    const uint64_t key =
        swdb_hash(record->header, swdb_id_length(record->header, record->header_length));
    swdb_pairs index;
    swdb_pairs_start(&index, db, SWDB_IDS);
    const swdb_pair *found;
    return swdb_pairs_seek(&index, (swdb_pair){key, position}, &found, &check_error) == SW_OK &&
           found && found->key == key && found->value == position;
}

static inline bool member_agrees(const sw_db *db, sw_db_cursor *cursor, const sw_batch *batch,
                                 uint32_t i)
{
    const uint64_t position = batch->positions[i];
    sw_record record;
    return sw_db_cursor_read(cursor, position, SW_READ_ALL, &record, &check_error) == SW_OK &&
           record.length == batch->lengths[i] &&
           memcmp(record.residues, batch->bytes + batch->offsets[i], record.length) == 0 &&
           is_indexed(db, &record, position);
}

/* Whether batches, records and index can all be read, and agree. It goes on past any failure. */
static inline bool all_ways_agree(const sw_db *db)
{
    const sw_db_summary *summary = sw_db_describe(db);
    sw_db_cursor *cursor;
    CHECK_OK(sw_db_cursor_new(db, &cursor, &check_error));
    sw_buffer space = {0};
    bool agree = optional_parts_agree(db);
    for (size_t index = 0; index < summary->batch_count; index++) {
        CHECK_OK(sw_buffer_reserve(&space, summary->batches[index].size, &check_error));
        sw_batch batch;
        if (sw_db_read_batch(db, index, space.data, &batch, &check_error) != SW_OK) {
            agree = false;
            continue;
        }
        sw_batch_unpack(&batch);
        check_batch_is_safe(summary, index, &batch);
        for (uint32_t i = 0; i < batch.count; i++)
            agree &= member_agrees(db, cursor, &batch, i);
    }
    sw_buffer_free(&space);
    sw_db_cursor_free(cursor);
    return agree;
}

/* The records that can be read, in input order, as FASTA with one line of residues each. */
static inline sw_buffer records_as_text(const sw_db *db)
{
    sw_db_cursor *cursor;
    CHECK_OK(sw_db_cursor_new(db, &cursor, &check_error));
    sw_buffer text = {0};
    for (uint64_t position = 0; position < sw_db_describe(db)->sequences; position++) {
        sw_record record;
        if (sw_db_cursor_read(cursor, position, SW_READ_ALL, &record, &check_error) != SW_OK)
            continue;
        CHECK(record.id_length >= 1 && record.id_length <= record.header_length);
        CHECK_OK(sw_buffer_printf(&text, &check_error, ">%.*s\n", (int)record.header_length,
                                  record.header));
        CHECK_OK(sw_buffer_reserve(&text, record.length + 1, &check_error));
        for (uint32_t i = 0; i < record.length; i++)
            text.data[text.size++] = (uint8_t)sw_residue_letter(record.residues[i]);
        text.data[text.size++] = '\n';
    }
    sw_db_cursor_free(cursor);
    return text;
}
