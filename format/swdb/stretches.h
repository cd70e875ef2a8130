/* A nucleotide database has a checksum for each stretch of each batch, so that a part of a
 * chromosome can be read and checked without the rest. */
#ifndef SW_FORMAT_SWDB_STRETCHES_H
#define SW_FORMAT_SWDB_STRETCHES_H

#include "format/swdb/reader.h"

/* Append the entries of the next batch to the section's content. */
SW_MUST_USE sw_status swdb_add_stretches(const swdb_header *header, const uint8_t *batch,
                                         size_t size, sw_buffer *entries, sw_error *err);

/* Once the batch table is read: check that the section fits it and the alphabet. */
SW_MUST_USE sw_status swdb_open_stretches(sw_db *db, sw_error *err);

/* Read and check `size` bytes at `offset` in the file, which lie in one batch. *bytes points into
 * `space`. Only for nucleotides. */
SW_MUST_USE sw_status swdb_read_stretches(const sw_db *db, uint64_t offset, size_t size,
                                          sw_buffer *space, const uint8_t **bytes, sw_error *err);

/* Check a batch's entries against its bytes, which have passed their own checks. */
SW_MUST_USE sw_status swdb_verify_stretches(const sw_db *db, size_t index, const uint8_t *batch,
                                            sw_error *err);

/* Check all of a batch that holds one sequence, a piece at a time, and hash its residues. */
SW_MUST_USE sw_status swdb_verify_in_pieces(const sw_db *db, size_t index, sw_buffer *space,
                                            uint64_t *residues_checksum, sw_error *err);

#endif
