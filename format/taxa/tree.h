/* A taxonomy in memory, for a new database: from NCBI's dump, or from other databases. */
#pragma once

#include "format/base/output.h"
#include "format/taxa/taxon.h"

enum { SW_MAX_TAXON_TEXT = 1000 };

typedef struct {
    uint32_t taxon, parent; /* a root is its own parent; a merged taxon has its successor here */
    uint32_t order;         /* its line, or its database: of two with one taxon, the later counts */
    uint32_t texts[SW_TAXON_TEXTS]; /* where each starts; 0 is the empty one */
    uint16_t depth;
    bool merged;
} sw_tree_node;

typedef SW_ARRAY(sw_tree_node) sw_tree_nodes;

/* Start from {0}. */
typedef struct {
    sw_tree_nodes nodes;
    sw_buffer text;
    uint32_t databases;
    uint64_t last_checksum; /* of the tree last taken from a database */
} sw_tree;

/* Store a text and give its place. An SW_EINPUT gives the cause alone. */
SW_MUST_USE sw_status sw_tree_add_text(sw_tree *tree, const void *text, size_t size, uint32_t *at,
                                       sw_error *err);

/* Needed after adding nodes, before anything else. Returns one that another has replaced, if any;
 * else its taxon is 0. */
sw_tree_node sw_tree_sort(sw_tree *tree);

/* The taxon's node, or its successor's if it was merged. NULL if there is none. */
sw_tree_node *sw_tree_resolve(const sw_tree *tree, uint32_t taxon);

/* Link the nodes and set their depths. An SW_EINPUT gives the cause alone, and *order. */
SW_MUST_USE sw_status sw_tree_link(sw_tree *tree, uint32_t *order, sw_error *err);

typedef struct {
    const char *directory;     /* for the files that are NULL; else merged.dmp is beside `nodes` */
    const char *nodes, *names; /* without nodes, every named taxon is a root */
    const sw_observer *observer;
} sw_dump;

/* Fill an empty tree, and link it. */
SW_MUST_USE sw_status sw_tree_read_dump(sw_tree *tree, const sw_dump *dump, sw_error *err);

/* As sw_guard_input(), for each file that this would read. */
SW_MUST_USE sw_status sw_guard_dump(sw_guard *guard, const sw_dump *dump, sw_error *err);

void sw_tree_free(sw_tree *tree);
