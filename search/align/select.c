/* A candidate's score is that of its best alignment, which may fail a filter that a lower one
 * passes. So alignments wait until no candidate that is left can rank above them, and are then
 * kept or dropped one by one, in the order of the whole list. */
#include "search/align/select.h"

#include <string.h>

#include "search/align/filters.h"
#include "search/rank/rank.h"

enum { LARGEST_BATCH = 1 << 12 }; /* of candidates that are aligned at once */
enum { BIN_LETTERS = 512 };       /* of the query, for culling */

/* A hit that may be chosen. It lies in its own arena. */
typedef struct {
    sw_hit *hit; /* with the alignments that have been kept so far */
    sw_arena arena;
    size_t waiting; /* of its alignments */
} pending_hit;

typedef struct {
    sw_rank_key rank;
    pending_hit *owner;
    const sw_alignment *alignment;
    size_t rival; /* its index among the rivals, once culling has seen it */
} pending_alignment;

/* What culling needs to know of an alignment. */
typedef struct {
    sw_range range; /* of the query */
    int32_t score;
    int64_t lives; /* it is culled once so many more dominate it */
} rival;

typedef SW_ARRAY(size_t) rival_list;

static const size_t CULLED = SIZE_MAX;

typedef struct {
    const sw_aligning *aligning;
    const sw_query *query;
    const sw_cutoffs *cutoffs;
    sw_hit_set *chosen;
    sw_hit_set batch;
    SW_ARRAY(pending_alignment) queue;
    size_t judged; /* how many at its front culling has seen */
    /* The alignments that were not culled at once, whether their hits were chosen or not, and for
     * each bin of the query those that touch it. */
    SW_ARRAY(rival) rivals;
    rival_list *bins;
    size_t bin_count;
    size_t chosen_waiting; /* alignments of chosen hits in the queue */
    int32_t last_score;    /* by which the last hit was chosen */
    int32_t top_floor;
    bool best_is_known;
} selector;

void sw_hit_set_free(sw_hit_set *set)
{
    for (size_t i = 0; i < set->arenas.count; i++)
        sw_arena_free(&set->arenas.items[i]);
    sw_arena_free(&set->own);
    sw_array_free(&set->arenas);
    sw_array_free(&set->hits);
}

/* BLAST's test: it covers half of the other, and three times its lead in score makes up for any lag
 * in length, both as shares of their sums. So it has more than half of the other's score. */
static bool dominates(const rival *one, const rival *other, bool wins_ties)
{
    const double overlap = (double)SW_MIN(one->range.end, other->range.end) -
                           SW_MAX(one->range.start, other->range.start);
    const double length = one->range.end - one->range.start;
    const double other_length = other->range.end - other->range.start;
    const double lead = 3 * (length + other_length) * (one->score - other->score);
    const double lag = (other_length - length) * ((double)one->score + other->score);
    return 2 * overlap >= other_length && (wins_ties ? lead >= lag : lead > lag);
}

/* Whatever covers half of a range touches its middle, so one bin holds all that can dominate it. */
static size_t middle_bin(const rival *one)
{
    return (one->range.start + (one->range.end - one->range.start) / 2) / BIN_LETTERS;
}

static sw_status cull(selector *self, pending_alignment *one, sw_error *err)
{
    rival own = {sw_query_range_of(one->alignment), one->alignment->score,
                 self->cutoffs->options->culling_limit};
    const rival_list *near = &self->bins[middle_bin(&own)];
    for (size_t i = 0; own.lives > 0 && i < near->count; i++) {
        const rival *other = &self->rivals.items[near->items[i]];
        own.lives -= other->lives > 0 && dominates(other, &own, true);
    }
    if (own.lives == 0 || own.score < self->top_floor)
        return SW_OK;
    SW_TRY(sw_array_push(&self->rivals, err, own));
    one->rival = self->rivals.count - 1;
    for (size_t bin = own.range.start / BIN_LETTERS; bin <= own.range.end / BIN_LETTERS; bin++) {
        for (size_t i = 0; i < self->bins[bin].count; i++) {
            rival *other = &self->rivals.items[self->bins[bin].items[i]];
            other->lives -= middle_bin(other) == bin && dominates(&own, other, false);
        }
        SW_TRY(sw_array_push(&self->bins[bin], err, one->rival));
    }
    return SW_OK;
}

