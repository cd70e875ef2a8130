/* The query queue: the queries that wait for a scan, which takes them in groups. */
#pragma once

#include <pthread.h>

#include "search/query/query.h"

typedef struct {
    bool interactive;
    uint32_t scans; /* that a query is expected to take */

    pthread_mutex_t lock; /* over all that follows */
    pthread_cond_t changed;
    sw_query_list waiting;
    double due; /* when those that wait are taken, however few they are */
    uint64_t wanted_rows, most_footprint, rows_seen;
    double share_read; /* of the input; 0 if that is unknown */
    bool reads_ahead, prompt, closed, ended, stopped;
    int stop_fd;      /* becomes readable with a stop; -1 until the queries come from a file */
    sw_status status; /* why it ended */
    sw_error error;
} sw_query_queue;

void sw_query_queue_init(sw_query_queue *queue, bool interactive, uint32_t scans);

/* For the source of the queries. sw_query_queue_add() takes the query over. */
void sw_query_queue_add(sw_query_queue *queue, sw_query *query, double share_read);
bool sw_query_queue_wants_more(sw_query_queue *queue);
SW_MUST_USE sw_status sw_query_queue_wait_for_room(sw_query_queue *queue, sw_error *err);
void sw_query_queue_end(sw_query_queue *queue, sw_status status, sw_error *err);

/* The remaining queries come from a file. A `prompt` one never keeps us waiting. */
SW_MUST_USE sw_status sw_query_queue_close(sw_query_queue *queue, const char *path, bool prompt,
                                           sw_error *err);

/* Let the reader of a prompt file get several groups ahead, so that a card never waits for it. */
void sw_query_queue_read_ahead(sw_query_queue *queue, bool ahead);

typedef struct {
    uint64_t rows;      /* that wait */
    double rows_in_all; /* an estimate for the whole input; 0 if there is none */
    bool over;          /* none waits, and none will come */
} sw_backlog;

/* Wait until a group is worth taking. If the input ended in a fault, that is returned once all
 * queries before it have been taken. */
SW_MUST_USE sw_status sw_query_queue_wait(sw_query_queue *queue, sw_backlog *out, sw_error *err);

/* After a wait that found queries: take at least one. *next lists those within the limits'
 * `next_rows`, which go on waiting. */
void sw_query_queue_take(sw_query_queue *queue, sw_group_limits limits, sw_query_list *group,
                         sw_query_list *next);

bool sw_query_queue_has_any(sw_query_queue *queue);

/* Put the end of the last group, or queries for their next round, back in front. */
void sw_query_queue_put_back(sw_query_queue *queue, sw_query_list *queries);

/* End every wait, with SW_ESTOPPED. */
void sw_query_queue_stop(sw_query_queue *queue);

/* After a stop. */
void sw_query_queue_free(sw_query_queue *queue);
