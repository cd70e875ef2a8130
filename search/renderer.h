/* From hits to text: fetch each subject, trace its alignment if the format needs one,
 * and format. */
#ifndef SW_SEARCH_RENDERER_H
#define SW_SEARCH_RENDERER_H

#include "search/corpus.h"
#include "search/query.h"
#include "search/report/report.h"

/* What these point to must outlive every renderer. */
typedef struct {
    const sw_corpus *corpus;
    const sw_isa *isa;
    const sw_report *report;         /* NULL for the rows of --all-scores */
    const sw_statistics *statistics; /* NULL if there are none */
} sw_rendering;

/* A run of one query's hits. The run that starts at 0 includes the query's heading. */
typedef struct {
    const sw_query *query;
    uint64_t query_index;
    size_t start, end;
} sw_slice;

/* The run that starts at hit `start` and is a fraction of a millisecond's work, or one hit. */
sw_slice sw_slice_from(const sw_rendering *rendering, const sw_query *query, uint64_t query_index,
                       size_t start);

/* Each thread needs its own. Start from {.rendering = ...}. */
typedef struct {
    const sw_rendering *rendering;
    sw_corpus_cursor *cursor;
    sw_aligner *aligner;
    uint64_t queries_aligned; /* one more than the index of the aligner's query */
} sw_renderer;

SW_MUST_USE sw_status sw_render(sw_renderer *renderer, sw_slice slice, sw_buffer *out,
                                sw_error *err);

void sw_renderer_free(sw_renderer *renderer);

#endif