static bool is_culled(const selector *self, const pending_alignment *one)
{
    return self->bins && (one->rival == CULLED || self->rivals.items[one->rival].lives <= 0);
}

static bool has_room_for(const selector *self, int32_t score, uint64_t limit)
{
    return limit == 0 || self->chosen->hits.count < limit ||
           (self->cutoffs->keep_ties && score == self->last_score);
}

static sw_status choose(selector *self, const pending_hit *pending, int32_t score, sw_error *err)
{
    sw_hit_set *chosen = self->chosen;
    if (chosen->within_limit == chosen->hits.count)
        chosen->within_limit += has_room_for(self, score, self->cutoffs->max_hits);
    SW_TRY(sw_array_push(&chosen->hits, err, pending->hit));
    SW_TRY(sw_array_push(&chosen->arenas, err, pending->arena));
    self->chosen_waiting += pending->waiting;
    self->last_score = score;
    return SW_OK;
}

/* One of its alignments waits no longer. A hit that has kept any belongs to the chosen ones. */
static void release(selector *self, pending_hit *owner)
{
    sw_arena arena = owner->arena;
    const bool chosen = owner->hit->alignment_count > 0;
    self->chosen_waiting -= chosen;
    if (--owner->waiting == 0 && !chosen)
        sw_arena_free(&arena);
}

static sw_status decide(selector *self, const pending_alignment *one, sw_error *err)
{
    const sw_cutoffs *cutoffs = self->cutoffs;
    sw_hit *hit = one->owner->hit;
    const int32_t score = one->alignment->score;
    const uint64_t most = (uint64_t)cutoffs->options->max_hsps;
    bool kept = score >= self->top_floor && (most == 0 || hit->alignment_count < most);
    for (size_t i = 0; kept && cutoffs->options->max_overlap > 0 && i < hit->alignment_count; i++)
        kept = !sw_filters_overlap(cutoffs->options, one->alignment, hit->alignments[i]);
    if (!kept || (hit->alignment_count == 0 && !has_room_for(self, score, cutoffs->hits_sought)))
        return SW_OK;
    if (hit->alignment_count == 0)
        SW_TRY(choose(self, one->owner, score, err));
    ((const sw_alignment **)hit->alignments)[hit->alignment_count++] = one->alignment;
    return SW_OK;
}

static int by_rank(const void *left, const void *right)
{
    return sw_compare_ranks(&((const pending_alignment *)left)->rank,
                            &((const pending_alignment *)right)->rank);
}

static int by_score_and_position(const void *left, const void *right)
{
    const pending_alignment *a = left, *b = right;
    const int order = SW_COMPARE(b->rank.score, a->rank.score);
    if (order != 0 || a->owner == b->owner)
        return by_rank(a, b);
    return SW_COMPARE(a->owner->hit->position, b->owner->hit->position);
}

/* Of equal alignments, culling keeps the first subject's, however ties rank. */
static sw_status cull_queue(selector *self, size_t count, sw_error *err)
{
    pending_alignment *queue = self->queue.items + self->judged;
    qsort(queue, count, sizeof *queue, by_score_and_position);
    for (size_t i = 0; i < count; i++)
        SW_TRY(cull(self, &queue[i], err));
    qsort(queue, count, sizeof *queue, by_rank);
    return SW_OK;
}

/* Decide on those that rank before `next`, or for NULL on all. After a failure they are only
 * released. */
static sw_status decide_before(selector *self, const sw_scored *next, sw_status status,
                               sw_error *err)
{
    pending_alignment *queue = self->queue.items;
    if (self->queue.count == 0)
        return status;
    sw_array_sort(&self->queue, by_rank);
    sw_rank_key limit = {next ? next->score : INT32_MIN, {0}};
    if (next && !(self->bins && self->cutoffs->later_first))
        limit = sw_subject_rank(self->query, next);
    size_t done = 0;
    while (done < self->queue.count && sw_compare_ranks(&queue[done].rank, &limit) < 0)
        done++;
    if (done > 0 && !self->best_is_known)
        self->top_floor = sw_top_floor(&self->cutoffs->top, queue[0].rank.score);
    self->best_is_known |= done > 0;
    if (status == SW_OK && self->bins)
        status = cull_queue(self, done - self->judged, err);
    self->judged = 0;
    for (size_t i = 0; i < done; i++) {
        const bool stands = status == SW_OK && !is_culled(self, &queue[i]);
        if (stands && self->bins && next && queue[i].rank.score / 2 < next->score) {
            queue[self->judged++] = queue[i]; /* a longer one may yet cull it */
            continue;
        }
        if (stands)
            status = decide(self, &queue[i], err);
        release(self, queue[i].owner);
    }
    memmove(queue + self->judged, queue + done, (self->queue.count - done) * sizeof *queue);
    self->queue.count -= done - self->judged;
    return status;
}

