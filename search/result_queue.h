/* The result queue: ranked queries go in and their results come out in order. The pool aligns them
 * meanwhile, as far ahead as a bounded memory allows. */
#pragma once

#include "search/align/align.h"
#include "search/trace_queue.h"

typedef struct sw_result_queue sw_result_queue;

/* One result in the making. */
typedef struct sw_result_task sw_result_task;
struct sw_result_task {
    sw_pool_task on_pool;
    sw_result_queue *queue;
    sw_result_task *next;
    const sw_query *query;
    size_t first, count; /* of its candidates */
    sw_trace_claim claim;
    uint64_t bytes;
    bool ends_query, done;
    sw_status status;
    sw_error error;
    sw_result result;
    sw_hit_set memory;
};

struct sw_result_queue {
    const sw_aligning *aligning;
    bool aligns; /* a shard's candidates go into its part as they are */

    pthread_mutex_t lock; /* over all that follows */
    pthread_cond_t ready, room;
    sw_trace_queue traces;
    sw_query_list queries; /* whose results have not all been taken */
    uint64_t candidates;   /* of those */
    size_t last_group_size;
    bool follows_card;
    const sw_query *next_query; /* where the next task starts; NULL if all are under way */
    size_t next_candidate;
    sw_result_task *oldest, *newest;
    bool oldest_taken;
    uint64_t bytes;    /* of the tasks */
    size_t unfinished; /* among them */
    double busy_since, busy_seconds;
    bool ended, stopped;
    sw_status status; /* which follows the last task */
    sw_error error;
};

void sw_result_queue_init(sw_result_queue *queue, const sw_aligning *aligning, bool aligns);

/* For the thread that scans. So that memory stays bounded, sw_result_queue_add() first waits until
 * only the previous group is left. If `tracer` is not NULL, it shares the tracing with the host, as
 * in sw_trace_queue_add(). sw_result_queue_catch_up() waits until `unfinished` results, or fewer,
 * are still to be made. */
SW_MUST_USE sw_status sw_result_queue_add(sw_result_queue *queue, sw_query_list *group,
                                          sw_device *tracer, double host_seconds, sw_error *err);
void sw_result_queue_catch_up(sw_result_queue *queue, size_t unfinished);
void sw_result_queue_end(sw_result_queue *queue, sw_status status, sw_error *err);

/* For the thread that takes the results, as sw_search_wait() and sw_search_next(). */
bool sw_result_queue_wait(sw_result_queue *queue, double seconds);
SW_MUST_USE sw_status sw_result_queue_next(sw_result_queue *queue, sw_result_task **out,
                                           sw_error *err);

/* End every wait, with SW_ESTOPPED. */
void sw_result_queue_stop(sw_result_queue *queue);

/* After a stop. It waits for the pool. */
void sw_result_queue_free(sw_result_queue *queue);
