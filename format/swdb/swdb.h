/* Reading a database. Everything is copied out of the file and checked on the copy, so a file
 * that changes beneath a reader gives an error, never a signal or a wrong answer. */
#pragma once

#include "format/input/id_lists.h"
#include "format/seq/record.h"
#include "format/swdb/packing.h"
#include "format/taxa/taxon.h"

/* A batch: a self-contained run of sequences, longest first and then in input order. */

enum { SW_MAX_BATCH_SIZE = 1 << 30, SW_BATCH_TABLE_BYTES = 16 /* for each sequence */ };

/* A row of the batch table. */
typedef struct {
    uint64_t file_offset;
    uint64_t checksum;
    uint32_t size; /* in bytes once it is unpacked, tables included */
    uint32_t count, residues, shortest, longest;
    uint32_t stored_size, width, runs; /* as it lies in the file */
} sw_batch_info;

/* A view of a batch: the three tables in this order, then the residues of its sequences. */
typedef struct {
    const uint8_t *bytes;
    uint32_t count;            /* at least 1 */
    const uint64_t *positions; /* in the input, from 0 */
    const uint32_t *lengths;
    const uint32_t *offsets; /* of each sequence from `bytes`, never from the file's start */
    uint32_t width;          /* the bits of a residue */
} sw_batch;

enum { SW_MAX_TITLE_LENGTH = 1 << 16 };

typedef struct {
    uint32_t format_version;
    const char *alphabet; /* "protein" or "nucleotide" */
    bool nucleotides;
    const char *title; /* empty if none was given */
    uint64_t file_size;
    uint64_t sequences, residues;
    uint32_t min_length, max_length;
    uint8_t content_hash[16]; /* of the records in input order, whatever the title or batch size */
    uint64_t extras_hash;     /* of the optional sections that can change a result; 0 if none */
    uint32_t batch_size;      /* the limit it was built with */
    size_t batch_count;
    const sw_batch_info *batches; /* longest sequences first */
    size_t optional_count;
    const char *const *optional_sections; /* their names, known or not */
    bool has_taxa;                        /* stored; see sw_db_cursor_taxa() */
    uint64_t taxon_links;                 /* pairs of a record and one of its stored taxa */
} sw_db_summary;

/* An open database, which any thread may read. format/db.h opens one. */
typedef struct sw_db sw_db;

/* Takes NULL. */
void sw_db_close(sw_db *db);

const sw_db_summary *sw_db_describe(const sw_db *db);

/* For messages. */
const char *sw_db_name(const sw_db *db);

/* On some AMD processors the kernel copies several times faster to memory aligned like this than to
 * where malloc() puts a large block. */
enum { SW_FAST_READ_ALIGNMENT = 64 };

/* Copy a batch to `space`, which has room for its size and is 8-byte aligned. On success its
 * checksum holds, its tables agree with its sw_batch_info and every residue is a valid code.
 * Bases are unpacked, and proteins stay as they lie in the file. */
SW_MUST_USE sw_status sw_db_read_batch(const sw_db *db, size_t index, void *space, sw_batch *out,
                                       sw_error *err);

/* Give each residue of such a batch a byte, in place. Rows may have been taken out of its tables.
 */
void sw_batch_unpack(sw_batch *batch);

/* The same for the tables alone, which take 16 bytes for each sequence; `out` has no residues. In a
 * nucleotide database this reads little more than the tables. */
SW_MUST_USE sw_status sw_db_read_batch_tables(const sw_db *db, size_t index, void *space,
                                              sw_batch *out, sw_error *err);

/* How many sequences have at least `length` residues. Reads at most one batch. */
SW_MUST_USE sw_status sw_db_count_at_least(const sw_db *db, uint32_t length, uint64_t *count,
                                           sw_error *err);

/* Random access to records. It holds buffers, so each thread needs its own. */
typedef struct sw_db_cursor sw_db_cursor;

typedef enum {
    SW_READ_HEADER = 1,
    SW_READ_RESIDUES = 2,
    SW_READ_ALL = 3,
    SW_READ_AFRESH = 4, /* see that the file still has the record, whatever is cached */
} sw_record_parts;

SW_MUST_USE sw_status sw_db_cursor_new(const sw_db *db, sw_db_cursor **out, sw_error *err);

/* What cursors of any databases and threads have read: the first 20 MB of decompressed headers, and
 * the first 20 MB of record tables and residues, from sections no larger than that. It must outlive
 * those cursors, and their databases must stay open for as long as it is used. */
typedef struct sw_db_cache sw_db_cache;

