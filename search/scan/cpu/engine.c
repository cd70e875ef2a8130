/* The CPU engine: it shares each chunk's work among the threads. A task is a slice, some
 * neighbouring groups of subjects, against a pack, some neighbouring jobs. */
#include "search/scan/engine.h"

#include <stdlib.h>

#include "kernels/segmenter.h"
#include "search/scan/costs.h"
#include "search/scan/cpu/inter_query.h"
#include "search/scan/pairs.h"

enum {
    LEAST_GROUP_ROWS = 1 << 15,
    MOST_GROUP_ROWS = 1 << 20,
    PACK_RESIDUES = 2048,    /* enough to hide the cost of a strip's score table */
    LARGEST_SLICE = 4 << 20, /* in residues; the larger, the fuller the lanes when rescoring */
    TASKS_PER_THREAD = 2,    /* the work left after any task is worth so many like it */
    SEGMENTS_PER_THREAD = 4, /* of all the long subjects' pairs together */
    LONG_PAIRS_AT_ONCE = 4096,
};

/* Neighbouring jobs, or neighbouring groups. */
typedef struct {
    size_t first, count;
} range;

typedef struct {
    sw_engine base;
    sw_engine_options options;
    sw_cpu_chunks chunks;
    sw_cpu_inter_query inter_query;
    sw_cpu_worker *workers;
    const sw_job *jobs;
    sw_cpu_groups groups; /* of the chunk, but for those that the inter-query scan took */
    SW_ARRAY(range) packs, slices;
    double heaviest_pack; /* its share of the query residues */
} cpu_engine;

/* ---- Long subjects ---- */

/* Pairs of a job and a long subject. The threads score a pair's segments side by side. One of them
 * holds the best alignment whole, so their highest score is the pair's. */
typedef struct {
    const cpu_engine *engine;
    const sw_cpu_subjects *subjects;
    size_t first_pair, most_segments;
    int32_t *scores; /* `most_segments` for each pair from `first_pair` on */
} long_pairs;

static sw_status score_segment(void *context, size_t index, unsigned thread, sw_error *err)
{
    const long_pairs *self = context;
    const size_t pair = self->first_pair + index / self->most_segments;
    const sw_job *job = &self->engine->jobs[pair / self->subjects->count];
    const sw_sequence subject = self->subjects->items[pair % self->subjects->count].sequence;
    const uint64_t span = sw_span(job->profile, 1);
    const uint64_t wanted = SW_MAX(SW_MIN(self->most_segments, subject.length / span), 1);
    const sw_segmenter segmenter = sw_segmenter_into(wanted, subject.length, span);
    const uint32_t segment = (uint32_t)(index % self->most_segments);
    self->scores[index] = 0;
    if (segment >= sw_segment_count(segmenter, subject.length))
        return SW_OK;

    const sw_range own = sw_segment_from(segmenter, subject.length, segment * segmenter.step);
    const sw_sequence residues = {subject.residues + own.start, own.end - own.start};
    sw_cpu_worker *worker = &self->engine->workers[thread];
    SW_TRY(sw_cpu_worker_score(worker, job->profile, residues, &self->scores[index], err));
    const double new_columns = residues.length - (segment > 0 ? segmenter.overlap : 0);
    worker->exact_cells += job->profile->length * new_columns;
    worker->unreported_cells += sw_job_window(job).length * new_columns;
    return sw_cpu_worker_report(worker, err);
}

static sw_status score_long_pairs(long_pairs *self, size_t count, sw_error *err)
{
    const sw_engine_options *options = &self->engine->options;
    SW_TRY(sw_pool_for(options->pool, options->threads, count * self->most_segments, score_segment,
                       self, err));
    for (size_t i = 0; i < count; i++) {
        const size_t pair = self->first_pair + i;
        const sw_cpu_subject *subject = &self->subjects->items[pair % self->subjects->count];
        sw_scored hit = {subject->position, subject->sequence.length, 0};
        for (size_t segment = 0; segment < self->most_segments; segment++)
            hit.score = SW_MAX(hit.score, self->scores[i * self->most_segments + segment]);
        SW_TRY(
            sw_hit_list_add(self->engine->jobs[pair / self->subjects->count].hits, &hit, 1, err));
    }
    return SW_OK;
}

static sw_status scan_long_subjects(const cpu_engine *engine, const sw_cpu_subjects *subjects,
                                    size_t job_count, sw_error *err)
{
    const size_t pairs = subjects->count * job_count;
    if (pairs == 0)
        return SW_OK;
    const size_t each = ((size_t)engine->options.threads * SEGMENTS_PER_THREAD + pairs - 1) / pairs;
    long_pairs self = {engine, subjects, 0, each,
                       calloc(SW_MIN(pairs, LONG_PAIRS_AT_ONCE) * each, sizeof(int32_t))};
    if (!self.scores)
        return sw_out_of_memory(err);
    sw_status status = SW_OK;
    for (; status == SW_OK && self.first_pair < pairs; self.first_pair += LONG_PAIRS_AT_ONCE)
        status = score_long_pairs(&self, SW_MIN(pairs - self.first_pair, LONG_PAIRS_AT_ONCE), err);
    free(self.scores);
    return status;
}

/* ---- Groups of subjects ---- */

