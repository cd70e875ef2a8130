/* Threads for one occasion: a loop shared among several, and one task in the background. */
#ifndef SW_FORMAT_BASE_PARALLEL_H
#define SW_FORMAT_BASE_PARALLEL_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#include "format/base/pool.h"

/* As sw_pool_for(), with a pool that lasts for this loop. */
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
