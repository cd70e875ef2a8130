/* Reads single records: blocks of headers, the cache that cursors share, and the cursor. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "format/swdb/reader.h"

/* Enough for most blocks, so that one read fetches both the head and the text. */
enum { LEAST_READ = 4096 };

static sw_status bad_block(const sw_db *db, uint64_t offset, const char *fault, sw_error *err)
{
    return swdb_damaged(db, err, "the block of headers at byte %" PRIu64 " %s", offset, fault);
}

/* Point *bytes at a part of the section, reading it unless the last read already took it in. */
static sw_status read_stored(const sw_db *db, swdb_block *block, uint64_t offset, size_t size,
                             const uint8_t **bytes, sw_error *err)
{
    const swdb_section *section = db->sections[SWDB_HEADERS];
    if (!swdb_lies_in(section, offset, size))
        return bad_block(db, offset, "lies outside its section", err);
    const swdb_section held = {.offset = block->stored_offset, .size = block->stored.size};
    if (!swdb_lies_in(&held, offset, size)) {
        size = (size_t)SW_MIN(SW_MAX(size, LEAST_READ), swdb_end(section) - offset);
        block->stored.size = 0;
        SW_TRY(sw_buffer_reserve(&block->stored, size, err));
        SW_TRY(sw_read_at(db->file, block->stored.data, size, offset, err));
        block->stored.size = size;
        block->stored_offset = offset;
    }
    *bytes = block->stored.data + (offset - block->stored_offset);
    return SW_OK;
}

static sw_status read_frame(const sw_db *db, swdb_block *block, uint64_t offset,
                            swdb_block_head *head, const uint8_t **frame, sw_error *err)
{
    const uint8_t *bytes;
    SW_TRY(read_stored(db, block, offset, sizeof *head, &bytes, err));
    memcpy(head, bytes, sizeof *head);
    if (head->stored_size > SWDB_MOST_BLOCK_SIZE)
        return bad_block(db, offset, "has an impossible size", err);
    const size_t size = sizeof *head + head->stored_size;
    SW_TRY(read_stored(db, block, offset, size, &bytes, err));
    if (memcmp(head, bytes, sizeof *head) != 0 ||
        swdb_seal(&db->header, bytes, size) != head->checksum)
        return bad_block(db, offset, "fails its checksum", err);
    *frame = bytes + sizeof *head;
    return SW_OK;
}

static bool head_is_possible(const swdb_block_head *head, uint64_t sequences)
{
    return head->text_size <= SWDB_MOST_BLOCK_SIZE && head->count >= 1 &&
           head->count <= head->text_size / 2 && head->first_position < sequences &&
           head->count <= sequences - head->first_position && head->reserved == 0;
}

static bool decompress(swdb_block *block, const swdb_block_head *head, const uint8_t *frame)
{
    const uint32_t magic = ZSTD_MAGICNUMBER; /* some builds of the library also take old formats */
    return head->stored_size >= sizeof magic && memcmp(frame, &magic, sizeof magic) == 0 &&
           ZSTD_findFrameCompressedSize(frame, head->stored_size) == head->stored_size &&
           ZSTD_decompressDCtx(block->zstd, block->text.data, head->text_size, frame,
                               head->stored_size) == head->text_size;
}

static bool find_lines(swdb_block *block, const swdb_block_head *head)
{
    const uint8_t *text = block->text.data;
    uint32_t *starts = block->starts.items, at = 0;
    for (uint32_t i = 0; i < head->count; i++) {
        const uint8_t *end = memchr(text + at, '\n', head->text_size - at);
        if (!end || end == text + at || end - (text + at) > SW_MAX_HEADER_LENGTH ||
            text[at] == ' ' || text[at] == '\t')
            return false;
        starts[i] = at;
        at = (uint32_t)(end - text) + 1;
    }
    starts[head->count] = at;
    return at == head->text_size;
}

static sw_status load_block(const sw_db *db, swdb_block *block, uint64_t offset, sw_error *err)
{
    block->offset = 0;
    swdb_block_head head;
    const uint8_t *frame = NULL;
    SW_TRY(read_frame(db, block, offset, &head, &frame, err));
    if (!head_is_possible(&head, db->header.sequences))
        return bad_block(db, offset, "has impossible counts", err);
    SW_TRY(sw_buffer_reserve(&block->text, head.text_size, err));
    SW_TRY(sw_array_reserve(&block->starts, (size_t)head.count + 1, err));
    if (!block->zstd)
        block->zstd = ZSTD_createDCtx();
    if (!block->zstd)
        return sw_out_of_memory(err);
    if (!decompress(block, &head, frame))
        return bad_block(db, offset, "does not decompress", err);
    if (!find_lines(block, &head))
        return bad_block(db, offset, "holds malformed text", err);
    block->offset = offset;
    block->end = offset + sizeof head + head.stored_size;
    block->first_position = head.first_position;
    block->end_position = head.first_position + head.count;
    return SW_OK;
}

