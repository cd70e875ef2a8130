/* The iterate stage, between rank and align in a search with profiles. A query that needs another
 * scan goes back to the query queue, so one scan may serve several rounds. The others leave in
 * input order. */
#pragma once

#include "search/iterate/iteration.h"

/* A query's place in the output. */
typedef struct {
    sw_query_list finished; /* its snapshots, and at last itself */
    bool complete;
} sw_output_slot;

/* Start with the fields down to `rows_done` set, and the rest 0. */
typedef struct {
    const sw_aligning *aligning;
    const sw_observer *observer;
    bool shortcuts;
    double *rows_done; /* for the progress, which counts on every round being scanned once */

    SW_ARRAY(sw_output_slot) slots; /* of the queries that were scanned and have not left */
    uint64_t left;                  /* how many have */
    sw_thread building;
    SW_ARRAY(sw_iteration *) batch; /* whose profiles are being built */
} sw_rounds;

/* Take a ranked group, and leave in its place the queries that may be aligned. Those that need
 * another scan go to `again`, after a failure too. With `overlaps`, this group's profiles are built
 * during the next scan, provided that there is one: `more_wait`, or some go to `again`. */
SW_MUST_USE sw_status sw_rounds_pass(sw_rounds *rounds, sw_query_list *group, bool overlaps,
                                     bool more_wait, sw_query_list *again, sw_error *err);

/* Once the scan has ended. */
void sw_rounds_free(sw_rounds *rounds);
