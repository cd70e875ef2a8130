/* While a card scans one group, the host seeks the early floors of the next. */
#pragma once

#include "search/query/query.h"
#include "search/scan/early_floors.h"

/* Start from {0}. */
typedef struct {
    sw_query_list next; /* which the caller sets, and which lists queries that others own */
    sw_floor_request request;
    sw_time_budget *budget;
    SW_ARRAY(sw_job) jobs;
    sw_thread thread;
} sw_look_ahead;

/* Start on the next group, if there is one. `meanwhile` is that of the scan in hand, and its
 * options and the budget must last until the finish. */
SW_MUST_USE sw_status sw_look_ahead_start(sw_look_ahead *ahead, const sw_floor_request *meanwhile,
                                          sw_time_budget *budget, sw_error *err);

/* Wait until the jobs of the next group have their floors. Returns `status` if that is a failure.
 */
SW_MUST_USE sw_status sw_look_ahead_finish(sw_look_ahead *ahead, sw_status status, sw_error *err);
