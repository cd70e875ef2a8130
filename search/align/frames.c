#include "search/align/frames.h"

#include <string.h>

#include "search/subjects/segments.h"

bool sw_frames_may_be_hidden(const sw_query *query)
{
    return query->scoring->mode.dna_queries && query->cutoffs->proof_size > 0 &&
           sw_cutoffs_need_weak_alignments(query->cutoffs);
}

bool sw_frames_are_short(const sw_query *query)
{
    return query->jobs->profile.length < SW_ENDS_PAY_FROM;
}

static int by_position(const void *left, const void *right)
{
    return SW_COMPARE(((const sw_scored *)left)->position, ((const sw_scored *)right)->position);
}

/* Append the pairs of one frame that pass the cut-offs. */
static sw_status list_frame(const sw_aligning *aligning, sw_query *query, unsigned frame,
                            const sw_scored *subjects, size_t count, sw_error *err)
{
    const sw_query_job *job = &query->jobs[frame];
    SW_TRY(sw_array_reserve(&query->pairs, count, err));
    sw_scored *scored =
        memcpy(query->pairs.items + query->pairs.count, subjects, count * sizeof *subjects);
    SW_TRY(sw_rescore(aligning, job, scored, count, err));
    for (size_t i = 0; i < count; i++) {
        sw_scored pair = scored[i];
        pair.position = sw_segment_position((sw_segment){.subject = pair.position, .frame = frame});
        if (sw_cutoffs_pass(query->cutoffs, pair.score, job->profile.length, pair.length))
            query->pairs.items[query->pairs.count++] = pair;
    }
    return SW_OK;
}

sw_status sw_list_all_frames(const sw_aligning *aligning, const sw_query *query,
                             const sw_scored *subjects, size_t count, sw_query *out, sw_error *err)
{
    *out = *query;
    memset(&out->pairs, 0, sizeof out->pairs);
    for (unsigned frame = 0; frame < query->job_count; frame++)
        SW_TRY(list_frame(aligning, out, frame, subjects, count, err));
    sw_array_sort(&out->pairs, by_position);
    return SW_OK;
}
