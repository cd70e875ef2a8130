/* Applies the shortcuts around one scan: early floors, identical queries, windows and copies. */
#include "search/scan/shortcuts.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "search/scan/copy_plan.h"
#include "search/scan/near_subjects.h"
#include "search/scan/query_window.h"

enum { JOBS_PER_TASK = 32 };

typedef struct {
    sw_engine *engine;
    const sw_engine_options *options;
    sw_job *jobs; /* those to scan */
    size_t count;
    size_t *originals;  /* for each of the caller's jobs: the first identical one */
    size_t *slots;      /* a hash table of those, from 1 */
    sw_buffer *scratch; /* for each thread */
    sw_late_pairs late;
} plan;

static uint64_t hash_of(const sw_profile *profile)
{
    return profile->rows ? XXH3_64bits(profile->rows, profile->length)
                         : XXH3_64bits(profile->table, profile->length * sizeof(sw_score_row));
}

static bool are_identical(const sw_job *left, const sw_job *right)
{
    const sw_profile *a = left->profile, *b = right->profile;
    if (a->length != b->length || a->table_rows != b->table_rows || !a->rows != !b->rows)
        return false;
    return (!a->rows || memcmp(a->rows, b->rows, a->length) == 0) &&
           (a->table == b->table ||
            memcmp(a->table, b->table, a->table_rows * sizeof *a->table) == 0) &&
           sw_hit_list_alike(left->hits, right->hits);
}

static void list_distinct(plan *self, const sw_job *jobs, size_t count)
{
    enum { MOST_PROBES = 16 };
    for (size_t i = 0; i < count; i++) {
        self->originals[i] = i;
        const uint64_t hash = hash_of(jobs[i].profile);
        for (size_t probe = 0; probe < MOST_PROBES; probe++) {
            size_t *slot = &self->slots[(hash + probe) % (2 * count)];
            if (*slot == 0)
                *slot = i + 1;
            if (*slot == i + 1 || are_identical(&jobs[*slot - 1], &jobs[i])) {
                self->originals[i] = *slot - 1;
                break;
            }
        }
        if (self->originals[i] == i)
            self->jobs[self->count++] = jobs[i];
    }
}

static sw_status copy_to_identical_jobs(const plan *self, const sw_job *jobs, size_t count,
                                        sw_error *err)
{
    for (size_t i = 0; i < count; i++) {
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

static sw_status choose_some_windows(void *context, size_t index, unsigned worker, sw_error *err)
{
    const plan *self = context;
    const uint32_t step = sw_engine_row_step(self->engine);
    const uint32_t typical = sw_subjects_typical(self->options->subjects);
    for (size_t i = index * JOBS_PER_TASK; i < SW_MIN((index + 1) * JOBS_PER_TASK, self->count);
         i++)
        SW_TRY(sw_choose_window(&self->jobs[i], step, typical, &self->scratch[worker], err));
    return SW_OK;
}

/* Also drops the jobs that can have no hit. */
static sw_status choose_windows(plan *self, sw_error *err)
{
    SW_TRY(sw_pool_for(self->options->pool, self->options->threads,
                       (self->count + JOBS_PER_TASK - 1) / JOBS_PER_TASK, choose_some_windows, self,
                       err));
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++)
        if (self->jobs[i].shortest < UINT32_MAX)
            self->jobs[kept++] = self->jobs[i];
    self->count = kept;
    return SW_OK;
}

static sw_status add_copies(void *context, size_t index, unsigned worker, sw_error *err)
{
    const plan *self = context;
    SW_TRY(sw_copies_give_back(self->options->subjects->copies, self->jobs[index].hits,
                               &self->scratch[worker], err));
    return sw_engine_advance(self->options, 0, err);
}

static double rows_in(const sw_job *jobs, size_t count)
{
    double rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += sw_job_window(&jobs[i]).length;
    return rows;
}

static sw_status run_plan(plan *self, const sw_job *jobs, size_t count, sw_shortcuts *shortcuts,
                          sw_error *err)
{
    sw_engine *engine = self->engine;
    const sw_engine_options *options = self->options;
    const double row_seconds = (double)options->subjects->residues / sw_engine_speed(engine);
    const double rows = rows_in(jobs, count);
    const bool windows_pay = row_seconds * options->threads >= SW_COST_WINDOWS_PAY_FROM_SECONDS;
    const sw_floor_request request = {options,          jobs, count, rows, row_seconds * rows,
                                      shortcuts->prover};
    if (windows_pay)
        SW_TRY(sw_raise_floors(&request, &shortcuts->budget, err));
    list_distinct(self, jobs, count);
    SW_TRY(sw_plan_copies(engine, options, self->jobs, self->count, err));
    if (windows_pay)
        SW_TRY(choose_windows(self, err));
    if (self->count == 0)
        return SW_OK;
    shortcuts->progress_scale = rows / rows_in(self->jobs, self->count);
    sw_look_ahead *ahead = &shortcuts->ahead;
    if (windows_pay)
        SW_TRY(sw_look_ahead_start(ahead, &request, &shortcuts->budget, err));
    SW_TRY(sw_look_ahead_finish(ahead, engine->scan(engine, self->jobs, self->count, err), err));
    if (sw_copies_any(options->subjects->copies)) {
        SW_TRY(sw_copies_index(options->subjects->copies, err));
        SW_TRY(
            sw_score_near_subjects(options->subjects, self->jobs, self->count, &self->late, err));
        SW_TRY(sw_pool_for(options->pool, options->threads, self->count, add_copies, self, err));
    }
    return copy_to_identical_jobs(self, jobs, count, err);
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
    if (count == 0 || shortcuts->options->subjects->batch_count == 0)
        return SW_OK;
    const unsigned threads = shortcuts->options->threads;
    plan self = {.engine = engine,
                 .options = shortcuts->options,
                 .late = {.engine = engine},
                 .jobs = calloc(count, sizeof *self.jobs),
                 .originals = calloc(count, sizeof *self.originals),
                 .slots = calloc(2 * count, sizeof *self.slots),
                 .scratch = calloc(threads, sizeof *self.scratch)};
    const sw_status status = self.jobs && self.originals && self.slots && self.scratch
                                 ? run_plan(&self, jobs, count, shortcuts, err)
                                 : sw_out_of_memory(err);
    for (unsigned i = 0; self.scratch && i < threads; i++)
        sw_buffer_free(&self.scratch[i]);
    shortcuts->late_cells += self.late.cells;
    sw_late_pairs_free(&self.late);
    free(self.jobs);
    free(self.originals);
    free(self.slots);
    free(self.scratch);
    return status;
}
