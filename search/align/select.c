/* A candidate's score is that of its best alignment, which may fail a filter that a lower one
 * passes. So alignments wait until no candidate that is left can rank above them, and are then
 * settled one by one, in the order of the whole list. */
#include "search/align/select.h"

#include <stdlib.h>
#include <string.h>

#include "search/align/filters.h"
#include "search/align/hits.h"

enum { LARGEST_WAVE = 1 << 12 };

/* Of subjects with one score, the one with the lower place ranks first. */
typedef struct {
    uint64_t major, minor;
} place;

/* A hit that may be chosen. It lies in its own arena. */
typedef struct {
    sw_hit *hit; /* with the alignments that have been kept so far */
    sw_arena arena;
    place place;
    size_t waiting; /* of its alignments */
} draft;

typedef struct {
    draft *owner;
    const sw_alignment *alignment;
    size_t index; /* among its owner's */
} waiting;

typedef struct {
    sw_query_range range;
    int32_t score;
} survivor;

typedef struct {
    const sw_aligning *aligning;
    const sw_query *query;
    const sw_search_options *options;
    sw_answer *answer;
    sw_buffer queue;        /* of waiting */
    sw_buffer survivors;    /* of culling, whether their hits were chosen or not */
    sw_buffer hits, arenas; /* of the wave in hand */
    size_t chosen, chosen_waiting;
    int32_t last_score; /* by which the last hit was chosen */
    int32_t top_floor;
} sifter;

/* BLAST ranks by E-value, which grows with the length of a protein. */
static place place_of(const sw_settings *settings, const sw_scored *subject)
{
    return settings->later_first
               ? (place){settings->mode.dna_subjects ? 0 : subject->length, ~subject->position}
               : (place){0, subject->position};
}

static int compare_ranks(int32_t a_score, place a, int32_t b_score, place b)
{
    if (a_score != b_score)
        return a_score > b_score ? -1 : 1;
    if (a.major != b.major)
        return a.major < b.major ? -1 : 1;
    return (a.minor > b.minor) - (a.minor < b.minor);
}

static int compare_candidates(const void *left, const void *right, void *settings)
{
    const sw_scored *a = left, *b = right;
    return compare_ranks(a->score, place_of(settings, a), b->score, place_of(settings, b));
}

void sw_select_arrange(const sw_settings *settings, sw_scored *candidates, size_t count)
{
    if (settings->later_first)
        qsort_r(candidates, count, sizeof *candidates, compare_candidates, (void *)settings);
}

