#include "search/scanner.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "format/base/clock.h"

static const double WATCH_SECONDS = 0.02;

/* Enough that scanning it still takes longer than streaming the database for it. */
enum { LAST_GROUP_RESIDUES = 1 << 15 };

struct sw_scanner {
    sw_engine_options options;
    sw_engine *engine;
    bool on_gpu;
    sw_watch watch;
    sw_scan_totals *totals;
    sw_buffer jobs;
    double cells_in_all; /* 0 if unknown */

    pthread_mutex_t lock; /* over all that follows */
    double cells_done, next_watch;
    bool stopped;
};

static bool advance(void *context, double cells)
{
    sw_scanner *self = context;
    pthread_mutex_lock(&self->lock);
    self->cells_done += cells;
    const double now = sw_seconds();
    if (now >= self->next_watch && !self->stopped) {
        self->next_watch = now + WATCH_SECONDS;
        sw_error ignored = {0};
        self->stopped = self->watch.check(self->watch.context, &ignored) != SW_OK;
        sw_error_clear(&ignored);
        sw_progress(self->options.observer, "cells", self->cells_done, self->cells_in_all);
    }
    const bool go_on = !self->stopped;
    pthread_mutex_unlock(&self->lock);
    return go_on;
}

/* Having no GPU is ordinary, and calls for no advice. A card that fails is told in full. */
static void explain_fallback(const sw_observer *observer, const char *fault)
{
    static const char no_card[] = "gpu: ";
    if (strncmp(fault, no_card, strlen(no_card)) != 0) {
        sw_tell(observer, SW_WARNING, "searching on the CPU: %s", fault);
        return;
    }
    const char *cause = fault + strlen(no_card);
    int length = (int)strcspn(cause, "(;");
    length -= cause[length] == '(';
    sw_tell(observer, SW_WARNING, "searching on the CPU: %.*s", length, cause);
    sw_tell(observer, SW_DETAIL, "%s", fault);
}

static sw_status open_engine(sw_scanner *self, sw_device_kind kind, sw_error *err)
{
    if (kind != SW_DEVICE_CPU) {
        const sw_status status = sw_gpu_engine_open(&self->options, &self->engine, err);
        self->on_gpu = status == SW_OK;
        if (status != SW_EDEVICE || kind == SW_DEVICE_GPU)
            return status;
        explain_fallback(self->options.observer, sw_error_text(err));
        sw_error_clear(err);
    }
    return sw_cpu_engine_open(&self->options, &self->engine, err);
}

/* The names are copied because the totals outlive the engine. */
static sw_status update_totals(sw_scanner *self, sw_error *err)
{
    const sw_engine_stats *stats = &self->engine->stats;
    sw_engine_stats *copy = &self->totals->engine;
    sw_scan_totals_free(self->totals);
    *copy = *stats;
    copy->device = strdup(stats->device);
    copy->kernel = strdup(stats->kernel);
    return copy->device && copy->kernel ? SW_OK : sw_out_of_memory(err);
}

void sw_scan_totals_free(sw_scan_totals *totals)
{
    free((void *)totals->engine.device);
    free((void *)totals->engine.kernel);
    totals->engine.device = totals->engine.kernel = NULL;
}

sw_status sw_scanner_open(const sw_device_request *request, const sw_subjects *subjects,
                          sw_watch watch, sw_scan_totals *totals, sw_scanner **out, sw_error *err)
{
    *out = NULL;
    sw_scanner *self = malloc(sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    *self = (sw_scanner){
        .options = request->engine,
        .watch = watch,
        .totals = totals,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    self->options.subjects = subjects;
    self->options.advance = advance;
    self->options.advance_context = self;
    const double start = sw_seconds();
    sw_status status = sw_pool_new(self->options.threads, &self->options.pool, err);
    if (status == SW_OK)
        status = open_engine(self, request->kind, err);
    totals->open_seconds = sw_seconds() - start;
    if (status == SW_OK)
        status = update_totals(self, err);
    if (status != SW_OK) {
        sw_scanner_close(self);
        return status;
    }
    sw_tell(self->options.observer, SW_DETAIL, "device %s, kernel %s, %u threads",
            totals->engine.device, totals->engine.kernel, self->options.threads);
    *out = self;
    return SW_OK;
}

bool sw_scanner_uses_gpu(const sw_scanner *scanner)
{
    return scanner->on_gpu;
}

/* The GPU has nothing to do while the last group is reported, so that one is kept small. */
sw_group_sizes sw_scanner_group_sizes(const sw_scanner *scanner)
{
    const uint64_t usual = scanner->engine->group_residues;
    return (sw_group_sizes){usual, scanner->on_gpu ? SW_MIN(usual / 4, LAST_GROUP_RESIDUES) : 0};
}

static sw_status run_jobs(sw_scanner *self, const sw_job *jobs, size_t count, double *seconds,
                          sw_error *err)
{
    const double start = sw_seconds();
    const sw_status status = self->engine->scan(self->engine, jobs, count, err);
    *seconds += sw_seconds() - start;
    if (status == SW_ESTOPPED)
        SW_TRY(self->watch.check(self->watch.context, err));
    return status == SW_OK ? update_totals(self, err) : status;
}

sw_status sw_scanner_warm_up(sw_scanner *scanner, const sw_query_setup *setup, sw_error *err)
{
    static const uint8_t residue = 0;
    const sw_profile profile = sw_scoring_profile(setup->scoring, &residue, 1);
    sw_job job = {.profile = &profile};
    SW_TRY(sw_hits_new(&(sw_hit_rules){.min_score = SW_MAX_SCORE}, 1, &job.hits, err));
    const sw_status status = run_jobs(scanner, &job, 1, &scanner->totals->open_seconds, err);
    sw_hits_free(job.hits);
    return status;
}

sw_status sw_scanner_scan(sw_scanner *scanner, const sw_group *group, sw_error *err)
{
    scanner->jobs.size = 0;
    for (const sw_query *query = group->queries.first; query; query = query->next) {
        const sw_job job = {.profile = &query->profile, .hits = query->hits};
        SW_TRY(sw_buffer_append(&scanner->jobs, &job, sizeof job, err));
    }
    scanner->cells_in_all = group->residues_in_all * (double)scanner->options.subjects->residues;
    return run_jobs(scanner, (const sw_job *)scanner->jobs.data, group->queries.count,
                    &scanner->totals->scan_seconds, err);
}

void sw_scanner_close(sw_scanner *scanner)
{
    if (!scanner)
        return;
    if (scanner->engine)
        scanner->engine->close(scanner->engine);
    sw_pool_free(scanner->options.pool);
    sw_buffer_free(&scanner->jobs);
    pthread_mutex_destroy(&scanner->lock);
    free(scanner);
}