sw_status swdb_read_block(const sw_db *db, swdb_block *block, uint64_t offset, uint64_t position,
                          sw_record *record, sw_error *err)
{
    if (!block->offset || block->offset != offset)
        SW_TRY(load_block(db, block, offset, err));
    if (position < block->first_position || position >= block->end_position)
        return bad_block(db, offset, "does not agree with the record table", err);
    const uint32_t *start = block->starts.items + (position - block->first_position);
    record->header = (const char *)block->text.data + start[0];
    record->header_length = start[1] - start[0] - 1;
    record->id_length = sw_header_id_length(record->header, record->header_length);
    return SW_OK;
}

void swdb_block_free(swdb_block *block)
{
    sw_buffer_free(&block->stored);
    sw_buffer_free(&block->text);
    sw_array_free(&block->starts);
    ZSTD_freeDCtx(block->zstd);
}

/* The cache. Entries are only ever added, so a reader needs no lock. */

enum {
    SLOT_BITS = 14,
    MOST_PROBES = 16,
    PAGE_BYTES = 8 << 10,
    CACHE_BYTES = 20 << 20, /* for blocks of headers, and again for pages */
};

typedef struct {
    const sw_db *db;
    uint64_t offset;
    swdb_block block; /* unless it is a page; its text and starts lie in `words` */
    uint32_t words[];
} cache_entry;

typedef cache_entry *_Atomic slot;

struct sw_db_cache {
    _Atomic size_t block_bytes, page_bytes;
    slot slots[1 << SLOT_BITS];
};

sw_status sw_db_cache_new(sw_db_cache **out, sw_error *err)
{
    *out = calloc(1, sizeof **out);
    return *out ? SW_OK : sw_out_of_memory(err);
}

void sw_db_cache_free(sw_db_cache *cache)
{
    for (size_t i = 0; cache && i < SW_COUNT(cache->slots); i++)
        free(cache->slots[i]);
    free(cache);
}

/* If there is no such cache_entry, *vacant is where it may go, or NULL. */
static cache_entry *find_entry(sw_db_cache *cache, const sw_db *db, uint64_t offset, slot **vacant)
{
    const uint64_t hash = (offset + (uintptr_t)db) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t probe = 0; cache && probe < MOST_PROBES; probe++) {
        *vacant = &cache->slots[((hash >> (64 - SLOT_BITS)) + probe) % SW_COUNT(cache->slots)];
        cache_entry *found = atomic_load(*vacant);
        if (!found || (found->db == db && found->offset == offset))
            return found;
    }
    *vacant = NULL;
    return NULL;
}

static sw_status new_entry(const sw_db *db, uint64_t offset, size_t size, cache_entry **out,
                           sw_error *err)
{
    *out = malloc(sizeof **out + size);
    if (!*out)
        return sw_out_of_memory(err);
    **out = (cache_entry){.db = db, .offset = offset};
    return SW_OK;
}

static void add_entry(slot *vacant, cache_entry *fresh, _Atomic size_t *bytes, size_t size)
{
    cache_entry *none = NULL;
    if (atomic_compare_exchange_strong(vacant, &none, fresh))
        atomic_fetch_add(bytes, size);
    else
        free(fresh);
}

/* As swdb_read_block(). `cache` may be NULL. */
static sw_status cached_block(sw_db_cache *cache, const sw_db *db, swdb_block *block,
                              uint64_t offset, uint64_t position, sw_record *record, sw_error *err)
{
    slot *vacant;
    cache_entry *kept = find_entry(cache, db, offset, &vacant);
    SW_TRY(swdb_read_block(db, kept ? &kept->block : block, offset, position, record, err));
    if (kept || !vacant)
        return SW_OK;
    const size_t lines = block->end_position - block->first_position;
    const size_t starts_size = (lines + 1) * sizeof(uint32_t);
    const size_t text_size = block->starts.items[lines];
    if (atomic_load(&cache->block_bytes) + starts_size + text_size > CACHE_BYTES)
        return SW_OK;
    SW_TRY(new_entry(db, offset, starts_size + text_size, &kept, err));
    kept->block = (swdb_block){
        .offset = offset,
        .first_position = block->first_position,
        .end_position = block->end_position,
        .starts.items = memcpy(kept->words, block->starts.items, starts_size),
        .text.data = memcpy(kept->words + lines + 1, block->text.data, text_size),
    };
    add_entry(vacant, kept, &cache->block_bytes, starts_size + text_size);
    return SW_OK;
}

