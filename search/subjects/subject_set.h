/* Which subjects a search runs over. The search and the device that has them loaded share it. */
#ifndef SW_SEARCH_SUBJECTS_SUBJECT_SET_H
#define SW_SEARCH_SUBJECTS_SUBJECT_SET_H

#include <stdatomic.h>

#include "search/plan/plan.h"
#include "search/subjects/batches.h"
#include "search/subjects/segmenter.h"

typedef struct sw_view sw_view;
struct sw_view {
    sw_subjects subjects;         /* of this shard */
    uint64_t sequences, residues; /* of all shards, for E-values */
    uint64_t key;                 /* views of one corpus with the same key have the same subjects */
    sw_selection *selections;     /* one for each database, or none if all subjects count */
    size_t selection_count;
    uint64_t selection_hash; /* 0 without them */
    atomic_uint users;

    /* If the subjects are pieces of nucleotides: what they were cut from, and how. */
    sw_view *whole;
    sw_cutting cutting;
};

SW_MUST_USE sw_status sw_view_open(const sw_corpus *corpus, const sw_settings *settings,
                                   sw_view **out, sw_error *err);

/* Have *pieces be a view of the nucleotides of `whole` in which no alignment that covers up to
 * `span` residues is cut. It starts as NULL, and stays as it is if it suits. */
SW_MUST_USE sw_status sw_view_cut(sw_view *whole, const sw_mode *mode, uint64_t span, bool for_gpu,
                                  sw_view **pieces, sw_error *err);

static inline sw_view *sw_view_share(sw_view *view)
{
    atomic_fetch_add(&view->users, 1);
    return view;
}

/* Takes NULL. */
void sw_view_release(sw_view *view);

#endif
