/* A DNA search scores pairs: a frame or strand of the query, against a piece of a subject. One
 * side has several frames at most, so a pair has the position of a piece with that side's frame. */
#ifndef SW_SEARCH_RANK_PAIRS_H
#define SW_SEARCH_RANK_PAIRS_H

#include "search/align/traceback.h"

/* The rank stage. The jobs' hits become the query's pairs, in the order of their positions, and
 * each subject becomes a candidate with the score of its best pair. */
SW_MUST_USE sw_status sw_pairs_rank(const sw_settings *settings, sw_tracers *tracers,
                                    sw_query *query, sw_error *err);

/* Offer the jobs' hits the pairs that a shard found. */
SW_MUST_USE sw_status sw_pairs_offer(const sw_settings *settings, sw_query *query,
                                     const sw_scored *pairs, size_t count, sw_error *err);

/* The first of the query's pairs with this subject. */
const sw_scored *sw_pairs_with(const sw_query *query, uint64_t subject, size_t *count);

const sw_query_job *sw_pair_job(const sw_settings *settings, const sw_query *query,
                                const sw_scored *pair);

/* How the subject of a pair is read, if it has `length` letters. */
sw_frame sw_pair_frame(const sw_settings *settings, const sw_scored *pair, uint32_t length);

#endif
