/* Anchors: runs of bases that a job shares with a subject, and that may lie in a wanted alignment.
 */
#pragma once

#include "format/seq/range.h"

typedef struct {
    uint64_t subject;
    sw_range rows, columns;
} sw_anchor;

static inline int64_t sw_anchor_diagonal(const sw_anchor *anchor)
{
    return (int64_t)anchor->columns.start - anchor->rows.start;
}

typedef SW_ARRAY(sw_anchor) sw_anchors; /* once the scan is over, by subject and then by column */

/* Those of one subject. */
static inline const sw_anchor *sw_anchors_of(const sw_anchors *all, uint64_t subject, size_t *count)
{
    size_t first = 0;
    for (size_t end = all->count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (all->items[middle].subject < subject)
            first = middle + 1;
        else
            end = middle;
    }
    for (*count = 0; first + *count < all->count && all->items[first + *count].subject == subject;)
        ++*count;
    return *count > 0 ? all->items + first : NULL;
}
