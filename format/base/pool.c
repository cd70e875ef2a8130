/* The thread pool, background threads, and the count of usable processors. */
#include "format/base/pool.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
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
static void work_on_loop(sw_pool *pool, loop *shared, unsigned worker)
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
    work_on_loop(pool, open, open->joined++);
    if (--open->working == 0)
        pthread_cond_signal(&open->left);
    return true;
}

static bool run_a_task(sw_pool *pool)
{
    sw_pool_task *task = pool->first;
    if (!task)
        return false;
    pool->first = task->next;
    pthread_mutex_unlock(&pool->lock);
    task->run(task);
    pthread_mutex_lock(&pool->lock);
    return true;
}

static void *run_worker(void *argument)
{
    sw_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (join_a_loop(pool) || run_a_task(pool))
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
static int wake_threads(sw_pool *pool, unsigned wanted)
{
    for (; wanted > 0 && pool->idle > 0; wanted--) {
        pool->idle--;
        pool->woken++;
        pthread_cond_signal(&pool->work);
    }
    for (; wanted > 0 && pool->started < pool->most; wanted--, pool->started++) {
        const int code = pthread_create(&pool->threads[pool->started], NULL, run_worker, pool);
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
    wake_threads(pool, shared.most - 1);
    work_on_loop(pool, &shared, 0);
    for (link = &pool->loops; *link != &shared;)
        link = &(*link)->next;
    *link = shared.next;
    while (shared.working > 0)
        pthread_cond_wait(&shared.left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_destroy(&shared.left);
    return shared.status;
}

sw_status sw_pool_send(sw_pool *pool, sw_pool_task *task, sw_error *err)
{
    pthread_mutex_lock(&pool->lock);
    const int code = wake_threads(pool, 1);
    const bool taken = pool->started > 0;
    if (taken) {
        task->next = NULL;
        *(pool->first ? &pool->last->next : &pool->first) = task;
        pool->last = task;
    }
    pthread_mutex_unlock(&pool->lock);
    return taken ? SW_OK : sw_fail(err, SW_ENOMEM, "cannot start a thread: %s", strerror(code));
}

static void *run_thread(void *argument)
{
    sw_thread *thread = argument;
    thread->status = thread->body(thread->context, &thread->error);
    return NULL;
}

sw_status sw_thread_start(sw_thread *thread, sw_thread_body body, void *context, sw_error *err)
{
    *thread = (sw_thread){.body = body, .context = context};
    const int code = pthread_create(&thread->id, NULL, run_thread, thread);
    if (code != 0)
        return sw_fail(err, SW_ENOMEM, "cannot start a thread: %s", strerror(code));
    thread->running = true;
    return SW_OK;
}

sw_status sw_thread_join(sw_thread *thread, sw_error *err)
{
    if (!thread->running)
        return SW_OK;
    thread->running = false;
    const int code = pthread_join(thread->id, NULL);
    if (code != 0)
        return sw_fail(err, SW_ENOMEM, "cannot wait for a thread: %s", strerror(code));
    if (thread->status != SW_OK)
        sw_error_move(err, &thread->error);
    sw_error_clear(&thread->error);
    return thread->status;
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

/* How many processors the process may use. */

enum { MOST_CPUS = 1 << 20 };

/* The kernel refuses a mask that is shorter than its own, without saying how long that is. */
static unsigned affinity_cpus(void)
{
    for (size_t cpus = CPU_SETSIZE; cpus <= MOST_CPUS; cpus *= 2) {
        cpu_set_t *allowed = CPU_ALLOC(cpus);
        if (!allowed)
            break;
        const size_t size = CPU_ALLOC_SIZE(cpus);
        const int fault = sched_getaffinity(0, size, allowed) == 0 ? 0 : errno;
        const int count = fault ? 1 : CPU_COUNT_S(size, allowed);
        CPU_FREE(allowed);
        if (fault != EINVAL)
            return (unsigned)count;
    }
    return 1;
}

/* Read up to two numbers from a file. One that is missing, or is a word such as "max", is 0. */
static void read_numbers(const char *folder, const char *name, long long *first, long long *second)
{
    char *path, line[64];
    if (asprintf(&path, "%s/%s", folder, name) < 0)
        return;
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return;
    if (fgets(line, sizeof line, file)) {
        char *rest;
        *first = strtoll(line, &rest, 10);
        if (second)
            *second = strtoll(rest, NULL, 10);
    }
    (void)fclose(file);
}

static unsigned folder_cpus(const char *folder, bool unified)
{
    long long quota = 0, period = 0;
    if (unified) {
        read_numbers(folder, "cpu.max", &quota, &period);
    } else {
        read_numbers(folder, "cpu.cfs_quota_us", &quota, NULL);
        read_numbers(folder, "cpu.cfs_period_us", &period, NULL);
    }
    return quota > 0 && period > 0 ? (unsigned)SW_MIN((quota - 1) / period + 1, UINT_MAX)
                                   : UINT_MAX;
}

/* Going up also finds the quota in a container that has its own cgroup mounted as the root. */
static unsigned ancestors_cpus(const char *root, const char *group, bool unified)
{
    char *folder;
    const int length = asprintf(&folder, "%s%s%s", root, unified ? "" : "/cpu", group);
    if (length < 0)
        return UINT_MAX;
    char *below_root = folder + length - strlen(group);
    unsigned cpus = folder_cpus(folder, unified);
    for (char *slash; (slash = strrchr(below_root, '/'));) {
        *slash = '\0';
        const unsigned above = folder_cpus(folder, unified);
        cpus = SW_MIN(cpus, above);
    }
    free(folder);
    return cpus;
}

/* A line is "number:controllers:group", with no controllers in version 2. */
static unsigned line_cpus(char *line, const char *root)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    const char *group = strsep(&line, "\n");
    if (!controllers || !group)
        return UINT_MAX;
    if (*controllers == '\0')
        return ancestors_cpus(root, group, true);
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return ancestors_cpus(root, group, false);
    return UINT_MAX;
}

unsigned sw_cgroup_cpus(const char *membership, const char *root)
{
    unsigned cpus = UINT_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return cpus;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        const unsigned allowed = line_cpus(line, root);
        cpus = SW_MIN(cpus, allowed);
    }
    free(line);
    (void)fclose(file);
    return cpus;
}

unsigned sw_usable_cpus(void)
{
    const unsigned allowed = affinity_cpus();
    const unsigned quota = sw_cgroup_cpus("/proc/self/cgroup", "/sys/fs/cgroup");
    return SW_MIN(allowed, quota);
}
