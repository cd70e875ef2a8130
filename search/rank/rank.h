/* The rank stage: from the hit lists of a query's jobs to its candidates, and the one order in
 * which hits and alignments are chosen and listed.
 *
 * A search with DNA scores pairs: a frame or strand of the query against a segment of a subject.
 * One side has several frames at most, so a pair has the position of a segment with that side's
 * frame. A subject ranks by its best pair. */
#pragma once

#include "format/base/pool.h"
#include "search/query/query.h"

/* The higher score ranks first, and of equal ones the lower tie-breaks, in turn. */
typedef struct {
    int32_t score;
    uint64_t ties[3];
} sw_rank_key;

/* Below 0 if `a` ranks first. */
int sw_compare_ranks(const sw_rank_key *a, const sw_rank_key *b);

/* Subjects tie by their position, as in a hit list. With BLAST's ties a shorter protein comes
 * first, since its E-value is lower, and then the later subject. The last tie-break is left 0. */
sw_rank_key sw_subject_rank(const sw_query *query, const sw_scored *subject);

/* An alignment among those of its pair, by its frame and by where it ends. */
static inline sw_rank_key sw_alignment_rank(int32_t score, unsigned frame, uint32_t subject_end,
                                            uint32_t query_end)
{
    return (sw_rank_key){score, {frame, subject_end, query_end}};
}

/* Put chosen hits, which are in the order of their scores, in the order that they are listed in. */
void sw_order_hits(const sw_cutoffs *cutoffs, sw_hit **hits, size_t count);

/* Set a query's candidates. `cursor` is needed only with DNA subjects. */
SW_MUST_USE sw_status sw_rank(sw_query *query, sw_db_set_cursor *cursor, sw_error *err);

/* The same for several, whose lists take about `bytes`, side by side. */
SW_MUST_USE sw_status sw_rank_all(sw_query *const *queries, size_t count, uint64_t bytes,
                                  const sw_db_set *databases, sw_pool *pool, sw_error *err);

/* What a shard hands to the merge: the candidates of a ranked query, or with DNA its pairs. */
const sw_scored *sw_rank_export(const sw_query *query, size_t *count);

/* Offer those to the lists of the jobs, in place of a scan. */
SW_MUST_USE sw_status sw_rank_import(sw_query *query, const sw_scored *pairs, size_t count,
                                     sw_error *err);

/* One frame of the query against one of a subject, with the pairs of the subject's segments. */
typedef struct {
    const sw_query_job *job;
    sw_frame frame;       /* of the subject */
    unsigned frame_index; /* from 0, by the query's frame and then the subject's */
    const sw_scored *pairs;
    size_t count;
    int32_t best; /* of their scores */
} sw_frame_pair;

/* for (sw_frame_pair each = {0}; sw_next_frame_pair(query, candidate, &each);) visits those that
 * scored. Two proteins have one, whose only pair is the candidate. */
bool sw_next_frame_pair(const sw_query *query, const sw_scored *candidate, sw_frame_pair *each);
