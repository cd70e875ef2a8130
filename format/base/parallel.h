/* Threads: a loop shared among several, and one task in the background. */
#ifndef SW_FORMAT_BASE_PARALLEL_H
#define SW_FORMAT_BASE_PARALLEL_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#include "format/base/status.h"

/* `worker` is below the loop's thread count, and no two calls with the same one overlap. */
typedef sw_status (*sw_loop_body)(void *context, size_t index, unsigned worker, sw_error *err);

/* Call `body` for each index below `count`, handed out in rising order to at most `threads`
 * threads, the caller's among them. After a failure no new call starts, and the failure with the
 * lowest index is returned. If the system gives fewer threads, those do all the work. */
SW_MUST_USE sw_status sw_parallel_for(unsigned threads, size_t count, sw_loop_body body,
                                      void *context, sw_error *err);

typedef sw_status (*sw_task_body)(void *context, sw_error *err);

/* Start from {0}. It must not move between start and wait. */
typedef struct {
    pthread_t thread;
    bool running;
    sw_task_body body;
    void *context;
    sw_status status;
    sw_error error;
} sw_task;

SW_MUST_USE sw_status sw_task_start(sw_task *task, sw_task_body body, void *context, sw_error *err);

/* Wait for the task and return its outcome; SW_OK if none is running. It can then start again. */
SW_MUST_USE sw_status sw_task_wait(sw_task *task, sw_error *err);

#endif
