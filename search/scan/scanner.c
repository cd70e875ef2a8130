#include "search/scan/scanner.h"

#include <math.h>

#include "format/base/clock.h"
#include "search/align/align.h"
#include "search/rank/pairs.h"
#include "search/scan/segment_passes.h"
#include "search/shards/parts.h"

static const double LOOK_SECONDS = 0.005;

enum {
    /* Enough that scanning it still takes longer than streaming the database for it. */
    LAST_GROUP_ROWS = 1 << 15,
    MERGE_GROUP_ROWS = 1 << 16,
    /* For a group's hits. The larger the database, the more a small group wastes. */
    LEAST_HIT_MEMORY = 24 << 20,
    MOST_HIT_MEMORY = 128 << 20,
    RESIDUES_A_BYTE = 4,
    HITS_A_THREAD = 1 << 12, /* to sort */
};

static sw_query **queries_of(const sw_scanner *self)
{
    return (sw_query **)self->queries.data;
}

static uint64_t hit_memory(const sw_scanner *self)
{
    const uint64_t share = self->view->subjects.residues / RESIDUES_A_BYTE;
    return SW_MIN(SW_MAX(share, LEAST_HIT_MEMORY), MOST_HIT_MEMORY);
}

static uint64_t hit_bytes(const sw_query *query)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < query->job_count; i++)
        bytes += sw_hit_list_bytes(query->jobs[i].hits);
    return bytes;
}

/* Nobody can tell beforehand how long a list with ties, or with no limit, will be. When the lists
 * outgrow their memory, the last queries give theirs up, and are scanned again in a later group.
 * Returns the bytes that the others hold. */
static uint64_t keep_within_memory(sw_scanner *self)
{
    sw_query **queries = queries_of(self);
    const size_t before = self->kept;
    uint64_t bytes = 0;
    for (self->kept = 0; self->kept < before && bytes <= hit_memory(self); self->kept++)
        bytes += hit_bytes(queries[self->kept]);
    for (size_t i = self->kept; i < before; i++)
        for (size_t job = 0; job < queries[i]->job_count; job++)
            sw_hit_list_give_up(queries[i]->jobs[job].hits);
    return bytes;
}

static bool advance(void *context, double cells)
{
    sw_scanner *self = context;
    pthread_mutex_lock(&self->lock);
    self->cells_done += cells * self->shortcuts.stretch;
    const double now = sw_seconds();
    if (now >= self->next_look) {
        keep_within_memory(self);
        sw_progress(self->settings->observer, "cells", self->cells_done, self->cells_in_all);
        /* A look at very many lists must still be a small part of the time. */
        self->next_look = now + SW_MAX(LOOK_SECONDS, 50 * (sw_seconds() - now));
    }
    pthread_mutex_unlock(&self->lock);
    return !atomic_load(self->cancelled);
}

static sw_status take_device(sw_scanner *self, double rows, sw_error *err)
{
    const sw_mode *mode = &self->settings->mode;
    sw_device *device = &self->searcher->device;
    const double start = sw_seconds();
    /* Until the device is known, cut for the one whose start costs more. */
    const bool for_gpu = self->on_gpu || !self->totals.device;
    if (mode->dna_subjects)
        SW_TRY(sw_subject_set_cut(self->view, mode, self->span, for_gpu, &self->pieces, err));
    const sw_device_user user = {mode->dna_subjects ? self->pieces : self->view, self->cancelled,
                                 advance, self};
    SW_TRY(sw_device_take(device, &user, rows, err));
    self->totals.device_seconds += sw_seconds() - start;
    self->on_gpu = device->on_gpu;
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
    sw_device *device = &self->searcher->device;
    sw_engine *engine = device->engine;
    const sw_engine_stats before = engine->stats, *after = &engine->stats;
    const double start = sw_seconds();
    self->shortcuts.options = &device->options;
    self->shortcuts.stretch = 1;
    const sw_status status =
        plain && count > 0 ? engine->scan(engine, jobs, count, err)
                           : sw_scan_with_shortcuts(engine, jobs, count, &self->shortcuts, err);
    const double taken = sw_seconds() - start;
    sw_search_summary *totals = &self->totals;
    *seconds += taken;
    totals->cells_bound += after->bound_cells - before.bound_cells;
    totals->cells_exact += after->exact_cells - before.exact_cells;
    totals->cells_rescored += after->rescored_cells - before.rescored_cells;
    totals->uploaded_bytes += after->uploaded_bytes - before.uploaded_bytes;
    totals->peak_device_memory = SW_MAX(totals->peak_device_memory, after->peak_device_memory);
    sw_device_leave(device, status, taken);
    return status;
}

