#include "search/scan/scanner.h"

#include <math.h>

#include "format/base/clock.h"
#include "search/scan/costs.h"
#include "search/scan/identity/scores.h"
#include "search/scan/segment_passes.h"
#include "search/scan/words.h"

static const double CHECK_SECONDS = 0.005; /* between checks of the lists' memory */

enum {
    /* Enough that scanning it still takes longer than streaming the database for it. */
    LAST_GROUP_ROWS = 1 << 15,
    FILLED_GROUP_ROWS = 1 << 16,
    /* For a group's hits. The larger the database, the more a small group wastes. */
    LEAST_HIT_MEMORY = 24 << 20,
    MOST_HIT_MEMORY = 128 << 20,
    RESIDUES_A_BYTE = 4,
};

/* ---- The lists of a group, and their memory ---- */

static uint64_t hit_memory(const sw_scanner *self)
{
    const uint64_t share = self->subjects->subjects.residues / RESIDUES_A_BYTE;
    return SW_MIN(SW_MAX(share, LEAST_HIT_MEMORY), MOST_HIT_MEMORY);
}

static uint64_t hit_bytes(const sw_query *query)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < query->job_count; i++)
        bytes += sw_hit_list_bytes(query->jobs[i].hits) +
                 query->jobs[i].anchors.capacity * sizeof(sw_anchor);
    return bytes;
}

/* Nobody can tell beforehand how long a list with ties, or with no limit, will be. When the lists
 * outgrow their memory, the last queries give theirs up, and are scanned again in a later group.
 * Returns the bytes that the others hold. */
static uint64_t keep_within_memory(sw_scanner *self)
{
    sw_query **queries = self->queries.items;
    const size_t before = self->kept;
    uint64_t bytes = 0;
    for (self->kept = 0; self->kept < before && bytes <= hit_memory(self); self->kept++)
        bytes += hit_bytes(queries[self->kept]);
    for (size_t i = self->kept; i < before; i++)
        for (size_t job = 0; job < queries[i]->job_count; job++)
            sw_hit_list_give_up(queries[i]->jobs[job].hits);
    return bytes;
}

static sw_status open_list(sw_scanner *self, sw_query *query, sw_query_job *job, sw_error *err)
{
    const bool dna = self->scoring->mode.dna_queries;
    const sw_cutoffs *cutoffs = sw_job_cutoffs(query, job);
    sw_hit_rules rules = cutoffs->scan;
    enum { LONGEST_READ = 300 }; /* longer queries differ too much in length to share floors */
    const bool is_read = dna && job->profile.length <= LONGEST_READ;
    rules.known = is_read && cutoffs == self->cutoffs ? &self->known_floors : NULL;
    sw_hit_list_free(job->hits);
    sw_ends_free(job->ends);
    job->ends = NULL;
    sw_array_free(&job->anchors);
    SW_TRY(sw_hit_list_new(&rules, job->profile.length, &job->hits, err));
    sw_hit_list_raise(job->hits, job->floor);
    const bool is_long = dna && job->profile.length >= SW_ENDS_PAY_FROM;
    if (self->traces && (is_long || (self->on_gpu && self->scoring->mode.dna_subjects)))
        SW_TRY(sw_ends_new(&job->ends, err));
    const sw_search_options *given = cutoffs->options;
    sw_job scanned = {&job->profile,  job->hits,
                      job->ends,      .shortest = given->only_candidates ? job->profile.length : 0,
                      .owner = query, job->has_early_floor};
    /* With `max_hsps`, a frame that cannot pass may keep out one that can. */
    if (sw_identity_rules_out(&self->device->options, self->scoring, cutoffs) &&
        sw_jobs_together(&scanned) == 1)
        sw_restrict_lengths(&scanned, given->min_identity, given->min_query_cover,
                            given->min_subject_cover);
    return sw_array_push(&self->jobs, err, scanned);
}

/* Give each job of the group an empty list. */
static sw_status open_lists(sw_scanner *self, const sw_query_list *group, sw_error *err)
{
    self->queries.count = self->jobs.count = 0;
    for (sw_query *query = group->first; query; query = query->next) {
        SW_TRY(sw_array_push(&self->queries, err, query));
        for (size_t i = 0; i < query->job_count; i++)
            SW_TRY(open_list(self, query, &query->jobs[i], err));
    }
    self->kept = group->count;
    self->cells_after_group =
        (self->rows_done + (double)group->rows) * (double)self->subjects->subjects.residues;
    return SW_OK;
}

