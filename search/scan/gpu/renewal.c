/* Chooses query windows again as a pass goes on. */
#include "search/scan/gpu/renewal.h"

#include "kernels/cuda/abi.h"
#include "search/scan/query_window.h"

/* New windows leave the card idle for one fetch. So they must save this share of the lanes, and
 * have this many inboxes left to scan. */
static const double LEAST_SAVING = 0.15, INBOXES_LEFT = 4;
static const double MOST_REVIEWS = 64;

void sw_renewal_start(sw_renewal *self, const sw_query_segment *segments, size_t count,
                      double residues, double inbox)
{
    self->segments = segments;
    self->count = count;
    self->has_shorter = false;
    self->first_rows = 0;
    for (size_t i = 0; i < count; i++)
        self->first_rows += segments[i].counted;
    self->fetched = 0;
    self->next_review = self->review_every = SW_MAX(inbox / 2, residues / MOST_REVIEWS);
    self->last_review = residues - INBOXES_LEFT * inbox;
}

static double steps_in(const sw_query_segment *segments, size_t count)
{
    uint64_t steps = 0;
    for (size_t i = 0; i < count; i++)
        steps += (segments[i].window.end - segments[i].window.start - 1) / SW_GPU_WINDOW_STEP + 1;
    return (double)steps;
}

static sw_status choose_windows(sw_renewal *self, const sw_subjects *subjects, sw_error *err)
{
    sw_own_segments *out = &self->shorter;
    out->segments.count = 0;
    SW_TRY(sw_array_reserve(&out->jobs, self->count, err));
    for (size_t i = 0; i < self->count; i++) {
        sw_query_segment segment = self->segments[i];
        if (sw_query_segment_is_whole(&segment)) {
            sw_job *job = &out->jobs.items[i];
            *job = *segment.job;
            SW_TRY(sw_choose_window(job, SW_GPU_WINDOW_STEP, sw_subjects_typical(subjects),
                                    &self->scratch, err));
            segment = sw_whole_segment(job);
        }
        SW_TRY(sw_array_push(&out->segments, err, segment));
    }
    return SW_OK;
}

sw_status sw_renewal_review(sw_renewal *self, const sw_engine_options *options, double residues,
                            sw_error *err)
{
    self->fetched += residues;
    if (options->exact_only || self->fetched < self->next_review ||
        self->fetched > self->last_review)
        return SW_OK;
    self->next_review += self->review_every;
    SW_TRY(choose_windows(self, options->subjects, err));
    self->has_shorter = steps_in(self->shorter.segments.items, self->count) <=
                        (1 - LEAST_SAVING) * steps_in(self->segments, self->count);
    return SW_OK;
}

bool sw_renewal_adopt(sw_renewal *self)
{
    if (!self->has_shorter)
        return false;
    const sw_own_segments former = self->in_use;
    self->in_use = self->shorter;
    self->shorter = former;
    self->segments = self->in_use.segments.items;
    self->has_shorter = false;
    return true;
}

void sw_renewal_free(sw_renewal *self)
{
    sw_array_free(&self->in_use.segments);
    sw_array_free(&self->in_use.jobs);
    sw_array_free(&self->shorter.segments);
    sw_array_free(&self->shorter.jobs);
    sw_buffer_free(&self->scratch);
}