static sw_status load_database(sw_scanner *self, sw_error *err)
{
    static const uint8_t residue = 0;
    const sw_profile profile = sw_scoring_profile(&self->settings->scoring, &residue, 1);
    sw_job job = {.profile = &profile};
    SW_TRY(sw_hit_list_new(&(sw_hit_rules){.min_score = SW_MAX_SCORE}, 1, &job.hits, err));
    sw_status status = take_device(self, INFINITY, err);
    if (status == SW_OK) {
        sw_expect_many_scans(&self->searcher->device.options);
        status = run_jobs(self, &job, 1, true, &self->totals.device_seconds, err);
    }
    sw_hit_list_free(job.hits);
    return status;
}

static sw_status open_engine(sw_scanner *self, sw_error *err)
{
    SW_TRY(take_device(self, 0, err));
    sw_device_leave(&self->searcher->device, SW_OK, 0);
    return SW_OK;
}

sw_status sw_scan_prepare(sw_scanner *scanner, sw_error *err)
{
    if (scanner->settings->options.interactive)
        return load_database(scanner, err);
    const bool chosen = !scanner->parts && scanner->searcher->device.kind != SW_DEVICE_AUTO;
    return chosen ? open_engine(scanner, err) : SW_OK;
}

/* Take a group, and give each of its jobs an empty list. */
static sw_status take_group(sw_scanner *self, sw_query_queue *intake, sw_group_limits limits,
                            sw_query_list *group, sw_error *err)
{
    const double start = sw_seconds();
    limits.queries = self->most_queries ? self->most_queries : SIZE_MAX;
    sw_query_queue_take(intake, limits, group);
    self->totals.read_seconds += sw_seconds() - start;
    self->queries.size = self->jobs.size = self->owners.size = 0;
    for (sw_query *query = group->first; query; query = query->next) {
        SW_TRY(sw_buffer_append(&self->queries, &query, sizeof(sw_query *), err));
        sw_hit_rules rules = query->settings->rules;
        if (query->settings == self->settings && self->settings->mode.dna_queries)
            rules.known = &self->known_floors;
        for (size_t i = 0; i < query->job_count; i++) {
            sw_query_job *own = &query->jobs[i];
            SW_TRY(sw_job_begin(query, &rules, own, err));
            const sw_job job = {.profile = &own->profile, .hits = own->hits, .ends = own->ends};
            SW_TRY(sw_buffer_append(&self->jobs, &job, sizeof job, err));
            SW_TRY(sw_buffer_append(&self->owners, &query, sizeof(sw_query *), err));
        }
    }
    self->kept = group->count;
    return SW_OK;
}

static sw_status prove_floor(void *context, size_t job, const sw_scored *hits, size_t count,
                             unsigned worker, int32_t *floor, sw_error *err)
{
    (void)worker;
    const sw_scanner *self = context;
    const sw_query *query = ((const sw_query **)self->owners.data)[job];
    const sw_aligning aligning = {self->searcher, query->settings, self->cancelled};
    return query->job_count == 1 && query->settings->sifts
               ? sw_align_prove(&aligning, query, hits, count, floor, err)
               : SW_OK;
}

/* With the turn held, which this ends. How the subjects are cut depends on the queries. */
static sw_status scan_pieces(sw_scanner *self, double rows, uint64_t residues, sw_error *err)
{
    sw_device *device = &self->searcher->device;
    sw_job *jobs = (sw_job *)self->jobs.data;
    sw_device_leave(device, SW_OK, 0);
    self->rounds.size = 0;
    SW_TRY(sw_plan_segment_passes(jobs, self->jobs.size / sizeof *jobs,
                                  self->settings->rules.min_score, residues, self->on_gpu,
                                  &self->rounds, err));
    for (size_t i = 0; i < self->rounds.size / sizeof(sw_segment_pass); i++) {
        const sw_segment_pass round = ((const sw_segment_pass *)self->rounds.data)[i];
        self->span = round.span;
        SW_TRY(take_device(self, rows, err));
        SW_TRY(run_jobs(self, jobs + round.first, round.count, device->options.exact_only,
                        &self->totals.scan_seconds, err));
    }
    return SW_OK;
}

