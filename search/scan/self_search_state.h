/* What a self-search keeps from group to group, and what it is given with each. */
#pragma once

#include "search/scan/known_pairs.h"
#include "search/scan/shortcuts.h"
#include "search/subjects/subject_set.h"

enum { SW_FLOOR_TABLES = 32 };

/* Start with the fields down to `memory` set and the rest 0, or from {0} for none. */
typedef struct {
    bool possible; /* by sw_self_search_suits(), and by the queries so far */
    const sw_subject_set *subjects;
    const sw_scoring_rules *scoring;
    const sw_cutoffs *cutoffs;
    uint64_t memory; /* for the known pairs */

    /* Following the queries. */
    sw_db_set_cursor *cursor;
    uint64_t next, group_end;        /* the positions at which the group starts and ends */
    uint64_t residues_before;        /* of the queries before the group */
    SW_ARRAY(sw_placed_query) group; /* those of its queries that have a job */

    /* Once it has begun. */
    uint64_t *done; /* a bit for each position, set once all its pairs are known */
    sw_known_pairs known;
    sw_known_floors *floors; /* of the plain scans: SW_FLOOR_TABLES, shared out by query length */
    sw_thread offering;      /* gives the group its known pairs, while a card scans ahead */
    uint64_t next_to_scan, residues_passed; /* the latter lie before it */
    uint64_t residues_done;
    double scanned_cells, known_cells; /* by plain profiles, and of the pairs that those found */
} sw_self_search;

/* A group of queries, and the engine whose turn is held for it. */
typedef struct {
    sw_query *const *queries;
    size_t query_count;
    const sw_job *jobs; /* of those queries, in their order */
    size_t job_count;
    double rows_in_all; /* an estimate for the whole input; 0 if there is none */
    sw_engine *engine;
    sw_subjects *subjects; /* those that it scans */
    sw_shortcuts *shortcuts;
} sw_scan_request;
