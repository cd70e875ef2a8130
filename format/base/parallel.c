#include "format/base/parallel.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static void *run_task(void *argument)
{
    sw_task *task = argument;
    task->status = task->body(task->context, &task->error);
    return NULL;
}

sw_status sw_task_start(sw_task *task, sw_task_body body, void *context, sw_error *err)
{
    *task = (sw_task){.body = body, .context = context};
    const int code = pthread_create(&task->thread, NULL, run_task, task);
    if (code != 0)
        return sw_fail(err, SW_ENOMEM, "cannot start a thread: %s", strerror(code));
    task->running = true;
    return SW_OK;
}

sw_status sw_task_wait(sw_task *task, sw_error *err)
{
    if (!task->running)
        return SW_OK;
    task->running = false;
    const int code = pthread_join(task->thread, NULL);
    if (code != 0)
        return sw_fail(err, SW_ENOMEM, "cannot wait for a thread: %s", strerror(code));
    if (task->status != SW_OK)
        sw_error_move(err, &task->error);
    sw_error_clear(&task->error);
    return task->status;
}

typedef struct {
    sw_loop_body body;
    void *context;
    size_t count;
    atomic_size_t next;
    atomic_bool failed;
} loop;

typedef struct {
    loop *shared;
    unsigned number;
    size_t index; /* of its last call */
    sw_task task;
} worker;

static sw_status work(void *context, sw_error *err)
{
    worker *self = context;
    loop *shared = self->shared;
    while (!atomic_load(&shared->failed)) {
        self->index = atomic_fetch_add(&shared->next, 1);
        if (self->index >= shared->count)
            break;
        const sw_status status = shared->body(shared->context, self->index, self->number, err);
        if (status != SW_OK) {
            atomic_store(&shared->failed, true);
            return status;
        }
    }
    return SW_OK;
}

sw_status sw_parallel_for(unsigned threads, size_t count, sw_loop_body body, void *context,
                          sw_error *err)
{
    loop shared = {.body = body, .context = context, .count = count};
    worker first = {.shared = &shared};
    if (threads <= 1 || count <= 1)
        return work(&first, err);

    const size_t wanted = SW_MIN(threads, count) - 1;
    worker *others = calloc(wanted, sizeof *others);
    if (!others)
        return sw_out_of_memory(err);
    sw_error theirs = {0};
    size_t started = 0;
    for (; started < wanted; started++) {
        others[started] = (worker){.shared = &shared, .number = (unsigned)started + 1};
        if (sw_task_start(&others[started].task, work, &others[started], &theirs) != SW_OK)
            break;
    }
    sw_status status = work(&first, err);
    size_t failed_at = first.index;
    for (size_t i = 0; i < started; i++) {
        const sw_status outcome = sw_task_wait(&others[i].task, &theirs);
        if (outcome != SW_OK && (status == SW_OK || others[i].index < failed_at)) {
            status = outcome;
            failed_at = others[i].index;
            sw_error_move(err, &theirs);
        }
    }
    sw_error_clear(&theirs);
    free(others);
    return status;
}
