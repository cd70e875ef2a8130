#include "search/scan/cpu/worker.h"

#include "search/scan/cpu/column_blocks.h"

enum {
    LONGEST_LANE_QUERY = 1 << 22, /* the pair kernel takes longer ones */
    WORK_PER_TELL = 1 << 26,      /* cells: a millisecond or two */
    MOST_WAITING = 512,           /* subjects in a list before they are scored */
    FLOOR_LIFETIME = 8,           /* groups */
    LONGEST_REST = 32,            /* groups */
    WASTEFUL_PERCENT = 45,        /* if the bound lets more through, the exact scan is faster */
    RESCORING_COST = 3, /* of a cell that a window lets through, against one of the bound */
};

/* A job during one call of sw_cpu_worker_scan(). */
typedef struct {
    sw_job job;
    sw_profile window;
    double saved;       /* cells, by the window so far */
    sw_buffer *waiting; /* one list for each width */
    int32_t floor;
    uint32_t rows_told; /* progress counts the window that was asked for */
    unsigned rest;      /* groups to scan exactly before the bound is tried again */
    unsigned last_rest; /* doubles while the bound keeps failing */
} query;

/* The lengths for which the queries' floors hold, and how many groups have used them. */
typedef struct {
    uint32_t shortest, longest;
    unsigned age;
} floor_range;

sw_status sw_cpu_worker_tell(sw_cpu_worker *worker, sw_error *err)
{
    const sw_engine_options *options = worker->options;
    const double cells = worker->untold_cells;
    worker->untold_cells = worker->untold_work = 0;
    return sw_engine_advance(options, cells, err);
}

static sw_status count_work(sw_cpu_worker *worker, double cells, sw_error *err)
{
    worker->untold_work += cells;
    return worker->untold_work < WORK_PER_TELL ? SW_OK : sw_cpu_worker_tell(worker, err);
}

sw_status sw_cpu_worker_score(sw_cpu_worker *worker, const sw_profile *profile, sw_sequence subject,
                              int32_t *score, sw_error *err)
{
    SW_TRY(sw_scorer_score(&worker->scorer, profile, subject, score, err));
    return count_work(worker, (double)profile->length * subject.length, err);
}

static bool is_narrow(const query *q)
{
    return q->window.length < q->job.profile->length;
}

/* Give up the window, and scan all the rows. */
static void widen(query *q)
{
    q->job = (sw_job){.profile = q->job.profile, .hits = q->job.hits, .shortest = q->job.shortest};
    q->window = *q->job.profile;
}

static sw_status wait_for(const query *q, unsigned width, const sw_cpu_subject *subjects,
                          size_t count, sw_error *err)
{
    return sw_buffer_append(&q->waiting[width / 2], subjects, count * sizeof *subjects, err);
}

/* Drop a group's subjects that score below `floor`, offer those whose score is exact, and put the
 * others in line for the next scan. *left is the residues of those others. */
static sw_status sort_out(sw_cpu_worker *worker, const query *q, const sw_cpu_group *group,
                          const int32_t *scores, bool bound, int32_t floor, uint64_t *left,
                          sw_error *err)
{
    const unsigned width = group->lanes.width;
    sw_scored hits[SW_MAX_LANES];
    size_t count = 0;
    *left = 0;
    for (uint32_t i = 0; i < group->count; i++) {
        const sw_cpu_subject *subject = &group->subjects[i];
        if (scores[i] < floor)
            continue;
        if (bound || scores[i] == SW_SATURATED) {
            SW_TRY(wait_for(q, scores[i] == SW_SATURATED ? 2 * width : width, subject, 1, err));
            *left += subject->sequence.length;
        } else {
            hits[count++] = (sw_scored){subject->position, subject->sequence.length, scores[i]};
        }
    }
    worker->rescored_cells += (double)*left * q->job.profile->length;
    return count > 0 ? sw_hit_list_add(q->job.hits, hits, count, err) : SW_OK;
}