/* On success it takes over the arena. */
static sw_status enqueue(selector *self, const sw_scored *candidate, sw_hit *hit, sw_arena *arena,
                         sw_error *err)
{
    SW_TRY(sw_array_reserve(&self->queue, hit->alignment_count, err));
    pending_hit *owner = sw_arena_take(arena, sizeof *owner);
    if (!owner)
        return sw_out_of_memory(err);
    *owner = (pending_hit){hit, *arena, hit->alignment_count};
    *arena = (sw_arena){0};
    sw_rank_key rank = sw_subject_rank(self->query, candidate);
    for (size_t i = 0; i < hit->alignment_count; i++) {
        rank.score = hit->alignments[i]->score;
        rank.ties[SW_COUNT(rank.ties) - 1] = i;
        self->queue.items[self->queue.count++] =
            (pending_alignment){rank, owner, hit->alignments[i], CULLED};
    }
    hit->alignment_count = 0;
    return SW_OK;
}

static sw_status align_batch(selector *self, const sw_scored *candidates, size_t count,
                             sw_error *err)
{
    SW_TRY(sw_array_reserve(&self->batch.hits, count, err));
    SW_TRY(sw_array_reserve(&self->batch.arenas, count, err));
    sw_hit **hits = self->batch.hits.items;
    sw_arena *arenas = memset(self->batch.arenas.items, 0, count * sizeof *arenas);
    sw_status status =
        sw_make_hits(self->aligning, self->query, candidates, count, hits, arenas, count, err);
    for (size_t i = 0; i < count; i++) {
        if (status == SW_OK && hits[i])
            status = enqueue(self, &candidates[i], hits[i], &arenas[i], err);
        sw_arena_free(&arenas[i]);
    }
    return status;
}

/* How many of the candidates after the first `done` to align at once; 0 if none matters. As many as
 * are still wanted, but a share of those that have failed, so that threads have work. */
static size_t next_batch(const selector *self, const sw_scored *candidates, size_t done,
                         size_t count)
{
    const sw_search_options *options = self->cutoffs->options;
    const uint64_t most = self->cutoffs->hits_sought, chosen = self->chosen->hits.count;
    const bool top_unknown = options->top >= 0 && !self->best_is_known;
    const uint64_t wanted = top_unknown ? 1 : most == 0 ? count : most - SW_MIN(chosen, most);
    const size_t size = (size_t)SW_MIN(SW_MAX(wanted, done / 4 + 1), LARGEST_BATCH);
    /* A subject past the cut may still cull a chosen one's lower alignments. */
    const bool culls = options->culling_limit > 0 && self->chosen_waiting > 0;
    size_t end = done;
    while (end < count && end - done < size && candidates[end].score >= self->top_floor &&
           (culls || has_room_for(self, candidates[end].score, most)))
        end++;
    return end - done;
}

sw_status sw_select_hits(const sw_aligning *aligning, const sw_query *query,
                         const sw_scored *candidates, size_t count, sw_hit_set *out, sw_error *err)
{
    selector self = {aligning, query, query->cutoffs, .chosen = out};
    if (query->cutoffs->options->culling_limit > 0) {
        self.bin_count = query->record.length / BIN_LETTERS + 1;
        if (!(self.bins = calloc(self.bin_count, sizeof *self.bins)))
            return sw_out_of_memory(err);
    }
    sw_status status = SW_OK;
    for (size_t done = 0, size;
         status == SW_OK && (size = next_batch(&self, candidates, done, count)) > 0;) {
        status = align_batch(&self, candidates + done, size, err);
        done += size;
        status = decide_before(&self, done < count ? candidates + done : NULL, status, err);
    }
    status = decide_before(&self, NULL, status, err);
    sw_array_free(&self.queue);
    for (size_t i = 0; i < self.bin_count; i++)
        sw_array_free(&self.bins[i]);
    free(self.bins);
    sw_array_free(&self.rivals);
    sw_hit_set_free(&self.batch);
    return status;
}
