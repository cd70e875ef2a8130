/* A split: whole components, dealt to parts of given shares. */
#pragma once

#include "search/cluster/rules.h"
#include "search/cluster/sequences.h"

/* `components` has the first node of each node's component. Set each sequence's part, from 1, and
 * the size of each part. Warns if the shares cannot be kept. */
SW_MUST_USE sw_status sw_split_components(const sw_cluster_rules *rules,
                                          const sw_cluster_input *input, const uint32_t *components,
                                          const sw_observer *observer, uint32_t *parts,
                                          uint64_t *part_sizes, sw_error *err);
