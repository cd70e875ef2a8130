/* Finds the copies and near copies among the subjects of one batch. docs/shortcuts.md defines them.
 */
#pragma once

#include "format/base/buffer.h"
#include "format/swdb/swdb.h"
#include "kernels/profile.h"

/* What makes a near copy. Its distance is the sum of the gains of its differences, and at least 1.
 * {0} allows none. */
typedef struct {
    sw_score_row gains[SW_SCORE_ROW_SIZE]; /* [the original's residue].against[the copy's], >= 0 */
    int32_t limit;                         /* of the distance; at most SW_MOST_MARGIN */
} sw_nearness;

/* Nor may a near copy have more differences than this. */
static inline int32_t sw_most_differences(int32_t limit)
{
    return (limit + 2) / 3;
}

/* Two rows of a batch. A near copy's original is no copy, but an exact one's may be a near copy. */
typedef struct {
    uint32_t copy;
    uint32_t original : 26; /* an earlier row */
    uint32_t distance : 6;  /* 0 for an exact copy */
} sw_copy_link;

typedef SW_ARRAY(sw_copy_link) sw_copy_links;

/* Append the links, by rising `copy`. Some copies may be missed. */
SW_MUST_USE sw_status sw_find_copies(const sw_batch *batch, const sw_nearness *nearness,
                                     sw_copy_links *links, sw_error *err);
