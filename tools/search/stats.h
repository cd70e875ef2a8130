/* The JSON of --stats. Its keys are a promise: add to them, but change none. */
#pragma once

#include "format/base/output.h"
#include "search/swsearch.h"

typedef struct {
    const sw_search_summary *search;
    double database_seconds, total_seconds;
} sw_run_stats;

SW_MUST_USE sw_status sw_stats_write(const sw_run_stats *stats, sw_output *output, sw_error *err);
