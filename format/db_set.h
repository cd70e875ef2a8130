/* The databases of one search, taken as their concatenation. */
#ifndef SW_FORMAT_DB_SET_H
#define SW_FORMAT_DB_SET_H

#include "format/base/buffer.h"
#include "format/taxa/taxonomy.h"

typedef struct {
    sw_db *db;
    uint64_t first_position;
} sw_corpus_member;

typedef struct {
    sw_corpus_member *members;
    size_t count;
    sw_db_cache *cache;
    uint64_t sequences, residues;
    uint32_t longest;
    const sw_taxonomy *taxonomy; /* the last among the members, for those that have none */
} sw_corpus;

/* Add a database, which the corpus takes over even on failure. Start from {0}. */
SW_MUST_USE sw_status sw_corpus_add(sw_corpus *corpus, sw_db *db, sw_error *err);

void sw_corpus_free(sw_corpus *corpus);

/* As an sw_db_cursor, but by position in the concatenation. */
typedef struct sw_corpus_cursor sw_corpus_cursor;

SW_MUST_USE sw_status sw_corpus_cursor_new(const sw_corpus *corpus, sw_corpus_cursor **out,
                                           sw_error *err);

SW_MUST_USE sw_status sw_corpus_read(sw_corpus_cursor *cursor, uint64_t position,
                                     sw_record_parts parts, sw_record *out, sw_error *err);

/* As sw_db_cursor_taxa(), with the tree that names them, or NULL. */
SW_MUST_USE sw_status sw_corpus_taxa(sw_corpus_cursor *cursor, uint64_t position,
                                     const uint32_t **taxa, size_t *count,
                                     const sw_taxonomy **taxonomy, sw_error *err);

/* `count` residues from `start` on, valid until the cursor moves. */
SW_MUST_USE sw_status sw_corpus_read_range(sw_corpus_cursor *cursor, uint64_t position,
                                           uint32_t start, uint32_t count, const uint8_t **out,
                                           sw_error *err);

SW_MUST_USE sw_status sw_corpus_length(sw_corpus_cursor *cursor, uint64_t position,
                                       uint32_t *length, sw_error *err);

/* Room for what the cursor's owner makes of its records. */
sw_buffer *sw_corpus_cursor_space(sw_corpus_cursor *cursor);

/* Takes NULL. */
void sw_corpus_cursor_free(sw_corpus_cursor *cursor);

#endif
