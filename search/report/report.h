/* The output formats: from results to text. Every function appends to a buffer and changes nothing
 * else. After a failure the buffer holds what it held before.
 *
 * A run is sw_report_start(), sw_report_result() for each result, and sw_report_finish(). */
#ifndef SW_SEARCH_REPORT_REPORT_H
#define SW_SEARCH_REPORT_REPORT_H

#include "format/base/buffer.h"
#include "search/swsearch.h"

typedef struct sw_report sw_report;

/* Parse an `outfmt`; a wrong one is SW_EUSAGE. `database` is the name that formats 0 and 7 print,
 * and is copied. On failure *out is NULL. */
SW_MUST_USE sw_status sw_report_new(const char *spec, const char *database, sw_report **out,
                                    sw_error *err);

/* Takes NULL. */
void sw_report_free(sw_report *report);

/* Set the options that decide what a result holds to what the format needs. */
void sw_report_ask(const sw_report *report, sw_search_options *options);

/* `search` must stay valid until the run has finished. */
SW_MUST_USE sw_status sw_report_start(sw_report *report, const sw_search_summary *search,
                                      sw_buffer *out, sw_error *err);

SW_MUST_USE sw_status sw_report_result(const sw_report *report, const sw_result *result,
                                       sw_buffer *out, sw_error *err);

SW_MUST_USE sw_status sw_report_finish(const sw_report *report, sw_buffer *out, sw_error *err);

#endif
