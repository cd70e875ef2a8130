/* The striped kernel: exact scores within one pair, with the query striped across the lanes.
 *
 * Gaps that run from one lane into the next are found by a prefix maximum after each column and
 * applied as the next column reads it. The cost of a column is therefore the same for close
 * relatives, whose gaps reach far, as for unrelated sequences.
 *
 * Two gaps that touch cost the same in either order, so only one order is followed: subject
 * residues first. */
#pragma once

#include <string.h>

#include "kernels/simd/operations.h"

enum { MOST_DOUBLINGS = 6 }; /* from 1 lane to 64 */

typedef struct {
    vec highest, first, extend, less_extend;
    vec to_last;                  /* from a lane's first vector to its last */
    vec crossing[MOST_DOUBLINGS]; /* 1, 2, 4... lanes */
} striped_costs;

INLINE vec higher(unsigned width, vec a, vec b)
{
    return width == 1 ? max_bytes(a, b) : max(width, a, b);
}

#ifndef HAS_HIGHER_BY_BLEND
#define higher_by_blend higher
#endif

INLINE vec striped_cost(unsigned width, int64_t cost)
{
    return splat(width, (int32_t)SW_MIN(cost, sw_striped_top(width)));
}

INLINE bool at_most(unsigned width, vec a, vec limit)
{
    return same(higher(width, a, limit), limit);
}

INLINE vec next_lane(unsigned width, vec a)
{
    return width < sizeof(vec) ? shift_up(a, width) : splat(width, 0);
}

INLINE vec first_lane(unsigned width, int32_t value)
{
    const vec all = splat(width, value);
    return all ^ next_lane(width, all);
}

INLINE int32_t last_lane(unsigned width, vec a)
{
    union {
        uint8_t bytes[sizeof(vec)];
        int16_t narrow[sizeof(vec) / 2];
        int32_t wide[sizeof(vec) / 4];
    } lanes;
    memcpy(&lanes, &a, sizeof a);
    const size_t last = sizeof(vec) / width - 1;
    return width == 1 ? lanes.bytes[last] : width == 2 ? lanes.narrow[last] : lanes.wide[last];
}

/* The score by way of a pair. May be negative. */
INLINE vec paired(unsigned width, vec corner, vec score, const striped_costs *costs)
{
    return width == 1 ? sub_sat(1, add(1, corner, costs->highest), score)
                      : add(width, corner, score);
}

/* May be negative. Some processors add on more ports than they saturate on. */
INLINE vec extended(unsigned width, vec gap, const striped_costs *costs)
{
    return width == 1 ? sub_sat(1, gap, costs->extend) : add(width, gap, costs->less_extend);
}

/* From the gaps that enter each lane from the one before, those that enter it from any. */
INLINE vec carry_gaps(unsigned width, vec carry, const striped_costs *costs)
{
    /* Between unrelated sequences no gap outlasts a lane, and the next column need not wait for the
     * rest. */
    if (at_most(width, carry, costs->crossing[0]))
        return carry;
    UNROLLED
    for (unsigned d = 0; d < MOST_DOUBLINGS; d++)
        if (width << d < sizeof(vec))
            carry = higher(width, carry,
                           sub_sat(width, shift_up(carry, width << d), costs->crossing[d]));
    return carry;
}

INLINE vec best_so_far(unsigned width, vec best)
{
    UNROLLED
    for (unsigned d = 0; d < MOST_DOUBLINGS; d++)
        if (width << d < sizeof(vec))
            best = higher(width, best, shift_up(best, width << d));
    return best;
}

/* `scores`, but 0 in the lanes of `bits` that have `bit`. */
INLINE vec unless_forbidden(unsigned width, vec scores, vec bits, vec bit)
{
    typedef int8_t bytes __attribute__((vector_size(sizeof(vec))));
    typedef int16_t narrow __attribute__((vector_size(sizeof(vec))));
    typedef int32_t wide __attribute__((vector_size(sizeof(vec))));
    const vec set = bits & bit;
    const vec allowed = width == 1   ? (vec)((bytes)set == 0)
                        : width == 2 ? (vec)((narrow)set == 0)
                                     : (vec)((wide)set == 0);
    return scores & allowed;
}

INLINE vec last_vector(unsigned width, size_t vectors, const vec *state, vec carry,
                       const striped_costs *costs)
{
    return higher(width, state[2 * vectors - 2], sub_sat(width, carry, costs->to_last));
}

