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
        if (sw_cutoffs_pass(sw_job_cutoffs(query, job), pair.score, job->profile.length,
                            pair.length))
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
    sw_array_sort(&out->pairs, sw_by_position);
    return SW_OK;
}

static sw_status measure(void *subjects, size_t index, sw_tracer *tracer, sw_error *err)
{
    sw_scored *subject = (sw_scored *)subjects + index;
    return sw_db_set_length(tracer->cursor, subject->position, &subject->length, err);
}

sw_status sw_list_subjects_of(const sw_aligning *aligning, const sw_scored *segments, size_t count,
                              sw_scored_list *subjects, sw_error *err)
{
    for (size_t i = 0; i < count; i++) {
        sw_scored subject = segments[i];
        subject.position = sw_segment_at(subject.position).subject;
        size_t at = 0;
        while (at < subjects->count && subjects->items[at].position != subject.position)
            at++;
        if (at == subjects->count)
            SW_TRY(sw_array_push(subjects, err, subject));
    }
    const sw_trace_batch batch = {subjects->items, subjects->count, .visit = measure,
                                  .context = subjects->items};
    return sw_trace_all(aligning, &batch, err);
}
