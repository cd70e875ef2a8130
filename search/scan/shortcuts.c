/* Applies the shortcuts around one scan: early floors, windows, and the copies among the queries
 * and the subjects. */
#include "search/scan/shortcuts.h"

#include <stdlib.h>

#include "search/scan/copy_plan.h"
#include "search/scan/near_queries.h"
#include "search/scan/near_subjects.h"
#include "search/scan/query_window.h"

enum { JOBS_PER_TASK = 32 };

typedef struct {
    sw_engine *engine;
    const sw_engine_options *options;
    sw_shortcuts *shortcuts;
    sw_floor_request given; /* the caller's jobs */
    bool windows_pay;
    size_t *originals; /* for each of those: the first identical one */
    sw_jobs jobs;      /* to scan */
    sw_job_families families;
    sw_late_pairs late;
    sw_buffer *scratch; /* for each thread */
} plan;

static double rows_in(const sw_job *jobs, size_t count)
{
    double rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += sw_job_window(&jobs[i]).length;
    return rows;
}

/* ---- Before the scan ---- */

static sw_status list_jobs(plan *self, double row_seconds, sw_error *err)
{
    const sw_floor_request *given = &self->given;
    SW_TRY(sw_find_identical_jobs(given->jobs, given->count, self->originals, err));
    for (size_t i = 0; i < given->count; i++)
        if (self->originals[i] == i)
            SW_TRY(sw_array_push(&self->jobs, err, given->jobs[i]));
    bool few_hits;
    SW_TRY(sw_choose_copies(self->engine, self->options, self->jobs.items, self->jobs.count,
                            &few_hits, err));
    if (!few_hits || SW_COST_NEAR_QUERIES_SECONDS > SW_COST_PLANNING_SHARE * row_seconds)
        return SW_OK;
    return sw_join_near_jobs(&self->families, self->options->subjects, &self->jobs, err);
}

static sw_status choose_some_windows(void *context, size_t index, unsigned worker, sw_error *err)
{
    const plan *self = context;
    const uint32_t step = sw_engine_row_step(self->engine);
    const uint32_t typical = sw_subjects_typical(self->options->subjects);
    const size_t first = index * JOBS_PER_TASK;
    for (size_t i = first; i < SW_MIN(first + JOBS_PER_TASK, self->jobs.count); i++)
        SW_TRY(sw_choose_window(&self->jobs.items[i], step, typical, &self->scratch[worker], err));
    return SW_OK;
}

/* Also drops the jobs that can have no hit. */
static sw_status choose_windows(plan *self, sw_error *err)
{
    sw_jobs *jobs = &self->jobs;
    SW_TRY(sw_allow_for_copies(self->options, jobs->items, jobs->count, err));
    if (!self->windows_pay)
        return SW_OK;
    SW_TRY(sw_pool_for(self->options->pool, self->options->threads,
                       (jobs->count + JOBS_PER_TASK - 1) / JOBS_PER_TASK, choose_some_windows, self,
                       err));
    size_t kept = 0;
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->items[i].shortest < UINT32_MAX)
            jobs->items[kept++] = jobs->items[i];
    jobs->count = kept;
    return SW_OK;
}

/* ---- The scans ---- */

static sw_status score_near_subjects(plan *self, sw_error *err)
{
    const sw_subjects *subjects = self->options->subjects;
    SW_TRY(sw_copies_index(subjects->copies, err));
    return sw_score_near_subjects(subjects, self->jobs.items, self->jobs.count, &self->late, err);
}

static sw_status scan_jobs(plan *self, sw_error *err)
{
    sw_shortcuts *shortcuts = self->shortcuts;
    const sw_jobs *jobs = &self->jobs;
    shortcuts->progress_scale = self->given.rows / rows_in(jobs->items, jobs->count);
    if (self->windows_pay)
        SW_TRY(sw_look_ahead_start(&shortcuts->ahead, &self->given, &shortcuts->budget, err));
    const sw_status status = self->engine->scan(self->engine, jobs->items, jobs->count, err);
    SW_TRY(sw_look_ahead_finish(&shortcuts->ahead, status, err));
    return score_near_subjects(self, err);
}