static sw_status make_packs(cpu_engine *self, size_t count, sw_error *err)
{
    double total = 0, heaviest = 0;
    self->packs.count = 0;
    for (range pack = {0}; pack.first < count; pack.first += pack.count) {
        const sw_job *jobs = self->jobs + pack.first;
        size_t residues = sw_job_window(jobs).length;
        for (pack.count = 1; pack.count < SW_MIN(count - pack.first, SW_MAX_TASK_JOBS);
             pack.count++) {
            const uint32_t next = sw_job_window(&jobs[pack.count]).length;
            if (residues + next > PACK_RESIDUES)
                break;
            residues += next;
        }
        SW_TRY(sw_array_push(&self->packs, err, pack));
        total += (double)residues;
        heaviest = SW_MAX(heaviest, (double)residues);
    }
    self->heaviest_pack = heaviest / total;
    return SW_OK;
}

/* Slices shrink toward the end of the chunk, so that the threads finish together. */
static sw_status make_slices(cpu_engine *self, sw_error *err)
{
    const sw_cpu_group *groups = self->groups.items;
    const size_t count = self->groups.count;
    const unsigned threads = self->options.threads;
    const double ratio = threads == 1 ? 0 : self->heaviest_pack * threads * TASKS_PER_THREAD;
    double remaining = 0;
    for (size_t i = 0; i < count; i++)
        remaining += sw_cpu_group_cost(&groups[i]);
    self->slices.count = 0;
    for (range slice = {0}; slice.first < count; slice.first += slice.count) {
        const double wanted = SW_MIN(remaining / (1 + ratio), LARGEST_SLICE);
        double cost = 0;
        slice.count = 0;
        do
            cost += sw_cpu_group_cost(&groups[slice.first + slice.count++]);
        while (cost < wanted && slice.first + slice.count < count);
        SW_TRY(sw_array_push(&self->slices, err, slice));
        remaining -= cost;
    }
    return SW_OK;
}

static sw_status run_task(void *context, size_t index, unsigned thread, sw_error *err)
{
    const cpu_engine *self = context;
    const range pack = self->packs.items[index % self->packs.count];
    const range slice = self->slices.items[index / self->packs.count];
    return sw_cpu_worker_scan(&self->workers[thread], self->jobs + pack.first, pack.count,
                              self->groups.items + slice.first, slice.count, err);
}

static sw_status scan_chunk(cpu_engine *self, const sw_cpu_chunk *chunk, size_t count,
                            sw_error *err)
{
    SW_TRY(scan_long_subjects(self, &chunk->long_subjects, count, err));
    SW_TRY(sw_cpu_inter_query_scan(&self->inter_query, &chunk->groups, &self->groups, err));
    SW_TRY(make_slices(self, err));
    const size_t tasks = self->slices.count * self->packs.count;
    return sw_pool_for(self->options.pool, self->options.threads, tasks, run_task, self, err);
}

/* ---- The engine ---- */

static void finish_scan(cpu_engine *self)
{
    sw_engine_stats *stats = &self->base.stats;
    stats->bound_cells = stats->exact_cells = stats->rescored_cells = 0;
    for (unsigned i = 0; i < self->options.threads; i++) {
        sw_cpu_worker *worker = &self->workers[i];
        stats->bound_cells += worker->bound_cells;
        stats->exact_cells += worker->exact_cells;
        stats->rescored_cells += worker->rescored_cells;
        sw_cpu_worker_reset(worker);
    }
}

static sw_status scan_chunks(cpu_engine *self, size_t count, sw_error *err)
{
    SW_TRY(make_packs(self, count, err));
    unsigned width = 1;
    for (size_t i = 0; i < count; i++)
        width = SW_MAX(width, sw_lane_width_for(self->jobs[i].profile));
    SW_TRY(sw_cpu_inter_query_start(&self->inter_query, self->jobs, count, width, err));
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

static sw_status score_pairs(sw_engine *engine, sw_given_pair *pairs, size_t count, sw_error *err)
{
    return sw_score_pairs_on_host(&((cpu_engine *)engine)->options, pairs, count, err);
}

static void forget_subjects(sw_engine *engine)
{
    sw_cpu_chunks_forget(&((cpu_engine *)engine)->chunks);
}

static void close_engine(sw_engine *engine)
{
    cpu_engine *self = (cpu_engine *)engine;
    for (unsigned i = 0; i < self->options.threads; i++)
        sw_cpu_worker_free(&self->workers[i]);
    sw_cpu_chunks_free(&self->chunks);
    sw_cpu_inter_query_free(&self->inter_query);
    sw_array_free(&self->groups);
    sw_array_free(&self->packs);
    sw_array_free(&self->slices);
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
    return SW_COST_CPU_LANE_RATE * SW_MAX(sw_lane_count(isa, 1), 1);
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
                                  .score_pairs = score_pairs,
                                  .forget_subjects = forget_subjects,
                                  .close = close_engine,
                                  .group_residues = group_rows(options->subjects),
                                  .row_step = 1,
                                  .cells_per_second = threads * speed_of(options->isa),
                                  .stats = {.device = "cpu", .kernel = sw_isa_name(options->isa)}},
                         .options = *options,
                         .chunks = {.options = &self->options},
                         .inter_query = {.workers = workers},
                         .workers = workers};
    self->options.threads = threads;
    for (unsigned i = 0; i < threads; i++)
        workers[i] = (sw_cpu_worker){.options = &self->options, .scorer.options = &self->options};
    *out = &self->base;
    return SW_OK;
}
