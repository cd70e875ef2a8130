#include "search/scan/look_ahead.h"

static const double FREE_SHARE = 0.5; /* of the scan in hand, in which the host costs nothing */

/* The list's last link may be written meanwhile, so it is never followed. */
static sw_query *after(const sw_look_ahead *self, const sw_query *query, size_t seen)
{
    return seen < self->next.count ? query->next : NULL;
}

static sw_status list_jobs(sw_look_ahead *self, sw_error *err)
{
    size_t seen = 0;
    for (sw_query *query = self->next.first; query; query = after(self, query, ++seen)) {
        for (sw_query_job *job = query->jobs; job < query->jobs + query->job_count; job++) {
            if (job->hits || job->has_early_floor)
                continue;
            SW_TRY(sw_array_push(&self->jobs, err, (sw_job){&job->profile, .owner = query}));
            SW_TRY(sw_hit_list_new(&sw_job_cutoffs(query, job)->scan, job->profile.length,
                                   &job->hits, err));
            self->jobs.items[self->jobs.count - 1].hits = job->hits;
        }
    }
    return SW_OK;
}

static void keep_floors(sw_look_ahead *self)
{
    for (size_t i = 0; i < self->jobs.count; i++) {
        const sw_query *query = self->jobs.items[i].owner;
        for (sw_query_job *job = query->jobs; job < query->jobs + query->job_count; job++) {
            job->floor = SW_MAX(job->floor, sw_hit_list_least(job->hits));
            job->has_early_floor = true;
        }
    }
}

static sw_status seek_floors(void *context, sw_error *err)
{
    sw_look_ahead *self = context;
    sw_floor_request *request = &self->request;
    const double row_seconds = request->scan_seconds / request->rows;
    const double free_seconds =
        FREE_SHARE * (1 - self->budget->saved_share) * request->scan_seconds;
    self->budget->seconds = SW_MAX(self->budget->seconds, free_seconds);
    SW_TRY(list_jobs(self, err));
    request->jobs = self->jobs.items;
    request->count = self->jobs.count;
    request->rows = 0;
    for (size_t i = 0; i < request->count; i++)
        request->rows += request->jobs[i].profile->length;
    request->scan_seconds = request->rows * row_seconds;
    SW_TRY(sw_raise_floors(request, self->budget, err));
    keep_floors(self);
    return SW_OK;
}

sw_status sw_look_ahead_start(sw_look_ahead *ahead, const sw_floor_request *meanwhile,
                              sw_time_budget *budget, sw_error *err)
{
    ahead->budget = budget;
    ahead->request = *meanwhile;
    return ahead->next.count > 0 ? sw_thread_start(&ahead->thread, seek_floors, ahead, err) : SW_OK;
}

sw_status sw_look_ahead_finish(sw_look_ahead *ahead, sw_status status, sw_error *err)
{
    sw_error ignored = {0};
    const sw_status own = sw_thread_join(&ahead->thread, status == SW_OK ? err : &ignored);
    sw_error_clear(&ignored);
    sw_array_free(&ahead->jobs);
    return status == SW_OK ? own : status;
}
