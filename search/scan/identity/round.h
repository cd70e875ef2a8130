/* One round of the identity filter: some jobs against the subjects of some lengths, with words of
 * one shape. */
#pragma once

#include <stdatomic.h>

#include "search/scan/engine.h"
#include "search/scan/identity/lemma.h"

/* A job in the filter. Until its candidates are scored, `candidates` holds them with the highest
 * score there is. */
typedef struct {
    const uint8_t *letters; /* by which identities are counted */
    uint32_t length;
    sw_hit_list *candidates;
    /* Against the subjects of the round, an alignment that passes spans at least so many rows. */
    uint32_t least_rows;
    uint32_t shortest, longest; /* of the subjects that can have one */
    _Atomic int64_t room; /* for residues of candidates; below 0 the job is left to the scan */
} sw_identity_job;

typedef struct {
    const sw_engine_options *options;
    const sw_search_options *filters;
    sw_identity_job **jobs;
    size_t count;
    uint32_t shortest, longest; /* of the subjects */
    sw_word_shape shape;
    double chance; /* that two letters are equal */
} sw_identity_round;

enum {
    SW_MOST_IDENTITY_JOBS = 1 << 20,
    SW_FEW_WORDS = 3, /* if a pair needs no more, a band proves little, so they are extended */
};

/* The fewest identities that the lengths alone ask of an alignment that passes. */
static inline uint32_t sw_pair_identities(const sw_search_options *filters,
                                          const sw_identity_job *job, uint32_t subject_length)
{
    const uint32_t of_subject = sw_share_of(subject_length, filters->min_subject_cover);
    const uint32_t of_either =
        sw_share_of(SW_MIN(job->length, subject_length), filters->min_either_cover);
    return sw_least_identities(filters, SW_MAX(job->least_rows, SW_MAX(of_subject, of_either)));
}

static inline bool sw_round_reads(const sw_identity_round *round, const sw_batch_info *batch)
{
    return batch->longest >= round->shortest && batch->shortest <= round->longest;
}
