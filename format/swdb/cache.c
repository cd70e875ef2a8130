/* Entries are only ever added, so a reader needs no lock. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "format/swdb/reader.h"

enum {
    SLOT_BITS = 14,
    MOST_PROBES = 16,
    PAGE_BYTES = 8 << 10,
    SHARE = 20 << 20, /* for blocks of headers, and again for pages */
};

typedef struct {
    const sw_db *db;
    uint64_t offset;
    swdb_block block; /* unless it is a page; its text and starts lie in `words` */
    uint32_t words[];
} entry;

typedef entry *_Atomic slot;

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

/* If there is no such entry, *vacant is where it may go, or NULL. */
static entry *find(sw_db_cache *cache, const sw_db *db, uint64_t offset, slot **vacant)
{
    const uint64_t hash = (offset + (uintptr_t)db) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t probe = 0; cache && probe < MOST_PROBES; probe++) {
        *vacant = &cache->slots[((hash >> (64 - SLOT_BITS)) + probe) % SW_COUNT(cache->slots)];
        entry *found = atomic_load(*vacant);
        if (!found || (found->db == db && found->offset == offset))
            return found;
    }
    *vacant = NULL;
    return NULL;
}

static sw_status new_entry(const sw_db *db, uint64_t offset, size_t size, entry **out,
                           sw_error *err)
{
    *out = malloc(sizeof **out + size);
    if (!*out)
        return sw_out_of_memory(err);
    **out = (entry){.db = db, .offset = offset};
    return SW_OK;
}

static void add(slot *vacant, entry *fresh, _Atomic size_t *bytes, size_t size)
{
    entry *none = NULL;
    if (atomic_compare_exchange_strong(vacant, &none, fresh))
        atomic_fetch_add(bytes, size);
    else
        free(fresh);
}

sw_status swdb_cached_block(sw_db_cache *cache, const sw_db *db, swdb_block *block, uint64_t offset,
                            uint64_t position, sw_record *record, sw_error *err)
{
    slot *vacant;
    entry *kept = find(cache, db, offset, &vacant);
    SW_TRY(swdb_read_block(db, kept ? &kept->block : block, offset, position, record, err));
    if (kept || !vacant)
        return SW_OK;
    const size_t lines = block->end_position - block->first_position;
    const size_t starts_size = (lines + 1) * sizeof(uint32_t);
    const size_t text_size = ((const uint32_t *)block->starts.data)[lines];
    if (atomic_load(&cache->block_bytes) + starts_size + text_size > SHARE)
        return SW_OK;
    SW_TRY(new_entry(db, offset, starts_size + text_size, &kept, err));
    kept->block = (swdb_block){
        .offset = offset,
        .first_position = block->first_position,
        .end_position = block->end_position,
        .starts.data = memcpy(kept->words, block->starts.data, starts_size),
        .text.data = memcpy(kept->words + lines + 1, block->text.data, text_size),
    };
    add(vacant, kept, &cache->block_bytes, starts_size + text_size);
    return SW_OK;
}

/* Bytes that lie in one page. */
static sw_status read_in_page(sw_db_cache *cache, const sw_db *db, const swdb_section *section,
                              uint8_t *bytes, size_t size, uint64_t offset, sw_error *err)
{
    const size_t within = (offset - section->offset) % PAGE_BYTES;
    const uint64_t start = offset - within;
    slot *vacant;
    entry *page = find(cache, db, start, &vacant);
    if (page) {
        memcpy(bytes, (const uint8_t *)page->words + within, size);
        return SW_OK;
    }
    if (!vacant || atomic_load(&cache->page_bytes) >= SHARE)
        return sw_read_at(db->file, bytes, size, offset, err);
    const size_t page_size = (size_t)SW_MIN(PAGE_BYTES, swdb_end(section) - start);
    SW_TRY(new_entry(db, start, page_size, &page, err));
    const sw_status status = sw_read_at(db->file, page->words, page_size, start, err);
    if (status != SW_OK) {
        free(page);
        return status;
    }
    memcpy(bytes, (const uint8_t *)page->words + within, size);
    add(vacant, page, &cache->page_bytes, page_size);
    return SW_OK;
}

sw_status swdb_cached_read(sw_db_cache *cache, const sw_db *db, swdb_section_kind kind, void *bytes,
                           size_t size, uint64_t offset, sw_error *err)
{
    const swdb_section *section = db->sections[kind];
    if (!cache || section->size > SHARE || size > PAGE_BYTES)
        return sw_read_at(db->file, bytes, size, offset, err);
    const size_t first = SW_MIN(size, PAGE_BYTES - (offset - section->offset) % PAGE_BYTES);
    SW_TRY(read_in_page(cache, db, section, bytes, first, offset, err));
    return first == size ? SW_OK
                         : read_in_page(cache, db, section, (uint8_t *)bytes + first, size - first,
                                        offset + first, err);
}