sw_status sw_cpu_worker_score_group(sw_cpu_worker *worker, const sw_profile *profile,
                                    sw_cpu_group *group, int32_t (*scores)[SW_MAX_LANES],
                                    sw_error *err)
{
    if (group->alone || profile->length > LONGEST_LANE_QUERY) {
        for (uint32_t i = 0; i < group->count; i++)
            SW_TRY(sw_cpu_worker_score(worker, profile, group->subjects[i].sequence, &(*scores)[i],
                                       err));
        return SW_OK;
    }
    SW_TRY(sw_scratch_reserve(&worker->columns, sw_lanes_size(&group->lanes), err));
    group->lanes.columns = worker->columns.data;
    group->lanes.stop = sw_engine_stop(worker->options);
    sw_cpu_group_fill(group);
    SW_TRY(sw_lanes_scan(&group->lanes, false, &profile, 1, &worker->scratch, scores, err));
    return count_work(worker, (double)profile->length * group->residues, err);
}

/* Score the subjects of each list that holds at least `least`, narrowest first. */
static sw_status score_waiting(sw_cpu_worker *worker, const query *q, size_t least, sw_error *err)
{
    for (unsigned list = 0; list < SW_LANE_WIDTHS; list++) {
        const sw_cpu_subject *subjects = (const sw_cpu_subject *)q->waiting[list].data;
        const size_t count = q->waiting[list].size / sizeof *subjects;
        if (count < least)
            continue;
        for (size_t done = 0; done < count;) {
            sw_cpu_group group = sw_cpu_group_first(worker->options->isa, 1U << list, false,
                                                    subjects + done, count - done);
            int32_t scores[SW_MAX_LANES];
            uint64_t left;
            SW_TRY(sw_cpu_worker_score_group(worker, q->job.profile, &group, &scores, err));
            SW_TRY(sort_out(worker, q, &group, scores, false, 0, &left, err));
            done += group.count;
        }
        q->waiting[list].size = 0;
    }
    return SW_OK;
}

static void judge_bound(query *q, const sw_cpu_group *group, uint64_t left)
{
    if (is_narrow(q)) {
        const double rows = q->job.profile->length;
        q->saved +=
            (rows - q->window.length) * group->residues - RESCORING_COST * rows * (double)left;
        return;
    }
    const bool wasteful = left * 100 > (uint64_t)group->residues * WASTEFUL_PERCENT;
    q->rest = wasteful ? q->last_rest : 0;
    q->last_rest = wasteful ? SW_MIN(2 * q->last_rest + 1, LONGEST_REST) : 0;
}

static sw_status scan_together(sw_cpu_worker *worker, query *const *queries, size_t count,
                               const sw_cpu_group *group, bool bound, sw_error *err)
{
    if (count == 0)
        return SW_OK;
    const sw_profile *profiles[SW_MAX_PACK];
    int32_t scores[SW_MAX_PACK][SW_MAX_LANES];
    double cells = 0;
    for (size_t i = 0; i < count; i++) {
        profiles[i] = &queries[i]->window;
        cells += (double)profiles[i]->length * group->residues;
    }
    const size_t each = bound && sw_cpu_legs_pay(group) ? sw_lanes_legs(&group->lanes) : 0;
    SW_TRY(sw_scratch_reserve(&worker->legs, count * each * SW_MAX_LANES, err));
    uint8_t(*legs)[SW_MAX_LANES] = (void *)worker->legs.data;
    sw_lanes lanes = group->lanes;
    lanes.stop = sw_engine_stop(worker->options);
    SW_TRY(each ? sw_lanes_bound_legs(&lanes, profiles, count, &worker->scratch, scores, legs, err)
                : sw_lanes_scan(&lanes, bound, profiles, count, &worker->scratch, scores, err));
    for (size_t i = 0; i < count; i++) {
        query *q = queries[i];
        uint64_t left = 0;
        if (each) {
            const sw_cpu_legs own = {&q->job, q->floor, group, legs + i * each};
            SW_TRY(sw_cpu_legs_settle(worker, &own, scores[i], &left, err));
        }
        if (left == 0)
            SW_TRY(sort_out(worker, q, group, scores[i], bound, q->floor, &left, err));
        if (bound)
            judge_bound(q, group, left);
        else if (q->rest > 0)
            q->rest--;
    }
    *(bound ? &worker->bound_cells : &worker->exact_cells) += cells;
    return count_work(worker, cells, err);
}