static size_t most_queries(const sw_scanner *self)
{
    return self->most_queries ? self->most_queries : SIZE_MAX;
}

sw_group_limits sw_scanner_fill_limits(const sw_scanner *scanner)
{
    return (sw_group_limits){.rows = FILLED_GROUP_ROWS, .queries = most_queries(scanner)};
}

sw_status sw_scanner_fill(sw_scanner *scanner, const sw_query_list *group,
                          sw_status (*fill)(void *context, sw_query *query, sw_error *err),
                          void *context, sw_error *err)
{
    SW_TRY(open_lists(scanner, group, err));
    uint64_t bytes = 0;
    for (scanner->kept = 0; scanner->kept < group->count && bytes <= hit_memory(scanner);
         scanner->kept++) {
        SW_TRY(fill(context, scanner->queries.items[scanner->kept], err));
        bytes += hit_bytes(scanner->queries.items[scanner->kept]);
    }
    return SW_OK;
}

uint64_t sw_scanner_end_group(sw_scanner *scanner, sw_query_list *group, sw_query_list *later)
{
    const uint64_t bytes = keep_within_memory(scanner);
    if (scanner->kept < group->count)
        scanner->most_queries = SW_MAX(scanner->kept - scanner->kept / 4, 1);
    else if (2 * bytes < hit_memory(scanner) && scanner->most_queries == group->count)
        scanner->most_queries *= 2;
    *later = *group;
    for (*group = (sw_query_list){0}; group->count < scanner->kept;)
        sw_query_list_push(group, sw_query_list_pop(later));
    scanner->kept = 0;
    sw_self_search_end_group(&scanner->self_search, later->first);
    scanner->rows_done += (double)group->rows;
    return bytes;
}

/* ---- The engine ---- */

/* Of queries from a pipe, only those that wait are known. */
static void check_forecast(sw_scanner *self, bool between_scans)
{
    const double residues = (double)self->device->options.subjects->residues;
    double done = self->cells_done, all = (self->rows_done + self->rows_left) * residues;
    if (self->self_search.done && all > 0) { /* its subjects get fewer as it goes */
        done -= done * done / all / 2;
        all /= 2;
    }
    sw_forecast_check(&self->forecast, done, all, between_scans, sw_seconds());
}

static bool advance(void *context, double cells)
{
    sw_scanner *self = context;
    pthread_mutex_lock(&self->lock);
    self->cells_done += cells * self->shortcuts.progress_scale;
    if (self->self_search.done) /* it scans ahead of the group */
        self->cells_done = SW_MIN(self->cells_done, self->cells_after_group);
    const double now = sw_seconds();
    if (now >= self->next_check) {
        keep_within_memory(self);
        sw_progress(self->observer, "cells", self->cells_done, self->cells_in_all);
        check_forecast(self, false);
        /* A check of very many lists must still be a small part of the time. */
        self->next_check = now + SW_MAX(CHECK_SECONDS, 50 * (sw_seconds() - now));
    }
    pthread_mutex_unlock(&self->lock);
    return !atomic_load(self->cancelled);
}

static bool by_words(const sw_scanner *self)
{
    return sw_words_replace_scan(&self->device->options, &self->scoring->system, self->cutoffs);
}

static bool by_identity(const sw_scanner *self)
{
    return !by_words(self) &&
           sw_identity_filter_applies(&self->device->options, self->scoring, self->cutoffs);
}

/* Behind the identity filter, no row is known to need a scan. */
static double rows_to_scan(const sw_scanner *self)
{
    return by_identity(self) ? 0 : self->rows_left;
}

