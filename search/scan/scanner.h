/* The scan stage: a group of queries gets its hit lists filled, within a bounded memory. */
#pragma once

#include "search/query/query.h"
#include "search/scan/device.h"
#include "search/scan/forecast.h"
#include "search/scan/self_search.h"

/* Start with the fields down to `lock` set, and the rest 0. */
typedef struct {
    sw_device *device;
    sw_subject_set *subjects;
    const sw_scoring_rules *scoring;
    const sw_cutoffs *cutoffs; /* the search's */
    const sw_observer *observer;
    const atomic_bool *cancelled;
    bool traces;          /* the hits will be aligned */
    pthread_mutex_t lock; /* over the next four while an engine scans */

    sw_forecast forecast;
    double cells_done, next_check;
    size_t kept; /* of the group's queries; the others' hits were given up for want of memory */

    double rows_done, rows_left, cells_after_group;
    double rows_in_all, cells_in_all; /* 0 if unknown */
    size_t most_queries;              /* in a group, as their hits allow; 0 for any number */
    SW_ARRAY(sw_query *) queries;     /* of the group */
    SW_ARRAY(sw_job) jobs;
    sw_shortcuts shortcuts;       /* its `prover` is the caller's to set */
    sw_self_search self_search;   /* likewise */
    sw_known_floors known_floors; /* under `cutoffs` */
    sw_subject_set *segments;     /* what the engine scans, if the subjects are nucleotides */
    uint64_t span;                /* that they are cut for */
    uint32_t gpu_length;          /* likewise; as in sw_segmenter */
    bool on_gpu;
    sw_search_summary totals; /* the figures of the engine */
    sw_buffer device_name;
} sw_scanner;

/* Open the engine, unless it is open. */
SW_MUST_USE sw_status sw_scanner_open_engine(sw_scanner *scanner, sw_error *err);

/* Also load the subjects, so that the first query is answered as fast as any. */
SW_MUST_USE sw_status sw_scanner_load(sw_scanner *scanner, sw_error *err);

/* Wait for the device, and tell how large the next group should be. sw_scanner_scan() must follow.
 */
SW_MUST_USE sw_status sw_scanner_take_turn(sw_scanner *scanner, uint64_t rows_waiting,
                                           double rows_in_all, sw_group_limits *limits,
                                           sw_error *err);
SW_MUST_USE sw_status sw_scanner_scan(sw_scanner *scanner, const sw_query_list *group,
                                      sw_error *err);

/* Instead of those two: the same for lists that `fill` fills, query by query. */
sw_group_limits sw_scanner_fill_limits(const sw_scanner *scanner);
SW_MUST_USE sw_status sw_scanner_fill(sw_scanner *scanner, const sw_query_list *group,
                                      sw_status (*fill)(void *context, sw_query *query,
                                                        sw_error *err),
                                      void *context, sw_error *err);

/* After either: move the queries that did not keep their hits to `later`. The others stay the first
 * of `queries`. Returns the bytes that their lists take. */
uint64_t sw_scanner_end_group(sw_scanner *scanner, sw_query_list *group, sw_query_list *later);

void sw_scanner_free(sw_scanner *scanner);
