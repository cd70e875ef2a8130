/* Without gaps, the statistics follow the composition of the query, or of each translated frame. So
 * these may need cut-offs of their own. */
#pragma once

#include "search/query/query.h"

/* For each job that needs them. They become the query's too, unless it is translated. */
SW_MUST_USE sw_status sw_add_own_cutoffs(sw_query *query, sw_error *err);
