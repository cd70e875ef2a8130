/* Scans groups of subjects with a few jobs: the bound, then exact scores in ever wider lanes. */
#include "search/scan/cpu/worker.h"

#include "kernels/segmenter.h"
#include "search/scan/costs.h"

enum {
    CELLS_PER_REPORT = 1 << 26, /* a millisecond or two */
    MOST_WAITING = 512,         /* subjects in a list before they are scored */
    FLOOR_LIFETIME = 8,         /* groups */
    LONGEST_PAUSE = 32,         /* groups */
    WASTEFUL_PERCENT = 45,      /* if the bound lets more through, the exact scan is faster */
    SHORTEST_BY_BLOCKS = 16 * SW_COLUMN_BLOCK, /* a shorter group is rescored whole, */
    FEWEST_SPANS = 2,                          /* and so is one with room for fewer spans */
};

/* A job during one call of sw_cpu_worker_scan(). */
typedef struct {
    sw_job job;
    sw_profile window;
    double saved;             /* cells, by the window so far */
    sw_cpu_subjects *waiting; /* one list for each width */
    int32_t floor;
    uint32_t reported_rows; /* progress counts the window that was asked for */
    unsigned pause;         /* groups to scan exactly before the bound is tried again */
    unsigned last_pause;    /* doubles while the bound keeps failing */
} query;

/* The lengths for which the queries' floors hold, and how many groups have used them. */
typedef struct {
    uint32_t shortest, longest;
    unsigned age;
} floor_range;

sw_status sw_cpu_worker_report(sw_cpu_worker *worker, sw_error *err)
{
    const sw_engine_options *options = worker->options;
    const double cells = worker->unreported_cells;
    worker->unreported_cells = worker->unreported_work = 0;
    return sw_engine_advance(options, cells, err);
}

static sw_status count_work(sw_cpu_worker *worker, double cells, sw_error *err)
{
    worker->unreported_work += cells;
    return worker->unreported_work < CELLS_PER_REPORT ? SW_OK : sw_cpu_worker_report(worker, err);
}

sw_status sw_cpu_worker_score(sw_cpu_worker *worker, const sw_profile *profile, sw_sequence subject,
                              int32_t *score, sw_error *err)
{
    SW_TRY(sw_scorer_score(&worker->scorer, profile, subject, score, err));
    return count_work(worker, (double)profile->length * subject.length, err);
}

static bool has_window(const query *q)
{
    return q->window.length < q->job.profile->length;
}

static void drop_window(query *q)
{
    q->job = (sw_job){.profile = q->job.profile,
                      .hits = q->job.hits,
                      .shortest = q->job.shortest,
                      .longest = q->job.longest};
    q->window = *q->job.profile;
}

/* ---- Exact scores ---- */

static sw_status enqueue(const query *q, unsigned width, const sw_cpu_subject *subjects,
                         size_t count, sw_error *err)
{
    for (size_t i = 0; i < count; i++)
        SW_TRY(sw_array_push(&q->waiting[width / 2], err, subjects[i]));
    return SW_OK;
}

/* Drop a group's subjects that score below `floor` less their margin, offer those whose score is
 * exact, and queue the others for the next scan. *left is the residues of those others. */
static sw_status route_subjects(sw_cpu_worker *worker, const query *q, const sw_cpu_group *group,
                                const int32_t *scores, bool bound, int32_t floor, uint64_t *left,
                                sw_error *err)
{
    const unsigned width = group->transposed.width;
    sw_scored hits[SW_MAX_LANES];
    size_t count = 0;
    *left = 0;
    for (uint32_t i = 0; i < group->count; i++) {
        const sw_cpu_subject *subject = &group->subjects[i];
        if (scores[i] < floor - sw_margin_of(subject->position))
            continue;
        if (bound || scores[i] == SW_SATURATED) {
            SW_TRY(enqueue(q, scores[i] == SW_SATURATED ? 2 * width : width, subject, 1, err));
            *left += subject->sequence.length;
        } else {
            hits[count++] = (sw_scored){subject->position, subject->sequence.length, scores[i]};
        }
    }
    worker->rescored_cells += (double)*left * q->job.profile->length;
    return count > 0 ? sw_hit_list_add(q->job.hits, hits, count, err) : SW_OK;
}