static int by_rank(const void *left, const void *right)
{
    const waiting *a = left, *b = right;
    const int order =
        compare_ranks(a->alignment->score, a->owner->place, b->alignment->score, b->owner->place);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static bool ranks_before(const sifter *self, const waiting *one, const sw_scored *candidate)
{
    return compare_ranks(one->alignment->score, one->owner->place, candidate->score,
                         place_of(self->aligning->settings, candidate)) < 0;
}

/* BLAST's test: it covers half of the other, and three times its lead in score makes up for any lag
 * in length, both as shares of their sums. */
static bool dominates(survivor better, survivor other)
{
    const double overlap = 1.0 + SW_MIN(better.range.last, other.range.last) -
                           SW_MAX(better.range.first, other.range.first);
    const double length = 1.0 + better.range.last - better.range.first;
    const double other_length = 1.0 + other.range.last - other.range.first;
    return 2 * overlap >= other_length &&
           3 * (length + other_length) * (better.score - other.score) >=
               (other_length - length) * ((double)better.score + other.score);
}

static sw_status cull(sifter *self, const sw_alignment *alignment, bool *kept, sw_error *err)
{
    const survivor *others = (const survivor *)self->survivors.data;
    const survivor own = {sw_query_range_of(alignment), alignment->score};
    int64_t lives = self->options->culling_limit;
    for (size_t i = 0; lives > 0 && i < self->survivors.size / sizeof own; i++)
        lives -= dominates(others[i], own);
    *kept = lives > 0;
    return *kept ? sw_buffer_append(&self->survivors, &own, sizeof own, err) : SW_OK;
}

static bool has_room_for(const sifter *self, int32_t score)
{
    const uint64_t most = self->aligning->settings->hits_sought;
    return most == 0 || self->chosen < most ||
           (self->options->keep_ties && score == self->last_score);
}

static sw_status choose(sifter *self, const draft *chosen, int32_t score, sw_error *err)
{
    sw_answer *answer = self->answer;
    SW_TRY(sw_buffer_append(&answer->hits, &chosen->hit, sizeof(sw_hit *), err));
    SW_TRY(sw_buffer_append(&answer->arenas, &chosen->arena, sizeof chosen->arena, err));
    if (self->chosen++ == 0)
        self->top_floor = sw_top_floor(&self->aligning->settings->top, score);
    self->chosen_waiting += chosen->waiting;
    self->last_score = score;
    return SW_OK;
}

/* One of its alignments waits no longer. A hit that has kept any belongs to the answer. */
static void release(sifter *self, draft *owner)
{
    sw_arena arena = owner->arena;
    const bool chosen = owner->hit->alignment_count > 0;
    self->chosen_waiting -= chosen;
    if (--owner->waiting == 0 && !chosen)
        sw_arena_free(&arena);
}

static sw_status settle(sifter *self, const waiting *one, sw_error *err)
{
    sw_hit *hit = one->owner->hit;
    const int32_t score = one->alignment->score;
    const uint64_t most = (uint64_t)self->options->max_hsps;
    bool kept = score >= self->top_floor && (most == 0 || hit->alignment_count < most);
    for (size_t i = 0; kept && self->options->max_overlap > 0 && i < hit->alignment_count; i++)
        kept = !sw_filters_overlap(self->options, one->alignment, hit->alignments[i]);
    if (kept && self->options->culling_limit > 0)
        SW_TRY(cull(self, one->alignment, &kept, err));
    if (!kept || (hit->alignment_count == 0 && !has_room_for(self, score)))
        return SW_OK;
    if (hit->alignment_count == 0)
        SW_TRY(choose(self, one->owner, score, err));
    ((const sw_alignment **)hit->alignments)[hit->alignment_count++] = one->alignment;
    return SW_OK;
}

/* Settle those that rank before `next`, or for NULL all. After a failure they are only let go. */
static sw_status settle_before(sifter *self, const sw_scored *next, sw_status status, sw_error *err)
{
    waiting *queue = (waiting *)self->queue.data;
    const size_t count = self->queue.size / sizeof *queue;
    if (count == 0)
        return status;
    qsort(queue, count, sizeof *queue, by_rank);
    size_t done = 0;
    for (; done < count && (!next || ranks_before(self, &queue[done], next)); done++) {
        if (status == SW_OK)
            status = settle(self, &queue[done], err);
        release(self, queue[done].owner);
    }
    self->queue.size -= done * sizeof *queue;
    memmove(queue, queue + done, self->queue.size);
    return status;
}

/* On success it takes over the arena. */
static sw_status enqueue(sifter *self, const sw_scored *candidate, sw_hit *hit, sw_arena *arena,
                         sw_error *err)
{
    SW_TRY(sw_buffer_reserve(&self->queue, hit->alignment_count * sizeof(waiting), err));
    draft *owner = sw_arena_take(arena, sizeof *owner);
    if (!owner)
        return sw_out_of_memory(err);
    *owner =
        (draft){hit, *arena, place_of(self->aligning->settings, candidate), hit->alignment_count};
    *arena = (sw_arena){0};
    waiting *end = (waiting *)(self->queue.data + self->queue.size);
    for (size_t i = 0; i < hit->alignment_count; i++)
        end[i] = (waiting){owner, hit->alignments[i], i};
    self->queue.size += hit->alignment_count * sizeof *end;
    hit->alignment_count = 0;
    return SW_OK;
}

static sw_status align_wave(sifter *self, const sw_scored *candidates, size_t count, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(&self->hits, count * sizeof(sw_hit *), err));
    SW_TRY(sw_buffer_reserve(&self->arenas, count * sizeof(sw_arena), err));
    sw_hit **hits = (sw_hit **)self->hits.data;
    sw_arena *arenas = memset(self->arenas.data, 0, count * sizeof *arenas);
    sw_status status = sw_assemble(
        &(sw_assembly){self->aligning, self->query, candidates, count, hits, arenas, count}, err);
    for (size_t i = 0; i < count; i++) {
        if (status == SW_OK && hits[i])
            status = enqueue(self, &candidates[i], hits[i], &arenas[i], err);
        sw_arena_free(&arenas[i]);
    }
    return status;
}

/* How many of the candidates after the first `done` to align at once; 0 if none matters. As many as
 * are still wanted, but a share of those that have failed, so that threads have work. */
static size_t next_wave(const sifter *self, const sw_scored *candidates, size_t done, size_t count)
{
    const uint64_t most = self->aligning->settings->hits_sought;
    const bool top_unknown = self->options->top >= 0 && self->chosen == 0;
    const uint64_t wanted = top_unknown ? 1 : most == 0 ? count : most - SW_MIN(self->chosen, most);
    const size_t size = (size_t)SW_MIN(SW_MAX(wanted, done / 4 + 1), LARGEST_WAVE);
    /* A subject past the cut may still cull a chosen one's lower alignments. */
    const bool culls = self->options->culling_limit > 0 && self->chosen_waiting > 0;
    size_t end = done;
    while (end < count && end - done < size && candidates[end].score >= self->top_floor &&
           (culls || has_room_for(self, candidates[end].score)))
        end++;
    return end - done;
}

sw_status sw_select_hits(const sw_aligning *aligning, const sw_query *query,
                         const sw_scored *candidates, size_t count, sw_answer *out, sw_error *err)
{
    sifter self = {aligning, query, &aligning->settings->options, .answer = out};
    sw_status status = SW_OK;
    for (size_t done = 0, wave;
         status == SW_OK && (wave = next_wave(&self, candidates, done, count)) > 0;) {
        status = align_wave(&self, candidates + done, wave, err);
        done += wave;
        status = settle_before(&self, done < count ? candidates + done : NULL, status, err);
    }
    status = settle_before(&self, NULL, status, err);
    sw_buffer_free(&self.queue);
    sw_buffer_free(&self.survivors);
    sw_buffer_free(&self.hits);
    sw_buffer_free(&self.arenas);
    return status;
}