/* Returns the gaps that leave each lane. `fresh` may be `old`. */
INLINE vec sweep_column(unsigned width, size_t vectors, const vec *scores, const vec *forbidden,
                        vec bit, const vec *old, vec *fresh, vec corner, vec carry, vec *best,
                        const striped_costs *costs)
{
    vec down = splat(width, 0);
    for (size_t k = 0; k < vectors; k++) {
        const vec across = old[2 * k + 1];
        vec pair = paired(width, corner, scores[k], costs);
        if (forbidden)
            pair = unless_forbidden(width, pair, forbidden[k], bit);
        const vec here = higher(width, pair, across);
        const vec opened = sub_sat(width, here, costs->first);
        corner = higher_by_blend(width, old[2 * k], carry);
        fresh[2 * k] = higher_by_blend(width, here, down);
        fresh[2 * k + 1] = higher(width, extended(width, across, costs), opened);
        down = higher(width, extended(width, down, costs), opened);
        carry = sub_sat(width, carry, costs->extend);
        *best = higher(width, *best, here);
    }
    return down;
}

/* Compute the column of residue `at`, and return its carry. */
INLINE vec advance(unsigned width, bool forbids, const sw_striped_task *task, uint32_t at,
                   const vec *old, vec *fresh, vec carry, vec *best, const striped_costs *costs)
{
    const size_t vectors = task->vectors;
    const vec *scores = (const vec *)task->scores + task->subject[at] * vectors;
    vec corner = next_lane(width, last_vector(width, vectors, old, carry, costs));
    if (task->above)
        corner |= first_lane(width, task->above[at].best);
    const vec *forbidden =
        forbids ? (const vec *)task->forbidden + at / (8 * width) * vectors : NULL;
    const vec bit = splat(width, (int32_t)(1U << at % (8 * width)));
    const vec down = sweep_column(width, vectors, scores, forbidden, bit, old, fresh, corner, carry,
                                  best, costs);
    carry = next_lane(width, down);
    if (task->above)
        carry |= first_lane(width, task->above[at + 1].gap);
    carry = carry_gaps(width, carry, costs);
    if (task->below)
        task->below[at + 1] = (sw_edge){
            last_lane(width, last_vector(width, vectors, fresh, carry, costs)),
            last_lane(width, higher(width, down, sub_sat(width, carry, costs->crossing[0])))};
    return carry;
}

INLINE striped_costs costs_for(unsigned width, const sw_profile *profile, size_t vectors)
{
    const int64_t lane_cost = (int64_t)vectors * profile->gap_extend;
    striped_costs costs;
    costs.highest = striped_cost(width, SW_MAX(profile->highest, 0));
    costs.first = striped_cost(width, profile->gap_open + profile->gap_extend);
    costs.extend = striped_cost(width, profile->gap_extend);
    costs.less_extend = cost_of(width, -profile->gap_extend);
    costs.to_last = striped_cost(width, lane_cost - profile->gap_extend);
    UNROLLED
    for (unsigned d = 0; d < MOST_DOUBLINGS; d++)
        costs.crossing[d] = striped_cost(width, lane_cost << d);
    return costs;
}

INLINE vec lower(unsigned width, vec a, vec b)
{
    return sub_sat(width, a, sub_sat(width, a, b));
}

/* See sw_striped_task's `highest`. */
INLINE void cap_column(unsigned width, const sw_striped_task *task, vec *state, vec *carry)
{
    const vec cap = striped_cost(width, task->stop);
    vec *highest = task->highest;
    for (size_t k = 0; k < task->vectors; k++) {
        highest[k] = higher(width, highest[k], state[2 * k]);
        state[2 * k] = lower(width, state[2 * k], cap);
        state[2 * k + 1] = lower(width, state[2 * k + 1], cap);
    }
    *carry = lower(width, *carry, cap);
}

INLINE uint32_t sweep_width(unsigned width, bool forbids, const sw_striped_task *given)
{
    const sw_striped_task task = *given; /* which no store to a vector can change */
    const size_t vectors = task.vectors;
    const striped_costs costs = costs_for(width, task.profile, vectors);
    const vec short_of_stop = striped_cost(width, task.stop - 1);
    vec *old = task.states, carry = old[2 * vectors];
    uint32_t at = task.from;
    for (bool going = true; going && at < task.to;) {
        vec *fresh = task.every ? old + 2 * vectors + 2 : old, best = splat(width, 0);
        const uint32_t end = task.every && task.every < task.to - at ? at + task.every : task.to;
        for (; going && at < end; at++) {
            carry = advance(width, forbids, &task, at, old, fresh, carry, &best, &costs);
            going = at_most(width, best, short_of_stop);
            if (!going && task.highest) {
                cap_column(width, &task, fresh, &carry);
                best = splat(width, 0);
                going = true;
            }
            old = fresh;
        }
        fresh[2 * vectors] = carry;
        fresh[2 * vectors + 1] = best_so_far(width, best);
    }
    return at;
}

INLINE uint32_t sweep(bool forbids, const sw_striped_task *task)
{
    return task->width == 1   ? sweep_width(1, forbids, task)
           : task->width == 2 ? sweep_width(2, forbids, task)
                              : sweep_width(4, forbids, task);
}

static TARGET uint32_t striped(const sw_striped_task *task)
{
    return task->forbidden ? sweep(true, task) : sweep(false, task);
}
