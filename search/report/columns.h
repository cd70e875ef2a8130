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
} sw_row;

/* What a result must hold, beyond scores and headers. */
enum { SW_NEEDS_ALIGNMENTS = 1, SW_NEEDS_ROWS = 2, SW_NEEDS_LETTERS = 4, SW_NEEDS_TAXA = 8 };

/* Which of the other programs have a column. sw-search has them all. */
enum {
    SW_IN_BLAST = 1 << SW_BLAST_DIALECT,
    SW_IN_DIAMOND = 1 << SW_DIAMOND_DIALECT,
    SW_IN_BOTH = SW_IN_BLAST | SW_IN_DIAMOND,
};

typedef struct {
    const char *name;
    const char *label; /* on the Fields line of format 7 */
    unsigned programs, needs;
    const char *without_hit; /* what it shows in a row with no hit; NULL if it needs none */
    void (*put)(sw_text *text, const sw_row *row);
} sw_column;

extern const sw_column sw_columns[];
extern const size_t sw_column_count;

#endif
