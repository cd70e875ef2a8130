#include "search/engine.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "kernels/reference.h"

typedef struct {
    sw_engine base;
    sw_engine_options options;
    const sw_job *jobs;
    size_t job_count;
} cpu_engine;

static sw_status scan_batch(const cpu_engine *self, const sw_subject_batch *source, void *space,
                            sw_error *err)
{
    sw_batch batch;
    SW_TRY(sw_db_read_batch(source->db, source->index, space, &batch, err));
    for (const sw_job *job = self->jobs; job < self->jobs + self->job_count; job++) {
        for (uint32_t i = 0; i < batch.count; i++) {
            sw_hit hit = {source->first_position + batch.positions[i], batch.lengths[i], 0};
            SW_TRY(sw_reference_score(job->profile, batch.bytes + batch.offsets[i], hit.length,
                                      &hit.score, err));
            SW_TRY(sw_hits_add(job->hits, &hit, 1, err));
        }
        const double cells = (double)job->profile->length * source->info->residues;
        if (self->options.advance && !self->options.advance(self->options.advance_context, cells))
            return sw_fail(err, SW_ESTOPPED, "stopped");
    }
    return SW_OK;
}

static sw_status run_batch(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker;
    const cpu_engine *self = context;
    const sw_subject_batch *source = &self->options.subjects->batches[index];
    void *space = malloc(source->info->size);
    if (!space)
        return sw_out_of_memory(err);
    const sw_status status = scan_batch(self, source, space, err);
    free(space);
    return status;
}

static sw_status scan(sw_engine *engine, const sw_job *jobs, size_t count, sw_error *err)
{
    cpu_engine *self = (cpu_engine *)engine;
    const sw_subjects *subjects = self->options.subjects;
    self->jobs = jobs;
    self->job_count = count;
    for (size_t i = 0; i < count; i++)
        engine->stats.exact_cells += (double)jobs[i].profile->length * (double)subjects->residues;
    return sw_parallel_for(self->options.threads, subjects->batch_count, run_batch, self, err);
}

static void close_engine(sw_engine *engine)
{
    free(engine);
}

sw_status sw_cpu_engine_open(const sw_engine_options *options, sw_engine **out, sw_error *err)
{
    cpu_engine *self = calloc(1, sizeof *self);
    *out = (sw_engine *)self;
    if (!self)
        return sw_out_of_memory(err);
    self->options = *options;
    self->base = (sw_engine){.scan = scan,
                             .close = close_engine,
                             .group_residues = 1 << 15,
                             .stats = {.device = "cpu", .kernel = sw_isa_name(options->isa)}};
    return SW_OK;
}
