/* What each output format provides. */
#ifndef SW_SEARCH_REPORT_FORMAT_H
#define SW_SEARCH_REPORT_FORMAT_H

#include "search/report/columns.h"

typedef struct {
    const char *name; /* in --outfmt */
    bool has_columns;
    /* `begin` and `finish` may be NULL. */
    void (*begin)(sw_text *text, const sw_report *report, const sw_record *query, uint64_t index,
                  uint64_t hits);
    void (*hit)(sw_text *text, const sw_report *report, const sw_reported_hit *hit);
    void (*finish)(sw_text *text, uint64_t queries);
} sw_format;

struct sw_report {
    const sw_format *format;
    char *database;
    sw_buffer columns; /* one byte each: its index in sw_columns */
    bool needs_alignment;
};

extern const sw_format sw_table_format, sw_commented_table_format, sw_pairwise_format,
    sw_a3m_format;

#endif
