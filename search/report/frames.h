/* The columns of frames and strands. */
#ifndef SW_SEARCH_REPORT_FRAMES_H
#define SW_SEARCH_REPORT_FRAMES_H

#include "search/report/columns.h"

void sw_put_query_frame(sw_text *text, const sw_row *row);
void sw_put_subject_frame(sw_text *text, const sw_row *row);
void sw_put_frames(sw_text *text, const sw_row *row);
void sw_put_query_strand(sw_text *text, const sw_row *row);
void sw_put_subject_strand(sw_text *text, const sw_row *row);

/* Whether it aligns bases with bases. */
static inline bool sw_is_of_bases(const sw_alignment *alignment)
{
    return alignment->query_frame != 0 && alignment->subject_frame != 0;
}

#endif
