/* Where the wanted alignments of a query's candidates can lie. */
#pragma once

#include "search/align/traceback.h"

/* Append the boxes of each candidate. No two share an alignment, so each is found once. */
SW_MUST_USE sw_status sw_find_boxes(const sw_aligning *aligning, const sw_query *query,
                                    const sw_scored *candidates, size_t count, sw_boxes *boxes,
                                    sw_error *err);
