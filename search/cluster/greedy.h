/* Greedy clusters. A node joins the first representative that it is linked to, and becomes one if
 * there is none. */
#pragma once

#include "search/cluster/compare.h"

/* Set each node's representative. `components` is NULL, or has for each node the first of its
 * connected component, which spares the pairs of different ones. */
SW_MUST_USE sw_status sw_cluster_greedily(sw_comparer *comparer, const uint32_t *components,
                                          uint32_t *representatives, sw_error *err);
