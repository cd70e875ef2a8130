#include "search/trace_queue.h"

#include <stdlib.h>

#include "search/align/align.h"
#include "search/scan/costs.h"

enum {
    ORDER_CANDIDATES = 1 << 16,
    MOST_TRACED = 2, /* orders: one for the card, while the host uses the other */
};

struct sw_trace_order {
    sw_trace_order *next;
    sw_device *device;
    sw_prepared_batch batch;
    size_t candidates;
    uint64_t columns;
    size_t claimed, released; /* of its lists */
    bool done;
    sw_status status;
    sw_error error;
};

static sw_status run_thread(void *context, sw_error *err)
{
    (void)err;
    sw_trace_queue *self = context;
    pthread_mutex_lock(self->lock);
    while (!self->closing) {
        sw_trace_order *order = self->to_trace;
        if (!order || self->traced == MOST_TRACED) {
            pthread_cond_wait(&self->room, self->lock);
            continue;
        }
        self->to_trace = order->next;
        self->traced++;
        pthread_mutex_unlock(self->lock);
        order->status = sw_prepare(self->aligning, order->device, &order->batch, &order->error);
        pthread_mutex_lock(self->lock);
        order->done = true;
        self->traced_boxes += order->batch.traced;
        self->has_traced(self->context);
    }
    pthread_mutex_unlock(self->lock);
    return SW_OK;
}

/* ---- Making orders ---- */

/* The candidates of one result that are sure to be aligned, as many as fit an order. */
typedef struct {
    sw_prepared list;
    uint64_t columns;
    double seconds; /* that one thread would take */
} result_work;

typedef SW_ARRAY(result_work) work_list;

static result_work work_of(const sw_query *query, size_t first, size_t count)
{
    result_work work = {.list = {.query = query, .candidates = query->candidates + first}};
    const size_t most = SW_MIN(sw_sure_candidates(query, count), ORDER_CANDIDATES);
    for (; work.list.count < most && work.columns < SW_PREPARED_RESIDUES; work.list.count++) {
        const sw_scored *candidate = &work.list.candidates[work.list.count];
        work.columns += sw_candidate_columns(query, candidate);
        work.seconds += sw_candidate_seconds(query, candidate);
    }
    return work;
}

static sw_status list_work(const sw_output_rules *output, const sw_query_list *group,
                           work_list *out, sw_error *err)
{
    for (const sw_query *query = group->first; query; query = query->next)
        for (size_t first = 0, count; (count = sw_align_count(output, query, first)) > 0;
             first += count) {
            const result_work work = work_of(query, first, count);
            if (work.list.count > 0)
                SW_TRY(sw_array_push(out, err, work));
        }
    return SW_OK;
}

/* How many results at the start the host keeps. */
static size_t host_share(const work_list *work, double host_seconds, unsigned threads)
{
    if (sw_pairs_all_go_to_cards())
        return 0;
    double seconds = 0;
    size_t kept = 0;
    for (size_t i = 0; i < work->count; i++) {
        seconds += work->items[i].seconds;
        kept += seconds <= host_seconds;
    }
    return seconds < host_seconds + threads * SW_COST_GPU_TRACE_SECONDS ? work->count : kept;
}

static bool has_room(const sw_trace_order *order, const result_work *work)
{
    return order->candidates + work->list.count <= ORDER_CANDIDATES &&
           order->columns + work->columns <= SW_PREPARED_RESIDUES;
}

static void free_order(sw_trace_order *order)
{
    sw_prepared_batch_free(&order->batch);
    sw_error_clear(&order->error);
    free(order);
}

/* To the newest order, unless that is full or has gone to the card. */
static sw_status add_work(sw_trace_queue *self, sw_device *device, const result_work *work,
                          sw_error *err)
{
    const bool is_new = !self->to_trace || !has_room(self->newest, work);
    sw_trace_order *order = is_new ? calloc(1, sizeof *order) : self->newest;
    if (!order)
        return sw_out_of_memory(err);
    const sw_status status = sw_array_push(&order->batch.lists, err, work->list);
    if (status != SW_OK) {
        if (is_new)
            free_order(order);
        return status;
    }
    order->device = device;
    order->candidates += work->list.count;
    order->columns += work->columns;
    if (!is_new)
        return SW_OK;
    *(self->oldest ? &self->newest->next : &self->oldest) = order;
    self->newest = order;
    self->to_trace = self->to_trace ? self->to_trace : order;
    self->to_claim = self->to_claim ? self->to_claim : order;
    pthread_cond_signal(&self->room);
    return SW_OK;
}

sw_status sw_trace_queue_add(sw_trace_queue *queue, const sw_query_list *group, sw_device *device,
                             double host_seconds, sw_error *err)
{
    work_list work = {0};
    sw_status status = list_work(queue->aligning->output, group, &work, err);
    size_t next = host_share(&work, host_seconds, sw_pool_threads(queue->aligning->tracers->pool));
    if (status == SW_OK && next < work.count && !queue->thread.running)
        status = sw_thread_start(&queue->thread, run_thread, queue, err);
    while (status == SW_OK && next < work.count)
        status = add_work(queue, device, &work.items[next++], err);
    sw_array_free(&work);
    return status;
}

/* ---- Using them ---- */

bool sw_trace_queue_claim(sw_trace_queue *queue, const sw_query *query, size_t first,
                          sw_trace_claim *out)
{
    *out = (sw_trace_claim){0};
    sw_trace_order *order = queue->to_claim;
    const sw_prepared *list = order ? &order->batch.lists.items[order->claimed] : NULL;
    if (!list || list->query != query || list->candidates != query->candidates + first)
        return true;
    if (!order->done)
        return false;
    *out = (sw_trace_claim){order, list};
    if (++order->claimed == order->batch.lists.count)
        queue->to_claim = order->next;
    return true;
}

sw_status sw_trace_claim_status(sw_trace_claim claim, sw_error *err)
{
    if (!claim.order || claim.order->status == SW_OK)
        return SW_OK;
    return sw_fail(err, claim.order->status, "%s", sw_error_text(&claim.order->error));
}

void sw_trace_queue_release(sw_trace_queue *queue, sw_trace_claim claim)
{
    if (claim.order)
        claim.order->released++;
    for (sw_trace_order *old; (old = queue->oldest) && old->released == old->batch.lists.count;) {
        queue->oldest = old->next;
        free_order(old);
        queue->traced--;
        pthread_cond_signal(&queue->room);
    }
}

void sw_trace_queue_free(sw_trace_queue *queue)
{
    pthread_mutex_lock(queue->lock);
    queue->closing = true;
    pthread_cond_signal(&queue->room);
    pthread_mutex_unlock(queue->lock);
    sw_error err = {0};
    const sw_status status = sw_thread_join(&queue->thread, &err);
    sw_error_clear(&err);
    if (status != SW_OK)
        return; /* its thread may still use them */
    for (sw_trace_order *order; (order = queue->oldest); free_order(order))
        queue->oldest = order->next;
    pthread_cond_destroy(&queue->room);
}
