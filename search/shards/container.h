/* The container of part files and round files. They last for one run, and are little-endian:
 *
 *     header, checksum
 *     for each query: entry head, `size` bytes, checksum
 *     an entry head whose `size` is SW_LAST_ENTRY, checksum
 *
 * A checksum is the 64-bit XXH3 of the bytes since the one before, seeded with that one (the first
 * with 0). So no entry can be dropped, moved or taken from another file. */
#pragma once

#include "format/base/buffer.h"
#include "format/input/decompress.h"
#include "format/seq/record.h"

#define SW_LAST_ENTRY UINT64_MAX
enum { SW_CONTAINER_VERSION = 2, SW_CONTAINER_MAGIC_SIZE = 8 };

/* What all the files of one search must agree on. */
typedef struct {
    uint64_t options;         /* a fingerprint of all that decides scores and which hits are kept */
    uint64_t content, layout; /* fingerprints of the databases' records, and of their batches */
    uint64_t positions;       /* every hit has a lower one */
} sw_origin;

typedef struct {
    char magic[SW_CONTAINER_MAGIC_SIZE];
    uint64_t version;
    uint32_t number, count; /* a shard and all shards, or the next round and all rounds */
    sw_origin origin;
} sw_container_header;

typedef struct {
    uint64_t queries; /* the fingerprint of this query and all before it */
    uint64_t size;
} sw_entry_head;

/* Fold one more query into a fingerprint, which starts as 0. */
uint64_t sw_fingerprint_query(uint64_t so_far, const sw_record *query);

/* Writing appends to `bytes`, which the caller may drain between calls, and frees. Start from {0}.
 */
typedef struct {
    sw_buffer bytes;
    uint64_t queries, checksum;
} sw_container_writer;

/* Some of an entry's content. */
typedef struct {
    const void *bytes;
    size_t size;
} sw_entry_field;

SW_MUST_USE sw_status sw_container_begin(sw_container_writer *writer, const char *magic,
                                         uint32_t number, uint32_t count, const sw_origin *origin,
                                         sw_error *err);
SW_MUST_USE sw_status sw_container_add(sw_container_writer *writer, const sw_record *query,
                                       const sw_entry_field *fields, size_t count, sw_error *err);
SW_MUST_USE sw_status sw_container_finish(sw_container_writer *writer, sw_error *err);

typedef enum {
    SW_OTHER_KIND,
    SW_OTHER_VERSION,
    SW_CUT_SHORT,
    SW_WRONG_CHECKSUM,
    SW_TOO_LONG
} sw_container_fault;

/* The file is open only while a read lasts, so a merge may have any number of parts. Only the copy
 * of a pipe or of a compressed file stays open. Set the first four fields, and leave the rest 0. */
typedef struct sw_container_reader sw_container_reader;
struct sw_container_reader {
    const char *path, *magic;
    size_t read_ahead;
    /* Describe the fault in the words of this kind of file, and return SW_EINPUT. */
    sw_status (*refuse)(const sw_container_reader *reader, sw_container_fault fault, sw_error *err);

    sw_container_header header;
    sw_buffer window; /* the bytes of the file from `window_offset` on */
    uint64_t window_offset, offset, checksum;
    sw_binary source;
};

/* Read and check the header. Call it again to start over. */
SW_MUST_USE sw_status sw_container_start(sw_container_reader *reader, sw_error *err);

/* Read and check the next entry. Its content is not aligned, and is valid until the next call. */
SW_MUST_USE sw_status sw_container_next(sw_container_reader *reader, sw_entry_head *head,
                                        const uint8_t **content, sw_error *err);

void sw_container_reader_free(sw_container_reader *reader);
