/* A clustering's results as text. */
#pragma once

#include "search/cluster/link_reader.h"

/* As sw_clustering_write(). */
SW_MUST_USE sw_status sw_write_cluster_text(const sw_cluster_summary *summary,
                                            sw_link_reader *links, sw_cluster_text which,
                                            const sw_sink *sink, sw_error *err);
