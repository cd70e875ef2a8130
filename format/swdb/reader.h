/* What the parts of the reader share. Each swdb_read function checks what it returns. */
#pragma once

#include <zstd.h>

#include "format/base/file.h"
#include "format/swdb/layout.h"
#include "format/swdb/swdb.h"
#include "format/taxa/taxon.h"

struct sw_db {
    sw_file file;
    swdb_header header;
    const swdb_section *sections[SWDB_KNOWN_SECTIONS]; /* NULL for a missing optional one */
    struct sw_taxonomy *taxonomy;
    const char *optional_sections[SWDB_MOST_SECTIONS];
    sw_db_summary summary;
    char *name;
    sw_buffer title;
    SW_ARRAY(sw_batch_info) batches;
    swdb_words first_ranges; /* the number of each batch's first range */
};

/* As sw_db_open(), but it gives no advice on the databases of other programs. */
SW_MUST_USE sw_status swdb_open(const char *path, sw_db **out, sw_error *err);

/* Takes over file.fd, also on failure. */
SW_MUST_USE sw_status swdb_open_file(sw_file file, sw_db **out, sw_error *err);

/* Fail with a message that says what is wrong, within the file's name and the remedy. */
void swdb_describe_damage(const sw_db *db, sw_error *err);
#define swdb_damaged(db, err, ...)                                                                 \
    (sw_error_set((err), __VA_ARGS__), swdb_describe_damage((db), (err)), SW_EINPUT)

static inline bool swdb_lies_in(const swdb_section *section, uint64_t offset, uint64_t size)
{
    return offset >= section->offset && offset <= swdb_end(section) &&
           size <= swdb_end(section) - offset;
}

/* A stored batch is its tables, its residues and then its runs. */
static inline size_t swdb_tables_size(const sw_batch_info *info)
{
    return (size_t)info->count * SW_BATCH_TABLE_BYTES;
}

static inline size_t swdb_runs_offset(const sw_batch_info *info)
{
    return info->stored_size - info->runs * sizeof(sw_base_run);
}

/* Whether a run of this batch can follow one that ends at *end, which moves on. */
bool swdb_is_run(const sw_batch_info *info, sw_base_run run, uint64_t *end);

/* The two halves of sw_db_read_batch(): the bytes and their checksum, and then their meaning. */
SW_MUST_USE sw_status swdb_read_stored_batch(const sw_db *db, size_t index, void *space,
                                             sw_error *err);
SW_MUST_USE sw_status swdb_take_batch(const sw_db *db, size_t index, void *space, sw_batch *out,
                                      sw_error *err);

/* The last batch that starts at or before a byte of the batches. */
size_t swdb_batch_at(const sw_db *db, uint64_t offset);

/* Rows of the record table. */
SW_MUST_USE sw_status swdb_read_rows(const sw_db *db, uint64_t first, size_t count,
                                     swdb_record_row *rows, sw_error *err);

/* A record's row, valid until the cursor moves. */
SW_MUST_USE sw_status swdb_cursor_row(sw_db_cursor *cursor, uint64_t position,
                                      const swdb_record_row **row, sw_error *err);

/* As sw_read_at(), within a section. `cache` may be NULL. */
SW_MUST_USE sw_status swdb_cached_read(sw_db_cache *cache, const sw_db *db, swdb_section_kind kind,
                                       void *bytes, size_t size, uint64_t offset, sw_error *err);

/* Room for reading the residues of single records. Start from {0}. */
typedef struct {
    sw_db_cache *cache;
    sw_buffer codes, stored;
} swdb_residues;

/* Read a record's sequence into residues->codes, and check it by the record's checksum. */
SW_MUST_USE sw_status swdb_read_sequence(const sw_db *db, const swdb_record_row *row,
                                         swdb_residues *residues, sw_error *err);

/* Read some bases of a record, and check them by their ranges. *codes lies in `residues`. */
SW_MUST_USE sw_status swdb_read_bases(const sw_db *db, const swdb_record_row *row, uint32_t start,
                                      uint32_t count, swdb_residues *residues,
                                      const uint8_t **codes, sw_error *err);

