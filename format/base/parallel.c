#include "format/base/parallel.h"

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

sw_status sw_parallel_for(unsigned threads, size_t count, sw_loop_body body, void *context,
                          sw_error *err)
{
    sw_pool *pool;
    SW_TRY(sw_pool_new(threads, &pool, err));
    const sw_status status = sw_pool_for(pool, threads, count, body, context, err);
    sw_pool_free(pool);
    return status;
}
