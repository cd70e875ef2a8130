/* Where in a long query or subject a scan saw good alignments end, so that tracing need not look at
 * all of it. An engine notes either every hit of a job that has one length, or none. */
#pragma once

#include "format/seq/range.h"
#include "search/query/hit_list.h"

enum { SW_ENDS_PAY_FROM = 8192 }; /* the fewest rows, or columns, for which they are kept */

typedef struct sw_ends sw_ends;

SW_MUST_USE sw_status sw_ends_new(sw_ends **out, sw_error *err);

/* Takes NULL. */
void sw_ends_free(sw_ends *ends);

/* Every alignment of this hit's subject that reaches `floor`, less its margin, touches `rows`. From
 * any thread. */
SW_MUST_USE sw_status sw_ends_note(sw_ends *ends, sw_scored hit, int32_t floor, sw_range rows,
                                   sw_error *err);

/* The same for the subject's columns, in which they end. Either may be noted in several ranges. */
SW_MUST_USE sw_status sw_ends_note_columns(sw_ends *ends, sw_scored hit, int32_t floor,
                                           sw_range columns, sw_error *err);

/* After a note, and before the next sw_ends_find(). Takes NULL. */
void sw_ends_finish(sw_ends *ends);

/* Replace `found` with the ranges of the query that every alignment of this hit's subject touches
 * which reaches `least`. It is left empty if that is not known. */
SW_MUST_USE sw_status sw_ends_find(const sw_ends *ends, sw_scored hit, int32_t least,
                                   sw_ranges *found, sw_error *err);

/* The same for the alignments of a subject that reach `least` less its margin. */
SW_MUST_USE sw_status sw_ends_find_for_copies(const sw_ends *ends, uint64_t original, int32_t least,
                                              sw_ranges *found, sw_error *err);

/* As sw_ends_find(), for the subject's columns. */
SW_MUST_USE sw_status sw_ends_find_columns(const sw_ends *ends, sw_scored hit, int32_t least,
                                           sw_ranges *found, sw_error *err);
