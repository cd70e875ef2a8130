/* The queries that wait for a scan, and their reading from a file. */
#ifndef SW_SEARCH_QUERY_QUEUE_H
#define SW_SEARCH_QUERY_QUEUE_H

#include "format/base/parallel.h"
#include "search/query/query.h"

typedef struct {
    uint64_t rows;
    uint64_t last_rows; /* if not 0, the input ends with a group of up to this many */
    size_t queries;
} sw_group_limits;

typedef struct {
    const sw_settings *settings;
    const struct sw_parts *parts; /* in a merge, which must be of the same queries */
    struct sw_entrance *entrance; /* in a search with profiles */
    sw_task reader;
    char *path, *mates;
    int stop_fd;      /* wakes the reader */
    uint64_t offered; /* queries, as strings */
    uint64_t earlier; /* than this query shard; final once a query is added or they have ended */

    pthread_mutex_t lock; /* over all that follows */
    pthread_cond_t changed;
    sw_query_list waiting;
    double due; /* when those that wait are taken, however few they are */
    uint64_t wanted_rows, rows_seen, faults;
    double share_read; /* of the input; 0 if that is unknown */
    bool prompt;       /* the source never keeps us waiting */
    bool closed, ended, stopped;
    sw_status status; /* why it ended */
    sw_error error;
} sw_query_queue;

void sw_query_queue_init(sw_query_queue *intake, const sw_settings *settings);

/* For the source of the queries. sw_query_queue_add() takes the query over. */
void sw_query_queue_add(sw_query_queue *intake, sw_query *query, double share_read);
bool sw_query_queue_wants_more(sw_query_queue *intake);
SW_MUST_USE sw_status sw_query_queue_wait_for_room(sw_query_queue *intake, sw_error *err);
void sw_query_queue_end(sw_query_queue *intake, uint64_t faults, sw_status status, sw_error *err);

/* These two are in reader.c. */
SW_MUST_USE sw_status sw_query_queue_add_letters(sw_query_queue *intake, const char *header,
                                                 const char *letters, sw_error *err);
SW_MUST_USE sw_status sw_query_queue_read(sw_query_queue *intake, const char *path, sw_error *err);

typedef struct {
    uint64_t rows;      /* that wait */
    double rows_in_all; /* an estimate for the whole input; 0 if there is none */
    bool over;          /* none waits, and none will come */
} sw_backlog;

/* Wait until a group is worth taking. If the input ended in a fault, that is returned once all
 * queries before it have been taken. */
SW_MUST_USE sw_status sw_query_queue_wait(sw_query_queue *intake, sw_backlog *out, sw_error *err);

/* After a wait that found queries: take at least one. */
void sw_query_queue_take(sw_query_queue *intake, sw_group_limits limits, sw_query_list *group);

bool sw_query_queue_has_any(sw_query_queue *intake);

/* Put the end of the last group, or queries for their next round, back in front. */
void sw_query_queue_put_back(sw_query_queue *intake, sw_query_list *queries);

/* End every wait, with SW_ESTOPPED. */
void sw_query_queue_stop(sw_query_queue *intake);

/* After a stop. It waits for the reader. */
void sw_query_queue_free(sw_query_queue *intake);

#endif
