/* Copies: subjects with the same residues as an earlier one in their batch, or nearly the same.
 * They are left out of the scan, and follow their originals into the hit lists afterwards. */
#pragma once

#include "format/base/sorter.h"
#include "search/query/hit_list.h"
#include "search/subjects/copy_finder.h"

typedef struct sw_copies sw_copies;

enum { SW_MOST_COPIES = 1 << 21 }; /* 48 MB */

enum { SW_SAMPLED_COPIES = 32 };

/* Which copies are left out, and what that choice rests on. It is for whoever scans to change. */
typedef struct {
    bool started; /* until then none is left out */
    sw_nearness nearness;

    /* From a sample of the batches, under those gains. */
    bool surveyed;
    double shares[SW_MOST_MARGIN + 1];   /* of the residues left by exact copies, by distance */
    sw_scored sample[SW_SAMPLED_COPIES]; /* of the near copies, or else of any subjects */
    bool has_near_copies;

    double lost_seconds; /* by keeping to this limit */
} sw_copy_plan;

/* It remembers at most `most` copies. */
SW_MUST_USE sw_status sw_copies_new(size_t batch_count, size_t most, sw_copies **out,
                                    sw_error *err);

/* Takes NULL. */
void sw_copies_free(sw_copies *copies);

sw_copy_plan *sw_copies_plan(sw_copies *copies);

/* Between scans: forget all copies, and from now on leave out those within this distance. The
 * engine must forget its subjects too. */
void sw_copies_start(sw_copies *copies, int32_t limit);

/* Take the copies out of the tables of batch `index`, which was just read, and put the margins in
 * the positions of their originals. `unwanted` is NULL, or has a bit for each position: such a
 * subject is taken out too, unless it has a copy that is wanted. From any thread. */
SW_MUST_USE sw_status sw_copies_leave_out(sw_copies *copies, size_t index, const uint64_t *unwanted,
                                          sw_batch *batch, sw_error *err);

static inline bool sw_is_unwanted(const uint64_t *unwanted, uint64_t position)
{
    return unwanted && unwanted[position / 64] >> position % 64 & 1;
}

/* The rest is for the time between scans. */

/* Whether any copy has been left out. */
bool sw_copies_any(const sw_copies *copies);

/* Make the copies that are known so far ready for the next two, which any thread may call. */
SW_MUST_USE sw_status sw_copies_index(sw_copies *copies, sw_error *err);

/* The copies of one subject. Each `value` is a position, with the distance for its margin. */
const sw_keyed *sw_copies_find(const sw_copies *copies, uint64_t original, size_t *count);

/* Offer a list the exact copies of its subjects. */
SW_MUST_USE sw_status sw_copies_give_back(const sw_copies *copies, sw_hit_list *hits,
                                          sw_buffer *scratch, sw_error *err);

/* Append to `positions` those of the known copies of a subject, and of their copies, as uint64_t.
 */
SW_MUST_USE sw_status sw_copies_of(sw_copies *copies, uint64_t original, sw_buffer *positions,
                                   sw_error *err);
