/* blastn's scoring systems. */
#ifndef SW_SEARCH_SCORE_NUCLEOTIDE_H
#define SW_SEARCH_SCORE_NUCLEOTIDE_H

#include "search/score/scoring.h"

/* As sw_scoring_choose_nucleotide(), for a request within its ranges. */
SW_MUST_USE sw_status sw_nucleotide_scoring(const sw_scoring_request *request, sw_scoring *out,
                                            sw_error *err);

/* As sw_scoring_explain(). */
SW_MUST_USE sw_status sw_nucleotide_explain(const sw_nucleotide_scores *scores, sw_buffer *text,
                                            sw_error *err);

#endif
