#include "search/result_queue.h"

#include <stdlib.h>

#include "format/base/clock.h"

/* Enough for the other threads to run well ahead of one that is held up by a long alignment. */
enum { BYTES_A_THREAD = 2 << 20, MOST_BYTES = 32 << 20 };

void sw_result_queue_init(sw_result_queue *outlet, sw_aligning aligning)
{
    *outlet = (sw_result_queue){.aligning = aligning,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .ready = PTHREAD_COND_INITIALIZER,
                                .room = PTHREAD_COND_INITIALIZER};
}

static sw_result_task *next_to_take(const sw_result_queue *self)
{
    return self->oldest_taken ? self->oldest->next : self->oldest;
}

static void make_result(sw_pool_task *errand)
{
    sw_result_task *delivery = (sw_result_task *)errand;
    sw_result_queue *self = delivery->outlet;
    sw_aligning aligning = self->aligning;
    aligning.settings = delivery->query->settings;
    delivery->status = sw_align(&aligning, delivery->query, delivery->first, delivery->count,
                                &delivery->answer, &delivery->error);
    pthread_mutex_lock(&self->lock);
    delivery->done = true;
    if (--self->unfinished == 0)
        self->busy_seconds += sw_seconds() - self->busy_since;
    if (delivery == next_to_take(self))
        pthread_cond_signal(&self->ready);
    if (!self->next_query && self->unfinished < sw_pool_threads(self->aligning.searcher->pool))
        pthread_cond_broadcast(&self->room);
    pthread_mutex_unlock(&self->lock);
}

/* The functions down to sw_result_queue_add() are called with the lock held. */

static sw_status send_next(sw_result_queue *self, sw_error *err)
{
    const sw_query *query = self->next_query;
    const sw_settings *settings = query->settings;
    const size_t first = self->next_candidate;
    /* A shard's candidates go into its part as they are. */
    const bool aligns = settings->options.shards == 0;
    const size_t count = aligns ? sw_align_count(settings, query, first) : 0;
    sw_result_task *delivery = malloc(sizeof *delivery);
    if (!delivery)
        return sw_out_of_memory(err);
    *delivery = (sw_result_task){.errand.run = make_result,
                                 .outlet = self,
                                 .query = query,
                                 .first = first,
                                 .count = count,
                                 .bytes = sw_align_bytes(settings, query, first, count),
                                 .ends_query =
                                     !aligns || first + count == sw_align_listed(settings, query)};
    const sw_status status = sw_pool_send(self->aligning.searcher->pool, &delivery->errand, err);
    if (status != SW_OK) {
        free(delivery);
        return status;
    }
    *(self->oldest ? &self->newest->next : &self->oldest) = delivery;
    self->newest = delivery;
    self->bytes += delivery->bytes;
    if (self->unfinished++ == 0)
        self->busy_since = sw_seconds();
    self->next_query = delivery->ends_query ? query->next : query;
    self->next_candidate = delivery->ends_query ? 0 : first + count;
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
    const uint64_t threads = sw_pool_threads(self->aligning.searcher->pool);
    while (self->next_query &&
           (self->bytes < SW_MIN(threads * BYTES_A_THREAD, MOST_BYTES) || !next_to_take(self))) {
        sw_error err = {0};
        const sw_status status = send_next(self, &err);
        if (status != SW_OK) {
            self->next_query = NULL;
            end_with(self, status, &err);
            sw_error_clear(&err);
        }
    }
}

static void free_delivery(sw_result_task *delivery)
{
    if (!delivery)
        return;
    sw_answer_free(&delivery->answer);
    sw_error_clear(&delivery->error);
    free(delivery);
}

/* Lets go of the lock meanwhile. */
static void retire_oldest(sw_result_queue *self)
{
    sw_result_task *old = self->oldest;
    self->oldest = old->next;
    self->oldest_taken = false;
    self->bytes -= old->bytes;
    sw_query *query = old->ends_query ? sw_query_list_pop(&self->queries) : NULL;
    if (query && self->queries.count == self->last_group_size)
        pthread_cond_broadcast(&self->room);
    send_what_fits(self);
    pthread_mutex_unlock(&self->lock);
    free_delivery(old);
    sw_query_free(query);
    pthread_mutex_lock(&self->lock);
}

