/* HMMER's text and tables, filled with Smith-Waterman alignments, each of which stands for a
 * domain.
 */
#ifndef SW_SEARCH_REPORT_HMMER_H
#define SW_SEARCH_REPORT_HMMER_H

#include "search/report/format.h"

extern const sw_format sw_hmmer_text_format, sw_hmmer_table_format, sw_hmmer_domain_format;

/* What the number of targets is taken to be. */
double sw_hmmer_targets(const sw_report *report);

/* The E-value in a database of the reported targets alone. */
double sw_hmmer_conditional(const sw_report *report, const sw_result *result,
                            const sw_alignment *alignment);

/* Whether an alignment passes the thresholds for domains. */
bool sw_hmmer_reports(const sw_report *report, const sw_result *result,
                      const sw_alignment *alignment);
bool sw_hmmer_includes(const sw_report *report, const sw_result *result, const sw_hit *hit,
                       const sw_alignment *alignment);

/* How many of a hit's alignments are reported. They are its first. */
size_t sw_hmmer_domains(const sw_report *report, const sw_result *result, const sw_hit *hit);

/* The id, in at least `width` columns. */
void sw_hmmer_put_id(sw_text *text, const sw_entry *entry, size_t width);

#endif