/* Those that their envelope did not serve get a scan of their own. */
static sw_status score_near_jobs(plan *self, sw_error *err)
{
    sw_jobs *jobs = &self->jobs;
    jobs->count = 0;
    SW_TRY(sw_score_near_jobs(&self->families, self->options->subjects, &self->late, jobs, err));
    SW_TRY(choose_windows(self, err));
    if (jobs->count == 0)
        return SW_OK;
    self->shortcuts->progress_scale = 0;
    SW_TRY(self->engine->scan(self->engine, jobs->items, jobs->count, err));
    return score_near_subjects(self, err);
}

/* ---- After them ---- */

static sw_status add_exact_copies(void *context, size_t index, unsigned worker, sw_error *err)
{
    const plan *self = context;
    SW_TRY(sw_copies_give_back(self->options->subjects->copies, self->given.jobs[index].hits,
                               &self->scratch[worker], err));
    return sw_engine_advance(self->options, 0, err);
}

static sw_status copy_to_identical_jobs(const plan *self, sw_error *err)
{
    const sw_job *jobs = self->given.jobs;
    for (size_t i = 0; i < self->given.count; i++) {
        if (self->originals[i] == i)
            continue;
        sw_buffer *hits = self->scratch;
        SW_TRY(sw_hit_list_copy(jobs[self->originals[i]].hits, hits, err));
        SW_TRY(sw_hit_list_add(jobs[i].hits, (const sw_scored *)hits->data,
                               hits->size / sizeof(sw_scored), err));
        SW_TRY(sw_engine_advance(self->options, 0, err));
    }
    return SW_OK;
}

static sw_status run_plan(plan *self, double row_seconds, sw_error *err)
{
    const sw_engine_options *options = self->options;
    self->windows_pay = row_seconds * options->threads >= SW_COST_WINDOWS_PAY_FROM_SECONDS;
    if (self->windows_pay)
        SW_TRY(sw_raise_floors(&self->given, &self->shortcuts->budget, err));
    SW_TRY(list_jobs(self, row_seconds, err));
    SW_TRY(choose_windows(self, err));
    if (self->jobs.count == 0)
        return SW_OK;
    SW_TRY(scan_jobs(self, err));
    SW_TRY(score_near_jobs(self, err));
    if (sw_copies_any(options->subjects->copies))
        SW_TRY(sw_pool_for(options->pool, options->threads, self->given.count, add_exact_copies,
                           self, err));
    return copy_to_identical_jobs(self, err);
}

uint64_t sw_shortcuts_group_rows(const sw_shortcuts *shortcuts, const sw_engine *engine)
{
    return (uint64_t)((double)engine->group_residues /
                      SW_MAX(1 - shortcuts->budget.saved_share, 0.25));
}

void sw_expect_many_scans(sw_engine *engine, const sw_engine_options *options)
{
    if (!options->exact_only && options->subjects->batch_count > 0)
        sw_leave_out_exact_copies(engine, options->subjects);
}

sw_status sw_scan_with_shortcuts(sw_engine *engine, const sw_job *jobs, size_t count,
                                 sw_shortcuts *shortcuts, sw_error *err)
{
    const sw_engine_options *options = shortcuts->options;
    if (count == 0 || options->subjects->batch_count == 0)
        return SW_OK;
    const double row_seconds = (double)options->subjects->residues / sw_engine_speed(engine);
    const double rows = rows_in(jobs, count);
    plan self = {.engine = engine,
                 .options = options,
                 .shortcuts = shortcuts,
                 .given = {options, jobs, count, rows, row_seconds * rows, shortcuts->prover},
                 .originals = calloc(count, sizeof *self.originals),
                 .late = {.engine = engine},
                 .scratch = calloc(options->threads, sizeof *self.scratch)};
    const sw_status status =
        self.originals && self.scratch ? run_plan(&self, row_seconds, err) : sw_out_of_memory(err);
    shortcuts->late_cells += self.late.cells;
    for (unsigned i = 0; self.scratch && i < options->threads; i++)
        sw_buffer_free(&self.scratch[i]);
    free(self.scratch);
    free(self.originals);
    sw_array_free(&self.jobs);
    sw_job_families_free(&self.families);
    sw_late_pairs_free(&self.late);
    return status;
}
