/* Running one world through every form of the GPU's kernels, whole and with query windows. */
#pragma once

#include "tests/unit/world.h"

typedef struct {
    uint64_t memory; /* the cap; 0 for none */
    uint64_t batch_size;
    bool twice;    /* name the card twice */
    bool brief;    /* fewer scans */
    bool prunes;   /* the bound scan must come to be used */
    bool streamed; /* the database must not fit */
} trial;

/* The substitute driver computes on the CPU, so it gets smaller worlds and fewer scans. */
static bool real_card;

static inline uint32_t sized(uint32_t for_substitute, uint32_t for_card)
{
    return real_card ? for_card : for_substitute;
}

static inline sw_engine *open_gpu(trial how, bool exact_only)
{
    static const unsigned gpus[] = {0, 0};
    sw_engine_options options = {.subjects = &world.subjects,
                                 .pool = pool_of(4),
                                 .threads = 4,
                                 .exact_only = exact_only,
                                 .gpus = gpus,
                                 .gpu_count = how.twice ? 2 : 1,
                                 .gpu_memory = how.memory,
                                 .advance = advance};
    sw_engine *engine;
    CHECK_OK(sw_isa_choose(NULL, &options.isa, &check_error));
    CHECK_OK(sw_gpu_engine_open(&options, &engine, &check_error));
    return engine;
}

/* Cut each query off at its own `rank`-th highest score, where a bound has the least to spare. */
static inline void scan_down_to(sw_engine *engine, int rank)
{
    sw_hit_rules *rules = calloc(MOST_QUERIES, sizeof *rules);
    CHECK(rules);
    for (size_t query = 0; query < world.query_count; query++) {
        int32_t cut_off = INT32_MAX;
        for (int step = 0; step < rank; step++) {
            int32_t next = 0;
            for (size_t i = 0; i < subject_count(); i++)
                if (wanted_for(query)[i] < cut_off)
                    next = SW_MAX(next, wanted_for(query)[i]);
            cut_off = next;
        }
        rules[query] = (sw_hit_rules){.min_score = cut_off};
    }
    CHECK_OK(scan_each(engine, rules, UINT64_MAX));
    free(rules);
}

/* The strictest cut-off goes first, because an engine avoids the bound after it has failed. */
static inline void try_engine(trial how, bool exact_only)
{
    sw_engine *engine = open_gpu(how, exact_only);
    scan_down_to(engine, 1);
    const uint64_t first_upload = engine->stats.uploaded_bytes;
    CHECK(exact_only ? engine->stats.bound_cells == 0
                     : engine->stats.bound_cells > 0 || !how.prunes);
    for (int rank = 2; !how.brief && real_card && rank <= 4; rank *= 2)
        scan_down_to(engine, rank);
    if (!how.brief && !exact_only) {
        const sw_hit_rules best = {.max_hits = 3, .keep_ties = random_below(&world.seed, 2)};
        CHECK_OK(scan(engine, best, UINT64_MAX));
    }
    if (exact_only || (real_card && !how.brief))
        CHECK_OK(scan(engine, (sw_hit_rules){0}, UINT64_MAX));

    CHECK(how.memory == 0 || engine->stats.peak_device_memory <= how.memory);
    if (how.streamed && exact_only)
        CHECK(engine->stats.uploaded_bytes > first_upload);
    if (how.memory == 0 && !how.twice)
        CHECK_EQUAL(engine->stats.uploaded_bytes, first_upload);
    engine->close(engine);
}

/* Finish the world, check it and clear it. */
static inline void try_world(trial how)
{
    static const char *const variants[][2] = {
        {"dpx", "32"}, {"half2", "16"}, {"dpx", "16"}, {"half2", "32"}, {"turing", "16"}};
    const char *name = check_case;
    if (world.databases.sequences < subject_count())
        finish_world(how.batch_size);
    for (uint32_t i = 0; i < 2 * sized(2, SW_COUNT(variants)); i++) {
        const char *form = variants[i / 2][0], *lanes = variants[i / 2][1];
        char *detail;
        CHECK(asprintf(&detail, "%s (%s, %s lanes, %s scan, gaps %d+%d, highest score %d)", name,
                       form, lanes, i % 2 ? "exact" : "default", world.scoring.gap_open,
                       world.scoring.gap_extend, world.scoring.highest) > 0);
        check_case = detail;
        CHECK(setenv("SW_GPU_FORM", form, 1) == 0 && setenv("SW_GPU_LANES", lanes, 1) == 0);
        /* Without DPX, no bound has more range than a byte, and chance fills that. */
        trial own = how;
        own.prunes &= strcmp(form, "half2") != 0 || world.scoring.highest < SW_GPU_BYTE_HIGHEST;
        windows_may_shrink = how.streamed && i % 2 == 0;
        try_engine(own, i % 2);
        check_case = name;
        free(detail);
    }
    CHECK(unsetenv("SW_GPU_FORM") == 0 && unsetenv("SW_GPU_LANES") == 0);
    clear_world();
}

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
