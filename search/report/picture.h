/* The picture of a query's alignments, for the page and for notebooks. */
#pragma once

#include "search/report/format.h"

enum { SW_MOST_SHOWN = 2000 }; /* alignments of one query */

typedef struct {
    SW_ARRAY(sw_row) rows; /* the best, in the order of the result */
    uint64_t in_all;
} sw_shown_rows;

/* Free out->rows after a failure too. */
SW_MUST_USE sw_status sw_choose_shown_rows(const sw_result *result, sw_shown_rows *out,
                                           sw_error *err);

/* As "#rrggbb". */
const char *sw_score_colour(const sw_alignment *alignment);

/* One SVG element, which `stands_alone` or lies in HTML. Each bar has the index of its row as
 * `data-row`. */
void sw_put_picture(sw_text *text, const sw_entry *query, const sw_shown_rows *shown,
                    bool stands_alone);
