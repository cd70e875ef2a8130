/* The rank stage. */
#include "search/query/query.h"

sw_status sw_rank(sw_query *query, sw_error *err)
{
    (void)err;
    if (query->job_count > 0)
        query->candidates = sw_hit_list_finish(query->jobs->hits, &query->candidate_count);
    return SW_OK;
}
