/* The databases of one search, taken as their concatenation. */
#ifndef SW_FORMAT_DB_SET_H
#define SW_FORMAT_DB_SET_H

#include "format/base/buffer.h"
#include "format/taxa/taxonomy.h"

typedef struct {
    sw_db *db;
    uint64_t first_position;
} sw_db_set_member;

typedef struct {
    sw_db_set_member *members;
    size_t count;
    sw_db_cache *cache;
    uint64_t sequences, residues;
    uint32_t longest;
    const sw_taxonomy *taxonomy; /* the last among the members, for those that have none */
} sw_db_set;

/* Add a database, which the databases takes over even on failure. Start from {0}. */
SW_MUST_USE sw_status sw_db_set_add(sw_db_set *databases, sw_db *db, sw_error *err);

void sw_db_set_free(sw_db_set *databases);

/* As an sw_db_cursor, but by position in the concatenation. */
typedef struct sw_db_set_cursor sw_db_set_cursor;

SW_MUST_USE sw_status sw_db_set_cursor_new(const sw_db_set *databases, sw_db_set_cursor **out,
                                           sw_error *err);

SW_MUST_USE sw_status sw_db_set_read(sw_db_set_cursor *cursor, uint64_t position,
                                     sw_record_parts parts, sw_record *out, sw_error *err);

/* As sw_db_cursor_taxa(), with the tree that names them, or NULL. */
SW_MUST_USE sw_status sw_db_set_taxa(sw_db_set_cursor *cursor, uint64_t position,
                                     const uint32_t **taxa, size_t *count,
                                     const sw_taxonomy **taxonomy, sw_error *err);

/* `count` residues from `start` on, valid until the cursor moves. */
SW_MUST_USE sw_status sw_db_set_read_range(sw_db_set_cursor *cursor, uint64_t position,
                                           uint32_t start, uint32_t count, const uint8_t **out,
                                           sw_error *err);

SW_MUST_USE sw_status sw_db_set_length(sw_db_set_cursor *cursor, uint64_t position,
                                       uint32_t *length, sw_error *err);

/* Room for what the cursor's owner makes of its records. */
sw_buffer *sw_db_set_cursor_space(sw_db_set_cursor *cursor);

/* Takes NULL. */
void sw_db_set_cursor_free(sw_db_set_cursor *cursor);

#endif
