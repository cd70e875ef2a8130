#include "search/scan/cpu/inter_query.h"

enum {
    RUN_RESIDUES = 4096,   /* their edges should stay in the cache */
    LAYOUT_RESIDUES = 400, /* that cost as much as laying out the jobs' scores for a run */
    WASTEFUL_PERCENT = 12, /* if the bound lets more through, the exact scan is faster */
};

/* One group of jobs against one run of subjects. */
typedef struct {
    sw_cpu_worker *worker;
    const sw_cpu_subject *subjects;
    size_t count;
    bool exact;
    int32_t scores[SW_MAX_TURNED][SW_MAX_LANES];
    double cells_passed;
} meeting;

sw_status sw_cpu_turner_start(sw_cpu_turner *turner, const sw_job *jobs, size_t count,
                              unsigned width, sw_error *err)
{
    turner->jobs = jobs;
    turner->lengths.size = turner->job_groups.size = 0;
    turner->rows = turner->cost = 0;
    if (width > 1)
        return SW_OK;
    for (size_t i = 0; i < count; i++) {
        const sw_cpu_subject job = {{NULL, sw_job_window(&jobs[i]).length}, i};
        if (job.sequence.length > SW_LONGEST_ORDINARY)
            return SW_OK;
        SW_TRY(sw_buffer_append(&turner->lengths, &job, sizeof job, err));
    }
    SW_TRY(sw_cpu_make_groups(turner->workers->options->isa, 1, &turner->lengths,
                              &turner->job_groups, err));
    const sw_cpu_group *groups = (const sw_cpu_group *)turner->job_groups.data;
    for (size_t i = 0; i < turner->job_groups.size / sizeof *groups; i++) {
        turner->rows += groups[i].residues;
        turner->cost += sw_cpu_group_cost(&groups[i]);
    }
    return SW_OK;
}

static sw_status scan_lanes(meeting *self, const sw_job *jobs, const sw_cpu_group *group,
                            sw_error *err)
{
    sw_profile windows[SW_MAX_LANES];
    sw_sequence sequences[SW_MAX_TURNED];
    for (uint32_t lane = 0; lane < group->count; lane++)
        windows[lane] = sw_job_window(&jobs[group->subjects[lane].position]);
    for (size_t i = 0; i < self->count; i++)
        sequences[i] = self->subjects[i].sequence;
    return sw_lanes_scan_turned(group->lanes.isa, !self->exact, windows, group->count, sequences,
                                self->count, &self->worker->scratch, self->scores, err);
}

/* Offer a job the subjects that reach its floor. Without a lane, it scores them all as pairs. */
static sw_status settle(meeting *self, const sw_job *job, const uint32_t *lane, sw_error *err)
{
    const uint32_t longest = self->subjects->sequence.length, rows = job->profile->length;
    const int32_t floor =
        sw_job_floor(job, self->subjects[self->count - 1].sequence.length, longest);
    const bool final = lane && self->exact && sw_job_window(job).length == rows;
    sw_cpu_worker *worker = self->worker;
    sw_scored hits[SW_MAX_TURNED];
    size_t count = 0;
    for (size_t i = 0; i < self->count && floor <= SW_MAX_SCORE; i++) {
        const sw_sequence subject = self->subjects[i].sequence;
        int32_t score = lane ? self->scores[i][*lane] : SW_SATURATED;
        if (score < floor || score < sw_job_floor(job, subject.length, subject.length))
            continue;
        const double cells = (double)rows * subject.length;
        self->cells_passed += cells;
        if (!final || score == SW_SATURATED) {
            *(lane ? &worker->rescored_cells : &worker->exact_cells) += cells;
            SW_TRY(sw_cpu_worker_score(worker, job->profile, subject, &score, err));
        }
        hits[count++] = (sw_scored){self->subjects[i].position, subject.length, score};
    }
    return sw_hit_list_add(job->hits, hits, count, err);
}