/* The exact scores of a group from sw_cpu_group_first(), or SW_SATURATED. */
static sw_status score_group(sw_cpu_worker *worker, const sw_profile *profile, sw_cpu_group *group,
                             int32_t (*scores)[SW_MAX_LANES], sw_error *err)
{
    if (group->alone || profile->length > SW_COST_CPU_STRIPED_ROWS) {
        for (uint32_t i = 0; i < group->count; i++)
            SW_TRY(sw_cpu_worker_score(worker, profile, group->subjects[i].sequence, &(*scores)[i],
                                       err));
        return SW_OK;
    }
    SW_TRY(sw_scratch_reserve(&worker->columns, sw_transposed_size(&group->transposed), err));
    group->transposed.columns = worker->columns.data;
    group->transposed.stop = sw_engine_stop(worker->options);
    sw_cpu_group_fill(group);
    SW_TRY(sw_inter_sequence_scan(&group->transposed, false, &profile, 1, &worker->scratch, scores,
                                  NULL, err));
    return count_work(worker, (double)profile->length * group->residues, err);
}

/* Score the subjects of each list that holds at least `least`, narrowest first. */
static sw_status score_waiting(sw_cpu_worker *worker, const query *q, size_t least, sw_error *err)
{
    for (unsigned list = 0; list < SW_LANE_WIDTHS; list++) {
        const sw_cpu_subject *subjects = q->waiting[list].items;
        const size_t count = q->waiting[list].count;
        if (count < least)
            continue;
        for (size_t done = 0; done < count;) {
            sw_cpu_group group = sw_cpu_group_first(worker->options->isa, 1U << list, false,
                                                    subjects + done, count - done);
            int32_t scores[SW_MAX_LANES];
            uint64_t left;
            SW_TRY(score_group(worker, q->job.profile, &group, &scores, err));
            SW_TRY(route_subjects(worker, q, &group, scores, false, 0, &left, err));
            done += group.count;
        }
        q->waiting[list].count = 0;
    }
    return SW_OK;
}

/* ---- Rescoring long subjects only where their bound was high ----
 *
 * A wanted alignment ends in a column block that reaches the floor, and starts at most one span
 * before. If only a window was scanned, or the lane has saturated, it may also go on for a span. So
 * the best score of those ranges is the subject's, or else both are below what the hits keep. */

static sw_status list_ranges(const query *q, int32_t floor, sw_sequence subject,
                             uint8_t (*blocks)[SW_MAX_LANES], uint32_t lane, uint32_t span,
                             sw_cpu_subjects *list, sw_error *err)
{
    sw_cpu_subject *last = NULL;
    for (uint32_t block = 0, at = 0; at < subject.length; block++, at += SW_COLUMN_BLOCK) {
        const int32_t score = blocks[block][lane];
        const bool saturated = score > INT8_MAX - q->job.profile->highest;
        if (score < floor && !saturated)
            continue;
        const uint32_t beyond = saturated || has_window(q) ? SW_COLUMN_BLOCK + span : 0;
        const uint8_t *start = subject.residues + (at - SW_MIN(at, span));
        const uint8_t *end =
            subject.residues + SW_MIN(at + SW_COLUMN_BLOCK + beyond, subject.length);
        if (!last || last->sequence.residues + last->sequence.length < start) {
            SW_TRY(sw_array_push(list, err, (sw_cpu_subject){{start, 0}, lane}));
            last = &list->items[list->count - 1];
        }
        last->sequence.length =
            SW_MAX(last->sequence.length, (uint32_t)(end - last->sequence.residues));
    }
    return SW_OK;
}

static int longest_first(const void *left, const void *right)
{
    const sw_cpu_subject *a = left, *b = right;
    return SW_COMPARE(b->sequence.length, a->sequence.length);
}

