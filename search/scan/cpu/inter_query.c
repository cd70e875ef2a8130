/* Groups the jobs by length, and scans each group against runs of subjects where that is faster. */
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
    int32_t scores[SW_INTER_QUERY_SUBJECTS][SW_MAX_LANES];
    double cells_passed;
} task;

sw_status sw_cpu_inter_query_start(sw_cpu_inter_query *scan, const sw_job *jobs, size_t count,
                                   unsigned width, sw_error *err)
{
    scan->jobs = jobs;
    scan->lengths.count = scan->job_groups.count = 0;
    scan->rows = scan->cost = 0;
    if (width > 1)
        return SW_OK;
    for (size_t i = 0; i < count; i++) {
        const sw_cpu_subject job = {{NULL, sw_job_window(&jobs[i]).length}, i};
        if (job.sequence.length > SW_LONGEST_GROUPED)
            return SW_OK;
        SW_TRY(sw_array_push(&scan->lengths, err, job));
    }
    SW_TRY(
        sw_cpu_make_groups(scan->workers->options->isa, 1, &scan->lengths, &scan->job_groups, err));
    const sw_cpu_group *groups = scan->job_groups.items;
    for (size_t i = 0; i < scan->job_groups.count; i++) {
        scan->rows += groups[i].residues;
        scan->cost += sw_cpu_group_cost(&groups[i]);
    }
    return SW_OK;
}

static sw_status scan_group(task *self, const sw_job *jobs, const sw_cpu_group *group,
                            sw_error *err)
{
    sw_profile windows[SW_MAX_LANES];
    sw_sequence sequences[SW_INTER_QUERY_SUBJECTS];
    for (uint32_t lane = 0; lane < group->count; lane++)
        windows[lane] = sw_job_window(&jobs[group->subjects[lane].position]);
    for (size_t i = 0; i < self->count; i++)
        sequences[i] = self->subjects[i].sequence;
    return sw_inter_query_scan(group->transposed.isa, !self->exact, windows, group->count,
                               sequences, self->count, &self->worker->scratch, self->scores, err);
}

/* Offer a job the subjects that reach its floor. Without a lane, the striped kernel scores them
 * all. */
static sw_status offer_hits(task *self, const sw_job *job, const uint32_t *lane, sw_error *err)
{
    const uint32_t longest = self->subjects->sequence.length, rows = job->profile->length;
    const int32_t floor =
        sw_job_floor(job, self->subjects[self->count - 1].sequence.length, longest);
    const bool final = lane && self->exact && sw_job_window(job).length == rows;
    sw_cpu_worker *worker = self->worker;
    sw_scored hits[SW_INTER_QUERY_SUBJECTS];
    size_t count = 0;
    for (size_t i = 0; i < self->count && floor <= SW_MAX_SCORE; i++) {
        const sw_sequence subject = self->subjects[i].sequence;
        int32_t score = lane ? self->scores[i][*lane] : SW_SATURATED;
        const int32_t margin = sw_margin_of(self->subjects[i].position);
        if (score < floor - margin ||
            score < sw_job_floor(job, subject.length, subject.length) - margin)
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

static sw_status run_task(void *context, size_t index, unsigned thread, sw_error *err)
{
    const sw_cpu_inter_query *scan = context;
    const size_t runs = scan->runs.count - 1;
    const size_t *run = scan->runs.items + index % runs;
    const sw_cpu_group *group = scan->job_groups.items + index / runs;
    sw_cpu_worker *worker = &scan->workers[thread];
    task self = {.worker = worker,
                 .subjects = scan->subjects.items + run[0],
                 .count = run[1] - run[0],
                 .exact = worker->options->exact_only || worker->inter_query_exact};
    double cells = 0;
    for (size_t i = 0; i < self.count; i++)
        cells += (double)group->residues * self.subjects[i].sequence.length;
    worker->unreported_cells += cells;
    if (group->alone) {
        SW_TRY(offer_hits(&self, &scan->jobs[group->subjects->position], NULL, err));
    } else {
        SW_TRY(scan_group(&self, scan->jobs, group, err));
        for (uint32_t lane = 0; lane < group->count; lane++)
            SW_TRY(offer_hits(&self, &scan->jobs[group->subjects[lane].position], &lane, err));
        *(self.exact ? &worker->exact_cells : &worker->bound_cells) += cells;
        worker->inter_query_exact = self.cells_passed * 100 > cells * WASTEFUL_PERCENT;
    }
    return sw_cpu_worker_report(worker, err);
}

static sw_status cut_runs(sw_cpu_inter_query *scan, sw_error *err)
{
    const sw_cpu_subject *subjects = scan->subjects.items;
    const size_t count = scan->subjects.count;
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += subjects[i].sequence.length;
    const size_t each = total / SW_MAX(total / RUN_RESIDUES, 1);
    scan->runs.count = 0;
    for (size_t at = 0; at < count;) {
        SW_TRY(sw_array_push(&scan->runs, err, at));
        const size_t end = SW_MIN(at + SW_INTER_QUERY_SUBJECTS, count);
        for (size_t residues = 0; at < end && residues < each; at++)
            residues += subjects[at].sequence.length;
    }
    return sw_array_push(&scan->runs, err, count);
}

/* In cells of a lane, which may be negative. */
static double saving(const sw_cpu_inter_query *scan, const sw_cpu_group *group)
{
    const double residues = group->residues * (1 + (double)LAYOUT_RESIDUES / RUN_RESIDUES);
    return scan->rows * sw_cpu_group_cost(group) - scan->cost * residues;
}

sw_status sw_cpu_inter_query_scan(sw_cpu_inter_query *scan, const sw_cpu_groups *groups,
                                  sw_cpu_groups *left, sw_error *err)
{
    double saved = 0;
    for (size_t i = 0; i < groups->count; i++)
        saved += SW_MAX(saving(scan, &groups->items[i]), 0);
    const bool pays = saved > scan->cost * LAYOUT_RESIDUES;
    scan->subjects.count = left->count = 0;
    for (size_t i = 0; i < groups->count; i++) {
        const sw_cpu_group *group = &groups->items[i];
        if (!pays || saving(scan, group) <= 0)
            SW_TRY(sw_array_push(left, err, *group));
        else
            for (uint32_t lane = 0; lane < group->count; lane++)
                SW_TRY(sw_array_push(&scan->subjects, err, group->subjects[lane]));
    }
    if (!pays)
        return SW_OK;
    SW_TRY(cut_runs(scan, err));
    const sw_engine_options *options = scan->workers->options;
    const size_t tasks = (scan->runs.count - 1) * scan->job_groups.count;
    return sw_pool_for(options->pool, options->threads, tasks, run_task, scan, err);
}

void sw_cpu_inter_query_free(sw_cpu_inter_query *scan)
{
    sw_array_free(&scan->lengths);
    sw_array_free(&scan->job_groups);
    sw_array_free(&scan->subjects);
    sw_array_free(&scan->runs);
}
