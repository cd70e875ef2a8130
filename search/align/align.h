/* The align stage: from a query's candidates to its result. */
#pragma once

#include "search/align/select.h"

/* How many of the query's candidates are aligned: all but those past the limit. */
size_t sw_align_total(const sw_query *query);

/* How many of them, from `first` on, make the next result. */
size_t sw_align_count(const sw_output_rules *output, const sw_query *query, size_t first);

/* About how many bytes that result takes. */
uint64_t sw_align_bytes(const sw_output_rules *output, const sw_query *query, size_t first,
                        size_t count);

/* From any thread; others of the pool help with a long list. The result gets all that depends on
 * the hits, and lies in `memory`, which is to be freed after a failure too. */
SW_MUST_USE sw_status sw_align(const sw_aligning *aligning, const sw_query *query, size_t first,
                               size_t count, sw_result *result, sw_hit_set *memory, sw_error *err);

/* From some hits of one of the query's jobs, best first: set *floor to a score below which no other
 * can matter, or leave it. */
SW_MUST_USE sw_status sw_align_prove(const sw_aligning *aligning, const sw_query *query,
                                     const sw_scored *candidates, size_t count, int32_t *floor,
                                     sw_error *err);
