#include "search/printer.h"

#include <stdlib.h>

#include "format/base/clock.h"
#include "format/base/parallel.h"

/* The slots let the other threads run well ahead of one that is held up by a long alignment. */
enum { SLOTS_PER_THREAD = 128, WRITE_SIZE = 64 << 10 };

typedef struct {
    sw_buffer text;
    bool ready, ends_query;
} slot;

struct sw_printer {
    const sw_rendering *rendering;
    const sw_sink *sink;
    unsigned threads;
    sw_task pool;
    sw_buffer staged; /* belongs to the thread that is `writing` */

    pthread_mutex_t lock; /* over all that follows */
    pthread_cond_t work, room;
    sw_query_list queries; /* not yet written in full */
    size_t last_group_size;
    sw_slice next;           /* where the next slice starts; no query if all are handed out */
    uint64_t taken, written; /* slices; number n uses slot n % slot_count */
    bool writing, closing;
    double busy_since, busy_seconds;
    sw_status status;
    sw_error error;
    size_t slot_count;
    slot slots[];
};

/* The functions down to work() are called with the lock held. */

static void note_outcome(sw_printer *self, sw_status status, sw_error *err)
{
    if (status == SW_OK || self->status != SW_OK)
        return;
    self->status = status;
    sw_error_move(&self->error, err);
    pthread_cond_broadcast(&self->work);
    pthread_cond_broadcast(&self->room);
}

static sw_status first_failure(const sw_printer *self, sw_error *err)
{
    return self->status == SW_OK ? SW_OK
                                 : sw_fail(err, self->status, "%s", sw_error_text(&self->error));
}

static bool is_stopping(const sw_printer *self)
{
    return self->closing || self->status != SW_OK;
}

static sw_status wait_until_unwritten(sw_printer *self, size_t queries, sw_error *err)
{
    while (self->queries.count > queries && self->status == SW_OK)
        pthread_cond_wait(&self->room, &self->lock);
    return first_failure(self, err);
}

/* NULL when the printer stops. */
static slot *take_slice(sw_printer *self, sw_slice *slice)
{
    while (!is_stopping(self) &&
           (!self->next.query || self->taken - self->written == self->slot_count))
        pthread_cond_wait(&self->work, &self->lock);
    if (is_stopping(self))
        return NULL;
    const sw_slice at = self->next;
    *slice = sw_slice_from(self->rendering, at.query, at.query_index, at.start);
    slot *place = &self->slots[self->taken++ % self->slot_count];
    place->ends_query = slice->end == at.query->found_count;
    if (place->ends_query)
        self->next = (sw_slice){.query = at.query->next, .query_index = at.query_index + 1};
    else
        self->next.start = slice->end;
    return place;
}

/* Lets go of the lock meanwhile. */
static void write_slot(sw_printer *self, slot *place, sw_error *err)
{
    const bool caught_up = place->ends_query && self->queries.count == 1;
    pthread_mutex_unlock(&self->lock);
    sw_buffer *staged = &self->staged;
    sw_status status = sw_buffer_append(staged, place->text.data, place->text.size, err);
    sw_buffer_free(&place->text);
    if (status == SW_OK && (caught_up || staged->size >= WRITE_SIZE)) {
        status = self->sink->write(self->sink->context, staged->data, staged->size, err);
        staged->size = 0;
    }
    pthread_mutex_lock(&self->lock);
    note_outcome(self, status, err);
}

static void retire_query(sw_printer *self)
{
    sw_query_free(sw_query_list_pop(&self->queries));
    if (self->queries.count == 0)
        self->busy_seconds += sw_seconds() - self->busy_since;
    if (self->queries.count == 0 || self->queries.count == self->last_group_size)
        pthread_cond_signal(&self->room);
}

/* Whichever thread completes the oldest slice writes it, and all that are ready behind it. */
static void write_in_order(sw_printer *self, sw_error *err)
{
    if (self->writing)
        return;
    self->writing = true;
    for (slot *place = &self->slots[self->written % self->slot_count];
         place->ready && !is_stopping(self);
         place = &self->slots[self->written % self->slot_count]) {
        write_slot(self, place, err);
        place->ready = false;
        if (place->ends_query)
            retire_query(self);
        self->written++;
        if (self->next.query)
            pthread_cond_signal(&self->work);
    }
    self->writing = false;
}

