/* Turns the identity filter's candidates into hits. */
#pragma once

#include "search/scan/identity/filter.h"

/* Offer the list of each job that was served its candidates and their copies, with exact scores.
 * With `only_candidates` they keep the highest score there is. */
SW_MUST_USE sw_status sw_score_candidates(sw_identity_filter *filter, sw_engine *engine,
                                          sw_error *err);