static sw_status meet(void *context, size_t index, unsigned thread, sw_error *err)
{
    const sw_cpu_turner *turner = context;
    const size_t runs = turner->runs.size / sizeof(size_t) - 1;
    const size_t *run = (const size_t *)turner->runs.data + index % runs;
    const sw_cpu_group *group = (const sw_cpu_group *)turner->job_groups.data + index / runs;
    sw_cpu_worker *worker = &turner->workers[thread];
    meeting self = {.worker = worker,
                    .subjects = (const sw_cpu_subject *)turner->subjects.data + run[0],
                    .count = run[1] - run[0],
                    .exact = worker->options->exact_only || worker->turned_exactly};
    double cells = 0;
    for (size_t i = 0; i < self.count; i++)
        cells += (double)group->residues * self.subjects[i].sequence.length;
    worker->untold_cells += cells;
    if (group->alone) {
        SW_TRY(settle(&self, &turner->jobs[group->subjects->position], NULL, err));
    } else {
        SW_TRY(scan_lanes(&self, turner->jobs, group, err));
        for (uint32_t lane = 0; lane < group->count; lane++)
            SW_TRY(settle(&self, &turner->jobs[group->subjects[lane].position], &lane, err));
        *(self.exact ? &worker->exact_cells : &worker->bound_cells) += cells;
        worker->turned_exactly = self.cells_passed * 100 > cells * WASTEFUL_PERCENT;
    }
    return sw_cpu_worker_tell(worker, err);
}

static sw_status cut_runs(sw_cpu_turner *turner, sw_error *err)
{
    const sw_cpu_subject *subjects = (const sw_cpu_subject *)turner->subjects.data;
    const size_t count = turner->subjects.size / sizeof *subjects;
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += subjects[i].sequence.length;
    const size_t each = total / SW_MAX(total / RUN_RESIDUES, 1);
    turner->runs.size = 0;
    for (size_t at = 0; at < count;) {
        SW_TRY(sw_buffer_append(&turner->runs, &at, sizeof at, err));
        const size_t end = SW_MIN(at + SW_MAX_TURNED, count);
        for (size_t residues = 0; at < end && residues < each; at++)
            residues += subjects[at].sequence.length;
    }
    return sw_buffer_append(&turner->runs, &count, sizeof count, err);
}

/* In cells of a lane, which may be negative. */
static double saving(const sw_cpu_turner *turner, const sw_cpu_group *group)
{
    const double residues = group->residues * (1 + (double)LAYOUT_RESIDUES / RUN_RESIDUES);
    return turner->rows * sw_cpu_group_cost(group) - turner->cost * residues;
}

sw_status sw_cpu_turner_scan(sw_cpu_turner *turner, sw_buffer *groups, sw_error *err)
{
    sw_cpu_group *first = (sw_cpu_group *)groups->data, *kept = first;
    const size_t count = groups->size / sizeof *first;
    double saved = 0;
    for (size_t i = 0; i < count; i++)
        saved += SW_MAX(saving(turner, &first[i]), 0);
    if (saved <= turner->cost * LAYOUT_RESIDUES)
        return SW_OK;
    turner->subjects.size = 0;
    for (size_t i = 0; i < count; i++) {
        if (saving(turner, &first[i]) <= 0)
            *kept++ = first[i];
        else
            SW_TRY(sw_buffer_append(&turner->subjects, first[i].subjects,
                                    first[i].count * sizeof(sw_cpu_subject), err));
    }
    groups->size = (size_t)(kept - first) * sizeof *first;
    SW_TRY(cut_runs(turner, err));
    const sw_engine_options *options = turner->workers->options;
    const size_t runs = turner->runs.size / sizeof(size_t) - 1;
    return sw_pool_for(options->pool, options->threads,
                       runs * (turner->job_groups.size / sizeof(sw_cpu_group)), meet, turner, err);
}

void sw_cpu_turner_free(sw_cpu_turner *turner)
{
    sw_buffer_free(&turner->lengths);
    sw_buffer_free(&turner->job_groups);
    sw_buffer_free(&turner->subjects);
    sw_buffer_free(&turner->runs);
}