/* Subjects for the pair kernel wait for their turn, if they pass the window. */
static sw_status scan_singly(sw_cpu_worker *worker, const query *q, const sw_cpu_group *group,
                             sw_error *err)
{
    worker->exact_cells += (double)q->window.length * group->residues;
    if (!is_narrow(q))
        return wait_for(q, group->lanes.width, group->subjects, group->count, err);
    int32_t scores[SW_MAX_LANES];
    for (uint32_t i = 0; i < group->count; i++)
        SW_TRY(
            sw_cpu_worker_score(worker, &q->window, group->subjects[i].sequence, &scores[i], err));
    worker->scorer.profile = NULL;
    uint64_t left;
    return sort_out(worker, q, group, scores, true, q->floor, &left, err);
}

static sw_status scan_group(sw_cpu_worker *worker, query *queries, size_t count,
                            const sw_cpu_group *group, floor_range range, sw_error *err)
{
    query *bounded[SW_MAX_PACK], *exact[SW_MAX_PACK];
    size_t bounded_count = 0, exact_count = 0;
    for (query *q = queries; q < queries + count; q++) {
        worker->untold_cells += (double)q->rows_told * group->residues;
        if (group->lanes.longest < q->job.shortest || q->floor > SW_MAX_SCORE)
            continue;
        /* One group of relatives says nothing against a window. */
        const double grace = (double)RESCORING_COST * q->job.profile->length * group->residues;
        if (is_narrow(q) && (q->floor <= 1 || q->saved < -grace)) {
            widen(q);
            q->floor = sw_job_floor(&q->job, range.shortest, range.longest);
        }
        if (group->alone || q->window.length > LONGEST_LANE_QUERY)
            SW_TRY(scan_singly(worker, q, group, err));
        else if (!is_narrow(q) && (worker->options->exact_only || q->floor <= 1 || q->rest > 0))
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
    if (group->shortest >= range->shortest && group->lanes.longest <= range->longest &&
        ++range->age < FLOOR_LIFETIME)
        return;
    *range = (floor_range){group->shortest - group->shortest / 32, group->lanes.longest, 0};
    for (size_t i = 0; i < count; i++)
        queries[i].floor = sw_job_floor(&queries[i].job, range->shortest, range->longest);
}

sw_status sw_cpu_worker_scan(sw_cpu_worker *worker, const sw_job *jobs, size_t job_count,
                             const sw_cpu_group *groups, size_t group_count, sw_error *err)
{
    query queries[SW_MAX_PACK];
    for (size_t i = 0; i < job_count; i++) {
        const sw_profile window = sw_job_window(&jobs[i]);
        queries[i] =
            (query){jobs[i], window, .waiting = worker->waiting[i], .rows_told = window.length};
    }
    floor_range range = {.age = FLOOR_LIFETIME};
    for (size_t g = 0; g < group_count; g++) {
        refresh_floors(queries, job_count, &groups[g], &range);
        SW_TRY(scan_group(worker, queries, job_count, &groups[g], range, err));
        for (size_t i = 0; i < job_count; i++)
            SW_TRY(score_waiting(worker, &queries[i], g + 1 < group_count ? MOST_WAITING : 1, err));
    }
    return sw_cpu_worker_tell(worker, err);
}

void sw_cpu_worker_forget(sw_cpu_worker *worker)
{
    worker->scorer.profile = NULL;
    worker->untold_cells = worker->untold_work = 0;
    for (size_t i = 0; i < SW_MAX_PACK; i++)
        for (size_t list = 0; list < SW_LANE_WIDTHS; list++)
            worker->waiting[i][list].size = 0;
}

void sw_cpu_worker_free(sw_cpu_worker *worker)
{
    sw_scorer_free(&worker->scorer);
    sw_scratch_free(&worker->scratch);
    sw_scratch_free(&worker->columns);
    sw_scratch_free(&worker->legs);
    sw_buffer_free(&worker->stretches);
    for (size_t i = 0; i < SW_MAX_PACK; i++)
        for (size_t list = 0; list < SW_LANE_WIDTHS; list++)
            sw_buffer_free(&worker->waiting[i][list]);
}
