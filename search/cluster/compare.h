/* Comparing two lists of nodes: searches list the pairs that may be linked, while another thread
 * settles them. */
#pragma once

#include <stdatomic.h>

#include "search/cluster/links.h"

/* Start with the fields down to `test_block` set, and the rest 0. */
typedef struct {
    sw_searcher *searcher;
    sw_link_tester tester;
    const sw_observer *observer;
    const atomic_bool *cancelled;
    double cells_in_all; /* for progress */
    uint64_t test_block; /* if not 0, blocks and searches are of about so many residues */

    double cells_done; /* or spared, which is for the methods to add */
    double started;
    bool has_forecast;
    bool is_linear; /* hardly any cell is scanned, so time goes with residues */
    double cells_scanned;
    double scan_seconds; /* of the last comparison */
    double scan_rate;    /* 0 until there has been one */
    double best_pace;    /* the most cells a second so far, with those that were skipped */
} sw_comparer;

/* Rising nodes. */
typedef struct {
    const uint32_t *items;
    size_t count;
} sw_nodes;

/* Give `method` the pairs of each query with the subjects that are earlier nodes, but for some that
 * cannot be linked. */
SW_MUST_USE sw_status sw_compare_nodes(sw_comparer *comparer, sw_nodes queries, sw_nodes subjects,
                                       const sw_link_method *method, sw_error *err);

/* Fail if the device that was asked for cannot be had, even though nothing needed a scan. */
SW_MUST_USE sw_status sw_comparer_check_device(const sw_comparer *comparer, sw_error *err);

/* Roughly, the cells a second that the device scans. */
double sw_comparer_rate(const sw_comparer *comparer);

/* The cells in all pairs of sequences with so many residues together. */
static inline double sw_cells_among(uint64_t residues)
{
    return (double)residues * (double)residues / 2;
}
