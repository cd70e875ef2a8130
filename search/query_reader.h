/* Queries on their way into the query queue: from a caller's strings, or from a file, which a
 * thread of its own reads. */
#pragma once

#include "format/base/pool.h"
#include "search/query_queue.h"

/* Start with the fields down to `context` set, and the rest 0. */
typedef struct {
    const sw_plan *plan;
    const sw_isa *isa;
    sw_query_queue *queue;
    /* Make a query. It takes `pssm` over, which may be NULL. */
    sw_status (*make_query)(void *context, const sw_record *record, sw_pssm *pssm, sw_query **out,
                            sw_error *err);
    /* If not NULL, shown each query of a regular file and then NULL, before any is searched. */
    sw_status (*preview)(void *context, const sw_record *record, sw_error *err);
    void *context;

    sw_thread task;
    char *paths[2];   /* the second is of the mates, or NULL */
    bool regular;     /* they can be read twice */
    uint64_t offered; /* queries, as strings */
    uint64_t faults;  /* final once the queue has ended */
    uint64_t earlier; /* than this query shard; final once a query is added or they have ended */
} sw_query_reader;

/* As sw_search_add() and sw_search_read(). The file holds profiles if the plan says so. */
SW_MUST_USE sw_status sw_query_reader_add(sw_query_reader *reader, const char *header,
                                          const char *letters, sw_error *err);
SW_MUST_USE sw_status sw_query_reader_start(sw_query_reader *reader, const char *path,
                                            sw_error *err);

/* After the queue has been stopped. It waits for the thread. */
void sw_query_reader_free(sw_query_reader *reader);
