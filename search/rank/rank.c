#include "search/rank/rank.h"

#include "search/subjects/segments.h"

enum { HITS_A_THREAD = 1 << 12 }; /* to sort */

int sw_compare_ranks(const sw_rank_key *a, const sw_rank_key *b)
{
    int order = SW_COMPARE(b->score, a->score);
    for (size_t i = 0; order == 0 && i < SW_COUNT(a->ties); i++)
        order = SW_COMPARE(a->ties[i], b->ties[i]);
    return order;
}

static sw_rank_key rank_of(const sw_cutoffs *cutoffs, int32_t score, uint32_t length,
                           uint64_t position)
{
    return cutoffs->later_first ? (sw_rank_key){score, {length, ~position}}
                                : (sw_rank_key){score, {0, position}};
}

sw_rank_key sw_subject_rank(const sw_query *query, const sw_scored *subject)
{
    const uint32_t length = query->scoring->mode.dna_subjects ? 0 : subject->length;
    return rank_of(query->cutoffs, subject->score, length, subject->position);
}

static int by_subject_rank(const void *left, const void *right, void *query)
{
    const sw_rank_key a = sw_subject_rank(query, left), b = sw_subject_rank(query, right);
    return sw_compare_ranks(&a, &b);
}

static int by_evalue(const void *left, const void *right, void *cutoffs)
{
    const sw_hit *one = *(sw_hit *const *)left, *other = *(sw_hit *const *)right;
    const sw_alignment *x = one->alignments[0], *y = other->alignments[0];
    const sw_rank_key a = rank_of(cutoffs, x->score, 0, one->position);
    const sw_rank_key b = rank_of(cutoffs, y->score, 0, other->position);
    const int order = SW_COMPARE(x->evalue, y->evalue);
    return order ? order : sw_compare_ranks(&a, &b);
}

void sw_order_hits(const sw_cutoffs *cutoffs, sw_hit **hits, size_t count)
{
    if (cutoffs->by_evalue && count > 1)
        qsort_r((void *)hits, count, sizeof(sw_hit *), by_evalue, (void *)cutoffs);
}

/* ---- The pairs of a search with DNA ---- */

/* The frame in a pair's position counts so many for each job, plus the subject's frame. */
static unsigned subject_frames(const sw_mode *mode)
{
    return mode->subject_code ? SW_FRAMES : 1;
}

static const sw_query_job *job_of(const sw_query *query, const sw_scored *pair)
{
    return query->jobs +
           sw_segment_at(pair->position).frame / subject_frames(&query->scoring->mode);
}

/* How the subject of a pair is read, if it has `length` letters. */
static sw_frame subject_frame(const sw_mode *mode, const sw_scored *pair, uint32_t length)
{
    if (!mode->dna_subjects)
        return (sw_frame){.whole = length};
    const unsigned frame = sw_segment_at(pair->position).frame % subject_frames(mode);
    return sw_segment_frame(mode->subject_code, frame, length);
}

/* Move the hits of all jobs into the query's pairs, in the order of their positions. */
static sw_status collect_pairs(sw_query *query, sw_error *err)
{
    for (unsigned job = 0; job < query->job_count; job++) {
        size_t count;
        const sw_scored *hits = sw_hit_list_finish(query->jobs[job].hits, &count);
        for (size_t i = 0; i < count; i++) {
            sw_scored pair = hits[i];
            sw_segment segment = query->scoring->mode.dna_subjects
                                     ? sw_segment_at(pair.position)
                                     : (sw_segment){.subject = pair.position};
            segment.frame += job * subject_frames(&query->scoring->mode);
            pair.position = sw_segment_position(segment);
            SW_TRY(sw_array_push(&query->pairs, err, pair));
        }
        sw_hit_list_free(query->jobs[job].hits);
        query->jobs[job].hits = NULL;
        sw_ends_finish(query->jobs[job].ends);
    }
    sw_array_sort(&query->pairs, sw_by_position);
    return SW_OK;
}

/* The scan knew only the lengths of segments, and so let a little too much through. */
static bool passes_evalue(const sw_query *query, const sw_scored *pair, uint32_t subject_length)
{
    const sw_query_job *job = job_of(query, pair);
    const sw_cutoffs *cutoffs = sw_job_cutoffs(query, job);
    const sw_mode *mode = &query->scoring->mode;
    if (!cutoffs->scan.statistics || !mode->subject_code)
        return true;
    const uint32_t residues = sw_frame_length(subject_frame(mode, pair, subject_length));
    return sw_evalue(cutoffs->statistics, pair->score, job->profile.length, residues) <=
           cutoffs->scan.max_evalue;
}

/* List each subject with the score of its best pair, and drop the pairs that fail. */
static sw_status list_subjects(sw_query *query, sw_db_set_cursor *cursor, sw_error *err)
{
    const sw_cutoffs *cutoffs = query->cutoffs;
    const sw_hit_rules rules = {.max_hits = cutoffs->selects ? 0 : cutoffs->hits_sought,
                                .keep_ties = cutoffs->keep_ties,
                                .input_order = cutoffs->all_scores};
    SW_TRY(sw_hit_list_new(&rules, query->record.length, &query->subjects, err));
    sw_scored *pairs = query->pairs.items;
    const size_t count = query->pairs.count;
    query->pairs.count = 0;
    for (size_t at = 0; at < count;) {
        sw_scored best = {sw_segment_at(pairs[at].position).subject, pairs[at].length, -1};
        if (query->scoring->mode.dna_subjects)
            SW_TRY(sw_db_set_length(cursor, best.position, &best.length, err));
        for (; at < count && sw_segment_at(pairs[at].position).subject == best.position; at++)
            if (passes_evalue(query, &pairs[at], best.length)) {
                best.score = SW_MAX(best.score, pairs[at].score);
                pairs[query->pairs.count++] = pairs[at];
            }
        SW_TRY(sw_hit_list_add(query->subjects, &best, 1, err));
    }
    return SW_OK;
}

