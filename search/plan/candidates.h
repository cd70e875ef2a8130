/* The plan of a search for `only_candidates`. One scan of a pair, with the shorter sequence as the
 * query, must pass whatever a search in either direction would report. docs/methods.md has the
 * proof. */
#pragma once

#include "search/plan/cutoffs.h"
#include "search/score/scoring.h"

/* Take out what depends on the direction and can only lower a score or drop a hit. */
SW_MUST_USE sw_status sw_candidates_loosen_options(sw_search_options *options, sw_error *err);

/* Give each pair of letters the higher of its two scores. */
void sw_candidates_loosen_scores(sw_scoring *system);

/* Once the statistics are set. */
void sw_candidates_loosen_cutoffs(sw_cutoffs *cutoffs);

/* Refuse the options that do not judge a pair of like sequences by itself, and lift the default
 * limit on hits. Messages say that `user` cannot have them. */
SW_MUST_USE sw_status sw_options_for_pairs(sw_search_options *options, const char *user,
                                           sw_error *err);
