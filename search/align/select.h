/* Hits that scores alone cannot choose. Candidates are aligned best first, and only until those
 * that are left can change nothing. */
#ifndef SW_SEARCH_ALIGN_SELECT_H
#define SW_SEARCH_ALIGN_SELECT_H

#include "search/align/align.h"

/* Give *out the hits among `candidates`, which are in order of rank: all filtered, then cut. */
SW_MUST_USE sw_status sw_select_hits(const sw_aligning *aligning, const sw_query *query,
                                     const sw_scored *candidates, size_t count, sw_answer *out,
                                     sw_error *err);

/* Bring candidates that tie into the order in which these settings rank them. */
void sw_select_arrange(const sw_settings *settings, sw_scored *candidates, size_t count);

#endif
