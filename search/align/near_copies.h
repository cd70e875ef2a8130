/* A shortcut for anchors on a near copy of the shorter sequence. So good an alignment keeps to a
 * narrow band, as must any that could outrank it. If it is the best there, no other alignment can
 * have its words, and so nothing else about their surroundings needs to be known. */
#pragma once

#include "search/align/traceback.h"

/* Append a box for each near copy within `whole` that is found, and remove its anchors. The others
 * keep their order. */
SW_MUST_USE sw_status sw_box_near_copies(sw_tracer *tracer, const sw_box *whole, uint64_t word_size,
                                         sw_anchors *anchors, sw_boxes *boxes, sw_error *err);
