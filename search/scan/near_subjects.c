#include "search/scan/near_subjects.h"

typedef struct {
    const sw_subjects *subjects;
    sw_late_pairs *late;
    sw_buffer originals;
    sw_ranges ends;
} near_scoring;

static bool notes_rows(const sw_job *job)
{
    return job->ends && job->profile->length >= SW_ENDS_PAY_FROM;
}

/* An unwanted copy is still scored for its own copies. */
static bool is_needed(const sw_subjects *subjects, uint64_t position)
{
    if (!sw_is_unwanted(subjects->unwanted, position))
        return true;
    size_t count;
    return sw_copies_find(subjects->copies, position, &count) != NULL;
}

static sw_status add_copies_of(near_scoring *self, const sw_job *job, sw_scored original,
                               sw_error *err)
{
    const int32_t floor = sw_hit_list_floor(job->hits, original.length, original.length);
    const int32_t excess = sw_hit_list_excess(job->hits);
    const int32_t margin = sw_margin_of(original.position);
    if (original.score + margin < floor)
        return SW_OK;
    self->ends.count = 0;
    if (notes_rows(job)) {
        SW_TRY(sw_ends_find_for_copies(job->ends, original.position, floor, &self->ends, err));
        if (self->ends.count == 0)
            SW_TRY(sw_array_push(&self->ends, err, (sw_range){0, job->profile->length}));
    }
    size_t count;
    const sw_keyed *copies =
        sw_copies_find(self->subjects->copies, sw_without_margin(original.position), &count);
    for (size_t i = 0; i < count; i++) {
        const int32_t distance = sw_margin_of(copies[i].value);
        const sw_scored copy = {sw_without_margin(copies[i].value), original.length, 0};
        if (distance > 0 && original.score + distance >= floor &&
            is_needed(self->subjects, copy.position))
            SW_TRY(sw_late_pairs_add(self->late, job, copy, floor > 0 ? floor + excess : 0,
                                     notes_rows(job) ? &self->ends : NULL, err));
    }
    return SW_OK;
}

static sw_status add_job(near_scoring *self, const sw_job *job, sw_error *err)
{
    sw_hit_list_take_originals(job->hits, &self->originals);
    const sw_scored *originals = (const sw_scored *)self->originals.data;
    if (notes_rows(job))
        sw_ends_finish(job->ends);
    for (size_t i = 0; i < self->originals.size / sizeof *originals; i++) {
        SW_TRY(add_copies_of(self, job, originals[i], err));
        /* New notes would spoil the order of those that are still to be looked up. */
        if (!notes_rows(job) && sw_late_pairs_are_many(self->late))
            SW_TRY(sw_late_pairs_offer(self->late, err));
    }
    return sw_late_pairs_are_many(self->late) ? sw_late_pairs_offer(self->late, err) : SW_OK;
}

sw_status sw_score_near_subjects(const sw_subjects *subjects, const sw_job *jobs, size_t count,
                                 sw_late_pairs *late, sw_error *err)
{
    near_scoring self = {.subjects = subjects, .late = late};
    sw_status status = SW_OK;
    for (size_t i = 0; status == SW_OK && i < count; i++)
        status = add_job(&self, &jobs[i], err);
    sw_buffer_free(&self.originals);
    sw_array_free(&self.ends);
    return status == SW_OK ? sw_late_pairs_offer(late, err) : status;
}
