/* The scan stage: groups of queries get their hits, from the engine or from the parts of a merge.
 */
#ifndef SW_SEARCH_SCAN_SCANNER_H
#define SW_SEARCH_SCAN_SCANNER_H

#include "search/query_queue.h"
#include "search/scan/shortcuts.h"
#include "search/searcher.h"

/* Start with the fields down to `lock` set, and the rest 0. */
typedef struct {
    sw_searcher *searcher;
    const sw_settings *settings;
    sw_subject_set *view;
    struct sw_parts *parts; /* NULL unless it is a merge */
    const atomic_bool *cancelled;
    pthread_mutex_t lock; /* over the next three while an engine scans */

    double cells_done, next_look;
    size_t kept; /* of the group's queries; the others' hits were given up for want of memory */

    double rows_done, cells_in_all; /* the second is 0 if unknown */
    size_t most_queries;            /* in a group, as their hits allow; 0 for any number */
    sw_buffer queries, jobs;
    sw_buffer owners; /* each job's query */
    sw_shortcuts shortcuts;
    sw_known_floors known_floors; /* under `settings` */
    sw_subject_set *pieces;       /* what the engine scans, if the subjects are nucleotides */
    uint64_t span;                /* that they are cut for */
    sw_buffer rounds;
    bool on_gpu;
    sw_search_summary totals; /* the figures of the engine */
    sw_buffer device_name;
} sw_scanner;

/* Open the engine, unless its choice must wait for the queries. For an interactive search, load
 * the database too. */
SW_MUST_USE sw_status sw_scan_prepare(sw_scanner *scanner, sw_error *err);

/* Take the next group from `intake`, which is empty at the end, and rank its queries. */
SW_MUST_USE sw_status sw_scan_next(sw_scanner *scanner, sw_query_queue *intake,
                                   sw_query_list *group, sw_error *err);

void sw_scanner_free(sw_scanner *scanner);

#endif
