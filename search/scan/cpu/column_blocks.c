/* A wanted alignment ends in a leg that reaches the floor, and starts at most one span before. If
 * only a window was scanned, or the lane has saturated, it may also go on for a span. So the best
 * score of those stretches is the subject's, or else both are below what the hits keep. */
#include "search/scan/cpu/column_blocks.h"

#include <stdlib.h>

#include "search/subjects/locator.h"

enum { SHORTEST = 16 * SW_LEG, LEAST_SPANS = 2 };

bool sw_cpu_legs_pay(const sw_cpu_group *group)
{
    return group->lanes.width == 1 && group->lanes.longest >= SHORTEST;
}

/* A stretch has its lane for a position. */
static sw_status list_stretches(const sw_cpu_legs *bound, uint32_t lane, uint32_t span,
                                sw_buffer *list, sw_error *err)
{
    const sw_profile *profile = bound->job->profile;
    const sw_sequence subject = bound->group->subjects[lane].sequence;
    const bool whole = sw_job_window(bound->job).length == profile->length;
    sw_cpu_subject *last = NULL;
    for (uint32_t leg = 0, at = 0; at < subject.length; leg++, at += SW_LEG) {
        const int32_t score = bound->legs[leg][lane];
        const bool saturated = score > INT8_MAX - profile->highest;
        if (score < bound->floor && !saturated)
            continue;
        const uint32_t beyond = saturated || !whole ? SW_LEG + span : 0;
        const uint8_t *start = subject.residues + (at - SW_MIN(at, span));
        const uint8_t *end = subject.residues + SW_MIN(at + SW_LEG + beyond, subject.length);
        if (!last || last->sequence.residues + last->sequence.length < start) {
            SW_TRY(sw_buffer_append(list, &(sw_cpu_subject){{start, 0}, lane}, sizeof *last, err));
            last = (sw_cpu_subject *)(list->data + list->size) - 1;
        }
        last->sequence.length =
            SW_MAX(last->sequence.length, (uint32_t)(end - last->sequence.residues));
    }
    return SW_OK;
}

static int longest_first(const void *left, const void *right)
{
    const sw_cpu_subject *a = left, *b = right;
    return (a->sequence.length < b->sequence.length) - (a->sequence.length > b->sequence.length);
}

/* Raise each lane's hit to the scores of its stretches. */
static sw_status score_stretches(sw_cpu_worker *worker, const sw_profile *profile, unsigned width,
                                 sw_scored *hits, uint64_t *residues, sw_error *err)
{
    sw_cpu_subject *all = (sw_cpu_subject *)worker->stretches.data;
    const size_t count = worker->stretches.size / sizeof *all;
    if (count > 1)
        qsort(all, count, sizeof *all, longest_first);
    for (size_t done = 0; done < count;) {
        sw_cpu_group group =
            sw_cpu_group_first(worker->options->isa, width, false, all + done, count - done);
        int32_t scores[SW_MAX_LANES];
        SW_TRY(sw_cpu_worker_score_group(worker, profile, &group, &scores, err));
        for (uint32_t i = 0; i < group.count; i++, done++) {
            if (scores[i] == SW_SATURATED)
                SW_TRY(sw_cpu_worker_score(worker, profile, all[done].sequence, &scores[i], err));
            sw_scored *hit = &hits[all[done].position];
            hit->score = SW_MAX(hit->score, scores[i]);
        }
        *residues += group.residues;
    }
    return SW_OK;
}

sw_status sw_cpu_legs_settle(sw_cpu_worker *worker, const sw_cpu_legs *bound, const int32_t *bounds,
                             uint64_t *rescored, sw_error *err)
{
    const sw_cpu_group *group = bound->group;
    const sw_job *job = bound->job;
    int32_t highest = 0;
    for (uint32_t lane = 0; lane < group->count; lane++)
        highest = SW_MAX(highest, bounds[lane]);
    *rescored = 0;
    if (highest < bound->floor)
        return SW_OK;
    const uint64_t span = sw_span(job->profile, bound->floor);
    if (LEAST_SPANS * span > group->lanes.longest)
        return SW_OK;

    sw_scored hits[SW_MAX_LANES];
    for (uint32_t lane = 0; lane < group->count; lane++) {
        const sw_cpu_subject *subject = &group->subjects[lane];
        hits[lane] = (sw_scored){subject->position, subject->sequence.length, 0};
    }
    for (unsigned width = 1; width <= 2; width++) {
        worker->stretches.size = 0;
        for (uint32_t lane = 0; lane < group->count; lane++)
            if (bounds[lane] >= bound->floor && (bounds[lane] == SW_SATURATED) == (width == 2))
                SW_TRY(list_stretches(bound, lane, (uint32_t)span, &worker->stretches, err));
        SW_TRY(score_stretches(worker, job->profile, width, hits, rescored, err));
    }
    worker->rescored_cells += (double)*rescored * job->profile->length;
    size_t count = 0;
    for (uint32_t lane = 0; lane < group->count; lane++)
        if (hits[lane].score >= bound->floor + job->rest)
            hits[count++] = hits[lane];
    return sw_hit_list_add(job->hits, hits, count, err);
}
