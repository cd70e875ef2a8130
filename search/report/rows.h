/* The rows of a multiple alignment, in the formats that write one. */
#ifndef SW_SEARCH_REPORT_ROWS_H
#define SW_SEARCH_REPORT_ROWS_H

#include "search/report/format.h"

/* '*' has no lower case, and readers of alignments do not know it. */
static inline char sw_row_letter(char letter, bool inserted)
{
    const int known = letter == '*' ? 'X' : letter;
    return (char)(inserted ? known - 'A' + 'a' : known);
}

/* Append an sw_row for each alignment that the style lets in. */
SW_MUST_USE sw_status sw_choose_rows(const sw_report *report, const sw_result *result,
                                     sw_buffer *rows, sw_error *err);

#endif