static sw_status work(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)index, (void)worker;
    sw_printer *self = context;
    sw_renderer renderer = {.rendering = self->rendering};
    sw_slice slice;
    pthread_mutex_lock(&self->lock);
    for (slot *place; (place = take_slice(self, &slice));) {
        pthread_mutex_unlock(&self->lock);
        const sw_status status = sw_render(&renderer, slice, &place->text, err);
        pthread_mutex_lock(&self->lock);
        note_outcome(self, status, err);
        place->ready = true;
        write_in_order(self, err);
    }
    pthread_mutex_unlock(&self->lock);
    sw_renderer_free(&renderer);
    return SW_OK;
}

static sw_status run_pool(void *context, sw_error *err)
{
    sw_printer *self = context;
    const sw_status status = sw_parallel_for(self->threads, self->threads, work, self, err);
    pthread_mutex_lock(&self->lock);
    note_outcome(self, status, err);
    pthread_mutex_unlock(&self->lock);
    return SW_OK;
}

sw_status sw_printer_open(const sw_rendering *rendering, const sw_sink *sink, unsigned threads,
                          sw_printer **out, sw_error *err)
{
    *out = NULL;
    const size_t slot_count = (size_t)threads * SLOTS_PER_THREAD;
    sw_printer *self = calloc(1, sizeof *self + slot_count * sizeof(slot));
    if (!self)
        return sw_out_of_memory(err);
    *self = (sw_printer){
        .rendering = rendering,
        .sink = sink,
        .threads = threads,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .work = PTHREAD_COND_INITIALIZER,
        .room = PTHREAD_COND_INITIALIZER,
        .slot_count = slot_count,
    };
    const sw_status status = sw_task_start(&self->pool, run_pool, self, err);
    if (status == SW_OK)
        *out = self;
    else
        sw_printer_close(self);
    return status;
}

sw_status sw_printer_submit(sw_printer *printer, sw_query_list *group, sw_error *err)
{
    pthread_mutex_lock(&printer->lock);
    const sw_status status = wait_until_unwritten(printer, printer->last_group_size, err);
    if (status == SW_OK) {
        if (printer->queries.count == 0)
            printer->busy_since = sw_seconds();
        if (!printer->next.query)
            printer->next.query = group->first;
        printer->last_group_size = group->count;
        while (group->first)
            sw_query_list_push(&printer->queries, sw_query_list_pop(group));
        pthread_cond_broadcast(&printer->work);
    }
    pthread_mutex_unlock(&printer->lock);
    return status;
}

sw_status sw_printer_drain(sw_printer *printer, sw_error *err)
{
    pthread_mutex_lock(&printer->lock);
    const sw_status status = wait_until_unwritten(printer, 0, err);
    pthread_mutex_unlock(&printer->lock);
    return status;
}

sw_status sw_printer_check(sw_printer *printer, sw_error *err)
{
    pthread_mutex_lock(&printer->lock);
    const sw_status status = first_failure(printer, err);
    pthread_mutex_unlock(&printer->lock);
    return status;
}

double sw_printer_seconds(sw_printer *printer)
{
    pthread_mutex_lock(&printer->lock);
    const double seconds = printer->busy_seconds;
    pthread_mutex_unlock(&printer->lock);
    return seconds;
}

void sw_printer_close(sw_printer *printer)
{
    if (!printer)
        return;
    pthread_mutex_lock(&printer->lock);
    printer->closing = true;
    pthread_cond_broadcast(&printer->work);
    pthread_mutex_unlock(&printer->lock);
    sw_error unjoined = {0};
    if (sw_task_wait(&printer->pool, &unjoined) != SW_OK) {
        sw_error_clear(&unjoined);
        return; /* its threads may still use it */
    }
    for (size_t i = 0; i < printer->slot_count; i++)
        sw_buffer_free(&printer->slots[i].text);
    sw_buffer_free(&printer->staged);
    sw_query_list_free(&printer->queries);
    sw_error_clear(&printer->error);
    pthread_cond_destroy(&printer->work);
    pthread_cond_destroy(&printer->room);
    pthread_mutex_destroy(&printer->lock);
    free(printer);
}
