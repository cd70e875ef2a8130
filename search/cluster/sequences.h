/* The input of a clustering. Identical sequences make one node of the graph of links. Nodes are
 * numbered longest first, and then in input order. */
#pragma once

#include "format/base/buffer.h"
#include "search/swsearch.h"

enum { SW_NO_COPY = 0 }; /* position 0 is no later copy */

typedef struct {
    uint32_t position; /* of its first sequence */
    uint32_t length;
    uint32_t copies; /* how many sequences it stands for */
} sw_node;

typedef SW_ARRAY(uint32_t) sw_node_list;

/* Start from {0}. */
typedef struct {
    SW_ARRAY(sw_entry) entries; /* by position, as are the next two */
    uint32_t *node_of;
    uint32_t *next_copy;
    sw_node *nodes;
    uint32_t node_count;
    uint64_t fingerprint; /* of all ids and letters */
    sw_arena text;
} sw_cluster_input;

/* A repeated id is SW_EINPUT, with `name` in its message. Release *out after a failure too. */
SW_MUST_USE sw_status sw_cluster_input_read(const sw_searcher *searcher, const char *name,
                                            sw_cluster_input *out, sw_error *err);

void sw_cluster_input_free(sw_cluster_input *input);

uint64_t sw_residues_of(const sw_cluster_input *input, const uint32_t *nodes, size_t count);
