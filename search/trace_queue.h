/* The trace queue: the results whose alignments a card finds first. A card can start on them only
 * between two launches of a scan, so a thread of its own hands it many results at a time. */
#pragma once

#include "search/align/prepare.h"

/* The results that go to the card at one time. */
typedef struct sw_trace_order sw_trace_order;

/* Start with the fields down to `room` set. */
typedef struct {
    const sw_aligning *aligning;
    pthread_mutex_t *lock;             /* over all that follows */
    void (*has_traced)(void *context); /* called with the lock held, when claims may succeed */
    void *context;
    pthread_cond_t room;

    sw_thread thread;
    sw_trace_order *oldest, *newest;
    sw_trace_order *to_trace, *to_claim;
    size_t traced; /* orders that hold their alignments */
    uint64_t traced_boxes;
    bool closing;
} sw_trace_queue;

/* What a result has of an order. */
typedef struct {
    sw_trace_order *order; /* NULL if the host finds all its alignments */
    const sw_prepared *prepared;
} sw_trace_claim;

/* These three are called with the lock held. */

/* Give `device` the results of a group, after those that the host can align in `host_seconds` of
 * one thread. If that would leave little, the host keeps them all. */
SW_MUST_USE sw_status sw_trace_queue_add(sw_trace_queue *queue, const sw_query_list *group,
                                         sw_device *device, double host_seconds, sw_error *err);

/* For each result in order, by its query and first candidate. False if it has to wait. */
bool sw_trace_queue_claim(sw_trace_queue *queue, const sw_query *query, size_t first,
                          sw_trace_claim *out);
void sw_trace_queue_release(sw_trace_queue *queue, sw_trace_claim claim);

/* How the claimed order ended. */
SW_MUST_USE sw_status sw_trace_claim_status(sw_trace_claim claim, sw_error *err);

/* Once all claims are released, and none can follow. It waits for the card. */
void sw_trace_queue_free(sw_trace_queue *queue);
