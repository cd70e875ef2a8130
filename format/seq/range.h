/* Ranges of a sequence. */
#pragma once

#include "format/base/buffer.h"

typedef struct {
    uint32_t start, end; /* from 0, the end excluded */
} sw_range;

static inline bool sw_ranges_overlap(sw_range a, sw_range b)
{
    return a.start < b.end && b.start < a.end;
}

typedef SW_ARRAY(sw_range) sw_ranges;

static inline int sw_compare_range_starts(const void *left, const void *right)
{
    return SW_COMPARE(((const sw_range *)left)->start, ((const sw_range *)right)->start);
}

/* Put ranges in order, and join those that overlap. */
static inline void sw_ranges_join(sw_ranges *ranges)
{
    sw_array_sort(ranges, sw_compare_range_starts);
    size_t count = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        const sw_range next = ranges->items[i];
        if (count > 0 && next.start < ranges->items[count - 1].end)
            ranges->items[count - 1].end = SW_MAX(ranges->items[count - 1].end, next.end);
        else
            ranges->items[count++] = next;
    }
    ranges->count = count;
}
