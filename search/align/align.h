/* The align stage: from a query's candidates to its result. */
#ifndef SW_SEARCH_ALIGN_ALIGN_H
#define SW_SEARCH_ALIGN_ALIGN_H

#include "format/base/arena.h"
#include "search/searcher.h"

typedef struct {
    sw_searcher *searcher;
    const sw_settings *settings;
    const atomic_bool *cancelled;
} sw_aligning;

/* A result and its memory. Start from {0}. */
typedef struct {
    sw_result result; /* all but its `number` */
    sw_arena arena;
    sw_buffer hits;   /* of pointers */
    sw_buffer arenas; /* in which they lie */
} sw_answer;

/* How many of the query's candidates are aligned: all but those past the limit. */
size_t sw_align_listed(const sw_settings *settings, const sw_query *query);

/* How many of them, from `first` on, make the next result. */
size_t sw_align_count(const sw_settings *settings, const sw_query *query, size_t first);

/* About how many bytes that result takes. */
uint64_t sw_align_bytes(const sw_settings *settings, const sw_query *query, size_t first,
                        size_t count);

/* From any thread; others of the pool help with a long list. Free *out after a failure too. */
SW_MUST_USE sw_status sw_align(const sw_aligning *aligning, const sw_query *query, size_t first,
                               size_t count, sw_answer *out, sw_error *err);

/* Where the scan's lists have no limit: how many hits that pass it takes to prove a floor, or 0 if
 * none do. */
uint64_t sw_align_proof_size(const sw_settings *settings);

/* From some of the query's candidates, best first: set *floor to a score below which no other can
 * matter, or leave it. */
SW_MUST_USE sw_status sw_align_prove(const sw_aligning *aligning, const sw_query *query,
                                     const sw_scored *candidates, size_t count, int32_t *floor,
                                     sw_error *err);

void sw_answer_free(sw_answer *answer);

#endif