void swdb_residues_free(swdb_residues *residues);

/* One block of headers, decompressed. Start from {0}. */
typedef struct {
    uint64_t offset, end; /* in the file; 0 while it holds nothing */
    uint64_t first_position, end_position;
    sw_buffer text;
    SW_ARRAY(uint32_t) starts; /* of each header in the text, and of its end */
    sw_buffer stored;          /* the bytes last read, from `stored_offset` */
    uint64_t stored_offset;
    ZSTD_DCtx *zstd;
} swdb_block;

/* Load the block at `offset`, unless it is loaded, and set the header fields of *record. */
SW_MUST_USE sw_status swdb_read_block(const sw_db *db, swdb_block *block, uint64_t offset,
                                      uint64_t position, sw_record *record, sw_error *err);

void swdb_block_free(swdb_block *block);

/* A nucleotide database has a checksum for each 64 KiB range of each batch, in the section
 * "stretches", so that a part of a chromosome can be read and checked without the rest. */

/* Append the entries of the next batch to the section's content. */
SW_MUST_USE sw_status swdb_add_range_checksums(const swdb_header *header, const uint8_t *batch,
                                               size_t size, swdb_words *entries, sw_error *err);

/* Once the batch table is read: check that the section fits it and the alphabet. */
SW_MUST_USE sw_status swdb_open_ranges(sw_db *db, sw_error *err);

/* Read and check `size` bytes at `offset` in the file, which lie in one batch. *bytes points into
 * `space`. Only for nucleotides. */
SW_MUST_USE sw_status swdb_read_ranges(const sw_db *db, uint64_t offset, size_t size,
                                       sw_buffer *space, const uint8_t **bytes, sw_error *err);

/* Check a batch's entries against its bytes, which have passed their own checks. */
SW_MUST_USE sw_status swdb_verify_ranges(const sw_db *db, size_t index, const uint8_t *batch,
                                         sw_error *err);

/* Sections that are a sorted table of pairs in sealed pages: the two indexes, and the taxa. */

/* A place in such a table. */
typedef struct {
    _Alignas(SW_FAST_READ_ALIGNMENT) swdb_pair_page page;
    size_t count, at; /* `count` is 0 while no page is loaded */
    const sw_db *db;
    swdb_section_kind kind;
} swdb_pairs;

void swdb_pairs_start(swdb_pairs *pairs, const sw_db *db, swdb_section_kind kind);

/* Load and check a page. */
SW_MUST_USE sw_status swdb_pairs_load(swdb_pairs *pairs, uint64_t number, sw_error *err);

/* Go to the first pair that is not before `wanted`, or on to the next. *out is NULL at the end. */
SW_MUST_USE sw_status swdb_pairs_seek(swdb_pairs *pairs, swdb_pair wanted, const swdb_pair **out,
                                      sw_error *err);
SW_MUST_USE sw_status swdb_pairs_next(swdb_pairs *pairs, const swdb_pair **out, sw_error *err);

static inline bool swdb_pair_precedes(swdb_pair a, swdb_pair b)
{
    return a.key != b.key ? a.key < b.key : a.value < b.value;
}

/* What messages call the table. */
const char *swdb_pairs_label(swdb_section_kind kind);

/* The tree of taxa. */

/* Set db->taxonomy, if there is the section. Nothing is read yet. */
SW_MUST_USE sw_status swdb_open_taxonomy(sw_db *db, sw_error *err);
void swdb_close_taxonomy(sw_db *db);

/* A checked page, which stays until the database is closed. */
SW_MUST_USE sw_status swdb_tree_page_at(const sw_taxonomy *taxonomy, uint64_t number,
                                        const swdb_tree_page **out, sw_error *err);

void swdb_node_texts(const swdb_tree_page *page, const swdb_node *node,
                     const char *texts[SW_TAXON_TEXTS]);

/* Check how a page and its nodes link to others, and add their number to *nodes. */
SW_MUST_USE sw_status swdb_check_tree_page(const sw_db *db, uint64_t number, uint64_t *nodes,
                                           sw_error *err);
