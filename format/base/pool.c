#include "format/base/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct loop loop;
struct loop {
    sw_loop_body body;
    void *context;
    size_t count;
    atomic_size_t next_index;

    /* Under the pool's lock. */
    loop *next;
    unsigned joined, most, working; /* the caller is not among those `working` */
    pthread_cond_t left;
    size_t failed_at;
    sw_status status;
    sw_error *error;
};

struct sw_pool {
    unsigned most;
    pthread_mutex_t lock; /* over all that follows */
    pthread_cond_t work;
    loop *loops; /* oldest first */
    sw_pool_task *first, *last;
    unsigned started, idle, woken;
    bool closing;
    pthread_t threads[];
};

/* Called, and returns, with the lock held. */
static void take_part(sw_pool *pool, loop *shared, unsigned worker)
{
    pthread_mutex_unlock(&pool->lock);
    sw_error err = {0};
    sw_status status = SW_OK;
    size_t index = 0;
    while (status == SW_OK && (index = atomic_fetch_add(&shared->next_index, 1)) < shared->count)
        status = shared->body(shared->context, index, worker, &err);
    atomic_store(&shared->next_index, shared->count);
    pthread_mutex_lock(&pool->lock);
    if (status != SW_OK && (shared->status == SW_OK || index < shared->failed_at)) {
        shared->status = status;
        shared->failed_at = index;
        sw_error_move(shared->error, &err);
    }
    sw_error_clear(&err);
}

static bool join_a_loop(sw_pool *pool)
{
    loop *open = pool->loops;
    while (open && (open->joined == open->most || atomic_load(&open->next_index) >= open->count))
        open = open->next;
    if (!open)
        return false;
    open->working++;
    take_part(pool, open, open->joined++);
    if (--open->working == 0)
        pthread_cond_signal(&open->left);
    return true;
}

static bool run_an_errand(sw_pool *pool)
{
    sw_pool_task *errand = pool->first;
    if (!errand)
        return false;
    pool->first = errand->next;
    pthread_mutex_unlock(&pool->lock);
    errand->run(errand);
    pthread_mutex_lock(&pool->lock);
    return true;
}

static void *serve(void *argument)
{
    sw_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (join_a_loop(pool) || run_an_errand(pool))
            continue;
        pool->idle++;
        while (pool->woken == 0 && !pool->closing)
            pthread_cond_wait(&pool->work, &pool->lock);
        pool->woken -= pool->woken > 0;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Wake or start that many threads, as far as there are any. Returns why one did not start, or 0. */
static int call_for(sw_pool *pool, unsigned wanted)
{
    for (; wanted > 0 && pool->idle > 0; wanted--) {
        pool->idle--;
        pool->woken++;
        pthread_cond_signal(&pool->work);
    }
    for (; wanted > 0 && pool->started < pool->most; wanted--, pool->started++) {
        const int code = pthread_create(&pool->threads[pool->started], NULL, serve, pool);
        if (code != 0)
            return code;
    }
    return 0;
}

sw_status sw_pool_new(unsigned threads, sw_pool **out, sw_error *err)
{
    threads = SW_MAX(threads, 1);
    *out = malloc(sizeof **out + threads * sizeof(pthread_t));
    if (!*out)
        return sw_out_of_memory(err);
    **out = (sw_pool){
        .most = threads, .lock = PTHREAD_MUTEX_INITIALIZER, .work = PTHREAD_COND_INITIALIZER};
    return SW_OK;
}

void sw_pool_free(sw_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->started; i++)
        if (pthread_join(pool->threads[i], NULL) != 0)
            return; /* that thread may still use it */
    pthread_cond_destroy(&pool->work);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

unsigned sw_pool_threads(const sw_pool *pool)
{
    return pool->most;
}

sw_status sw_pool_for(sw_pool *pool, unsigned threads, size_t count, sw_loop_body body,
                      void *context, sw_error *err)
{
    if (threads <= 1 || count <= 1 || pool->most == 1) {
        for (size_t index = 0; index < count; index++)
            SW_TRY(body(context, index, 0, err));
        return SW_OK;
    }
    loop shared = {.body = body,
                   .context = context,
                   .count = count,
                   .joined = 1,
                   .most = (unsigned)SW_MIN(SW_MIN(threads, pool->most), count),
                   .left = PTHREAD_COND_INITIALIZER,
                   .error = err};
    pthread_mutex_lock(&pool->lock);
    loop **link = &pool->loops;
    while (*link)
        link = &(*link)->next;
    *link = &shared;
    call_for(pool, shared.most - 1);
    take_part(pool, &shared, 0);
    for (link = &pool->loops; *link != &shared;)
        link = &(*link)->next;
    *link = shared.next;
    while (shared.working > 0)
        pthread_cond_wait(&shared.left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_destroy(&shared.left);
    return shared.status;
}

sw_status sw_pool_send(sw_pool *pool, sw_pool_task *errand, sw_error *err)
{
    pthread_mutex_lock(&pool->lock);
    const int code = call_for(pool, 1);
    const bool taken = pool->started > 0;
    if (taken) {
        errand->next = NULL;
        *(pool->first ? &pool->last->next : &pool->first) = errand;
        pool->last = errand;
    }
    pthread_mutex_unlock(&pool->lock);
    return taken ? SW_OK : sw_fail(err, SW_ENOMEM, "cannot start a thread: %s", strerror(code));
}