SW_MUST_USE sw_status sw_db_cache_new(sw_db_cache **out, sw_error *err);
void sw_db_cursor_use_cache(sw_db_cursor *cursor, sw_db_cache *cache);
void sw_db_cache_free(sw_db_cache *cache);

/* Read and check the wanted parts of the record at input position `position`, without reading its
 * whole batch. *out is valid until the next call; its other fields are zero. Reading
 * positions 0, 1, 2 and so on is the fast way through all records in input order. */
SW_MUST_USE sw_status sw_db_cursor_read(sw_db_cursor *cursor, uint64_t position,
                                        sw_record_parts parts, sw_record *out, sw_error *err);

/* Set only the residues of *out: `length` of them from `start`, counted from 0, or fewer where the
 * sequence ends. Of a long nucleotide sequence, only that part is read and checked, rounded out to
 * 64 KiB. A header read at this position stays valid. */
SW_MUST_USE sw_status sw_db_cursor_read_range(sw_db_cursor *cursor, uint64_t position,
                                              uint32_t start, uint32_t length, sw_record *out,
                                              sw_error *err);

/* The length of a record's sequence, without reading it. */
SW_MUST_USE sw_status sw_db_cursor_length(sw_db_cursor *cursor, uint64_t position, uint32_t *length,
                                          sw_error *err);

/* A record's taxa, rising: the stored ones, or in a database that stores none, those in its header.
 * They are valid until the next such call. A record read at this position stays valid. */
SW_MUST_USE sw_status sw_db_cursor_taxa(sw_db_cursor *cursor, uint64_t position,
                                        const uint32_t **taxa, size_t *count, sw_error *err);

#define SW_NO_POSITION UINT64_MAX

/* Takes NULL. */
void sw_db_cursor_free(sw_db_cursor *cursor);

/* The tree of taxa that a database may hold. It belongs to its database, and any thread may read
 * it. Pages are read when first needed, and kept. */
typedef struct sw_taxonomy sw_taxonomy;

/* NULL if the database holds no tree. The functions below take that for an empty one. */
const sw_taxonomy *sw_db_taxonomy(const sw_db *db);

/* Merged taxa included. */
SW_MUST_USE sw_status sw_taxonomy_size(const sw_taxonomy *taxonomy, uint64_t *taxa, sw_error *err);

/* A merged taxon gives its successor. Following `parent` always ends. */
SW_MUST_USE sw_status sw_taxonomy_find(const sw_taxonomy *taxonomy, uint32_t id, sw_taxon *out,
                                       sw_error *err);

/* Records by id or accession, as format/swdb/name_set.h defines a match. */

/* `name` and `db` are indexes. A name that matches nothing comes once, with SW_NO_POSITION. */
typedef sw_status (*sw_match_visitor)(void *context, size_t name, size_t db, uint64_t position,
                                      sw_error *err);

/* Visit the records of each name in turn, in input order. The databases act as their concatenation.
 * Give all names in one call: a database with no accession index takes a pass over its headers. */
SW_MUST_USE sw_status sw_db_lookup(const sw_db *const *dbs, size_t db_count, const sw_id *names,
                                   size_t count, sw_match_visitor visit, void *context,
                                   sw_error *err);

/* Read a list, and settle it by the records of these databases. Free it after a failure too. */
SW_MUST_USE sw_status sw_db_read_id_list(const sw_db *const *dbs, size_t db_count, const char *path,
                                         sw_id_list *list, sw_error *err);

/* Checking and comparing whole databases. */

/* Check every byte and every rule of swdb(5) that sw_db_open() did not, in memory that does not
 * grow with the file. The error names the first damaged part. */
SW_MUST_USE sw_status sw_db_verify(const sw_db *db, unsigned threads, const sw_observer *observer,
                                   sw_error *err);

/* An id has changed when the headers, residues or taxa of the records that bear it differ. With
 * SW_SECTION_CHANGED, the id is the name of an optional section that differs or is on one side
 * only.
 */
typedef enum { SW_ID_ADDED, SW_ID_REMOVED, SW_ID_CHANGED, SW_SECTION_CHANGED } sw_id_change;

/* `id` is not NUL-terminated. A failure ends the comparison. */
typedef sw_status (*sw_diff_visitor)(void *context, sw_id_change change, const char *id,
                                     size_t id_length, sw_error *err);

/* Visit each id that differs, once: those added or changed in the input order of `newer`, then
 * those removed in the order of `older`; then the sections. Memory does not grow with the
 * databases: large ones take a scratch file under $TMPDIR. */
SW_MUST_USE sw_status sw_db_diff(const sw_db *older, const sw_db *newer, sw_diff_visitor visit,
                                 void *context, sw_error *err);
