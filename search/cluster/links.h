/* Telling which pairs of nodes are linked. A method says which pairs still matter, and only those
 * are aligned. */
#pragma once

#include "format/base/sorter.h"
#include "search/cluster/rules.h"
#include "search/cluster/sequences.h"

typedef struct {
    uint32_t later, earlier; /* nodes */
    enum { SW_UNTESTED, SW_UNLINKED, SW_LINKED } verdict;
} sw_node_pair;

/* The pairs of one `later` node lie together, and those nodes rise. */
typedef SW_ARRAY(sw_node_pair) sw_node_pairs;

typedef struct {
    /* Act on the verdicts, and take out the pairs that matter no longer. It gets the rest again
     * with more verdicts, until none is left. */
    void (*review)(void *context, sw_node_pairs *pairs);
    void *context;
    bool in_order; /* a node's pairs are tested by rising `earlier`, and not best first */
} sw_link_method;

/* Start with the fields down to `kept` set, and the rest 0. */
typedef struct {
    const sw_cluster_rules *rules;
    const sw_cluster_input *input;
    sw_pair_search *search;
    sw_sorter *kept; /* if not NULL, every pair is tested at once, and each sw_link goes here */

    uint64_t aligned; /* pairs so far, each direction counted */
    sw_keyed *requests;
    sw_position_pair *positions;
    sw_link *links;
} sw_link_tester;

/* Test and review the pairs until none is left. */
SW_MUST_USE sw_status sw_settle_pairs(sw_link_tester *tester, const sw_link_method *method,
                                      sw_node_pairs *pairs, sw_error *err);

/* Add a link, either way round. The sorter gives them by their two positions, the lower first. */
SW_MUST_USE sw_status sw_keep_link(sw_sorter *kept, sw_link link, sw_error *err);

/* Keep a link of each node that has copies with itself. */
SW_MUST_USE sw_status sw_keep_links_of_copies(sw_link_tester *tester, sw_error *err);

sw_link sw_link_reversed(sw_link link);

void sw_link_tester_free(sw_link_tester *tester);
