/* Inclusion: from a round's hits to the next round's profile. */
#pragma once

#include "search/align/traceback.h"

typedef SW_ARRAY(uint64_t) sw_positions;

static inline bool sw_may_join(const sw_query *query, const sw_round_rules *rules,
                               const sw_statistics *statistics, const sw_scored *hit)
{
    return hit->score > 0 && sw_evalue(statistics, hit->score, query->record.length, hit->length) <=
                                 rules->inclusion_evalue;
}

/* Make a profile of those of the query's first `count` candidates that may join, and add them to
 * the rising positions in `included`. *out is NULL if none is new, unless the rules save the
 * profile of the last round. */
SW_MUST_USE sw_status sw_include(const sw_aligning *aligning, const sw_query *query,
                                 const sw_round_rules *rules, size_t count, sw_positions *included,
                                 sw_pssm **out, sw_error *err);
