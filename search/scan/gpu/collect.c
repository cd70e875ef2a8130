#include "search/scan/gpu/collect.h"

#include <stdlib.h>

#include "format/base/buffer.h"
#include "search/scan/scorer.h"

enum { PAIRS_A_CALL = 2048, HITS_AT_ONCE = 256 };

struct sw_collector {
    const sw_engine_options *options;
    sw_scorer *scorers; /* one for each thread */

    /* The call in progress. */
    const sw_job *jobs;
    size_t job_count;
    const sw_scored *subjects;
    const sw_gpu_pair *pairs;
    size_t pair_count;
    sw_buffer unscored; /* of sw_gpu_pair */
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
        scorers[i] = (sw_scorer){.options = options};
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
    free(collector);
}

static sw_status note_end(const sw_job *job, sw_scored hit, sw_range rows, sw_error *err)
{
    if (!job->ends)
        return SW_OK;
    rows.end = SW_MIN(rows.end, job->profile->length);
    return sw_ends_note(job->ends, hit, sw_hit_list_floor(job->hits, hit.length, hit.length), rows,
                        err);
}

static sw_status score(sw_collector *collector, unsigned worker, const sw_job *job, sw_scored hit,
                       sw_range rows, sw_error *err)
{
    sw_scorer *scorer = &collector->scorers[worker];
    scorer->profile = NULL;
    SW_TRY(sw_engine_advance(collector->options, 0, err));
    if (sw_job_floor(job, hit.length, hit.length) > SW_MAX_SCORE)
        return SW_OK;
    SW_TRY(sw_scorer_score_at(scorer, job->profile, hit.position, &hit.score, err));
    SW_TRY(note_end(job, hit, rows, err));
    return sw_hit_list_add(job->hits, &hit, 1, err);
}

static sw_scored hit_of(const sw_gpu_pair *pair)
{
    return (sw_scored){pair->position, pair->length, pair->score};
}

static sw_range rows_of(const sw_gpu_pair *pair)
{
    return (sw_range){pair->first_lane * SW_GPU_LANE_ROWS, pair->end_lane * SW_GPU_LANE_ROWS};
}

static sw_status score_pair(void *context, size_t index, unsigned worker, sw_error *err)
{
    sw_collector *collector = context;
    const sw_gpu_pair *pair = (const sw_gpu_pair *)collector->unscored.data + index;
    return score(collector, worker, &collector->jobs[pair->query], hit_of(pair), rows_of(pair),
                 err);
}

/* Neighbours often belong to one job, and then share one taking of its lock. */
static sw_status add_hits(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)worker;
    const sw_collector *collector = context;
    const sw_gpu_pair *pairs = collector->pairs;
    const size_t end = SW_MIN((index + 1) * PAIRS_A_CALL, collector->pair_count);
    sw_scored hits[HITS_AT_ONCE];
    for (size_t i = index * PAIRS_A_CALL, count = 0; i < end; i++) {
        const sw_job *job = &collector->jobs[pairs[i].query];
        if (pairs[i].score != SW_GPU_UNSCORED) {
            hits[count] = hit_of(&pairs[i]);
            SW_TRY(note_end(job, hits[count++], rows_of(&pairs[i]), err));
        }
        if (count == HITS_AT_ONCE || i + 1 == end || pairs[i + 1].query != pairs[i].query) {
            SW_TRY(sw_hit_list_add(job->hits, hits, count, err));
            count = 0;
        }
    }
    return SW_OK;
}

sw_status sw_collect_pairs(sw_collector *collector, const sw_job *jobs, const sw_gpu_pair *pairs,
                           size_t count, sw_error *err)
{
    const sw_engine_options *options = collector->options;
    collector->jobs = jobs;
    collector->pairs = pairs;
    collector->pair_count = count;
    SW_TRY(sw_pool_for(options->pool, options->threads, (count + PAIRS_A_CALL - 1) / PAIRS_A_CALL,
                       add_hits, collector, err));
    collector->unscored.size = 0;
    for (size_t i = 0; i < count; i++)
        if (pairs[i].score == SW_GPU_UNSCORED)
            SW_TRY(sw_buffer_append(&collector->unscored, &pairs[i], sizeof *pairs, err));
    return sw_pool_for(options->pool, options->threads, collector->unscored.size / sizeof *pairs,
                       score_pair, collector, err);
}

static sw_status score_subject(void *context, size_t index, unsigned worker, sw_error *err)
{
    sw_collector *collector = context;
    return score(collector, worker, &collector->jobs[index % collector->job_count],
                 collector->subjects[index / collector->job_count], (sw_range){0, UINT32_MAX}, err);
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
