/* Exact scores within one pair, with the query striped across the lanes.
 *
 * Gaps that run from one lane into the next are found by a prefix maximum after each column and
 * applied as the next column reads it. The cost of a column is therefore the same for close
 * relatives, whose gaps reach far, as for strangers. */
#ifndef SW_KERNELS_SIMD_SWEEP_PAIR_H
#define SW_KERNELS_SIMD_SWEEP_PAIR_H

#include <string.h>

#include "kernels/simd/layer.h"

enum { MOST_DOUBLINGS = 5 }; /* from 1 lane to 32 */

INLINE bool at_most(unsigned width, vec a, vec limit)
{
    return same(max(width, a, limit), limit);
}

INLINE vec next_lane(unsigned width, vec a)
{
    return width < sizeof(vec) ? shift_up(a, width) : splat(width, 0);
}

/* From the gaps that leave each lane, those that enter it. crossing[d] is the cost of 2^d lanes. */
INLINE vec carry_gaps(unsigned width, vec leaving, const vec *crossing)
{
    vec carry = next_lane(width, leaving);
    /* Between strangers no gap outlasts a lane, and the next column need not wait for the rest. */
    if (at_most(width, leaving, crossing[0]))
        return carry;
    UNROLLED
    for (unsigned d = 0; d < MOST_DOUBLINGS; d++)
        if (width << d < sizeof(vec))
            carry = max(width, carry, pay(width, shift_up(carry, width << d), crossing[d]));
    return carry;
}

INLINE int32_t highest_lane(unsigned width, vec a)
{
    union {
        int16_t narrow[sizeof(vec) / 2];
        int32_t wide[sizeof(vec) / 4];
    } lanes;
    memcpy(&lanes, &a, sizeof a);
    int32_t highest = 0;
    for (size_t i = 0; i < sizeof(vec) / width; i++)
        highest = SW_MAX(highest, width == 2 ? lanes.narrow[i] : lanes.wide[i]);
    return highest;
}

INLINE sw_pair_result sweep_width(unsigned width, const sw_pair_task *task)
{
    const size_t segments = task->segments, stride = task->keep ? segments + 1 : 0;
    const int64_t lane_cost = (int64_t)segments * task->profile->gap_extend;
    const vec extend = cost_of(width, task->profile->gap_extend);
    const vec first = cost_of(width, task->profile->gap_open + task->profile->gap_extend);
    const vec to_last = cost_of(width, lane_cost - task->profile->gap_extend);
    const vec short_of_stop = cost_of(width, task->stop - 1);
    vec crossing[MOST_DOUBLINGS];
    for (unsigned d = 0; d < MOST_DOUBLINGS; d++)
        crossing[d] = cost_of(width, lane_cost << d);

    vec *old = task->column, *gaps = task->gaps;
    vec best = splat(width, 0), carry = old[segments];
    uint32_t done = 0;
    while (done < task->length && at_most(width, best, short_of_stop)) {
        const vec *scores = (const vec *)task->scores + task->subject[done++] * segments;
        vec *fresh = old + stride, down = splat(width, 0);
        vec corner = next_lane(width, max(width, old[segments - 1], pay(width, carry, to_last)));
        for (size_t k = 0; k < segments; k++) {
            const vec left = max(width, old[k], carry);
            const vec across = max(width, pay(width, gaps[k], extend), pay(width, left, first));
            const vec here = max(width, add(width, corner, scores[k]), across);
            gaps[k] = across;
            fresh[k] = max(width, here, down);
            best = max(width, best, here);
            down = max(width, pay(width, down, extend), pay(width, here, first));
            carry = pay(width, carry, extend);
            corner = left;
        }
        fresh[segments] = carry = carry_gaps(width, down, crossing);
        old = fresh;
    }
    return (sw_pair_result){done, highest_lane(width, best)};
}

static TARGET sw_pair_result sweep_pair(const sw_pair_task *task)
{
    return task->width == 2 ? sweep_width(2, task) : sweep_width(4, task);
}

#endif
