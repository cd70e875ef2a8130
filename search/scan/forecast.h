/* Tells the user, once and early, that a search is going to take long. */
#pragma once

#include "search/scan/engine.h"

/* Start from {0}. */
typedef struct {
    const sw_observer *observer;
    const char *device; /* NULL until the first scan */
    double started;
    double cautious_rate; /* of the scan in progress, in cells a second */
    bool told;
} sw_forecast;

/* Before each scan. */
void sw_forecast_scan(sw_forecast *forecast, const sw_observer *observer, const sw_engine *engine,
                      const sw_engine_options *options, const sw_job *jobs, size_t count);

/* Warn if it is time to. With `between_scans`, no work is half done. `now` is as sw_seconds(). */
void sw_forecast_check(sw_forecast *forecast, double cells_done, double cells_in_all,
                       bool between_scans, double now);

/* Warn if so many seconds are long. It needs only the observer. */
void sw_forecast_tell(sw_forecast *forecast, double seconds);
