#include "search/gpu/collect.h"

#include <stdlib.h>
#include <string.h>

#include "format/base/buffer.h"
#include "search/scorer.h"

enum { PAIRS_A_THREAD = 1 << 15 }; /* fewer do not pay for starting the thread */

struct sw_collector {
    const sw_engine_options *options;
    sw_scorer *scorers; /* one for each thread */

    /* The call in progress. */
    const sw_job *jobs;
    size_t job_count;
    const sw_scored *subjects;
    sw_buffer unscored; /* of sw_gpu_pair */
    sw_buffer hits;     /* of sw_scored, job after job */
    sw_buffer ends;     /* of size_t: where each job's hits end */
};

sw_status sw_collector_new(const sw_engine_options *options, sw_collector **out, sw_error *err)
{
    sw_collector *collector = calloc(1, sizeof *collector);
    sw_scorer *scorers = calloc(options->threads, sizeof *scorers);
    *out = NULL;
    if (!collector || !scorers) {
        free(collector);
        free(scorers);
        return sw_out_of_memory(err);
    }
    for (unsigned i = 0; i < options->threads; i++)
        scorers[i] = (sw_scorer){.isa = options->isa, .subjects = options->subjects};
    *collector = (sw_collector){.options = options, .scorers = scorers};
    *out = collector;
    return SW_OK;
}

void sw_collector_free(sw_collector *collector)
{
    if (!collector)
        return;
    for (unsigned i = 0; i < collector->options->threads; i++)
        sw_scorer_free(&collector->scorers[i]);
    free(collector->scorers);
    sw_buffer_free(&collector->unscored);
    sw_buffer_free(&collector->hits);
    sw_buffer_free(&collector->ends);
    free(collector);
}

static sw_status score(sw_collector *collector, unsigned worker, const sw_job *job, sw_scored hit,
                       sw_error *err)
{
    sw_scorer *scorer = &collector->scorers[worker];
    scorer->profile = NULL;
    SW_TRY(sw_engine_advance(collector->options, 0, err));
    SW_TRY(sw_scorer_score_at(scorer, job->profile, hit.position, &hit.score, err));
    return sw_hits_add(job->hits, &hit, 1, err);
}

static sw_scored hit_of(const sw_gpu_pair *pair)
{
    return (sw_scored){pair->position, pair->length, pair->score};
}

static sw_status score_pair(void *context, size_t index, unsigned worker, sw_error *err)
{
    sw_collector *collector = context;
    const sw_gpu_pair *pair = (const sw_gpu_pair *)collector->unscored.data + index;
    return score(collector, worker, &collector->jobs[pair->query], hit_of(pair), err);
}

static sw_status add_hits(void *context, size_t job, unsigned worker, sw_error *err)
{
    (void)worker;
    const sw_collector *collector = context;
    const size_t *ends = (const size_t *)collector->ends.data, first = job ? ends[job - 1] : 0;
    if (first == ends[job])
        return SW_OK;
    return sw_hits_add(collector->jobs[job].hits, (const sw_scored *)collector->hits.data + first,
                       ends[job] - first, err);
}

/* Sort the scored pairs by job, and set the others aside. */
static sw_status sort_pairs(sw_collector *collector, size_t job_count, const sw_gpu_pair *pairs,
                            size_t count, sw_error *err)
{
    SW_TRY(sw_buffer_reserve(&collector->hits, count * sizeof(sw_scored), err));
    SW_TRY(sw_buffer_reserve(&collector->ends, (job_count + 1) * sizeof(size_t), err));
    size_t *ends = memset(collector->ends.data, 0, (job_count + 1) * sizeof(size_t));
    collector->unscored.size = 0;
    for (size_t i = 0; i < count; i++) {
        if (pairs[i].score == SW_GPU_UNSCORED)
            SW_TRY(sw_buffer_append(&collector->unscored, &pairs[i], sizeof *pairs, err));
        else
            ends[pairs[i].query + 1]++;
    }
    for (size_t job = 1; job < job_count; job++)
        ends[job] += ends[job - 1];
    for (size_t i = 0; i < count; i++)
        if (pairs[i].score != SW_GPU_UNSCORED)
            ((sw_scored *)collector->hits.data)[ends[pairs[i].query]++] = hit_of(&pairs[i]);
    return SW_OK;
}

sw_status sw_collect_pairs(sw_collector *collector, const sw_job *jobs, size_t job_count,
                           const sw_gpu_pair *pairs, size_t count, sw_error *err)
{
    const unsigned threads = collector->options->threads;
    collector->jobs = jobs;
    SW_TRY(sort_pairs(collector, job_count, pairs, count, err));
    SW_TRY(sw_pool_for(collector->options->pool, (unsigned)SW_MIN(threads, count / PAIRS_A_THREAD),
                       job_count, add_hits, collector, err));
    return sw_pool_for(collector->options->pool, threads, collector->unscored.size / sizeof *pairs,
                       score_pair, collector, err);
}

static sw_status score_subject(void *context, size_t index, unsigned worker, sw_error *err)
{
    sw_collector *collector = context;
    return score(collector, worker, &collector->jobs[index % collector->job_count],
                 collector->subjects[index / collector->job_count], err);
}

sw_status sw_collect_subjects(sw_collector *collector, const sw_job *jobs, size_t job_count,
                              const sw_scored *subjects, size_t count, sw_error *err)
{
    collector->jobs = jobs;
    collector->job_count = job_count;
    collector->subjects = subjects;
    return sw_pool_for(collector->options->pool, collector->options->threads, count * job_count,
                       score_subject, collector, err);
}
