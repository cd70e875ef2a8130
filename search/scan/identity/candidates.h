/* Finds the pairs that share as many words as the identity filter implies. */
#pragma once

#include "search/scan/identity/round.h"

/* Add those subjects to each job's candidates. The round's shape must leave a word to every
 * alignment that passes. */
SW_MUST_USE sw_status sw_find_candidates(const sw_identity_round *round, sw_error *err);
