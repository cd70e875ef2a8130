/* Reading the kept links of nodes as links of sequences: one for each pair of their copies. */
#pragma once

#include <stdatomic.h>

#include "search/cluster/links.h"

/* Start with the fields down to `links` set, and the rest 0. */
typedef struct {
    const sw_cluster_input *input;
    const atomic_bool *cancelled;
    sw_sorter *links; /* NULL if there are none to read */

    /* The last link of two nodes, and the last pair of their copies that was given out. */
    sw_link link, given;
    uint32_t first_copy, second_copy;
    bool has_link;
} sw_link_reader;

/* As sw_clustering_next_link(). */
SW_MUST_USE sw_status sw_link_reader_next(sw_link_reader *reader, const sw_link **out,
                                          sw_error *err);
