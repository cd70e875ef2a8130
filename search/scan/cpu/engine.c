/* The CPU engine. Each chunk of the database is cut into slices and the queries into packs, and
 * the threads share out every pairing of the two. */
#include "search/scan/engine.h"

#include <stdlib.h>

#include "search/scan/cpu/inter_query.h"
#include "search/scan/cpu/long_subjects.h"

enum {
    LEAST_GROUP_ROWS = 1 << 15,
    MOST_GROUP_ROWS = 1 << 20,
    PACK_RESIDUES = 1024,    /* enough to hide the cost of a strip's score table */
    LARGEST_SLICE = 4 << 20, /* in residues; the larger, the fuller the lanes when rescoring */
    TASKS_PER_THREAD = 2,    /* that the work after any task is worth */
};

static const double CELLS_PER_LANE_SECOND = 1e9;

/* Neighbouring jobs, or neighbouring groups. */
typedef struct {
    size_t first, count;
} range;

typedef struct {
    sw_engine base;
    sw_engine_options options;
    sw_cpu_chunks chunks;
    sw_cpu_turner turner;
    sw_cpu_worker *workers;
    const sw_job *jobs;
    sw_buffer groups;        /* of the chunk, but for those that were turned */
    sw_buffer packs, slices; /* of range */
    double heaviest_pack;    /* its share of the query residues */
} cpu_engine;

static sw_status make_packs(cpu_engine *self, size_t count, sw_error *err)
{
    double total = 0, heaviest = 0;
    self->packs.size = 0;
    for (range pack = {0}; pack.first < count; pack.first += pack.count) {
        const sw_job *jobs = self->jobs + pack.first;
        size_t residues = sw_job_window(jobs).length;
        for (pack.count = 1; pack.count < SW_MIN(count - pack.first, SW_MAX_PACK); pack.count++) {
            const uint32_t next = sw_job_window(&jobs[pack.count]).length;
            if (residues + next > PACK_RESIDUES)
                break;
            residues += next;
        }
        SW_TRY(sw_buffer_append(&self->packs, &pack, sizeof pack, err));
        total += (double)residues;
        heaviest = SW_MAX(heaviest, (double)residues);
    }
    self->heaviest_pack = heaviest / total;
    return SW_OK;
}

/* Slices shrink toward the end of the chunk, so that the threads finish together. */
static sw_status make_slices(cpu_engine *self, sw_error *err)
{
    const sw_cpu_group *groups = (const sw_cpu_group *)self->groups.data;
    const size_t count = self->groups.size / sizeof *groups;
    const unsigned threads = self->options.threads;
    const double ratio = threads == 1 ? 0 : self->heaviest_pack * threads * TASKS_PER_THREAD;
    double remaining = 0;
    for (size_t i = 0; i < count; i++)
        remaining += sw_cpu_group_cost(&groups[i]);
    self->slices.size = 0;
    for (range slice = {0}; slice.first < count; slice.first += slice.count) {
        const double wanted = SW_MIN(remaining / (1 + ratio), LARGEST_SLICE);
        double cost = 0;
        slice.count = 0;
        do
            cost += sw_cpu_group_cost(&groups[slice.first + slice.count++]);
        while (cost < wanted && slice.first + slice.count < count);
        SW_TRY(sw_buffer_append(&self->slices, &slice, sizeof slice, err));
        remaining -= cost;
    }
    return SW_OK;
}

static sw_status run_task(void *context, size_t index, unsigned thread, sw_error *err)
{
    const cpu_engine *self = context;
    const size_t packs = self->packs.size / sizeof(range);
    const range pack = ((const range *)self->packs.data)[index % packs];
    const range slice = ((const range *)self->slices.data)[index / packs];
    const sw_cpu_group *groups = (const sw_cpu_group *)self->groups.data;
    return sw_cpu_worker_scan(&self->workers[thread], self->jobs + pack.first, pack.count,
                              groups + slice.first, slice.count, err);
}