/* Raise each lane's hit to the scores of its ranges. */
static sw_status score_ranges(sw_cpu_worker *worker, const sw_profile *profile, unsigned width,
                              sw_scored *hits, uint64_t *residues, sw_error *err)
{
    sw_array_sort(&worker->ranges, longest_first);
    const sw_cpu_subject *all = worker->ranges.items;
    const size_t count = worker->ranges.count;
    for (size_t done = 0; done < count;) {
        sw_cpu_group group =
            sw_cpu_group_first(worker->options->isa, width, false, all + done, count - done);
        int32_t scores[SW_MAX_LANES];
        SW_TRY(score_group(worker, profile, &group, &scores, err));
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

/* Offer the query's hits the subjects that it wants. *rescored is the residues that this took; if
 * it stays 0, nothing was done, and whole subjects are as quick. */
static sw_status rescore_blocks(sw_cpu_worker *worker, const query *q, const sw_cpu_group *group,
                                const int32_t *bounds, uint8_t (*blocks)[SW_MAX_LANES],
                                uint64_t *rescored, sw_error *err)
{
    const sw_job *job = &q->job;
    int32_t floors[SW_MAX_LANES], lowest = INT32_MAX; /* of those that are reached */
    for (uint32_t lane = 0; lane < group->count; lane++) {
        floors[lane] = q->floor - sw_margin_of(group->subjects[lane].position);
        if (bounds[lane] >= floors[lane])
            lowest = SW_MIN(lowest, floors[lane]);
    }
    *rescored = 0;
    if (lowest == INT32_MAX)
        return SW_OK;
    const uint64_t span = sw_span(job->profile, SW_MAX(lowest, 0));
    if (FEWEST_SPANS * span > group->transposed.longest)
        return SW_OK;

    sw_scored hits[SW_MAX_LANES];
    for (uint32_t lane = 0; lane < group->count; lane++) {
        const sw_cpu_subject *subject = &group->subjects[lane];
        hits[lane] = (sw_scored){subject->position, subject->sequence.length, 0};
    }
    for (unsigned width = 1; width <= 2; width++) {
        worker->ranges.count = 0;
        for (uint32_t lane = 0; lane < group->count; lane++)
            if (bounds[lane] >= floors[lane] && (bounds[lane] == SW_SATURATED) == (width == 2))
                SW_TRY(list_ranges(q, floors[lane], group->subjects[lane].sequence, blocks, lane,
                                   (uint32_t)span, &worker->ranges, err));
        SW_TRY(score_ranges(worker, job->profile, width, hits, rescored, err));
    }
    worker->rescored_cells += (double)*rescored * job->profile->length;
    size_t count = 0;
    for (uint32_t lane = 0; lane < group->count; lane++)
        if (hits[lane].score >= floors[lane] + job->rest)
            hits[count++] = hits[lane];
    return sw_hit_list_add(job->hits, hits, count, err);
}

/* ---- Scanning groups ---- */

/* Note what the window saved, or pause a bound that let too many residues through. */
static void judge_bound(query *q, const sw_cpu_group *group, uint64_t left)
{
    if (has_window(q)) {
        const double rows = q->job.profile->length;
        q->saved += (rows - q->window.length) * group->residues -
                    SW_COST_CPU_RESCORED_CELL * rows * (double)left;
        return;
    }
    const bool wasteful = left * 100 > (uint64_t)group->residues * WASTEFUL_PERCENT;
    q->pause = wasteful ? q->last_pause : 0;
    q->last_pause = wasteful ? SW_MIN(2 * q->last_pause + 1, LONGEST_PAUSE) : 0;
}

static sw_status scan_together(sw_cpu_worker *worker, query *const *queries, size_t count,
                               const sw_cpu_group *group, bool bound, sw_error *err)
{
    if (count == 0)
        return SW_OK;
    const sw_profile *profiles[SW_MAX_TASK_JOBS];
    int32_t scores[SW_MAX_TASK_JOBS][SW_MAX_LANES];
    double cells = 0;
    for (size_t i = 0; i < count; i++) {
        profiles[i] = &queries[i]->window;
        cells += (double)profiles[i]->length * group->residues;
    }
    const bool by_blocks =
        bound && group->transposed.width == 1 && group->transposed.longest >= SHORTEST_BY_BLOCKS;
    const size_t each = by_blocks ? sw_column_block_count(&group->transposed) : 0;
    SW_TRY(sw_scratch_reserve(&worker->blocks, count * each * SW_MAX_LANES, err));
    uint8_t(*blocks)[SW_MAX_LANES] = by_blocks ? (void *)worker->blocks.data : NULL;
    sw_transposed transposed = group->transposed;
    transposed.stop = sw_engine_stop(worker->options);
    SW_TRY(sw_inter_sequence_scan(&transposed, bound, profiles, count, &worker->scratch, scores,
                                  blocks, err));
    for (size_t i = 0; i < count; i++) {
        query *q = queries[i];
        uint64_t left = 0;
        if (by_blocks)
            SW_TRY(rescore_blocks(worker, q, group, scores[i], blocks + i * each, &left, err));
        if (left == 0)
            SW_TRY(route_subjects(worker, q, group, scores[i], bound, q->floor, &left, err));
        if (bound)
            judge_bound(q, group, left);
        else if (q->pause > 0)
            q->pause--;
    }
    *(bound ? &worker->bound_cells : &worker->exact_cells) += cells;
    return count_work(worker, cells, err);
}

/* Subjects for the striped kernel wait for their turn, if they pass the window. */
static sw_status scan_singly(sw_cpu_worker *worker, const query *q, const sw_cpu_group *group,
                             sw_error *err)
{
    worker->exact_cells += (double)q->window.length * group->residues;
    if (!has_window(q))
        return enqueue(q, group->transposed.width, group->subjects, group->count, err);
    int32_t scores[SW_MAX_LANES];
    for (uint32_t i = 0; i < group->count; i++)
        SW_TRY(
            sw_cpu_worker_score(worker, &q->window, group->subjects[i].sequence, &scores[i], err));
    worker->scorer.profile = NULL;
    uint64_t left;
    return route_subjects(worker, q, group, scores, true, q->floor, &left, err);
}

static sw_status scan_group(sw_cpu_worker *worker, query *queries, size_t count,
                            const sw_cpu_group *group, floor_range range, sw_error *err)
{
    query *bounded[SW_MAX_TASK_JOBS], *exact[SW_MAX_TASK_JOBS];
    size_t bounded_count = 0, exact_count = 0;
    for (query *q = queries; q < queries + count; q++) {
        worker->unreported_cells += (double)q->reported_rows * group->residues;
        if (group->transposed.longest < q->job.shortest || q->floor > SW_MAX_SCORE)
            continue;
        /* A window may lose as much as one group costs, since that group may all be homologs. */
        const double allowed_loss =
            (double)SW_COST_CPU_RESCORED_CELL * q->job.profile->length * group->residues;
        if (has_window(q) && (q->floor <= 1 || q->saved < -allowed_loss)) {
            drop_window(q);
            q->floor = sw_job_floor(&q->job, range.shortest, range.longest);
        }
        if (group->alone || q->window.length > SW_COST_CPU_STRIPED_ROWS)
            SW_TRY(scan_singly(worker, q, group, err));
        else if (!has_window(q) && (worker->options->exact_only || q->floor <= 1 || q->pause > 0))
            exact[exact_count++] = q;
        else
            bounded[bounded_count++] = q;
    }
    SW_TRY(scan_together(worker, bounded, bounded_count, group, true, err));
    return scan_together(worker, exact, exact_count, group, false, err);
}

/* A floor costs as much as a short query's scan, so one serves several groups. */
static void refresh_floors(query *queries, size_t count, const sw_cpu_group *group,
                           floor_range *range)
{
    if (group->shortest >= range->shortest && group->transposed.longest <= range->longest &&
        ++range->age < FLOOR_LIFETIME)
        return;
    *range = (floor_range){group->shortest - group->shortest / 32, group->transposed.longest, 0};
    for (size_t i = 0; i < count; i++)
        queries[i].floor = sw_job_floor(&queries[i].job, range->shortest, range->longest);
}

sw_status sw_cpu_worker_scan(sw_cpu_worker *worker, const sw_job *jobs, size_t job_count,
                             const sw_cpu_group *groups, size_t group_count, sw_error *err)
{
    query queries[SW_MAX_TASK_JOBS];
    for (size_t i = 0; i < job_count; i++) {
        const sw_profile window = sw_job_window(&jobs[i]);
        queries[i] =
            (query){jobs[i], window, .waiting = worker->waiting[i], .reported_rows = window.length};
    }
    floor_range range = {.age = FLOOR_LIFETIME};
    for (size_t g = 0; g < group_count; g++) {
        refresh_floors(queries, job_count, &groups[g], &range);
        SW_TRY(scan_group(worker, queries, job_count, &groups[g], range, err));
        for (size_t i = 0; i < job_count; i++)
            SW_TRY(score_waiting(worker, &queries[i], g + 1 < group_count ? MOST_WAITING : 1, err));
    }
    return sw_cpu_worker_report(worker, err);
}

void sw_cpu_worker_reset(sw_cpu_worker *worker)
{
    worker->scorer.profile = NULL;
    worker->unreported_cells = worker->unreported_work = 0;
    for (size_t i = 0; i < SW_MAX_TASK_JOBS; i++)
        for (size_t list = 0; list < SW_LANE_WIDTHS; list++)
            worker->waiting[i][list].count = 0;
}

void sw_cpu_worker_free(sw_cpu_worker *worker)
{
    sw_scorer_free(&worker->scorer);
    sw_scratch_free(&worker->scratch);
    sw_scratch_free(&worker->columns);
    sw_scratch_free(&worker->blocks);
    sw_array_free(&worker->ranges);
    for (size_t i = 0; i < SW_MAX_TASK_JOBS; i++)
        for (size_t list = 0; list < SW_LANE_WIDTHS; list++)
            sw_array_free(&worker->waiting[i][list]);
}
