/* Finds the pairs that share as many words as the identity filter implies. */
#pragma once

#include "format/base/sorter.h"
#include "search/scan/identity/round.h"

/* The `key` of each is the position of a candidate, and its `value` that of an exact copy. */
typedef SW_ARRAY(sw_keyed) sw_candidate_copies;

/* Add those subjects to each job's candidates, and their copies to `copies`. The round's shape must
 * leave a word to every alignment that passes. */
SW_MUST_USE sw_status sw_find_candidates(const sw_identity_round *round,
                                         sw_candidate_copies *copies, sw_error *err);
