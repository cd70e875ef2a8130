/* A candidate's score is that of its best alignment, which may fail a filter that a lower one
 * passes. So alignments wait until no candidate that is left can rank above them, and are then
 * kept or dropped one by one, in the order of the whole list. */
#include "search/align/select.h"

#include <string.h>

#include "search/align/filters.h"
#include "search/rank/rank.h"

enum { LARGEST_BATCH = 1 << 12 }; /* of candidates that are aligned at once */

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

typedef struct {
    const sw_aligning *aligning;
    const sw_query *query;
    const sw_cutoffs *cutoffs;
    sw_hit_set *chosen;
    sw_hit_set batch;
    SW_ARRAY(pending_alignment) queue;
    size_t judged;         /* how many at its front culling has seen */
    sw_culler *culler;     /* NULL without a culling limit */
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

/* On success it takes over the arena, unless no alignment comes after `last`, which may be NULL. */
static sw_status enqueue(selector *self, const sw_scored *candidate, sw_hit *hit, sw_arena *arena,
                         const pending_alignment *last, sw_error *err)
{
    SW_TRY(sw_array_reserve(&self->queue, hit->alignment_count, err));
    pending_hit *owner = sw_arena_take(arena, sizeof *owner);
    if (!owner)
        return sw_out_of_memory(err);
    *owner = (pending_hit){hit, .arena = *arena};
    pending_alignment one = {sw_subject_rank(self->query, candidate), owner, .rival = SW_CULLED};
    for (size_t i = 0; i < hit->alignment_count; i++) {
        one.alignment = hit->alignments[i];
        one.rank.score = one.alignment->score;
        one.rank.ties[SW_COUNT(one.rank.ties) - 1] = i;
        if (!last || by_score_and_position(last, &one) < 0) {
            self->queue.items[self->queue.count++] = one;
            owner->waiting++;
        }
    }
    hit->alignment_count = 0;
    if (owner->waiting > 0)
        *arena = (sw_arena){0};
    return SW_OK;
}

static sw_status align_batch(selector *self, const sw_scored *candidates, size_t count,
                             const pending_alignment *last, sw_error *err)
{
    SW_TRY(sw_array_reserve(&self->batch.hits, count, err));
    SW_TRY(sw_array_reserve(&self->batch.arenas, count, err));
    sw_hit **hits = self->batch.hits.items;
    sw_arena *arenas = memset(self->batch.arenas.items, 0, count * sizeof *arenas);
    sw_status status = sw_make_hits(self->aligning, self->query, candidates, count, self->culler,
                                    hits, arenas, count, err);
    for (size_t i = 0; i < count; i++) {
        if (status == SW_OK && hits[i])
            status = enqueue(self, &candidates[i], hits[i], &arenas[i], last, err);
        sw_arena_free(&arenas[i]);
    }
    return status;
}

static bool ranks_before(const selector *self, size_t index, const sw_rank_key *limit)
{
    return index < self->queue.count && sw_compare_ranks(&self->queue.items[index].rank, limit) < 0;
}

/* Of equal alignments, culling keeps the first subject's, however ties rank. */
static void sort_unjudged(selector *self)
{
    qsort(self->queue.items + self->judged, self->queue.count - self->judged,
          sizeof *self->queue.items, by_score_and_position);
}

static sw_status cull_before(selector *self, const sw_rank_key *limit, sw_error *err)
{
    sw_scored_list *revived = &self->culler->revived;
    sort_unjudged(self);
    while (ranks_before(self, self->judged, limit)) {
        pending_alignment *one = &self->queue.items[self->judged++];
        if (one->rank.score >= self->top_floor)
            SW_TRY(sw_cull(self->culler, one->alignment, &one->rival, err));
        if (revived->count == 0)
            continue;
        const pending_alignment last = *one; /* the queue may move */
        SW_TRY(align_batch(self, revived->items, revived->count, &last, err));
        revived->count = 0;
        sort_unjudged(self);
    }
    sw_array_sort(&self->queue, by_rank);
    return SW_OK;
}

/* Decide on those that rank before `next`, or for NULL on all. After a failure they are only
 * released. */
static sw_status decide_before(selector *self, const sw_scored *next, sw_status status,
                               sw_error *err)
{
    if (self->queue.count == 0)
        return status;
    sw_array_sort(&self->queue, by_rank);
    sw_rank_key limit = {next ? next->score : INT32_MIN, {0}};
    if (next && !(self->culler && self->cutoffs->later_first))
        limit = sw_subject_rank(self->query, next);
    if (!self->best_is_known && ranks_before(self, 0, &limit)) {
        self->top_floor = sw_top_floor(&self->cutoffs->top, self->queue.items->rank.score);
        self->best_is_known = true;
    }
    if (status == SW_OK && self->culler)
        status = cull_before(self, &limit, err);
    pending_alignment *queue = self->queue.items;
    size_t done = 0;
    for (self->judged = 0; ranks_before(self, done, &limit); done++) {
        const pending_alignment one = queue[done];
        const bool stands =
            status == SW_OK && (!self->culler || sw_rival_stands(self->culler, one.rival));
        if (stands && self->culler && next && one.rank.score / 2 < next->score) {
            queue[self->judged++] = one; /* a longer one may yet cull it */
            continue;
        }
        if (stands)
            status = decide(self, &one, err);
        release(self, one.owner);
    }
    memmove(queue + self->judged, queue + done, (self->queue.count - done) * sizeof *queue);
    self->queue.count -= done - self->judged;
    return status;
}

/* How many of the candidates after the first `done` to align at once; 0 if none matters. As many as
 * are still wanted, but a share of those that have failed, so that threads have work. With
 * culling, each batch may spare the next its tracing. */
static size_t next_batch(const selector *self, const sw_scored *candidates, size_t done,
                         size_t count)
{
    const sw_search_options *options = self->cutoffs->options;
    const uint64_t most = self->cutoffs->hits_sought, chosen = self->chosen->hits.count;
    const bool top_unknown = options->top >= 0 && !self->best_is_known;
    const uint64_t wanted = top_unknown || self->culler ? 1
                            : most == 0                 ? count
                                                        : most - SW_MIN(chosen, most);
    const size_t size = (size_t)SW_MIN(SW_MAX(wanted, done / 4 + 1), LARGEST_BATCH);
    /* A subject past the cut may still cull a chosen one's lower alignments. */
    const bool culls = self->culler && self->chosen_waiting > 0;
    size_t end = done;
    while (end < count && end - done < size && candidates[end].score >= self->top_floor &&
           (culls || has_room_for(self, candidates[end].score, most)))
        end++;
    return end - done;
}

sw_status sw_select_hits(const sw_aligning *aligning, const sw_query *query,
                         const sw_scored *candidates, size_t count, sw_hit_set *out, sw_error *err)
{
    sw_culler culler = {.query = query};
    selector self = {aligning, query, query->cutoffs, out,
                     .culler = query->cutoffs->options->culling_limit > 0 ? &culler : NULL};
    sw_status status = SW_OK;
    for (size_t done = 0, size;
         status == SW_OK && (size = next_batch(&self, candidates, done, count)) > 0;) {
        status = align_batch(&self, candidates + done, size, NULL, err);
        done += size;
        status = decide_before(&self, done < count ? candidates + done : NULL, status, err);
    }
    status = decide_before(&self, NULL, status, err);
    sw_array_free(&self.queue);
    sw_culler_free(&culler);
    sw_hit_set_free(&self.batch);
    return status;
}
