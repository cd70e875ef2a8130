/* The columns of formats 6 and 7. */
#ifndef SW_SEARCH_REPORT_COLUMNS_H
#define SW_SEARCH_REPORT_COLUMNS_H

#include "search/report/text.h"
#include "search/report/walk.h"

typedef struct {
    const sw_reported_hit *hit;
    sw_tally tally; /* zero unless a column needs the alignment */
} sw_row;

typedef struct {
    const char *name;
    const char *label; /* on the Fields line of format 7 */
    bool needs_alignment;
    void (*put)(sw_text *text, const sw_row *row);
} sw_column;

extern const sw_column sw_columns[];
extern const size_t sw_column_count;

#endif