static const sw_scored *first_pair_with(const sw_query *query, uint64_t subject)
{
    const uint64_t first = sw_segment_position((sw_segment){.subject = subject});
    return query->pairs.items +
           sw_first_from(query->pairs.items, query->pairs.count, position, first);
}

bool sw_next_frame_pair(const sw_query *query, const sw_scored *candidate, sw_frame_pair *each)
{
    const sw_mode *mode = &query->scoring->mode;
    if (!sw_mode_has_dna(mode)) {
        const bool first = !each->pairs;
        *each = (sw_frame_pair){query->jobs,     {.whole = candidate->length}, 0, candidate, 1,
                                candidate->score};
        return first;
    }
    const sw_scored *end = query->pairs.items + query->pairs.count;
    const sw_scored *pair =
        each->pairs ? each->pairs + each->count : first_pair_with(query, candidate->position);
    if (pair == end || sw_segment_at(pair->position).subject != candidate->position)
        return false;
    *each = (sw_frame_pair){job_of(query, pair), subject_frame(mode, pair, candidate->length),
                            sw_segment_at(pair->position).frame, .pairs = pair};
    for (; pair < end; pair++, each->count++) {
        const sw_segment segment = sw_segment_at(pair->position);
        if (segment.subject != candidate->position || segment.frame != each->frame_index)
            break;
        each->best = SW_MAX(each->best, pair->score);
    }
    return true;
}

/* ---- The stage ---- */

sw_status sw_rank(sw_query *query, sw_db_set_cursor *cursor, sw_error *err)
{
    if (query->job_count == 0)
        return SW_OK;
    sw_hit_list *list = query->jobs->hits;
    if (sw_mode_has_dna(&query->scoring->mode)) {
        SW_TRY(collect_pairs(query, err));
        SW_TRY(list_subjects(query, cursor, err));
        list = query->subjects;
    }
    query->candidates = sw_hit_list_finish(list, &query->candidate_count);
    if (query->cutoffs->later_first && query->candidate_count > 1)
        qsort_r((void *)query->candidates, query->candidate_count, sizeof(sw_scored),
                by_subject_rank, query);
    return SW_OK;
}

typedef struct {
    sw_query *const *queries;
    const sw_db_set *databases;
    sw_db_set_cursor **cursors; /* one for each thread */
} ranking;

static sw_status rank_one(void *context, size_t index, unsigned worker, sw_error *err)
{
    const ranking *self = context;
    if (self->queries[index]->scoring->mode.dna_subjects && !self->cursors[worker])
        SW_TRY(sw_db_set_cursor_new(self->databases, &self->cursors[worker], err));
    return sw_rank(self->queries[index], self->cursors[worker], err);
}

sw_status sw_rank_all(sw_query *const *queries, size_t count, uint64_t bytes,
                      const sw_db_set *databases, sw_pool *pool, sw_error *err)
{
    const unsigned most = sw_pool_threads(pool);
    ranking self = {queries, databases, (sw_db_set_cursor **)calloc(most, sizeof(void *))};
    if (!self.cursors)
        return sw_out_of_memory(err);
    const uint64_t threads = bytes / sizeof(sw_scored) / HITS_A_THREAD;
    const sw_status status = sw_pool_for(pool, (unsigned)threads, count, rank_one, &self, err);
    for (unsigned i = 0; i < most; i++)
        sw_db_set_cursor_free(self.cursors[i]);
    free((void *)self.cursors);
    return status;
}

const sw_scored *sw_rank_export(const sw_query *query, size_t *count)
{
    const bool dna = sw_mode_has_dna(&query->scoring->mode);
    *count = dna ? query->pairs.count : query->candidate_count;
    return dna ? query->pairs.items : query->candidates;
}

sw_status sw_rank_import(sw_query *query, const sw_scored *pairs, size_t count, sw_error *err)
{
    const sw_mode *mode = &query->scoring->mode;
    if (query->job_count == 0)
        return SW_OK;
    if (!sw_mode_has_dna(mode))
        return sw_hit_list_add(query->jobs->hits, pairs, count, err);
    for (size_t i = 0; i < count; i++) {
        sw_scored hit = pairs[i];
        sw_segment segment = sw_segment_at(hit.position);
        if (segment.frame >= query->job_count * subject_frames(mode))
            return sw_fail(err, SW_EINPUT,
                           "a part has a hit in a frame that was not searched; run "
                           "the shards again");
        const sw_query_job *job = job_of(query, &hit);
        segment.frame %= subject_frames(mode);
        hit.position = mode->dna_subjects ? sw_segment_position(segment) : segment.subject;
        SW_TRY(sw_hit_list_add(job->hits, &hit, 1, err));
    }
    return SW_OK;
}
