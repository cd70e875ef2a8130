/* Slabs: the pieces in which the database goes to the cards. One is a run of small batches, or a
 * part of a large one, so that any file suits any card. */
#ifndef SW_SEARCH_GPU_SLABS_H
#define SW_SEARCH_GPU_SLABS_H

#include "format/base/buffer.h"
#include "search/subjects.h"

typedef struct {
    size_t first_batch, batches;
    uint64_t from, to; /* takes the sequences that begin in this byte range of each batch */
} sw_slab;

/* Append the sw_slabs that cover `subjects`. None is larger than `size` plus its last sequence. */
SW_MUST_USE sw_status sw_slabs_cut(const sw_subjects *subjects, uint64_t size, sw_buffer *slabs,
                                   sw_error *err);

typedef struct {
    const uint8_t *residues;
    uint64_t position; /* in the concatenated input */
    uint32_t length;
} sw_slab_subject;

/* Start from {0}. */
typedef struct {
    sw_buffer space, views;
    const sw_slab *held; /* the slab whose batches are in `space` */
    sw_buffer subjects;  /* of sw_slab_subject: the result of the last read */
} sw_slab_reader;

/* Read and check the batches of `slab`, and list its subjects. */
SW_MUST_USE sw_status sw_slab_read(sw_slab_reader *reader, const sw_subjects *subjects,
                                   const sw_slab *slab, sw_pool *pool, sw_error *err);

void sw_slab_reader_free(sw_slab_reader *reader);

#endif
