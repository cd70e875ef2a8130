/* A self-search: the queries are the subjects, in their order, so each pair is scanned once. See
 * docs/shortcuts.md. */
#pragma once

#include "search/scan/self_search_state.h"

enum { SW_SELF_SEARCH_MEMORY = 384 << 20 };

/* Whether the rules of a search let a pair's plain score stand for both directions, and leave few
 * enough pairs to keep. */
bool sw_self_search_suits(const sw_plan *plan, const sw_subject_set *subjects);

/* The rows for the next group, so that one scan goes with each; 0 if the self-search has no say. */
uint64_t sw_self_search_group_rows(const sw_self_search *search, const sw_engine *engine);

/* As sw_scan_with_shortcuts(), which it is in any other search. */
SW_MUST_USE sw_status sw_scan_each_pair_once(sw_self_search *search, const sw_scan_request *request,
                                             sw_error *err);

/* After that. The queries from `put_back` on, unless it is NULL, will come again. */
void sw_self_search_end_group(sw_self_search *search, const sw_query *put_back);

void sw_self_search_free(sw_self_search *search);