static sw_status scan_chunk(cpu_engine *self, const sw_cpu_chunk *chunk, size_t count,
                            sw_error *err)
{
    SW_TRY(sw_cpu_scan_giants(chunk, self->jobs, count, self->workers, err));
    self->groups.size = 0;
    SW_TRY(sw_buffer_append(&self->groups, chunk->groups.data, chunk->groups.size, err));
    SW_TRY(sw_cpu_turner_scan(&self->turner, &self->groups, err));
    SW_TRY(make_slices(self, err));
    const size_t tasks = self->slices.size / sizeof(range) * (self->packs.size / sizeof(range));
    return sw_pool_for(self->options.pool, self->options.threads, tasks, run_task, self, err);
}

static void finish_scan(cpu_engine *self)
{
    sw_engine_stats *stats = &self->base.stats;
    stats->bound_cells = stats->exact_cells = stats->rescored_cells = 0;
    for (unsigned i = 0; i < self->options.threads; i++) {
        sw_cpu_worker *worker = &self->workers[i];
        stats->bound_cells += worker->bound_cells;
        stats->exact_cells += worker->exact_cells;
        stats->rescored_cells += worker->rescored_cells;
        sw_cpu_worker_forget(worker);
    }
}

static sw_status scan_chunks(cpu_engine *self, size_t count, sw_error *err)
{
    SW_TRY(make_packs(self, count, err));
    unsigned width = 1;
    for (size_t i = 0; i < count; i++)
        width = SW_MAX(width, sw_lane_width_for(self->jobs[i].profile));
    SW_TRY(sw_cpu_turner_start(&self->turner, self->jobs, count, width, err));
    sw_cpu_chunks_rewind(&self->chunks, width);
    for (;;) {
        const sw_cpu_chunk *chunk;
        SW_TRY(sw_cpu_chunks_next(&self->chunks, &chunk, err));
        if (!chunk)
            return SW_OK;
        SW_TRY(scan_chunk(self, chunk, count, err));
    }
}

static sw_status scan(sw_engine *engine, const sw_job *jobs, size_t count, sw_error *err)
{
    cpu_engine *self = (cpu_engine *)engine;
    self->jobs = jobs;
    const sw_status status = count > 0 ? scan_chunks(self, count, err) : SW_OK;
    finish_scan(self);
    return status;
}

static void close_engine(sw_engine *engine)
{
    cpu_engine *self = (cpu_engine *)engine;
    for (unsigned i = 0; i < self->options.threads; i++)
        sw_cpu_worker_free(&self->workers[i]);
    sw_cpu_chunks_free(&self->chunks);
    sw_cpu_turner_free(&self->turner);
    sw_buffer_free(&self->groups);
    sw_buffer_free(&self->packs);
    sw_buffer_free(&self->slices);
    free(self->workers);
    free(self);
}

/* Against few subjects it is the jobs that must fill the lanes, and that takes many. */
static uint64_t group_rows(const sw_subjects *subjects)
{
    const uint64_t rows = (UINT64_C(1) << 33) / (subjects->residues + 1);
    return SW_MIN(SW_MAX(rows, LEAST_GROUP_ROWS), MOST_GROUP_ROWS);
}

static double speed_of(const sw_isa *isa)
{
    return CELLS_PER_LANE_SECOND * SW_MAX(sw_lane_count(isa, 1), 1);
}

sw_status sw_cpu_engine_open(const sw_engine_options *options, sw_engine **out, sw_error *err)
{
    const unsigned threads = SW_MAX(options->threads, 1);
    cpu_engine *self = malloc(sizeof *self);
    sw_cpu_worker *workers = calloc(threads, sizeof *workers);
    *out = NULL;
    if (!self || !workers) {
        free(self);
        free(workers);
        return sw_out_of_memory(err);
    }
    *self = (cpu_engine){.base = {.scan = scan,
                                  .close = close_engine,
                                  .group_residues = group_rows(options->subjects),
                                  .row_step = 1,
                                  .cells_per_second = threads * speed_of(options->isa),
                                  .stats = {.device = "cpu", .kernel = sw_isa_name(options->isa)}},
                         .options = *options,
                         .chunks = {.options = &self->options},
                         .turner = {.workers = workers},
                         .workers = workers};
    self->options.threads = threads;
    for (unsigned i = 0; i < threads; i++)
        workers[i] = (sw_cpu_worker){.options = &self->options, .scorer.options = &self->options};
    *out = &self->base;
    return SW_OK;
}
