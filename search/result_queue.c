#include "search/result_queue.h"

#include <stdlib.h>

#include "format/base/clock.h"

/* Enough for the other threads to run well ahead of one that is held up by a long alignment. */
enum { BYTES_A_THREAD = 2 << 20, MOST_BYTES = 32 << 20 };

/* A card goes on scanning while so few bytes of queries and candidates wait, in however many
 * groups. */
enum { FEW_WAITING_BYTES = 32 << 20 };

static sw_result_task *next_to_take(const sw_result_queue *self)
{
    return self->oldest_taken ? self->oldest->next : self->oldest;
}

static void make_result(sw_pool_task *on_pool)
{
    sw_result_task *task = (sw_result_task *)on_pool;
    sw_result_queue *self = task->queue;
    sw_aligning aligning = *self->aligning;
    aligning.prepared = task->claim.prepared;
    task->status = sw_trace_claim_status(task->claim, &task->error);
    if (task->status == SW_OK)
        task->status = sw_align(&aligning, task->query, task->first, task->count, &task->result,
                                &task->memory, &task->error);
    pthread_mutex_lock(&self->lock);
    sw_trace_queue_release(&self->traces, task->claim);
    task->done = true;
    if (--self->unfinished == 0)
        self->busy_seconds += sw_seconds() - self->busy_since;
    if (task == next_to_take(self))
        pthread_cond_signal(&self->ready);
    if (!self->next_query && self->unfinished < sw_pool_threads(self->aligning->tracers->pool))
        pthread_cond_broadcast(&self->room);
    pthread_mutex_unlock(&self->lock);
}

/* The functions down to sw_result_queue_init() are called with the lock held. */

static sw_status send_next(sw_result_queue *self, sw_trace_claim claim, sw_error *err)
{
    const sw_query *query = self->next_query;
    const sw_output_rules *output = self->aligning->output;
    const size_t first = self->next_candidate;
    const size_t count = self->aligns ? sw_align_count(output, query, first) : 0;
    sw_result_task *task = malloc(sizeof *task);
    if (!task)
        return sw_out_of_memory(err);
    *task = (sw_result_task){.on_pool.run = make_result,
                             .queue = self,
                             .query = query,
                             .first = first,
                             .count = count,
                             .claim = claim,
                             .bytes = sw_align_bytes(output, query, first, count),
                             .ends_query = !self->aligns || first + count == sw_align_total(query)};
    const sw_status status = sw_pool_send(self->aligning->tracers->pool, &task->on_pool, err);
    if (status != SW_OK) {
        free(task);
        return status;
    }
    *(self->oldest ? &self->newest->next : &self->oldest) = task;
    self->newest = task;
    self->bytes += task->bytes;
    if (self->unfinished++ == 0)
        self->busy_since = sw_seconds();
    self->next_query = task->ends_query ? query->next : query;
    self->next_candidate = task->ends_query ? 0 : first + count;
    return SW_OK;
}

static void end_with(sw_result_queue *self, sw_status status, sw_error *err)
{
    if (self->status == SW_OK && status != SW_OK) {
        self->status = status;
        sw_error_move(&self->error, err);
    }
    self->ended = true;
    pthread_cond_broadcast(&self->ready);
    pthread_cond_broadcast(&self->room);
}

static void send_what_fits(sw_result_queue *self)
{
    const uint64_t threads = sw_pool_threads(self->aligning->tracers->pool);
    while (self->next_query &&
           (self->bytes < SW_MIN(threads * BYTES_A_THREAD, MOST_BYTES) || !next_to_take(self))) {
        sw_trace_claim claim;
        if (!sw_trace_queue_claim(&self->traces, self->next_query, self->next_candidate, &claim))
            return;
        sw_error err = {0};
        const sw_status status = send_next(self, claim, &err);
        if (status != SW_OK) {
            self->next_query = NULL;
            end_with(self, status, &err);
            sw_error_clear(&err);
        }
    }
}

static void free_task(sw_result_task *task)
{
    if (!task)
        return;
    sw_hit_set_free(&task->memory);
    sw_error_clear(&task->error);
    free(task);
}

static bool takes_a_group(const sw_result_queue *self)
{
    const uint64_t bytes = self->queries.footprint + self->candidates * sizeof(sw_scored);
    return self->queries.count <= self->last_group_size ||
           (self->follows_card && bytes <= FEW_WAITING_BYTES);
}

