/* A batch: a self-contained run of sequences, longest first and then in input order. */
#ifndef SW_FORMAT_SWDB_BATCH_H
#define SW_FORMAT_SWDB_BATCH_H

#include <stdint.h>

enum { SW_MAX_BATCH_SIZE = 1 << 30 };

/* A row of the batch table. */
typedef struct {
    uint64_t file_offset;
    uint64_t checksum;
    uint32_t size; /* in bytes, tables included */
    uint32_t count, residues, shortest, longest;
} sw_batch_info;

/* A view of a batch as it lies in the file: the three tables in this order, then the residues of
 * its sequences end to end. */
typedef struct {
    const uint8_t *bytes;
    uint32_t count;            /* at least 1 */
    const uint64_t *positions; /* in the input, from 0 */
    const uint32_t *lengths;
    const uint32_t *offsets; /* of each sequence from `bytes`, never from the file's start */
} sw_batch;

#endif
