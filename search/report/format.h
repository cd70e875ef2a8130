/* What each output format provides. */
#ifndef SW_SEARCH_REPORT_FORMAT_H
#define SW_SEARCH_REPORT_FORMAT_H

#include "search/report/columns.h"

/* Any hook may be NULL. */
typedef struct {
    const char *name;      /* in `outfmt` */
    const char *extension; /* of a file with one query, if the format is for that */
    char delimiter;        /* between columns; 0 if it has none */
    unsigned needs;        /* of SW_NEEDS_*; the columns add theirs */
    bool whole_lists;      /* the query's hooks read its hits, so a result must have them all */
    bool by_query_residue; /* it has a column for each, so it cannot show a translated query */
    void (*start)(sw_text *text, const sw_report *report);
    void (*first_query)(sw_text *text, const sw_report *report, const sw_result *result);
    void (*start_query)(sw_text *text, const sw_report *report, const sw_result *result);
    void (*hit)(sw_text *text, const sw_report *report, const sw_row *row);
    /* For a multiple alignment: the rows that search/report/rows.h chooses. */
    void (*rows)(sw_text *text, const sw_result *result, const sw_row *rows, size_t count);
    void (*finish_query)(sw_text *text, const sw_report *report, const sw_result *result);
    void (*finish)(sw_text *text, const sw_report *report);
} sw_format;

struct sw_report {
    const sw_format *format;
    sw_report_style style;
    char delimiter;
    sw_buffer columns; /* of sw_column */
    unsigned needs;
    const sw_search_summary *search;
};

extern const sw_format sw_table_format, sw_commented_table_format, sw_csv_format;
extern const sw_format sw_pairwise_format, sw_xml_format;
extern const sw_format sw_a3m_format, sw_stockholm_format;

/* The program and its version, as in "BLASTP 2.17.0+". */
void sw_put_program(sw_text *text, const sw_report *report);

#endif
