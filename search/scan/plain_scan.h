/* The scans of a self-search: the next subjects take the queries' place, with the plain matrix, and
 * are then done. Their pairs become known. */
#pragma once

#include "search/scan/self_search_state.h"

/* The pairs within one scan are scanned twice, and each scan has a fixed cost. At this many rows
 * the two losses are equal. */
double sw_plain_scan_rows(const sw_engine *engine);

/* Of those rows, in a scan that ends with a group. */
static const double SW_PLAIN_LEAST_SHARE = 0.25, SW_PLAIN_MOST_SHARE = 1.5;

/* From `next_to_scan` on. Before it notes any pair, it waits for the thread `offering`. */
SW_MUST_USE sw_status sw_scan_plain(sw_self_search *self, const sw_scan_request *request,
                                    sw_error *err);

/* As sw_scan_with_shortcuts(), but it may leave out the subjects that are done. */
SW_MUST_USE sw_status sw_scan_subjects_left(const sw_self_search *self,
                                            const sw_scan_request *request, const sw_job *jobs,
                                            size_t count, sw_error *err);
