/* The engine as a search uses it: chosen by device, fed with groups of queries, timed, and
 * stopped when the output has failed. */
#ifndef SW_SEARCH_SCANNER_H
#define SW_SEARCH_SCANNER_H

#include "search/engine.h"
#include "search/feed.h"

typedef enum { SW_DEVICE_AUTO, SW_DEVICE_CPU, SW_DEVICE_GPU } sw_device_kind;

typedef struct {
    sw_device_kind kind;
    sw_engine_options engine; /* the scanner fills in `subjects` and `advance` */
} sw_device_request;

typedef struct {
    sw_engine_stats engine; /* it owns the two names, which are NULL if nothing was scanned */
    double open_seconds, scan_seconds;
} sw_scan_totals;

void sw_scan_totals_free(sw_scan_totals *totals);

/* Asked now and then during a scan, from any thread; a failure ends the scan. Once it has failed
 * it must go on failing. */
typedef struct {
    sw_status (*check)(void *context, sw_error *err);
    void *context;
} sw_watch;

typedef struct sw_scanner sw_scanner;

/* `subjects` and `totals`, which it keeps up to date, must outlive the scanner. */
SW_MUST_USE sw_status sw_scanner_open(const sw_device_request *request, const sw_subjects *subjects,
                                      sw_watch watch, sw_scan_totals *totals, sw_scanner **out,
                                      sw_error *err);

bool sw_scanner_uses_gpu(const sw_scanner *scanner);

sw_group_sizes sw_scanner_group_sizes(const sw_scanner *scanner);

/* Bring the database into memory, so that the first real query does not wait for it. */
SW_MUST_USE sw_status sw_scanner_warm_up(sw_scanner *scanner, const sw_query_setup *setup,
                                         sw_error *err);

/* Fill the hits of the group's queries, of which there is at least one. */
SW_MUST_USE sw_status sw_scanner_scan(sw_scanner *scanner, const sw_group *group, sw_error *err);

/* Takes NULL. */
void sw_scanner_close(sw_scanner *scanner);

#endif
