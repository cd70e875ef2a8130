/* Which subjects a search runs over. The search and the device that has them loaded share it. */
#ifndef SW_SEARCH_SUBJECTS_SUBJECT_SET_H
#define SW_SEARCH_SUBJECTS_SUBJECT_SET_H

#include <stdatomic.h>

#include "search/plan/plan.h"
#include "search/subjects/batches.h"
#include "search/subjects/segmenter.h"

typedef struct sw_subject_set sw_subject_set;
struct sw_subject_set {
    sw_subjects subjects;         /* of this shard */
    uint64_t sequences, residues; /* of all shards, for E-values */
    uint64_t key;             /* views of one databases with the same key have the same subjects */
    sw_selection *selections; /* one for each database, or none if all subjects count */
    size_t selection_count;
    uint64_t selection_hash; /* 0 without them */
    atomic_uint users;

    /* If the subjects are pieces of nucleotides: what they were cut from, and how. */
    sw_subject_set *whole;
    sw_segmenter cutting;
};

SW_MUST_USE sw_status sw_subject_set_open(const sw_db_set *databases, const sw_settings *settings,
                                          sw_subject_set **out, sw_error *err);

/* Have *pieces be a view of the nucleotides of `whole` in which no alignment that covers up to
 * `span` residues is cut. It starts as NULL, and stays as it is if it suits. */
SW_MUST_USE sw_status sw_subject_set_cut(sw_subject_set *whole, const sw_mode *mode, uint64_t span,
                                         bool for_gpu, sw_subject_set **pieces, sw_error *err);

static inline sw_subject_set *sw_subject_set_share(sw_subject_set *view)
{
    atomic_fetch_add(&view->users, 1);
    return view;
}

/* Takes NULL. */
void sw_subject_set_release(sw_subject_set *view);

#endif
