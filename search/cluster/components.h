/* Connected components, as a union-find forest: each node points to an earlier one of its
 * component, and the first to itself. */
#pragma once

#include "search/cluster/compare.h"

void sw_join_nodes(uint32_t *forest, uint32_t one, uint32_t other);

/* Point each node to the first of its component. */
void sw_flatten_forest(uint32_t *forest, uint32_t count);

/* Join the nodes that are linked. A shard answers for its share of the nodes, and for their links
 * to earlier ones. */
SW_MUST_USE sw_status sw_find_components(sw_comparer *comparer, uint32_t *forest, sw_error *err);
