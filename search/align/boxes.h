/* Where the wanted alignments of a query's candidates can lie. */
#pragma once

#include "search/align/traceback.h"

/* Append the boxes of each candidate. No two share an alignment, so each is found once. */
SW_MUST_USE sw_status sw_find_boxes(const sw_aligning *aligning, const sw_query *query,
                                    const sw_scored *candidates, size_t count, sw_boxes *boxes,
                                    sw_error *err);

/* After a high score, a box must go on until no whole alignment can. Part boxes hold only the parts
 * that splitting leaves, so they are smaller and quicker to find, but cannot be traced. */
bool sw_part_boxes_pay(const sw_query *query);
SW_MUST_USE sw_status sw_find_part_boxes(const sw_aligning *aligning, const sw_query *query,
                                         const sw_scored *candidates, size_t count, sw_boxes *boxes,
                                         sw_error *err);

/* By the boxes to trace, for the candidates that have any. */
SW_MUST_USE sw_status sw_replace_part_boxes(const sw_aligning *aligning, const sw_query *query,
                                            const sw_scored *candidates, size_t count,
                                            sw_boxes *boxes, sw_error *err);