/* Bytes that lie in one page. */
static sw_status read_in_page(sw_db_cache *cache, const sw_db *db, const swdb_section *section,
                              uint8_t *bytes, size_t size, uint64_t offset, sw_error *err)
{
    const size_t within = (offset - section->offset) % PAGE_BYTES;
    const uint64_t start = offset - within;
    slot *vacant;
    cache_entry *page = find_entry(cache, db, start, &vacant);
    if (page) {
        memcpy(bytes, (const uint8_t *)page->words + within, size);
        return SW_OK;
    }
    if (!vacant || atomic_load(&cache->page_bytes) >= CACHE_BYTES)
        return sw_read_at(db->file, bytes, size, offset, err);
    const size_t page_size = (size_t)SW_MIN(PAGE_BYTES, swdb_end(section) - start);
    SW_TRY(new_entry(db, start, page_size, &page, err));
    const sw_status status = sw_read_at(db->file, page->words, page_size, start, err);
    if (status != SW_OK) {
        free(page);
        return status;
    }
    memcpy(bytes, (const uint8_t *)page->words + within, size);
    add_entry(vacant, page, &cache->page_bytes, page_size);
    return SW_OK;
}

sw_status swdb_cached_read(sw_db_cache *cache, const sw_db *db, swdb_section_kind kind, void *bytes,
                           size_t size, uint64_t offset, sw_error *err)
{
    const swdb_section *section = db->sections[kind];
    if (!cache || section->size > CACHE_BYTES || size > PAGE_BYTES)
        return sw_read_at(db->file, bytes, size, offset, err);
    const size_t first = SW_MIN(size, PAGE_BYTES - (offset - section->offset) % PAGE_BYTES);
    SW_TRY(read_in_page(cache, db, section, bytes, first, offset, err));
    return first == size ? SW_OK
                         : read_in_page(cache, db, section, (uint8_t *)bytes + first, size - first,
                                        offset + first, err);
}

/* The cursor finds records by position, through the record table. */

enum { ROWS_AHEAD = 128 };

struct sw_db_cursor {
    swdb_pairs links; /* from records to taxa */
    swdb_record_row rows[ROWS_AHEAD];
    uint64_t first_row, end_row;
    const sw_db *db;
    swdb_block block;
    swdb_residues residues; /* with the cache */
    sw_taxon_array taxa;
    uint64_t held; /* the position of the whole sequence in `residues`, if there is one */
};

static sw_status read_rows(sw_db_cache *cache, const sw_db *db, uint64_t first, size_t count,
                           swdb_record_row *rows, sw_error *err)
{
    SW_TRY(swdb_cached_read(cache, db, SWDB_RECORDS, rows, count * sizeof *rows,
                            db->sections[SWDB_RECORDS]->offset + first * sizeof *rows, err));
    for (size_t i = 0; i < count; i++) {
        const swdb_record_row *row = &rows[i];
        if (row->check != swdb_row_check(&db->header, row, first + i))
            return swdb_damaged(db, err, "row %" PRIu64 " of the record table fails its checksum",
                                first + i);
        if (row->length < db->header.min_length || row->length > db->header.max_length ||
            !swdb_lies_in(db->sections[SWDB_BATCHES], row->residues_offset, 1))
            return swdb_damaged(db, err, "row %" PRIu64 " of the record table is impossible",
                                first + i);
    }
    return SW_OK;
}

sw_status swdb_read_rows(const sw_db *db, uint64_t first, size_t count, swdb_record_row *rows,
                         sw_error *err)
{
    return read_rows(NULL, db, first, count, rows, err);
}

sw_status sw_db_cursor_new(const sw_db *db, sw_db_cursor **out, sw_error *err)
{
    *out = aligned_alloc(_Alignof(sw_db_cursor), sizeof **out);
    if (!*out)
        return sw_out_of_memory(err);
    **out = (sw_db_cursor){.db = db, .held = SW_NO_POSITION};
    swdb_pairs_start(&(*out)->links, db, SWDB_TAXA);
    return SW_OK;
}

void sw_db_cursor_use_cache(sw_db_cursor *cursor, sw_db_cache *cache)
{
    cursor->residues.cache = cache;
}