/* Lets go of the lock meanwhile. */
static void retire_oldest(sw_result_queue *self)
{
    sw_result_task *old = self->oldest;
    self->oldest = old->next;
    self->oldest_taken = false;
    self->bytes -= old->bytes;
    sw_query *query = old->ends_query ? sw_query_list_pop(&self->queries) : NULL;
    self->candidates -= query ? query->candidate_count : 0;
    if (query && takes_a_group(self))
        pthread_cond_broadcast(&self->room);
    send_what_fits(self);
    pthread_mutex_unlock(&self->lock);
    free_task(old);
    sw_query_free(query);
    pthread_mutex_lock(&self->lock);
}

static bool is_ready(const sw_result_queue *self)
{
    const sw_result_task *next = next_to_take(self);
    return self->stopped || (next ? next->done : self->ended && !self->next_query);
}

static void resume_sending(void *queue)
{
    send_what_fits(queue);
}

void sw_result_queue_init(sw_result_queue *queue, const sw_aligning *aligning, bool aligns)
{
    *queue = (sw_result_queue){aligning,
                               aligns,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .ready = PTHREAD_COND_INITIALIZER,
                               .room = PTHREAD_COND_INITIALIZER,
                               .traces = {aligning, &queue->lock, resume_sending, queue,
                                          .room = PTHREAD_COND_INITIALIZER}};
}

sw_status sw_result_queue_add(sw_result_queue *queue, sw_query_list *group, sw_device *tracer,
                              double host_seconds, sw_error *err)
{
    pthread_mutex_lock(&queue->lock);
    queue->follows_card = tracer != NULL;
    while (!takes_a_group(queue) && !queue->ended)
        pthread_cond_wait(&queue->room, &queue->lock);
    sw_status status = queue->ended ? sw_stopped(err) : SW_OK;
    if (status == SW_OK) {
        if (tracer && queue->aligns && queue->aligning->output->with_alignments)
            status = sw_trace_queue_add(&queue->traces, group, tracer, host_seconds, err);
        if (!queue->next_query)
            queue->next_query = group->first;
        queue->last_group_size = group->count;
        for (const sw_query *query = group->first; query; query = query->next)
            queue->candidates += query->candidate_count;
        sw_query_list_move(&queue->queries, group);
        send_what_fits(queue);
    }
    pthread_mutex_unlock(&queue->lock);
    return status;
}

void sw_result_queue_catch_up(sw_result_queue *queue, size_t unfinished)
{
    pthread_mutex_lock(&queue->lock);
    while ((queue->next_query || queue->unfinished > unfinished) && !queue->ended)
        pthread_cond_wait(&queue->room, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}

void sw_result_queue_end(sw_result_queue *queue, sw_status status, sw_error *err)
{
    pthread_mutex_lock(&queue->lock);
    end_with(queue, status, err);
    pthread_mutex_unlock(&queue->lock);
}

bool sw_result_queue_wait(sw_result_queue *queue, double seconds)
{
    pthread_mutex_lock(&queue->lock);
    const double deadline = is_ready(queue) ? 0 : sw_seconds() + seconds;
    while (!is_ready(queue) && sw_wait_until(&queue->ready, &queue->lock, deadline)) {
    }
    const bool ready = is_ready(queue);
    pthread_mutex_unlock(&queue->lock);
    return ready;
}

sw_status sw_result_queue_next(sw_result_queue *queue, sw_result_task **out, sw_error *err)
{
    pthread_mutex_lock(&queue->lock);
    if (queue->oldest_taken)
        retire_oldest(queue);
    while (!is_ready(queue))
        pthread_cond_wait(&queue->ready, &queue->lock);
    sw_result_task *next = queue->stopped ? NULL : queue->oldest;
    const sw_status status = queue->stopped ? SW_ESTOPPED : next ? next->status : queue->status;
    if (queue->stopped)
        (void)sw_stopped(err);
    else if (status != SW_OK)
        sw_error_set(err, "%s", sw_error_text(next ? &next->error : &queue->error));
    *out = status == SW_OK ? next : NULL;
    queue->oldest_taken = *out != NULL;
    send_what_fits(queue);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

void sw_result_queue_stop(sw_result_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->stopped = true;
    queue->next_query = NULL;
    end_with(queue, SW_OK, NULL);
    pthread_mutex_unlock(&queue->lock);
}

void sw_result_queue_free(sw_result_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->unfinished > 0)
        pthread_cond_wait(&queue->room, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
    sw_trace_queue_free(&queue->traces);
    for (sw_result_task *task; (task = queue->oldest); free_task(task))
        queue->oldest = task->next;
    sw_query_list_free(&queue->queries);
    sw_error_clear(&queue->error);
    pthread_cond_destroy(&queue->ready);
    pthread_cond_destroy(&queue->room);
    pthread_mutex_destroy(&queue->lock);
}
