/* The output formats. Every function appends to a buffer and changes nothing else, so any number
 * of threads may share one sw_report. After a failure the buffer holds what it held before.
 *
 * A run is: for each query sw_report_begin() and then sw_report_hit() for each of its hits;
 * last, sw_report_finish(). With --all-scores it is sw_report_score() alone. */
#ifndef SW_SEARCH_REPORT_REPORT_H
#define SW_SEARCH_REPORT_REPORT_H

#include <stdbool.h>

#include "format/base/buffer.h"
#include "format/record.h"
#include "kernels/aligner.h"

typedef struct sw_report sw_report;

/* Parse an --outfmt `spec`; a wrong one is SW_EUSAGE. `database` is the name that formats 0 and 7
 * print, and is copied. On failure *out is NULL. */
SW_MUST_USE sw_status sw_report_new(const char *spec, const char *database, sw_report **out,
                                    sw_error *err);

/* Takes NULL. */
void sw_report_free(sw_report *report);

/* Whether hits need an alignment, and with it the profile and the subject's residues. If not, the
 * subject's header and length are enough. */
bool sw_report_needs_alignment(const sw_report *report);

typedef struct {
    const sw_record *query, *subject;
    const sw_profile *profile; /* decides which pairs are positives */
    const sw_path *alignment;  /* at least one column long */
    int32_t score;
    bool has_statistics; /* if not, `evalue` and `bits` print as NA */
    double evalue, bits;
} sw_reported_hit;

/* `index` counts the run's queries from 0; `hits` is how many will follow. */
SW_MUST_USE sw_status sw_report_begin(const sw_report *report, const sw_record *query,
                                      uint64_t index, uint64_t hits, sw_buffer *out, sw_error *err);

SW_MUST_USE sw_status sw_report_hit(const sw_report *report, const sw_reported_hit *hit,
                                    sw_buffer *out, sw_error *err);

SW_MUST_USE sw_status sw_report_finish(const sw_report *report, uint64_t queries, sw_buffer *out,
                                       sw_error *err);

/* A row of --all-scores. Only the two ids are read. */
SW_MUST_USE sw_status sw_report_score(const sw_record *query, const sw_record *subject,
                                      int32_t score, sw_buffer *out, sw_error *err);

#endif
