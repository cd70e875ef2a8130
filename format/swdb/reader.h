/* What the parts of the reader share. Each swdb_read function checks what it returns. */
#ifndef SW_FORMAT_SWDB_READER_H
#define SW_FORMAT_SWDB_READER_H

#include <zstd.h>

#include "format/base/file.h"
#include "format/swdb/layout.h"
#include "format/swdb/swdb.h"

struct sw_db {
    sw_file file;
    swdb_header header;
    const swdb_section *sections[SWDB_KNOWN_SECTIONS]; /* NULL for a missing optional one */
    struct sw_taxonomy *taxonomy;
    const char *optional_sections[SWDB_MOST_SECTIONS];
    sw_db_summary summary;
    char *name;
    sw_buffer title, batches;
    sw_buffer first_stretches; /* uint64_t: the number of each batch's first */
};

/* Takes over file.fd, also on failure. */
SW_MUST_USE sw_status swdb_open_file(sw_file file, sw_db **out, sw_error *err);

/* Fill in db->header and db->sections. */
SW_MUST_USE sw_status swdb_read_header(sw_db *db, sw_error *err);

/* Fail with a message that says what is wrong, within the file's name and the remedy. */
void swdb_call_it_damage(const sw_db *db, sw_error *err);
#define swdb_damaged(db, err, ...)                                                                 \
    (sw_error_set((err), __VA_ARGS__), swdb_call_it_damage((db), (err)), SW_EINPUT)

static inline bool swdb_lies_in(const swdb_section *section, uint64_t offset, uint64_t size)
{
    return offset >= section->offset && offset <= swdb_end(section) &&
           size <= swdb_end(section) - offset;
}

bool swdb_are_residues(const sw_db *db, const uint8_t *codes, size_t count);

/* The last batch that starts at or before a byte of the batches. */
size_t swdb_batch_at(const sw_db *db, uint64_t offset);

/* The padding between sections, and the checksum of each optional one. */
SW_MUST_USE sw_status swdb_check_sections(const sw_db *db, sw_error *err);
SW_MUST_USE sw_status swdb_check_zeros(const sw_db *db, uint64_t offset, uint64_t end,
                                       sw_error *err);

/* Rows of the record table. */
SW_MUST_USE sw_status swdb_read_rows(const sw_db *db, uint64_t first, size_t count,
                                     swdb_record_row *rows, sw_error *err);

/* A record's row, valid until the cursor moves. */
SW_MUST_USE sw_status swdb_cursor_row(sw_db_cursor *cursor, uint64_t position,
                                      const swdb_record_row **row, sw_error *err);

/* One block of headers, decompressed. Start from {0}. */
typedef struct {
    uint64_t offset, end; /* in the file; 0 while it holds nothing */
    uint64_t first_position, end_position;
    sw_buffer text, starts;
    sw_buffer stored; /* the bytes last read, from `stored_offset` */
    uint64_t stored_offset;
    ZSTD_DCtx *zstd;
} swdb_block;

/* Load the block at `offset`, unless it is loaded, and set the header fields of *record. */
SW_MUST_USE sw_status swdb_read_block(const sw_db *db, swdb_block *block, uint64_t offset,
                                      uint64_t position, sw_record *record, sw_error *err);

/* As swdb_read_block(), and as sw_read_at() within a section. `cache` may be NULL. */
SW_MUST_USE sw_status swdb_cached_block(sw_db_cache *cache, const sw_db *db, swdb_block *block,
                                        uint64_t offset, uint64_t position, sw_record *record,
                                        sw_error *err);
SW_MUST_USE sw_status swdb_cached_read(sw_db_cache *cache, const sw_db *db, swdb_section_kind kind,
                                       void *bytes, size_t size, uint64_t offset, sw_error *err);

void swdb_block_free(swdb_block *block);

#endif
