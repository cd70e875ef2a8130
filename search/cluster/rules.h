/* The options of a clustering, checked and turned into rules. */
#pragma once

#include "format/base/buffer.h"
#include "search/swsearch.h"

enum { SW_CLUSTER_FILES = SW_CLUSTER_PAIRS + 1 };

typedef struct {
    sw_search_options search; /* for pairs: with filters that every link passes, and no shards */
    bool evalue_given;
    double min_identity, min_cover;
    bool covers_shorter, identity_of_shorter;
    bool greedy, with_pairs;
    SW_ARRAY(double) shares; /* of a split; they add up to 1 */
    uint64_t seed;
    uint32_t shard, shards; /* from 1; both are 0 unless it is a shard */
    const char *const *merge;
    size_t merge_count;
    const sw_observer *observer;
    const char *input_name;
    const char *paths[SW_CLUSTER_FILES]; /* by sw_cluster_text; NULL for none */
} sw_cluster_rules;

/* They point to the texts of `options`. Release with sw_cluster_rules_free(), after a failure too.
 */
SW_MUST_USE sw_status sw_cluster_rules_make(const sw_cluster_options *options,
                                            sw_cluster_rules *out, sw_error *err);

void sw_cluster_rules_free(sw_cluster_rules *rules);

/* False if the lengths alone show that two sequences have no link. */
bool sw_lengths_may_link(const sw_cluster_rules *rules, uint32_t shorter, uint32_t longer);

/* Whether the hit links its two sequences. If so, *link has its figures, the query's first. */
bool sw_hit_is_link(const sw_cluster_rules *rules, const sw_hit *hit, uint32_t query_length,
                    sw_link *link);
