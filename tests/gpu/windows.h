/* A scan in which each query has a random window, checked against the reference's score for it. */
#ifndef SW_TESTS_GPU_WINDOWS_H
#define SW_TESTS_GPU_WINDOWS_H

#include "tests/unit/world.h"

static inline int32_t window_score(const sw_job *job, size_t position)
{
    const sw_profile window = sw_job_window(job);
    const sw_sequence subject = subject_at(position);
    int32_t score;
    CHECK_OK(sw_reference_score(&window, subject.residues, subject.length, &score, &check_error));
    return score;
}

/* Its floor is what its window scores against some subject, which leaves that one nothing to spare.
 */
static inline sw_job random_job(size_t query, uint32_t shortest)
{
    const uint32_t length = world.queries[query].length;
    sw_job job = {.profile = &world.queries[query]};
    job.rows = length - random_below(&world.seed, SW_MIN(length, 150));
    job.first_row = random_below(&world.seed, length - job.rows + 1);
    job.shortest = shortest + random_below(&world.seed, 20);
    int32_t floor = 0;
    for (int i = 0; i < 20; i++) {
        const int32_t score =
            window_score(&job, random_below(&world.seed, (uint32_t)subject_count()));
        floor = SW_MAX(floor, score);
    }
    job.rest = (int32_t)random_below(&world.seed, 5);
    const sw_hit_rules rules = {.min_score = floor + job.rest, .input_order = true};
    CHECK_OK(sw_hit_list_new(&rules, length, &job.hits, &check_error));
    return job;
}

static inline void check_job(const sw_job *job, size_t query)
{
    size_t count, next = 0;
    const sw_scored *hits = sw_hit_list_finish(job->hits, &count);
    for (size_t i = 0; i < subject_count(); i++) {
        const uint32_t length = subject_at(i).length;
        const int32_t floor = sw_job_floor(job, length, length), score = wanted_for(query)[i];
        if (next < count && hits[next].position == i)
            CHECK_EQUAL(hits[next++].score, score);
        else if (score >= SW_MAX(floor, sw_hit_list_floor(job->hits, length, length)))
            CHECK(window_score(job, i) < floor);
    }
    CHECK_EQUAL(next, count);
}

/* No job wants a subject below `shortest`. Returns the share of the cells that was scanned. */
static inline double scan_windows(sw_engine *engine, uint32_t shortest)
{
    sw_job jobs[MOST_QUERIES];
    uint64_t cells = 0;
    for (size_t i = 0; i < world.query_count; i++) {
        jobs[i] = random_job(i, shortest);
        cells += jobs[i].rows * world.subjects.residues;
    }
    cells_told = 0;
    stop_after = UINT64_MAX;
    const double before = engine->stats.bound_cells + engine->stats.exact_cells;
    CHECK_OK(engine->scan(engine, jobs, world.query_count, &check_error));
    CHECK_EQUAL(cells_told, cells);
    for (size_t i = 0; i < world.query_count; i++) {
        check_job(&jobs[i], i);
        sw_hit_list_free(jobs[i].hits);
    }
    return (engine->stats.bound_cells + engine->stats.exact_cells - before) / (double)cells;
}

#endif
