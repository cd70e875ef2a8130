/* The files that a clustering's options name. */
#pragma once

#include "format/base/output.h"
#include "search/cluster/rules.h"

/* Start from {0}, and end by closing `outputs`. */
typedef struct {
    sw_outputs outputs;
    sw_sink sinks[SW_CLUSTER_FILES]; /* by sw_cluster_text; `write` is NULL for none */
} sw_cluster_files;

/* Refuses a file that is also an input, or another of them. */
SW_MUST_USE sw_status sw_cluster_files_open(sw_cluster_files *files, const sw_cluster_rules *rules,
                                            const sw_searcher *searcher, sw_error *err);