static sw_status scan_group(sw_scanner *self, sw_query_queue *intake, sw_backlog backlog,
                            sw_query_list *group, sw_error *err)
{
    sw_device *device = &self->searcher->device;
    const double rows_left = SW_MAX((double)backlog.rows, backlog.rows_in_all - self->rows_done);
    SW_TRY(take_device(self, rows_left, err));
    /* A GPU has nothing to do while the last group is aligned, so that one is kept small. */
    const uint64_t rows = sw_shortcuts_group_rows(&self->shortcuts, device->engine);
    const sw_group_limits limits = {
        .rows = rows, .last_rows = device->on_gpu ? SW_MIN(rows / 4, LAST_GROUP_ROWS) : 0};
    const sw_status status = take_group(self, intake, limits, group, err);
    if (status != SW_OK) {
        sw_device_leave(device, SW_OK, 0);
        return status;
    }
    const double residues = (double)device->view->subjects.residues;
    self->cells_done = self->rows_done * residues;
    self->cells_in_all = backlog.rows_in_all * residues;
    if (self->settings->mode.dna_subjects)
        return scan_pieces(self, rows_left,
                           sw_mode_residues(&self->settings->mode, self->view->subjects.residues),
                           err);
    if (self->settings->mode.dna_queries && self->settings->options.max_hsps == 1)
        self->shortcuts.owners = (const void *const *)self->owners.data;
    const uint64_t proof_size = sw_align_proof_size(self->settings);
    if (proof_size > 0)
        self->shortcuts.prover = (sw_floor_prover){proof_size, prove_floor, self};
    return run_jobs(self, (const sw_job *)self->jobs.data, self->jobs.size / sizeof(sw_job),
                    device->options.exact_only, &self->totals.scan_seconds, err);
}

static sw_status merge_group(sw_scanner *self, sw_query_queue *intake, sw_query_list *group,
                             sw_error *err)
{
    SW_TRY(take_group(self, intake, (sw_group_limits){.rows = MERGE_GROUP_ROWS}, group, err));
    uint64_t bytes = 0;
    for (self->kept = 0; self->kept < group->count && bytes <= hit_memory(self); self->kept++) {
        sw_query *query = queries_of(self)[self->kept];
        const sw_scored *hits;
        size_t count;
        const sw_record identity = sw_query_identity(query);
        SW_TRY(sw_parts_next(self->parts, &identity, &hits, &count, err));
        if (query->job_count > 0)
            SW_TRY(sw_mode_has_dna(&self->settings->mode)
                       ? sw_pairs_offer(self->settings, query, hits, count, err)
                       : sw_hit_list_add(query->jobs->hits, hits, count, err));
        bytes += hit_bytes(query);
    }
    return SW_OK;
}

static sw_status rank_one(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker;
    const sw_scanner *self = context;
    sw_query *query = queries_of(self)[index];
    return sw_mode_has_dna(&self->settings->mode)
               ? sw_pairs_rank(self->settings, &self->searcher->tracers, query, err)
               : sw_rank(query, err);
}

/* Put back the queries that did not keep their hits, and rank the others. */
static sw_status finish_group(sw_scanner *self, sw_query_queue *intake, sw_query_list *group,
                              sw_error *err)
{
    const uint64_t bytes = keep_within_memory(self);
    if (self->kept < group->count)
        self->most_queries = SW_MAX(self->kept - self->kept / 4, 1);
    else if (2 * bytes < hit_memory(self) && self->most_queries == group->count)
        self->most_queries *= 2;
    sw_query_list all = *group;
    for (*group = (sw_query_list){0}; group->count < self->kept;)
        sw_query_list_push(group, sw_query_list_pop(&all));
    sw_query_queue_put_back(intake, &all);
    self->kept = 0;
    self->rows_done += (double)group->rows;
    const uint64_t threads = bytes / sizeof(sw_scored) / HITS_A_THREAD;
    return sw_pool_for(self->searcher->pool, (unsigned)threads, group->count, rank_one, self, err);
}

sw_status sw_scan_next(sw_scanner *scanner, sw_query_queue *intake, sw_query_list *group,
                       sw_error *err)
{
    sw_backlog backlog;
    const double start = sw_seconds();
    SW_TRY(sw_query_queue_wait(intake, &backlog, err));
    scanner->totals.read_seconds += sw_seconds() - start;
    if (backlog.over && scanner->parts)
        return sw_parts_finish(scanner->parts, err);
    if (backlog.over)
        return scanner->totals.device ? SW_OK : open_engine(scanner, err);
    SW_TRY(scanner->parts ? merge_group(scanner, intake, group, err)
                          : scan_group(scanner, intake, backlog, group, err));
    return finish_group(scanner, intake, group, err);
}

void sw_scanner_free(sw_scanner *scanner)
{
    sw_buffer_free(&scanner->queries);
    sw_buffer_free(&scanner->jobs);
    sw_buffer_free(&scanner->rounds);
    sw_subject_set_release(scanner->pieces);
    sw_buffer_free(&scanner->owners);
    sw_buffer_free(&scanner->device_name);
    pthread_mutex_destroy(&scanner->lock);
}
