/* The columns of the tabular formats. */
#ifndef SW_SEARCH_REPORT_COLUMNS_H
#define SW_SEARCH_REPORT_COLUMNS_H

#include "search/report/text.h"

/* One alignment. The rows of a hit come one after another. */
typedef struct {
    const sw_entry *query;
    const sw_hit *hit;
    const sw_alignment *alignment;
    size_t rank; /* of the hit, from 0 */
    const sw_report_style *style;
    const sw_result *result; /* these two only in a table */
    const char *column;
} sw_row;

/* Among those of its hit, from 0. */
static inline size_t sw_alignment_index(const sw_row *row)
{
    size_t index = 0;
    while (row->hit->alignments[index] != row->alignment)
        index++;
    return index;
}

/* What a result must hold, beyond scores and headers. */
enum { SW_NEEDS_ALIGNMENTS = 1, SW_NEEDS_ROWS = 2, SW_NEEDS_LETTERS = 4, SW_NEEDS_TAXA = 8 };

/* Among a column's `needs`: BLAST has no such column. */
enum { SW_NOT_IN_BLAST = 16 };

typedef struct {
    const char *name;
    /* On the Fields line; the second is NULL if DIAMOND has no such column. */
    const char *label, *diamond_label;
    unsigned needs;
    const char *without_hit; /* what it shows in a row with no hit; NULL if it needs none */
    void (*put)(sw_text *text, const sw_row *row);
} sw_column;

/* Find a column of sw_columns, or one of a rank, such as sgenus. */
bool sw_find_column(const char *name, sw_column *out);

extern const sw_column sw_columns[];
extern const size_t sw_column_count;

#endif
