/* Keeps the known pairs by query, and scores them again where a query's profile is corrected. */
#include "search/scan/known_pairs.h"

#include "search/scan/pairs.h"

enum { PAIRS_AT_ONCE = 1 << 18, PAIRS_A_THREAD = 1 << 10, HITS_AT_ONCE = 256 };

sw_status sw_known_pairs_open(sw_known_pairs *known, uint64_t positions, sw_error *err)
{
    if (!(known->lists = calloc(positions, sizeof *known->lists)))
        return sw_out_of_memory(err);
    known->positions = positions;
    known->bytes = positions * sizeof *known->lists;
    return SW_OK;
}

sw_status sw_known_pairs_add(sw_known_pairs *known, uint64_t query, sw_scored subject,
                             sw_error *err)
{
    sw_known_list *list = &known->lists[query];
    const size_t before = list->capacity;
    SW_TRY(sw_array_push(list, err, subject));
    known->bytes += (list->capacity - before) * sizeof subject;
    return SW_OK;
}

void sw_known_pairs_drop(sw_known_pairs *known, uint64_t query)
{
    sw_known_list *list = &known->lists[query];
    if (!list->items)
        return;
    known->bytes -= list->capacity * sizeof *list->items;
    sw_array_free(list);
}

void sw_known_pairs_free(sw_known_pairs *known)
{
    for (uint64_t i = 0; i < known->positions; i++)
        sw_known_pairs_drop(known, i);
    free(known->lists);
    *known = (sw_known_pairs){0};
}

/* ---- Offering ---- */

/* One query's part in a round of scoring. */
typedef struct {
    const sw_query *query;
    sw_known_list *list;
    size_t wanted; /* the first so many of the list may be hits, and are not yet among them */
    size_t offered;
    size_t first_pair, pair_count;
} share;

typedef struct {
    share *shares;
    size_t count;
    sw_engine *engine;
    const sw_engine_options *options;
    sw_given_pairs pairs;
    double cells;
} offer;

static sw_status for_each_share(offer *self, size_t pairs, sw_loop_body body, sw_error *err)
{
    const unsigned threads = (unsigned)SW_MIN(self->options->threads, pairs / PAIRS_A_THREAD);
    return sw_pool_for(self->options->pool, threads, self->count, body, self, err);
}

static int best_first(const void *left, const void *right)
{
    const sw_scored *a = left, *b = right;
    return SW_COMPARE(b->score, a->score);
}

/* An engine may scan an unwanted subject, so `listed`, which is in order, may have it already. The
 * others stay in the list, since a query may be put back. */
static void move_wanted_to_front(share *own, const sw_scored *listed, size_t count)
{
    const sw_query *query = own->query;
    sw_scored *items = own->list->items;
    for (size_t i = 0; i < own->list->count; i++) {
        const sw_scored subject = items[i];
        if (!sw_cutoffs_pass(query->cutoffs, subject.score, query->record.length, subject.length) ||
            (count > 0 && bsearch(&subject, listed, count, sizeof subject, sw_by_position)))
            continue;
        items[i] = items[own->wanted];
        items[own->wanted++] = subject;
    }
}

/* Without the correction the scores are final, and are offered at once. */
static sw_status choose_subjects(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker;
    const offer *self = context;
    share *own = &self->shares[index];
    sw_hit_list *hits = own->query->jobs->hits;
    sw_buffer listed = {0};
    SW_TRY(sw_hit_list_copy(hits, &listed, err));
    const size_t count = listed.size / sizeof(sw_scored);
    qsort(listed.data, count, sizeof(sw_scored), sw_by_position);
    move_wanted_to_front(own, (const sw_scored *)listed.data, count);
    sw_buffer_free(&listed);
    if (own->query->scoring->corrects) {
        const uint64_t limit = sw_hit_list_rules(hits)->max_hits;
        if (limit > 0 && own->wanted > limit)
            qsort(own->list->items, own->wanted, sizeof(sw_scored), best_first);
        return SW_OK;
    }
    own->offered = own->wanted;
    SW_TRY(sw_hit_list_add(hits, own->list->items, own->wanted, err));
    return sw_engine_advance(self->options, 0, err);
}

/* A list with a limit gets only that many in a round. They raise its floor, which may then rule out
 * the others. */
static sw_status list_pairs(offer *self, share *own, sw_error *err)
{
    const sw_query_job *job = own->query->jobs;
    const uint64_t limit = sw_hit_list_rules(job->hits)->max_hits;
    const int32_t least = sw_hit_list_least(job->hits);
    const size_t most = own->offered == 0 && limit > 0 ? SW_MIN(own->wanted, limit) : own->wanted;
    own->first_pair = self->pairs.count;
    for (; own->offered < most && self->pairs.count < PAIRS_AT_ONCE; own->offered++) {
        const sw_scored subject = own->list->items[own->offered];
        if (subject.score < least)
            continue;
        SW_TRY(sw_array_push(&self->pairs, err,
                             (sw_given_pair){.profile = &job->profile,
                                             .position = subject.position,
                                             .length = subject.length,
                                             .least = least}));
        self->cells += (double)job->profile.length * subject.length;
    }
    own->pair_count = self->pairs.count - own->first_pair;
    return SW_OK;
}

static sw_status add_hits(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker;
    const offer *self = context;
    const share *own = &self->shares[index];
    sw_scored hits[HITS_AT_ONCE];
    for (size_t done = 0; done < own->pair_count;) {
        size_t count = 0;
        for (; count < HITS_AT_ONCE && done < own->pair_count; done++) {
            const sw_given_pair *pair = &self->pairs.items[own->first_pair + done];
            hits[count++] = (sw_scored){pair->position, pair->length, pair->score};
        }
        SW_TRY(sw_hit_list_add(own->query->jobs->hits, hits, count, err));
    }
    return SW_OK;
}

static sw_status score_in_rounds(offer *self, sw_error *err)
{
    for (bool more = true; more;) {
        more = false;
        self->pairs.count = 0;
        for (share *own = self->shares; own < self->shares + self->count; own++) {
            SW_TRY(list_pairs(self, own, err));
            more |= own->offered < own->wanted;
        }
        if (self->pairs.count == 0)
            continue;
        SW_TRY(self->engine->score_pairs(self->engine, self->pairs.items, self->pairs.count, err));
        SW_TRY(for_each_share(self, self->pairs.count, add_hits, err));
        SW_TRY(sw_engine_advance(self->options, 0, err));
    }
    return SW_OK;
}

sw_status sw_known_pairs_offer(sw_known_pairs *known, const sw_placed_query *queries, size_t count,
                               sw_engine *engine, const sw_engine_options *options, double *cells,
                               sw_error *err)
{
    offer self = {calloc(count + 1, sizeof(share)), .engine = engine, .options = options};
    if (!self.shares)
        return sw_out_of_memory(err);
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++) {
        sw_known_list *list = &known->lists[queries[i].position];
        if (list->count > 0)
            self.shares[self.count++] = (share){.query = queries[i].query, .list = list};
        pairs += list->count;
    }
    sw_status status = for_each_share(&self, pairs, choose_subjects, err);
    if (status == SW_OK)
        status = score_in_rounds(&self, err);
    *cells += self.cells;
    sw_array_free(&self.pairs);
    free(self.shares);
    return status;
}
