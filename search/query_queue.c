#include "search/query_queue.h"

#include <stdlib.h>
#include <sys/eventfd.h>

#include "format/base/clock.h"
#include "format/base/file.h"

enum {
    FIRST_WANTED_ROWS = 1 << 18, /* until the engine has said what it wants */
    AHEAD_ROWS = 1 << 21,
    MOST_FOOTPRINT = 64 << 20,
};

static const double PATIENCE_SECONDS = 0.1;

void sw_query_queue_init(sw_query_queue *queue, bool interactive, uint32_t scans)
{
    *queue = (sw_query_queue){interactive,
                              scans,
                              .stop_fd = -1,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER,
                              .wanted_rows = FIRST_WANTED_ROWS,
                              .most_footprint = MOST_FOOTPRINT};
}

static bool is_full(const sw_query_queue *self)
{
    return self->waiting.rows >= self->wanted_rows ||
           self->waiting.footprint >= self->most_footprint;
}

static bool has_room(const sw_query_queue *self)
{
    return !is_full(self) ||
           (self->reads_ahead && self->prompt && self->waiting.rows < AHEAD_ROWS &&
            self->waiting.footprint < self->most_footprint);
}

static void unlock_changed(sw_query_queue *self)
{
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

void sw_query_queue_add(sw_query_queue *queue, sw_query *query, double share_read)
{
    pthread_mutex_lock(&queue->lock);
    const bool first = !queue->waiting.first;
    if (first)
        queue->due = queue->interactive ? 0 : sw_seconds() + PATIENCE_SECONDS;
    sw_query_list_push(&queue->waiting, query);
    queue->rows_seen += query->rows * queue->scans;
    queue->share_read = SW_MAX(share_read, 0);
    if (first || is_full(queue))
        pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

bool sw_query_queue_wants_more(sw_query_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    const bool wants = !is_full(queue) && !queue->closed && !queue->stopped;
    pthread_mutex_unlock(&queue->lock);
    return wants;
}

sw_status sw_query_queue_wait_for_room(sw_query_queue *queue, sw_error *err)
{
    pthread_mutex_lock(&queue->lock);
    while (!has_room(queue) && !queue->stopped)
        pthread_cond_wait(&queue->changed, &queue->lock);
    const bool stopped = queue->stopped;
    pthread_mutex_unlock(&queue->lock);
    return stopped ? sw_stopped(err) : SW_OK;
}

void sw_query_queue_read_ahead(sw_query_queue *queue, bool ahead)
{
    pthread_mutex_lock(&queue->lock);
    queue->reads_ahead = ahead;
    unlock_changed(queue);
}

void sw_query_queue_end(sw_query_queue *queue, sw_status status, sw_error *err)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = queue->ended = true;
    queue->share_read = 1;
    queue->status = status;
    if (status != SW_OK)
        sw_error_move(&queue->error, err);
    unlock_changed(queue);
}

sw_status sw_query_queue_close(sw_query_queue *queue, const char *path, bool prompt, sw_error *err)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    queue->prompt = prompt;
    queue->stop_fd = eventfd(queue->stopped, EFD_CLOEXEC);
    const sw_status status = queue->stop_fd < 0 ? sw_fail_errno(err, path, "start reading") : SW_OK;
    pthread_mutex_unlock(&queue->lock);
    return status;
}

static void wait_for_group(sw_query_queue *self)
{
    while (!self->stopped && !self->ended && !is_full(self)) {
        if (self->prompt || !self->waiting.first)
            pthread_cond_wait(&self->changed, &self->lock);
        else if (!sw_wait_until(&self->changed, &self->lock, self->due))
            return;
    }
}

sw_status sw_query_queue_wait(sw_query_queue *queue, sw_backlog *out, sw_error *err)
{
    pthread_mutex_lock(&queue->lock);
    wait_for_group(queue);
    *out = (sw_backlog){.rows = queue->waiting.rows, .over = !queue->waiting.first};
    if (queue->share_read > 0)
        out->rows_in_all = (double)queue->rows_seen / queue->share_read;
    else if (queue->ended)
        out->rows_in_all = (double)queue->rows_seen;
    sw_status status = SW_OK;
    if (queue->stopped)
        status = sw_stopped(err);
    else if (out->over && (status = queue->status) != SW_OK)
        sw_error_move(err, &queue->error);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

void sw_query_queue_take(sw_query_queue *queue, sw_group_limits limits, sw_query_list *group,
                         sw_query_list *next)
{
    sw_query_list *waiting = &queue->waiting;
    pthread_mutex_lock(&queue->lock);
    queue->wanted_rows = SW_MAX(limits.rows + limits.last_rows, 1);
    queue->most_footprint = SW_MAX(limits.footprint, MOST_FOOTPRINT);
    pthread_cond_broadcast(&queue->changed);
    wait_for_group(queue);
    const bool leaves = queue->ended && waiting->rows > 2 * limits.last_rows;
    const uint64_t left = leaves ? SW_MIN(limits.last_rows, waiting->rows / 3) : 0;
    do
        sw_query_list_push(group, sw_query_list_pop(waiting));
    while (waiting->first && waiting->rows >= left && group->count < limits.queries &&
           group->rows + waiting->first->rows <= limits.rows);
    *next = (sw_query_list){0};
    for (sw_query *query = waiting->first; query && next->rows < limits.next_rows;
         query = query->next)
        *next = (sw_query_list){waiting->first, query, next->count + 1,
                                .rows = next->rows + query->rows};
    queue->wanted_rows += limits.next_rows;
    unlock_changed(queue);
}

bool sw_query_queue_has_any(sw_query_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    const bool any = queue->waiting.first;
    pthread_mutex_unlock(&queue->lock);
    return any;
}

void sw_query_queue_put_back(sw_query_queue *queue, sw_query_list *queries)
{
    if (!queries->first)
        return;
    pthread_mutex_lock(&queue->lock);
    sw_query_list_move(queries, &queue->waiting);
    sw_query_list_move(&queue->waiting, queries);
    queue->due = 0;
    pthread_mutex_unlock(&queue->lock);
}

void sw_query_queue_stop(sw_query_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    if (!queue->stopped && queue->stop_fd >= 0)
        eventfd_write(queue->stop_fd, 1); /* a fresh counter cannot be full */
    queue->stopped = true;
    unlock_changed(queue);
}

void sw_query_queue_free(sw_query_queue *queue)
{
    sw_close_quietly(queue->stop_fd);
    sw_query_list_free(&queue->waiting);
    sw_error_clear(&queue->error);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
}
