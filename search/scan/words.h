/* The scan by words, which takes the place of an engine's where alignments must hold a word. It
 * finds the runs of identical bases that jobs and subjects share, drops those that word_bound.h
 * shows to lie in no wanted alignment, and makes anchors of the others. */
#pragma once

#include "search/query/query.h"
#include "search/scan/engine.h"

enum { SW_WORD_GROUP_ROWS = 1 << 23 }; /* which an index takes about 100 MB for */

/* Whether it can be used, and is faster than the scan of all cells. */
bool sw_words_replace_scan(const sw_engine_options *options, const sw_scoring *scoring,
                           const sw_cutoffs *cutoffs);

/* Give each job its anchors in `options->subjects`, which are whole. Its list is offered segments
 * that cover them, with a score that no alignment of the pair exceeds. *seconds is about
 * how long one thread will take to align the pairs of which both sequences are long. */
SW_MUST_USE sw_status sw_scan_by_words(const sw_engine_options *options, const sw_part_rules *parts,
                                       sw_query_job *const *jobs, size_t count, double *seconds,
                                       sw_error *err);
