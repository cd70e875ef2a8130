/* Part files: what one shard found, kept until the shards are merged. A part holds raw hits, not
 * text, and the fingerprints that tell whether parts belong together. */
#pragma once

#include "search/query/hit_list.h"
#include "search/shards/container.h"

/* The origin of a shard that kept the hits for an LCA. A merge takes such parts in place of those
 * from `origin` itself. */
sw_origin sw_origin_with_lca(sw_origin origin);

/* `shard` runs from 1 to `shards`. Add every query in order, with or without hits, and end the file
 * with sw_container_finish(). */
SW_MUST_USE sw_status sw_part_begin(sw_container_writer *writer, const sw_origin *origin,
                                    uint32_t shard, uint32_t shards, sw_error *err);
SW_MUST_USE sw_status sw_part_add(sw_container_writer *writer, const sw_record *query,
                                  const sw_scored *hits, size_t count, sw_error *err);

/* All parts of one search, read side by side. No file stays open between calls. */
typedef struct sw_parts sw_parts;

/* Read every part through once, in any order, and refuse (SW_EINPUT) one that is missing,
 * repeated, cut, damaged, not from `origin`, or from other queries than the rest.
 * `paths` must outlive *out, which is NULL on failure. */
SW_MUST_USE sw_status sw_parts_open(const char *const *paths, size_t count, const sw_origin *origin,
                                    sw_parts **out, sw_error *err);

bool sw_parts_all_have_lca(const sw_parts *parts);

/* Fail unless the parts were made from exactly the queries with this fingerprint. For a caller
 * that can read its queries twice, and so refuse the wrong ones before any output. */
SW_MUST_USE sw_status sw_parts_expect(const sw_parts *parts, uint64_t queries, sw_error *err);

/* The hits of all parts for the next query, in no order; valid until the next call. It fails if
 * `query` is not the one that the shards searched at this place. */
SW_MUST_USE sw_status sw_parts_next(sw_parts *parts, const sw_record *query, const sw_scored **hits,
                                    size_t *count, sw_error *err);

/* Call it after the last query: it fails if the parts hold more. */
SW_MUST_USE sw_status sw_parts_finish(const sw_parts *parts, sw_error *err);

/* Takes NULL. */
void sw_parts_close(sw_parts *parts);
