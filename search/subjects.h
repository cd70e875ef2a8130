/* What a search runs over: one or more databases as their concatenation, or one shard of that. */
#ifndef SW_SEARCH_SUBJECTS_H
#define SW_SEARCH_SUBJECTS_H

#include "format/db.h"

typedef struct {
    const sw_db *db;
    size_t index; /* for sw_db_read_batch() */
    const sw_batch_info *info;
    uint64_t
        first_position; /* add it to the batch's positions to place them in the concatenation */
} sw_subject_batch;

/* The batches to scan, those with the longest sequences first. There may be none. */
typedef struct {
    const sw_subject_batch *batches;
    size_t batch_count;
    uint64_t sequences, residues; /* in these batches */
} sw_subjects;

#endif