static bool is_ready(const sw_result_queue *self)
{
    const sw_result_task *next = next_to_take(self);
    return self->stopped || (next ? next->done : self->ended);
}

sw_status sw_result_queue_add(sw_result_queue *outlet, sw_query_list *group, sw_error *err)
{
    pthread_mutex_lock(&outlet->lock);
    while (outlet->queries.count > outlet->last_group_size && !outlet->ended)
        pthread_cond_wait(&outlet->room, &outlet->lock);
    const bool ended = outlet->ended;
    if (!ended) {
        if (!outlet->next_query)
            outlet->next_query = group->first;
        outlet->last_group_size = group->count;
        sw_query_list_move(&outlet->queries, group);
        send_what_fits(outlet);
    }
    pthread_mutex_unlock(&outlet->lock);
    return ended ? sw_stopped(err) : SW_OK;
}

void sw_result_queue_catch_up(sw_result_queue *outlet, size_t unfinished)
{
    pthread_mutex_lock(&outlet->lock);
    while ((outlet->next_query || outlet->unfinished > unfinished) && !outlet->ended)
        pthread_cond_wait(&outlet->room, &outlet->lock);
    pthread_mutex_unlock(&outlet->lock);
}

void sw_result_queue_end(sw_result_queue *outlet, sw_status status, sw_error *err)
{
    pthread_mutex_lock(&outlet->lock);
    end_with(outlet, status, err);
    pthread_mutex_unlock(&outlet->lock);
}

bool sw_result_queue_wait(sw_result_queue *outlet, double seconds)
{
    pthread_mutex_lock(&outlet->lock);
    const double deadline = is_ready(outlet) ? 0 : sw_seconds() + seconds;
    while (!is_ready(outlet) && sw_wait_until(&outlet->ready, &outlet->lock, deadline)) {
    }
    const bool ready = is_ready(outlet);
    pthread_mutex_unlock(&outlet->lock);
    return ready;
}

sw_status sw_result_queue_next(sw_result_queue *outlet, sw_result_task **out, sw_error *err)
{
    pthread_mutex_lock(&outlet->lock);
    if (outlet->oldest_taken)
        retire_oldest(outlet);
    while (!is_ready(outlet))
        pthread_cond_wait(&outlet->ready, &outlet->lock);
    sw_result_task *next = outlet->stopped ? NULL : outlet->oldest;
    const sw_status status = outlet->stopped ? SW_ESTOPPED : next ? next->status : outlet->status;
    if (outlet->stopped)
        (void)sw_stopped(err);
    else if (status != SW_OK)
        sw_error_set(err, "%s", sw_error_text(next ? &next->error : &outlet->error));
    *out = status == SW_OK ? next : NULL;
    outlet->oldest_taken = *out != NULL;
    send_what_fits(outlet);
    pthread_mutex_unlock(&outlet->lock);
    return status;
}

void sw_result_queue_stop(sw_result_queue *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    outlet->stopped = true;
    outlet->next_query = NULL;
    end_with(outlet, SW_OK, NULL);
    pthread_mutex_unlock(&outlet->lock);
}

void sw_result_queue_free(sw_result_queue *outlet)
{
    pthread_mutex_lock(&outlet->lock);
    while (outlet->unfinished > 0)
        pthread_cond_wait(&outlet->room, &outlet->lock);
    pthread_mutex_unlock(&outlet->lock);
    for (sw_result_task *delivery; (delivery = outlet->oldest); free_delivery(delivery))
        outlet->oldest = delivery->next;
    sw_query_list_free(&outlet->queries);
    sw_error_clear(&outlet->error);
    pthread_cond_destroy(&outlet->ready);
    pthread_cond_destroy(&outlet->room);
    pthread_mutex_destroy(&outlet->lock);
}