static sw_status take_device(sw_scanner *self, double rows, sw_error *err)
{
    const sw_mode *mode = &self->scoring->mode;
    sw_device *device = self->device;
    const double start = sw_seconds();
    /* Until the device is known, cut for the one whose start costs more. */
    const uint32_t gpu_length = self->totals.device ? self->gpu_length : SW_FAST_SEGMENT;
    if (mode->dna_subjects)
        SW_TRY(
            sw_subject_set_cut(self->subjects, mode, self->span, gpu_length, &self->segments, err));
    const sw_device_user user = {mode->dna_subjects ? self->segments : self->subjects,
                                 self->cancelled, advance, self,
                                 by_words(self) || (by_identity(self) && rows == 0)};
    SW_TRY(sw_device_take(device, &user, rows, err));
    self->totals.device_seconds += sw_seconds() - start;
    self->on_gpu = device->on_gpu;
    self->gpu_length = device->engine->longest_segment;
    const sw_engine_stats *stats = &device->engine->stats;
    self->device_name.size = 0;
    const sw_status status = sw_buffer_printf(&self->device_name, err, "%s", stats->device);
    if (status != SW_OK)
        sw_device_leave(device, SW_OK, 0);
    self->totals.device = (const char *)self->device_name.data;
    self->totals.kernel = stats->kernel;
    return status;
}

/* With the turn held, which this ends. */
static sw_status run_jobs(sw_scanner *self, const sw_job *jobs, size_t count, bool plain,
                          double *seconds, sw_error *err)
{
    sw_device *device = self->device;
    sw_engine *engine = device->engine;
    const sw_engine_stats before = engine->stats, *after = &engine->stats;
    const double start = sw_seconds();
    self->shortcuts.options = &device->options;
    self->shortcuts.progress_scale = 1;
    self->shortcuts.late_cells = 0;
    if (self->rows_left > 0)
        sw_forecast_scan(&self->forecast, self->observer, engine, &device->options, jobs, count);
    const sw_scan_request request = {self->queries.items,
                                     self->queries.count,
                                     jobs,
                                     count,
                                     self->rows_in_all,
                                     engine,
                                     &device->subject_set->subjects,
                                     .shortcuts = &self->shortcuts};
    const sw_status status = plain && count > 0
                                 ? engine->scan(engine, jobs, count, err)
                                 : sw_scan_each_pair_once(&self->self_search, &request, err);
    const double taken = sw_seconds() - start;
    sw_search_summary *totals = &self->totals;
    *seconds += taken;
    totals->cells_bound += after->bound_cells - before.bound_cells;
    totals->cells_exact += after->exact_cells - before.exact_cells;
    totals->cells_rescored +=
        after->rescored_cells - before.rescored_cells + self->shortcuts.late_cells;
    totals->uploaded_bytes += after->uploaded_bytes - before.uploaded_bytes;
    totals->peak_device_memory = SW_MAX(totals->peak_device_memory, after->peak_device_memory);
    sw_device_leave(device, status, taken);
    return status;
}

sw_status sw_scanner_open_engine(sw_scanner *scanner, sw_error *err)
{
    if (scanner->totals.device)
        return SW_OK;
    SW_TRY(take_device(scanner, 0, err));
    sw_device_leave(scanner->device, SW_OK, 0);
    return SW_OK;
}

/* By a scan for a query of one residue, which wants no hit. */
sw_status sw_scanner_load(sw_scanner *scanner, sw_error *err)
{
    if (by_words(scanner))
        return sw_scanner_open_engine(scanner, err);
    static const uint8_t residue = 0;
    const sw_profile profile = sw_scoring_profile(&scanner->scoring->system, &residue, 1);
    sw_job job = {.profile = &profile};
    SW_TRY(sw_hit_list_new(&(sw_hit_rules){.min_score = SW_MAX_SCORE}, 1, &job.hits, err));
    sw_status status = take_device(scanner, INFINITY, err);
    if (status == SW_OK) {
        sw_expect_many_scans(scanner->device->engine, &scanner->device->options);
        status = run_jobs(scanner, &job, 1, true, &scanner->totals.device_seconds, err);
    }
    sw_hit_list_free(job.hits);
    return status;
}

/* A group should end with the queries whose floors were sought beside the last scan. Profiles
 * change from round to round, and nucleotide subjects with the group. */
static void look_ahead(const sw_scanner *self, sw_group_limits *limits)
{
    const sw_device *device = self->device;
    const sw_shortcuts *shortcuts = &self->shortcuts;
    if (!device->on_gpu || device->options.exact_only || self->scoring->model ||
        self->scoring->mode.dna_subjects ||
        !sw_floors_are_promising(device->options.subjects, &shortcuts->prover,
                                 &self->cutoffs->scan))
        return;
    const uint64_t least = device->engine->group_residues;
    limits->next_rows = SW_MAX(limits->rows, 2 * least);
    limits->rows = SW_MAX(shortcuts->ahead.next.rows, least);
}

