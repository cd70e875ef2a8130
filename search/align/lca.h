/* A query's taxon: the lowest common ancestor (LCA) of its hits that score close to the best. */
#pragma once

#include "search/align/select.h"

/* `listed` holds the query's hits in the order of their scores. The ones that `max_hits` left out
 * count too. *out lies in `listed`, and is NULL if none of them has a taxon in the taxonomy. */
SW_MUST_USE sw_status sw_find_lca(const sw_aligning *aligning, const sw_query *query,
                                  sw_hit_set *listed, const sw_organism **out, sw_error *err);

/* Write the result's line of the `lca` file. */
SW_MUST_USE sw_status sw_write_lca(const sw_result *result, const sw_sink *sink, sw_error *err);
