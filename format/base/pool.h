/* Threads: a pool that shares out loops and tasks, one thread in the background, and how many
 * the machine allows. Any thread may use a pool, its own too. */
#pragma once

#include <pthread.h>

#include "format/base/status.h"

typedef struct sw_pool sw_pool;

/* Threads start as they are needed, up to `threads`. If the system gives fewer, those do all the
 * work. */
SW_MUST_USE sw_status sw_pool_new(unsigned threads, sw_pool **out, sw_error *err);

/* All loops and tasks must have ended. Takes NULL. */
void sw_pool_free(sw_pool *pool);

unsigned sw_pool_threads(const sw_pool *pool);

/* `worker` is below the loop's thread count, and no two calls with the same one overlap. */
typedef sw_status (*sw_loop_body)(void *context, size_t index, unsigned worker, sw_error *err);

/* Call `body` for each index below `count`, handed out in rising order to at most `threads`
 * threads, and to no more than the pool's number. The caller's is one of them, so a loop goes on
 * however busy the pool is. After a failure no new call starts, and the failure with the lowest
 * index is returned. */
SW_MUST_USE sw_status sw_pool_for(sw_pool *pool, unsigned threads, size_t count, sw_loop_body body,
                                  void *context, sw_error *err);

/* Work that nobody waits for here: `run` must signal its own end. It may free the task. */
typedef struct sw_pool_task sw_pool_task;
struct sw_pool_task {
    void (*run)(sw_pool_task *task);
    sw_pool_task *next;
};

/* Tasks start in order, whenever a thread finds no loop to join. It fails only if the pool cannot
 * get a single thread. */
SW_MUST_USE sw_status sw_pool_send(sw_pool *pool, sw_pool_task *task, sw_error *err);

/* As sw_pool_for(), with a pool that lasts for this loop. */
SW_MUST_USE sw_status sw_parallel_for(unsigned threads, size_t count, sw_loop_body body,
                                      void *context, sw_error *err);

typedef sw_status (*sw_thread_body)(void *context, sw_error *err);

/* One job that runs beside its caller, on a thread of its own. Start from {0}. It must not move
 * between start and join. */
typedef struct {
    pthread_t id;
    bool running;
    sw_thread_body body;
    void *context;
    sw_status status;
    sw_error error;
} sw_thread;

SW_MUST_USE sw_status sw_thread_start(sw_thread *thread, sw_thread_body body, void *context,
                                      sw_error *err);

/* Wait for the thread and return its outcome; SW_OK if none is running. It can then start again. */
SW_MUST_USE sw_status sw_thread_join(sw_thread *thread, sw_error *err);

/* How many processors this process may use, by its affinity and its cgroups; at least 1. */
unsigned sw_usable_cpus(void);

/* The tightest CPU quota, rounded up, of the cgroups that the file `membership` lists and of their
 * ancestors, with the hierarchies mounted at `root`. UINT_MAX if none can be read. */
unsigned sw_cgroup_cpus(const char *membership, const char *root);