sw_status sw_scanner_take_turn(sw_scanner *scanner, uint64_t rows_waiting, double rows_in_all,
                               sw_group_limits *limits, sw_error *err)
{
    const sw_device *device = scanner->device;
    scanner->rows_left = SW_MAX((double)rows_waiting, rows_in_all - scanner->rows_done);
    SW_TRY(take_device(scanner, rows_to_scan(scanner), err));
    const double residues = (double)device->options.subjects->residues;
    scanner->cells_done = scanner->rows_done * residues;
    scanner->rows_in_all = rows_in_all;
    scanner->cells_in_all = rows_in_all * residues;
    check_forecast(scanner, true);
    /* A GPU has nothing to do while the last group is aligned, so that one is kept small. */
    const uint64_t rows = sw_shortcuts_group_rows(&scanner->shortcuts, device->engine);
    *limits = (sw_group_limits){rows, device->on_gpu ? SW_MIN(rows / 4, LAST_GROUP_ROWS) : 0,
                                .queries = most_queries(scanner)};
    const uint64_t own_rows = sw_self_search_group_rows(&scanner->self_search, device->engine);
    if (own_rows > 0)
        limits->rows = own_rows;
    else
        look_ahead(scanner, limits);
    if (by_words(scanner))
        *limits = (sw_group_limits){SW_WORD_GROUP_ROWS, .queries = most_queries(scanner)};
    if (by_identity(scanner)) {
        *limits = sw_identity_group_limits(device->options.subjects);
        limits->queries = most_queries(scanner);
    }
    return SW_OK;
}

static sw_scan_cost scan_cost(const sw_device *device)
{
    const double threads = device->options.threads, rate = device->engine->cells_per_second;
    const double card_cell = threads / SW_COST_GPU_RATE,
                 cell = rate > 0 ? threads / rate : card_cell;
    return sw_device_may_start_card(device)
               ? (sw_scan_cost){cell, card_cell, threads * SW_COST_GPU_START_SECONDS}
               : (sw_scan_cost){cell, cell, 0};
}

/* With the turn held, which this ends. Now that the work of so many groups is known, the device is
 * chosen again. But another device would cut nucleotides into other segments. */
static sw_status score_candidates(sw_scanner *self, sw_identity_filter *filter, double groups,
                                  sw_error *err)
{
    sw_device *device = self->device;
    if (!self->scoring->mode.dna_subjects) {
        const double residues = (double)device->options.subjects->residues + 1;
        const double rows =
            sw_rows_of(filter->jobs + filter->served, filter->count - filter->served) +
            SW_COST_CPU_RESCORED_CELL * filter->cells / residues;
        sw_device_leave(device, SW_OK, 0);
        SW_TRY(take_device(self, groups * rows, err));
    }
    const double start = sw_seconds();
    const sw_status status = sw_score_candidates(filter, device->engine, err);
    self->totals.cells_rescored += filter->cells;
    sw_device_leave(device, status, sw_seconds() - start);
    return status;
}

/* With the turn held, which this ends. */
static sw_status scan_by_identity(sw_scanner *self, sw_job *jobs, size_t count, sw_error *err)
{
    sw_device *device = self->device;
    const double start = sw_seconds() - self->totals.device_seconds, done = self->cells_done;
    const double residues = (double)device->options.subjects->residues;
    const double groups =
        SW_MAX(self->rows_left / (sw_rows_of(self->jobs.items, self->jobs.count) + 1), 1);
    self->shortcuts.progress_scale = 1;
    sw_identity_filter filter = {&device->options, scan_cost(device), jobs, .count = count};
    sw_status status = sw_identity_filter_run(&filter, err);
    if (status == SW_OK)
        status = score_candidates(self, &filter, groups, err);
    else
        sw_device_leave(device, SW_OK, 0);
    sw_array_free(&filter.copies);
    SW_TRY(status);
    const double seconds = sw_seconds() - self->totals.device_seconds - start;
    self->totals.scan_seconds += seconds;
    self->cells_done = done + sw_rows_of(jobs, filter.served) * residues;
    self->forecast.observer = self->observer;
    sw_forecast_tell(&self->forecast, seconds * (groups - 1));
    jobs += filter.served;
    count -= filter.served;
    if (count == 0)
        return SW_OK;
    SW_TRY(take_device(self, groups * sw_rows_of(jobs, count), err));
    return run_jobs(self, jobs, count, false, &self->totals.scan_seconds, err);
}

