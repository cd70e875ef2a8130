/* The two ends of a split search: a shard writes its hits to a part, and a merge takes hits from
 * parts where another search would scan. */
#ifndef SW_SEARCH_SHARDS_SHARDS_H
#define SW_SEARCH_SHARDS_SHARDS_H

#include "search/search.h"
#include "search/shards/parts.h"

/* Start from {0}, and release `bytes` at the end. */
typedef struct {
    sw_part_writer writer;
    sw_buffer bytes;
} sw_shard;

SW_MUST_USE sw_status sw_shard_begin(sw_shard *shard, const sw_search_request *request,
                                     sw_error *err);

/* The queries' `found` lists are set. */
SW_MUST_USE sw_status sw_shard_add(sw_shard *shard, const sw_query_list *queries,
                                   const sw_sink *sink, sw_error *err);

SW_MUST_USE sw_status sw_shard_finish(sw_shard *shard, const sw_sink *sink, sw_error *err);

/* Open the request's parts, and refuse any that do not belong to this search. Close *out after a
 * failure too. */
SW_MUST_USE sw_status sw_merge_open(const sw_search_request *request, sw_parts **out,
                                    sw_error *err);

/* Fill the hits of the next queries. */
SW_MUST_USE sw_status sw_merge_fill(sw_parts *parts, const sw_query_list *queries, sw_error *err);

#endif
