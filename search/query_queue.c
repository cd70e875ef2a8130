#include "search/query_queue.h"

#include <stdlib.h>
#include <sys/eventfd.h>

#include "format/base/clock.h"
#include "format/base/file.h"

enum {
    FIRST_WANTED_ROWS = 1 << 18, /* until the engine has said what it wants */
    MOST_FOOTPRINT = 64 << 20,
};

static const double PATIENCE_SECONDS = 0.1;

void sw_query_queue_init(sw_query_queue *intake, const sw_settings *settings)
{
    *intake = (sw_query_queue){.settings = settings,
                               .stop_fd = -1,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .changed = PTHREAD_COND_INITIALIZER,
                               .wanted_rows = FIRST_WANTED_ROWS};
}

static bool is_full(const sw_query_queue *self)
{
    return self->waiting.rows >= self->wanted_rows || self->waiting.footprint >= MOST_FOOTPRINT;
}

static void unlock_changed(sw_query_queue *self)
{
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

void sw_query_queue_add(sw_query_queue *intake, sw_query *query, double share_read)
{
    pthread_mutex_lock(&intake->lock);
    const bool first = !intake->waiting.first;
    if (first)
        intake->due = intake->settings->options.interactive ? 0 : sw_seconds() + PATIENCE_SECONDS;
    sw_query_list_push(&intake->waiting, query);
    const sw_search_options *options = &intake->settings->options;
    intake->rows_seen += query->rows * (options->round > 0 ? 1 : (uint64_t)options->iterations);
    intake->share_read = SW_MAX(share_read, 0);
    if (first || is_full(intake))
        pthread_cond_broadcast(&intake->changed);
    pthread_mutex_unlock(&intake->lock);
}

bool sw_query_queue_wants_more(sw_query_queue *intake)
{
    pthread_mutex_lock(&intake->lock);
    const bool wants = !is_full(intake) && !intake->closed && !intake->stopped;
    pthread_mutex_unlock(&intake->lock);
    return wants;
}

sw_status sw_query_queue_wait_for_room(sw_query_queue *intake, sw_error *err)
{
    pthread_mutex_lock(&intake->lock);
    while (is_full(intake) && !intake->stopped)
        pthread_cond_wait(&intake->changed, &intake->lock);
    const bool stopped = intake->stopped;
    pthread_mutex_unlock(&intake->lock);
    return stopped ? sw_stopped(err) : SW_OK;
}

void sw_query_queue_end(sw_query_queue *intake, uint64_t faults, sw_status status, sw_error *err)
{
    pthread_mutex_lock(&intake->lock);
    intake->closed = intake->ended = true;
    intake->share_read = 1;
    intake->faults += faults;
    intake->status = status;
    if (status != SW_OK)
        sw_error_move(&intake->error, err);
    unlock_changed(intake);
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

sw_status sw_query_queue_wait(sw_query_queue *intake, sw_backlog *out, sw_error *err)
{
    pthread_mutex_lock(&intake->lock);
    wait_for_group(intake);
    *out = (sw_backlog){.rows = intake->waiting.rows, .over = !intake->waiting.first};
    if (intake->share_read > 0)
        out->rows_in_all = (double)intake->rows_seen / intake->share_read;
    sw_status status = SW_OK;
    if (intake->stopped)
        status = sw_stopped(err);
    else if (out->over && (status = intake->status) != SW_OK)
        sw_error_move(err, &intake->error);
    pthread_mutex_unlock(&intake->lock);
    return status;
}

void sw_query_queue_take(sw_query_queue *intake, sw_group_limits limits, sw_query_list *group)
{
    sw_query_list *waiting = &intake->waiting;
    pthread_mutex_lock(&intake->lock);
    intake->wanted_rows = SW_MAX(limits.rows + limits.last_rows, 1);
    pthread_cond_broadcast(&intake->changed);
    wait_for_group(intake);
    const bool leaves = intake->ended && waiting->rows > 2 * limits.last_rows;
    const uint64_t left = leaves ? SW_MIN(limits.last_rows, waiting->rows / 3) : 0;
    do
        sw_query_list_push(group, sw_query_list_pop(waiting));
    while (waiting->first && waiting->rows >= left && group->count < limits.queries &&
           group->rows + waiting->first->rows <= limits.rows);
    unlock_changed(intake);
}

bool sw_query_queue_has_any(sw_query_queue *intake)
{
    pthread_mutex_lock(&intake->lock);
    const bool any = intake->waiting.first;
    pthread_mutex_unlock(&intake->lock);
    return any;
}

void sw_query_queue_put_back(sw_query_queue *intake, sw_query_list *queries)
{
    if (!queries->first)
        return;
    pthread_mutex_lock(&intake->lock);
    sw_query_list_move(queries, &intake->waiting);
    sw_query_list_move(&intake->waiting, queries);
    intake->due = 0;
    pthread_mutex_unlock(&intake->lock);
}

void sw_query_queue_stop(sw_query_queue *intake)
{
    pthread_mutex_lock(&intake->lock);
    if (!intake->stopped && intake->stop_fd >= 0)
        eventfd_write(intake->stop_fd, 1); /* a fresh counter cannot be full */
    intake->stopped = true;
    unlock_changed(intake);
}

void sw_query_queue_free(sw_query_queue *intake)
{
    sw_error unwanted = {0};
    if (sw_task_wait(&intake->reader, &unwanted) != SW_OK)
        sw_error_clear(&unwanted);
    sw_close_quietly(intake->stop_fd);
    free(intake->path);
    free(intake->mates);
    sw_query_list_free(&intake->waiting);
    sw_error_clear(&intake->error);
    pthread_cond_destroy(&intake->changed);
    pthread_mutex_destroy(&intake->lock);
}