/* How nucleotide subjects are cut depends on the jobs, so each pass takes the turn anew. */
static sw_status scan_segments(sw_scanner *self, sw_error *err)
{
    const uint64_t residues =
        sw_mode_residues(&self->scoring->mode, self->subjects->subjects.residues);
    sw_buffer passes = {0};
    sw_status status =
        sw_plan_segment_passes(self->jobs.items, self->jobs.count, self->cutoffs->scan.min_score,
                               residues, self->gpu_length, &passes, err);
    for (size_t i = 0; status == SW_OK && i < passes.size / sizeof(sw_segment_pass); i++) {
        const sw_segment_pass pass = ((const sw_segment_pass *)passes.data)[i];
        self->span = pass.span;
        sw_job *jobs = self->jobs.items + pass.first;
        if ((status = take_device(self, rows_to_scan(self), err)) == SW_OK)
            status = by_identity(self)
                         ? scan_by_identity(self, jobs, pass.count, err)
                         : run_jobs(self, jobs, pass.count, self->device->options.exact_only,
                                    &self->totals.scan_seconds, err);
    }
    sw_buffer_free(&passes);
    return status;
}

/* With the turn held, which this ends. */
static sw_status scan_by_words(sw_scanner *self, double rows, sw_error *err)
{
    const double start = sw_seconds();
    sw_engine_options options = self->device->options;
    options.subjects = &self->subjects->subjects;
    self->shortcuts.progress_scale = 1;
    SW_ARRAY(sw_query_job *) jobs = {0};
    sw_status status = sw_array_reserve(&jobs, self->jobs.count, err);
    for (size_t i = 0; status == SW_OK && i < self->queries.count; i++)
        for (size_t job = 0; job < self->queries.items[i]->job_count; job++)
            jobs.items[jobs.count++] = &self->queries.items[i]->jobs[job];
    double seconds = 0;
    if (status == SW_OK)
        status = sw_scan_by_words(&options, &self->cutoffs->parts, jobs.items, jobs.count, &seconds,
                                  err);
    self->forecast.observer = self->observer;
    sw_forecast_tell(&self->forecast,
                     seconds * SW_MAX(self->rows_left / rows, 1) / options.threads);
    sw_array_free(&jobs);
    self->totals.scan_seconds += sw_seconds() - start;
    sw_device_leave(self->device, SW_OK, 0);
    return status;
}

sw_status sw_scanner_scan(sw_scanner *scanner, const sw_query_list *group, sw_error *err)
{
    const sw_mode *mode = &scanner->scoring->mode;
    const sw_status status = open_lists(scanner, group, err);
    if (by_identity(scanner)) /* which leaves no pairs for a self-search to save */
        sw_self_search_free(&scanner->self_search);
    if (status == SW_OK && by_words(scanner))
        return scan_by_words(scanner, (double)group->rows + 1, err);
    if (status != SW_OK || mode->dna_subjects) {
        sw_device_leave(scanner->device, SW_OK, 0);
        return status == SW_OK ? scan_segments(scanner, err) : status;
    }
    if (by_identity(scanner))
        return scan_by_identity(scanner, scanner->jobs.items, scanner->jobs.count, err);
    return run_jobs(scanner, scanner->jobs.items, scanner->jobs.count,
                    scanner->device->options.exact_only, &scanner->totals.scan_seconds, err);
}

void sw_scanner_free(sw_scanner *scanner)
{
    sw_array_free(&scanner->queries);
    sw_array_free(&scanner->jobs);
    sw_self_search_free(&scanner->self_search);
    sw_subject_set_release(scanner->segments);
    sw_subject_set_release(scanner->subjects);
    sw_buffer_free(&scanner->device_name);
    pthread_mutex_destroy(&scanner->lock);
}
