#include "search/query/hit_list.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "kernels/profile.h"

/* How many offers are checked for one taking of the lock. */
enum { OFFERS_A_LOCK = 256 };

/* Covers rounding in the E-value bound many times over. */
static const double ROUNDING_MARGIN = 1 + 1e-6;

struct sw_hit_list {
    sw_hit_rules rules;
    uint32_t query_length;
    _Atomic int32_t least;      /* the lowest score still wanted, E-values aside */
    _Atomic int32_t last_floor; /* where the next search for a floor starts */
    _Atomic size_t bytes;       /* of `kept` and `originals` */
    int32_t excess;
    pthread_mutex_t lock;
    /* Once the limit is reached, the first `max_hits` form a heap with the worst on top. Any after
     * those tie with it. */
    sw_buffer kept;
    sw_buffer originals;
};

sw_status sw_hit_list_new(const sw_hit_rules *rules, uint32_t query_length, sw_hit_list **out,
                          sw_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return sw_out_of_memory(err);
    **out = (sw_hit_list){
        .rules = *rules,
        .query_length = query_length,
        .least = rules->min_score,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    return SW_OK;
}

void sw_hit_list_free(sw_hit_list *hits)
{
    if (!hits)
        return;
    pthread_mutex_destroy(&hits->lock);
    sw_buffer_free(&hits->kept);
    sw_buffer_free(&hits->originals);
    free(hits);
}

static int32_t lowest_passing(sw_hit_list *hits, int32_t least, uint32_t shortest, uint32_t longest)
{
    /* Neighbouring batches have nearly the same floor. */
    const int32_t last = atomic_load_explicit(&hits->last_floor, memory_order_relaxed);
    const int32_t floor = sw_lowest_passing_score(
        hits->rules.statistics, (sw_score_bracket){least - 1, SW_MAX_SCORE, last},
        hits->query_length, shortest, longest, hits->rules.max_evalue * ROUNDING_MARGIN);
    if (floor != last)
        atomic_store_explicit(&hits->last_floor, floor, memory_order_relaxed);
    return floor;
}

static int32_t own_floor(sw_hit_list *hits, uint32_t shortest, uint32_t longest)
{
    const int32_t least = atomic_load_explicit(&hits->least, memory_order_relaxed);
    if (!hits->rules.statistics || least >= SW_MAX_SCORE)
        return least;
    sw_known_floors *known = hits->rules.known;
    if (!known || (hits->query_length | shortest | longest) > UINT16_MAX)
        return lowest_passing(hits, least, shortest, longest);
    /* An entry is the three lengths, and below them the floor. */
    const uint64_t key =
        (uint64_t)hits->query_length << 48 | (uint64_t)shortest << 32 | longest << 16;
    _Atomic uint64_t *slot = &known->entries[(key >> 16) * UINT64_C(0x9E3779B97F4A7C15) /
                                             (UINT64_MAX / SW_COUNT(known->entries) + 1)];
    const uint64_t found = atomic_load_explicit(slot, memory_order_relaxed) ^ key;
    if (found <= UINT16_MAX)
        return SW_MAX((int32_t)found, least);
    const int32_t floor = lowest_passing(hits, 0, shortest, longest);
    if (floor <= UINT16_MAX)
        atomic_store_explicit(slot, key | (uint64_t)floor, memory_order_relaxed);
    return SW_MAX(floor, least);
}

int32_t sw_hit_list_floor(sw_hit_list *hits, uint32_t shortest, uint32_t longest)
{
    const int32_t floor = own_floor(hits, shortest, longest);
    return floor > SW_MAX_SCORE ? floor : SW_MAX(floor - hits->excess, 0);
}

int sw_by_position(const void *left, const void *right)
{
    const sw_scored *a = left, *b = right;
    return SW_COMPARE(a->position, b->position);
}

static int by_rank(const void *left, const void *right)
{
    const sw_scored *a = left, *b = right;
    return a->score != b->score ? SW_COMPARE(b->score, a->score) : sw_by_position(a, b);
}

static void sink(sw_scored *heap, size_t size, size_t at)
{
    const sw_scored sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < size; at = child) {
        if (child + 1 < size && by_rank(&heap[child + 1], &heap[child]) > 0)
            child++;
        if (by_rank(&heap[child], &sinking) <= 0)
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

/* Take one hit that has passed the cut-offs. There is room for it. */
static void keep(sw_hit_list *hits, sw_scored hit)
{
    sw_scored *heap = (sw_scored *)hits->kept.data;
    size_t count = hits->kept.size / sizeof hit;
    const uint64_t limit = hits->rules.max_hits;
    if (limit == 0 || count < limit) {
        heap[count++] = hit;
        if (count == limit)
            for (size_t at = count / 2; at-- > 0;)
                sink(heap, count, at);
    } else {
        if (by_rank(&hit, &heap[0]) < 0) {
            const sw_scored worst = heap[0];
            heap[0] = hit;
            sink(heap, limit, 0);
            hit = worst;
            if (worst.score != heap[0].score)
                count = limit;
        }
        if (hits->rules.keep_ties && hit.score == heap[0].score)
            heap[count++] = hit;
    }
    hits->kept.size = count * sizeof hit;
}

/* Raise the floor to what the best of `passed` sets, and drop the hits below it. */
static void follow_top(sw_hit_list *hits, const sw_scored *passed, size_t count)
{
    const int32_t before = atomic_load(&hits->least);
    int32_t least = before;
    for (size_t i = 0; i < count; i++)
        least = SW_MAX(least, sw_top_floor(&hits->rules.top, passed[i].score));
    atomic_store(&hits->least, least);
    sw_scored *kept = (sw_scored *)hits->kept.data;
    const size_t end = hits->kept.size / sizeof *kept;
    size_t left = least > before ? 0 : end - count;
    for (size_t i = left; i < end; i++)
        if (kept[i].score >= least)
            kept[left++] = kept[i];
    hits->kept.size = left * sizeof *kept;
}

static void count_bytes(sw_hit_list *hits)
{
    atomic_store_explicit(&hits->bytes, hits->kept.capacity + hits->originals.capacity,
                          memory_order_relaxed);
}

static sw_status keep_all(sw_hit_list *hits, const sw_scored *passed, size_t count, sw_error *err)
{
    pthread_mutex_lock(&hits->lock);
    if (atomic_load(&hits->least) > SW_MAX_SCORE) /* given up since these passed */
        count = 0;
    const sw_status status = sw_buffer_reserve(&hits->kept, count * sizeof *passed, err);
    count_bytes(hits);
    for (size_t i = 0; status == SW_OK && i < count; i++)
        keep(hits, passed[i]);
    if (status == SW_OK && hits->rules.top.share > 0)
        follow_top(hits, passed, count);
    if (hits->rules.max_hits > 0 && hits->kept.size / sizeof *passed >= hits->rules.max_hits)
        atomic_store_explicit(&hits->least, ((const sw_scored *)hits->kept.data)->score,
                              memory_order_relaxed);
    pthread_mutex_unlock(&hits->lock);
    return status;
}

static bool passes_cutoffs(sw_hit_list *hits, const sw_scored *hit)
{
    const sw_hit_rules *rules = &hits->rules;
    return hit->score >= atomic_load_explicit(&hits->least, memory_order_relaxed) &&
           (!rules->statistics ||
            sw_evalue_passes(rules->statistics, hit->score, hits->query_length, hit->length,
                             rules->max_evalue));
}

static sw_status note_original(sw_hit_list *hits, sw_scored original, sw_error *err)
{
    sw_scored best_copy = original;
    best_copy.score =
        SW_MIN(original.score + sw_margin_of(original.position) + hits->excess, SW_MAX_SCORE);
    if (!passes_cutoffs(hits, &best_copy))
        return SW_OK;
    pthread_mutex_lock(&hits->lock);
    const sw_status status = sw_buffer_append(&hits->originals, &original, sizeof original, err);
    count_bytes(hits);
    pthread_mutex_unlock(&hits->lock);
    return status;
}

sw_status sw_hit_list_add(sw_hit_list *hits, const sw_scored *offered, size_t count, sw_error *err)
{
    sw_scored passed[OFFERS_A_LOCK];
    size_t waiting = 0;
    for (size_t i = 0; i < count; i++) {
        sw_scored hit = offered[i];
        if (sw_margin_of(hit.position) > 0)
            SW_TRY(note_original(hits, hit, err));
        hit.position = sw_without_margin(hit.position);
        if (passes_cutoffs(hits, &hit))
            passed[waiting++] = hit;
        if (waiting == OFFERS_A_LOCK || (waiting > 0 && i + 1 == count)) {
            SW_TRY(keep_all(hits, passed, waiting, err));
            waiting = 0;
        }
    }
    return SW_OK;
}

void sw_hit_list_set_excess(sw_hit_list *hits, int32_t excess)
{
    hits->excess = excess;
}

int32_t sw_hit_list_excess(const sw_hit_list *hits)
{
    return hits->excess;
}

void sw_hit_list_take_originals(sw_hit_list *hits, sw_buffer *out)
{
    sw_buffer_free(out);
    pthread_mutex_lock(&hits->lock);
    *out = hits->originals;
    hits->originals = (sw_buffer){0};
    count_bytes(hits);
    pthread_mutex_unlock(&hits->lock);
}

size_t sw_hit_list_bytes(const sw_hit_list *hits)
{
    return atomic_load_explicit(&hits->bytes, memory_order_relaxed);
}

void sw_hit_list_give_up(sw_hit_list *hits)
{
    pthread_mutex_lock(&hits->lock);
    atomic_store(&hits->least, SW_MAX_SCORE + 1);
    atomic_store(&hits->bytes, 0);
    sw_buffer_free(&hits->kept);
    sw_buffer_free(&hits->originals);
    pthread_mutex_unlock(&hits->lock);
}

const sw_scored *sw_hit_list_finish(sw_hit_list *hits, size_t *count)
{
    *count = hits->kept.size / sizeof(sw_scored);
    if (*count > 1)
        qsort(hits->kept.data, *count, sizeof(sw_scored),
              hits->rules.input_order ? sw_by_position : by_rank);
    return (const sw_scored *)hits->kept.data;
}

sw_status sw_hit_list_copy(sw_hit_list *hits, sw_buffer *out, sw_error *err)
{
    out->size = 0;
    pthread_mutex_lock(&hits->lock);
    const sw_status status = sw_buffer_append(out, hits->kept.data, hits->kept.size, err);
    pthread_mutex_unlock(&hits->lock);
    return status;
}

void sw_hit_list_take(sw_hit_list *hits, sw_buffer *out)
{
    pthread_mutex_lock(&hits->lock);
    sw_buffer_free(out ? out : &hits->kept);
    if (out)
        *out = hits->kept;
    hits->kept = (sw_buffer){0};
    atomic_store(&hits->bytes, 0);
    pthread_mutex_unlock(&hits->lock);
}

const sw_hit_rules *sw_hit_list_rules(const sw_hit_list *hits)
{
    return &hits->rules;
}

int32_t sw_hit_list_least(const sw_hit_list *hits)
{
    return atomic_load(&hits->least);
}

void sw_hit_list_raise(sw_hit_list *hits, int32_t least)
{
    pthread_mutex_lock(&hits->lock);
    atomic_store(&hits->least, SW_MAX(least, sw_hit_list_least(hits)));
    pthread_mutex_unlock(&hits->lock);
}

sw_status sw_hit_list_new_like(const sw_hit_list *hits, sw_hit_list **out, sw_error *err)
{
    return sw_hit_list_new(&hits->rules, hits->query_length, out, err);
}

bool sw_hit_list_alike(const sw_hit_list *left, const sw_hit_list *right)
{
    const sw_hit_rules *a = &left->rules, *b = &right->rules;
    return left->query_length == right->query_length &&
           sw_hit_list_least(left) == sw_hit_list_least(right) && a->statistics == b->statistics &&
           a->max_evalue == b->max_evalue && a->max_hits == b->max_hits &&
           a->keep_ties == b->keep_ties && a->top.share == b->top.share &&
           a->top.offset == b->top.offset;
}
