/* The batches of subjects that an engine scans, and the one place where they are read. */
#pragma once

#include "format/base/pool.h"
#include "format/db.h"
#include "search/subjects/copies.h"

typedef struct {
    const sw_db_set_member *member;
    size_t index; /* in its database, or its sw_batch_source */
    /* When it is read, the batch has this size. It may list fewer sequences, even none. */
    sw_batch_info info;
    const sw_selection *selection; /* NULL for all; else `info` counts only what this leaves */
} sw_subject_batch;

/* For qsort(): the longest sequences first. The order is total, so all shards agree on it. */
int sw_compare_batches(const void *left, const void *right);

/* Makes batches that no database stores. Its functions stand in for sw_subjects_read(), with the
 * batch's own `index`, and for sw_subjects_fetch(). */
typedef struct sw_batch_source sw_batch_source;
struct sw_batch_source {
    sw_status (*read)(const sw_batch_source *source, size_t index, uint8_t *space, sw_batch *out,
                      sw_error *err);
    sw_status (*fetch)(const sw_batch_source *source, sw_db_set_cursor *cursor, uint64_t position,
                       sw_record *out, sw_error *err);
    void (*release)(sw_batch_source *source);
};

/* The batches to scan, those with the longest sequences first. There may be none. */
typedef struct {
    const sw_db_set *databases;
    sw_subject_batch *batches;
    size_t batch_count;
    uint64_t sequences, residues; /* in these batches */
    sw_copies *copies;
    const uint64_t *unwanted; /* NULL, or a bit for each position: a scan may pass over those set */
    sw_batch_source *segments; /* NULL unless the batches hold segments of subjects */
} sw_subjects;

/* The batches of shard `shard`, from 1 to `shards`. The shards differ in residues by no more than
 * one batch, and each has its share of every length. `selections` is NULL, or has one for each
 * database and must outlive *out. Release with sw_subjects_free(). */
SW_MUST_USE sw_status sw_subjects_among(const sw_db_set *databases, const sw_selection *selections,
                                        uint32_t shard, uint32_t shards, sw_subjects *out,
                                        sw_error *err);

void sw_subjects_free(sw_subjects *subjects);

static inline uint32_t sw_subjects_longest(const sw_subjects *subjects)
{
    uint32_t longest = 0;
    for (size_t i = 0; i < subjects->batch_count; i++)
        longest = SW_MAX(longest, subjects->batches[i].info.longest);
    return longest;
}

/* The bytes that a batch takes in memory, up to where the next can start. */
static inline size_t sw_subjects_room(const sw_subjects *subjects, size_t index)
{
    const size_t size = subjects->batches[index].info.size;
    return (size + SW_FAST_READ_ALIGNMENT - 1) / SW_FAST_READ_ALIGNMENT * SW_FAST_READ_ALIGNMENT;
}

static inline uint32_t sw_subjects_typical(const sw_subjects *subjects)
{
    return (uint32_t)SW_MAX(subjects->residues / SW_MAX(subjects->sequences, 1), 1);
}

/* Read and check one batch, from any thread. `space` is best aligned to SW_FAST_READ_ALIGNMENT.
 * Each residue has a byte. The tables list only the subjects to scan, longest
 * first, by the positions that their scores are offered under, with their margins. */
SW_MUST_USE sw_status sw_subjects_read(const sw_subjects *subjects, size_t index, uint8_t *space,
                                       sw_batch *out, sw_error *err);

/* The same, but proteins stay packed as they are in the file. */
SW_MUST_USE sw_status sw_subjects_read_packed(const sw_subjects *subjects, size_t index,
                                              uint8_t *space, sw_batch *out, sw_error *err);

/* As sw_subjects_read(), but no subject is left out, and none has a margin. */
SW_MUST_USE sw_status sw_subjects_read_all(const sw_subjects *subjects, size_t index,
                                           uint8_t *space, sw_batch *out, sw_error *err);

/* A batch's positions and lengths alone, which point into `tables`. Not for segments. */
SW_MUST_USE sw_status sw_subjects_list(const sw_subjects *subjects, size_t index, sw_buffer *tables,
                                       sw_batch *out, sw_error *err);

/* The residues of the subject that a batch lists at `position`, valid until the cursor moves. */
SW_MUST_USE sw_status sw_subjects_fetch(const sw_subjects *subjects, sw_db_set_cursor *cursor,
                                        uint64_t position, sw_record *out, sw_error *err);