static sw_status load_row(sw_db_cursor *self, uint64_t position, sw_error *err)
{
    const sw_db *db = self->db;
    if (position >= self->first_row && position < self->end_row)
        return SW_OK;
    if (position >= db->header.sequences)
        return sw_fail(err, SW_EINPUT, "%s: has no record at position %" PRIu64, db->name,
                       position);
    const bool in_order = position == self->end_row;
    const size_t count = in_order ? (size_t)SW_MIN(ROWS_AHEAD, db->header.sequences - position) : 1;
    self->first_row = self->end_row = position;
    SW_TRY(read_rows(self->residues.cache, db, position, count, self->rows, err));
    self->end_row += count;
    return SW_OK;
}

sw_status swdb_cursor_row(sw_db_cursor *cursor, uint64_t position, const swdb_record_row **row,
                          sw_error *err)
{
    SW_TRY(load_row(cursor, position, err));
    *row = &cursor->rows[position - cursor->first_row];
    return SW_OK;
}

sw_status sw_db_cursor_read(sw_db_cursor *cursor, uint64_t position, sw_record_parts parts,
                            sw_record *out, sw_error *err)
{
    const sw_db *db = cursor->db;
    *out = (sw_record){0};
    const swdb_record_row *row;
    SW_TRY(swdb_cursor_row(cursor, position, &row, err));
    if (parts & SW_READ_AFRESH)
        SW_TRY(swdb_read_rows(db, position, 1, &(swdb_record_row){0}, err));
    if (parts & SW_READ_HEADER)
        SW_TRY(cached_block(cursor->residues.cache, db, &cursor->block, row->block_offset, position,
                            out, err));
    if (!(parts & SW_READ_RESIDUES))
        return SW_OK;
    cursor->held = SW_NO_POSITION;
    SW_TRY(swdb_read_sequence(db, row, &cursor->residues, err));
    cursor->held = position;
    out->residues = cursor->residues.codes.data;
    out->length = row->length;
    return SW_OK;
}

sw_status sw_db_cursor_length(sw_db_cursor *cursor, uint64_t position, uint32_t *length,
                              sw_error *err)
{
    const swdb_record_row *row;
    SW_TRY(swdb_cursor_row(cursor, position, &row, err));
    *length = row->length;
    return SW_OK;
}

sw_status sw_db_cursor_read_range(sw_db_cursor *cursor, uint64_t position, uint32_t start,
                                  uint32_t length, sw_record *out, sw_error *err)
{
    const sw_db *db = cursor->db;
    *out = (sw_record){0};
    const swdb_record_row *row;
    SW_TRY(swdb_cursor_row(cursor, position, &row, err));
    if (start >= row->length)
        return sw_fail(err, SW_EUSAGE,
                       "%s: the record at position %" PRIu64 " has only %" PRIu32 " residues",
                       db->name, position, row->length);
    length = SW_MIN(length, row->length - start);
    const uint8_t *residues;
    if (db->summary.nucleotides && row->length > SWDB_RANGE_SIZE) {
        cursor->held = SW_NO_POSITION;
        SW_TRY(swdb_read_bases(db, row, start, length, &cursor->residues, &residues, err));
    } else {
        if (cursor->held != position)
            SW_TRY(sw_db_cursor_read(cursor, position, SW_READ_RESIDUES, out, err));
        residues = cursor->residues.codes.data + start;
    }
    *out = (sw_record){.residues = residues, .length = length};
    return SW_OK;
}

static sw_status read_stored_taxa(sw_db_cursor *self, uint64_t position, sw_error *err)
{
    const swdb_pair *link;
    SW_TRY(swdb_pairs_seek(&self->links, (swdb_pair){position, 1}, &link, err));
    while (link && link->key == position) {
        SW_TRY(sw_array_push(&self->taxa, err, (uint32_t)link->value));
        SW_TRY(swdb_pairs_next(&self->links, &link, err));
    }
    return SW_OK;
}

sw_status sw_db_cursor_taxa(sw_db_cursor *cursor, uint64_t position, const uint32_t **taxa,
                            size_t *count, sw_error *err)
{
    cursor->taxa.count = 0;
    if (cursor->db->summary.has_taxa) {
        SW_TRY(read_stored_taxa(cursor, position, err));
    } else {
        sw_record record;
        SW_TRY(sw_db_cursor_read(cursor, position, SW_READ_HEADER, &record, err));
        SW_TRY(sw_taxa_of_header(record.header, record.header_length, &cursor->taxa, err));
    }
    *taxa = cursor->taxa.items;
    *count = cursor->taxa.count;
    return SW_OK;
}

void sw_db_cursor_free(sw_db_cursor *cursor)
{
    if (!cursor)
        return;
    swdb_block_free(&cursor->block);
    swdb_residues_free(&cursor->residues);
    sw_array_free(&cursor->taxa);
    free(cursor);
}
