/* The frames or strands of a DNA query that the scan did not list. A floor keeps a subject's weaker
 * frames out of the lists, though its hit may need their alignments; and while a floor is being
 * proven, no frame is listed yet. */
#pragma once

#include "search/align/traceback.h"

/* Whether a floor may hide alignments that the query's hits need. */
bool sw_frames_may_be_hidden(const sw_query *query);

/* Whether scoring all frames of a few subjects costs less than a floor saves. */
bool sw_frames_are_short(const sw_query *query);

/* Make *out the query as if every frame had been listed for these subjects, which are not
 * translated. Free its `pairs` alone, after a failure too. */
SW_MUST_USE sw_status sw_list_all_frames(const sw_aligning *aligning, const sw_query *query,
                                         const sw_scored *subjects, size_t count, sw_query *out,
                                         sw_error *err);

/* Append the subject of each of these segments once, with the score of its first. */
SW_MUST_USE sw_status sw_list_subjects_of(const sw_aligning *aligning, const sw_scored *segments,
                                          size_t count, sw_scored_list *subjects, sw_error *err);
