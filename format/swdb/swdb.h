/* Reading a database. Everything is copied out of the file and checked on the copy, so a file
 * that changes beneath a reader gives an error, never a signal or a wrong answer. */
#ifndef SW_FORMAT_SWDB_SWDB_H
#define SW_FORMAT_SWDB_SWDB_H

#include <stdbool.h>
#include <stddef.h>

#include "format/base/status.h"
#include "format/seq/record.h"
#include "format/swdb/batch.h"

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

typedef struct sw_db sw_db;

/* Open `path` and check its header, directory and batch table. Any thread may then read it.
 * "-" is standard input; a pipe is first copied to a temporary file. On failure *out is NULL. */
SW_MUST_USE sw_status sw_db_open(const char *path, sw_db **out, sw_error *err);

/* Takes NULL. */
void sw_db_close(sw_db *db);

const sw_db_summary *sw_db_describe(const sw_db *db);

/* For messages. */
const char *sw_db_name(const sw_db *db);

/* On some AMD processors the kernel copies several times faster to memory aligned like this than to
 * where malloc() puts a large block. */
enum { SW_FAST_READ_ALIGNMENT = 64 };

/* Copy a batch to `space`, which has room for its size and is 8-byte aligned. On success its
 * checksum holds, its tables agree with its sw_batch_info and every residue is a valid code. */
SW_MUST_USE sw_status sw_db_read_batch(const sw_db *db, size_t index, void *space, sw_batch *out,
                                       sw_error *err);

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

/* Through the index, find the first record at or after position `from` that has this id, or else
 * give SW_NO_POSITION. Ids may repeat: go on from *position + 1. It ends the life of the cursor's
 * last record, so `id` must not point into that. format/swdb/lookup.h also finds accessions. */
SW_MUST_USE sw_status sw_db_cursor_find(sw_db_cursor *cursor, const char *id, size_t id_length,
                                        uint64_t from, uint64_t *position, sw_error *err);

/* Takes NULL. */
void sw_db_cursor_free(sw_db_cursor *cursor);

#endif
