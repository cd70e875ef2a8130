/* The subject set of a search: those of its databases that its ids, taxa and shard leave. The
 * search shares it with the device that has them loaded. */
#pragma once

#include <stdatomic.h>

#include "search/plan/modes.h"
#include "search/subjects/batches.h"
#include "search/subjects/segments.h"

typedef struct sw_subject_set sw_subject_set;
struct sw_subject_set {
    sw_subjects subjects;         /* of this shard */
    uint64_t sequences, residues; /* of all shards, for E-values */
    uint64_t key; /* sets of the same databases with the same key have the same subjects */
    sw_selection *selections; /* one for each database, or none if all subjects count */
    size_t selection_count;
    uint64_t selection_hash; /* 0 without them */
    atomic_uint users;

    /* If the subjects are segments of nucleotides: what they were cut from, and how. */
    sw_subject_set *whole;
    sw_segmenter segmenter;
};

/* `shard` runs from 1 to `shards`. Release *out after a failure too. */
SW_MUST_USE sw_status sw_subject_set_open(const sw_db_set *databases, const sw_filters *filters,
                                          uint32_t shard, uint32_t shards, sw_subject_set **out,
                                          sw_error *err);

/* Make *segments a set of the nucleotides of `whole` in which no alignment that covers up to `span`
 * residues is cut. It starts as NULL, and stays as it is if it suits. */
SW_MUST_USE sw_status sw_subject_set_cut(sw_subject_set *whole, const sw_mode *mode, uint64_t span,
                                         uint32_t gpu_length, sw_subject_set **segments,
                                         sw_error *err);

/* As sw_search_visit_subjects(). */
SW_MUST_USE sw_status sw_subject_set_visit(const sw_subject_set *set, sw_subject_visitor visit,
                                           void *context, sw_error *err);

/* The first position from this one on that the set's ids and taxa leave, or else the end. */
uint64_t sw_subject_set_next(const sw_subject_set *set, uint64_t position);

static inline sw_subject_set *sw_subject_set_share(sw_subject_set *set)
{
    atomic_fetch_add(&set->users, 1);
    return set;
}

/* Takes NULL. */
void sw_subject_set_release(sw_subject_set *set);
