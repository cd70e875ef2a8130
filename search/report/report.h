/* The output formats: from results to text. Every function appends to a buffer and changes nothing
 * else. After a failure the buffer holds what it held before.
 *
 * A run is sw_report_start(), sw_report_result() for each result, and sw_report_finish(). */
#ifndef SW_SEARCH_REPORT_REPORT_H
#define SW_SEARCH_REPORT_REPORT_H

#include "format/base/buffer.h"
#include "search/swsearch.h"

typedef struct sw_report sw_report;

/* What the front ends say that they are. Pipelines refuse older versions. */
#define SW_BLAST_VERSION "2.17.0"
#define SW_DIAMOND_VERSION "2.2.2"
#define SW_HMMER_VERSION "3.3.2"
#define SW_HMMER_BANNER                                                                            \
    "# jackhmmer :: iteratively search a protein sequence against a protein database\n"            \
    "# HMMER " SW_HMMER_VERSION " (" PACKAGE_STRING                                                \
    " in its place); the scores are Smith-Waterman's, not HMMER's\n"

/* Whose conventions a report follows, where they differ. */
typedef enum { SW_OWN_DIALECT, SW_BLAST_DIALECT, SW_DIAMOND_DIALECT } sw_dialect;

typedef enum { SW_NO_HEADER, SW_NAMES_HEADER, SW_COMMENT_HEADER } sw_table_header;

/* The thresholds of jackhmmer, which has the formats hmmer, tblout and domtblout to itself. */
typedef struct {
    double targets, reported_targets; /* 0 for as many as there are */
    double inclusion_evalue, domain_evalue, domain_bits, domain_inclusion_evalue;
    bool no_alignments;
} sw_hmmer_style;

/* Zero is sw-search's choice for all but `database`. */
typedef struct {
    sw_dialect dialect;
    const char *program;  /* default "blastp" */
    const char *database; /* its name, in formats 0, 5 and 7 */
    const char *title;    /* instead of the name, in format 0 */

    bool parsed_subjects, parsed_queries; /* show ids as search/report/seqid.h does */
    bool ordinal_ids;                     /* XML names a subject by its position */
    bool whole_accessions;                /* XML gives the id for the accession */
    bool only_aligned;                    /* a query without hits is left out */

    /* Format 0 */
    bool limits_lists; /* to so many hits in the table, and so many with alignments */
    int64_t descriptions, alignments;
    int64_t line_length; /* default 60 */
    bool show_gis, corrected;
    int sort_hits, sort_alignments; /* as blastp's -sorthits and -sorthsps number them */

    /* Formats 6 and 10 */
    bool unaligned; /* a query without hits gets a row */
    sw_table_header header;
    const char *invocation; /* for the comments */

    bool rounds;             /* each result is one round, as psiblast shows them */
    double max_row_identity; /* in a multiple alignment, in percent; 0 keeps all rows */
    const sw_hmmer_style *hmmer;

    const sw_observer *observer;
} sw_report_style;

/* Parse an `outfmt`; a wrong one is SW_EUSAGE. The style's texts must outlive the report. On
 * failure *out is NULL. */
SW_MUST_USE sw_status sw_report_new(const char *spec, const sw_report_style *style, sw_report **out,
                                    sw_error *err);

/* Takes NULL. */
void sw_report_free(sw_report *report);

/* What a file with one query's multiple alignment ends in; NULL for any other format. */
const char *sw_report_extension(const sw_report *report);

/* Set the options that decide what a result holds to what the format needs. */
void sw_report_ask(const sw_report *report, sw_search_options *options);

/* `search` must stay valid until the run has finished. */
SW_MUST_USE sw_status sw_report_start(sw_report *report, const sw_search_summary *search,
                                      sw_buffer *out, sw_error *err);

SW_MUST_USE sw_status sw_report_result(const sw_report *report, const sw_result *result,
                                       sw_buffer *out, sw_error *err);

/* Where text may go before its result is complete. */
typedef struct {
    sw_status (*write)(void *context, const void *bytes, size_t size, sw_error *err);
    void *context;
} sw_drain;

/* As sw_report_result(), but a format whose text can be far larger than the result empties `out`
 * into `drain` as it goes, with what `out` held before. */
SW_MUST_USE sw_status sw_report_stream(const sw_report *report, const sw_result *result,
                                       sw_buffer *out, const sw_drain *drain, sw_error *err);

SW_MUST_USE sw_status sw_report_finish(const sw_report *report, sw_buffer *out, sw_error *err);

#endif
