/* One job's hits so far. Engines add exact scores in any order and from any thread; what is
 * kept in the end does not depend on that order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/base/buffer.h"
#include "search/plan/cutoffs.h"

/* A subject's position in the concatenated input, its length, and its exact score. */
typedef sw_candidate sw_scored;

typedef SW_ARRAY(sw_scored) sw_scored_list;

/* Within an engine, the top bits of a position hold the subject's margin: how much more than it one
 * of its near copies can score. It is 0 for a subject that has none. */
enum { SW_MARGIN_SHIFT = 58, SW_MOST_MARGIN = 63 };

static inline int32_t sw_margin_of(uint64_t position)
{
    return (int32_t)(position >> SW_MARGIN_SHIFT);
}

static inline uint64_t sw_with_margin(uint64_t position, uint32_t margin)
{
    return position | (uint64_t)margin << SW_MARGIN_SHIFT;
}

static inline uint64_t sw_without_margin(uint64_t position)
{
    return position & ((UINT64_C(1) << SW_MARGIN_SHIFT) - 1);
}

/* Compares two sw_scored, for qsort(). */
int sw_by_position(const void *left, const void *right);

/* The lowest scores that pass one E-value cut-off, by lengths. Short reads all ask for the same
 * few. Start from {0}; any number of threads may share it. */
typedef struct sw_known_floors {
    _Atomic uint64_t entries[1 << 12];
} sw_known_floors;

typedef struct sw_hit_list sw_hit_list;

SW_MUST_USE sw_status sw_hit_list_new(const sw_hit_rules *rules, uint32_t query_length,
                                      sw_hit_list **out, sw_error *err);

/* Takes NULL. */
void sw_hit_list_free(sw_hit_list *hits);

/* No subject with a length from `shortest` to `longest` can be kept with a score below this, now
 * or later. It covers the cut-offs and the N-th best hit so far, ties included, so it rises as
 * hits come in. It is tightest for a narrow range, costs about a microsecond, and is 0 when every
 * score is wanted. It is lowered by the list's excess. */
int32_t sw_hit_list_floor(sw_hit_list *hits, uint32_t shortest, uint32_t longest);

/* Offer exact scores. Each subject must be offered at most once, and once if it reaches
 * the floor. */
SW_MUST_USE sw_status sw_hit_list_add(sw_hit_list *hits, const sw_scored *offered, size_t count,
                                      sw_error *err);

/* Between scans: how much more than its margin a near copy can gain on its original in this job. */
void sw_hit_list_set_excess(sw_hit_list *hits, int32_t excess);
int32_t sw_hit_list_excess(const sw_hit_list *hits);

/* Move to `out` the subjects that were offered with a margin, and may have a near copy that is a
 * hit. Their positions still have the margins. */
void sw_hit_list_take_originals(sw_hit_list *hits, sw_buffer *out);

/* The memory that the list takes. From any thread, at any time. */
size_t sw_hit_list_bytes(const sw_hit_list *hits);

/* Drop the list, and want no score from now on. From any thread, at any time. */
void sw_hit_list_give_up(sw_hit_list *hits);

/* Put the hits in their final order. Nothing may be added afterwards, and the list lasts until
 * sw_hit_list_free(). */
const sw_scored *sw_hit_list_finish(sw_hit_list *hits, size_t *count);

/* Replace the content of `out` with the hits so far, in no order. */
SW_MUST_USE sw_status sw_hit_list_copy(sw_hit_list *hits, sw_buffer *out, sw_error *err);

/* Empty the list, and move its hits to `out`, which is freed first. With NULL they are dropped. */
void sw_hit_list_take(sw_hit_list *hits, sw_buffer *out);

const sw_hit_rules *sw_hit_list_rules(const sw_hit_list *hits);

/* The lowest score still wanted, E-values aside. */
int32_t sw_hit_list_least(const sw_hit_list *hits);

/* Make an empty list want no lower score than this. */
void sw_hit_list_raise(sw_hit_list *hits, int32_t least);

/* An empty list with the same rules. */
SW_MUST_USE sw_status sw_hit_list_new_like(const sw_hit_list *hits, sw_hit_list **out,
                                           sw_error *err);

/* Whether two empty lists would keep the same of any offers. */
bool sw_hit_list_alike(const sw_hit_list *left, const sw_hit_list *right);
