/* Alignments that a card finds for many queries at once, before their hits are made. */
#pragma once

#include "search/align/traceback.h"
#include "search/scan/device.h"

/* Start with `lists`, each with its query and candidates, and the rest 0. */
typedef struct {
    SW_ARRAY(sw_prepared) lists;
    sw_buffer residues; /* of the subjects */
    sw_path_words words;
    size_t traced; /* boxes that got their alignments */
} sw_prepared_batch;

/* The most residues that a batch holds. Further subjects are left to the host. */
enum { SW_PREPARED_RESIDUES = 24 << 20 };

/* Of `count` candidates that make one result, so many at the start are sure to be aligned. */
size_t sw_sure_candidates(const sw_query *query, size_t count);

/* About how many of a candidate's residues are aligned, and the seconds that one thread takes. */
uint64_t sw_candidate_columns(const sw_query *query, const sw_scored *candidate);
double sw_candidate_seconds(const sw_query *query, const sw_scored *candidate);

/* List the boxes of each list, and give them the alignments that the device finds. */
SW_MUST_USE sw_status sw_prepare(const sw_aligning *aligning, sw_device *device,
                                 sw_prepared_batch *batch, sw_error *err);

void sw_prepared_batch_free(sw_prepared_batch *batch);
