/* The CPU engine must offer what the scalar reference gives, however the work is cut up. */
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "format/db_build.h"
#include "search/engine.h"
#include "tests/unit/pairs.h"

enum { LETTERS = 20, MOST_QUERIES = 40 };

static const scoring_recipe protein = {LETTERS, LETTERS, {4, 9}, {-4, 1}, 11, 1};

/* Queries, and a database of their relatives and of strangers. */
static struct {
    uint64_t seed;
    sw_score_row table[LETTERS];
    sw_profile queries[MOST_QUERIES];
    size_t query_count;
    sw_buffer sequences; /* of sw_sequence */
    int32_t *wanted;     /* for each query, for each subject */
    sw_db *db;
    sw_subject_batch *batches;
    sw_subjects subjects;
} world;

static _Atomic uint64_t cells_told;
static uint64_t stop_after;

static bool advance(void *context, double cells)
{
    (void)context;
    return atomic_fetch_add(&cells_told, (uint64_t)cells) + (uint64_t)cells < stop_after;
}

static void make_queries(const scoring_recipe *recipe, size_t count, uint32_t shortest,
                         uint32_t longest)
{
    const sw_profile scoring = random_scoring(&world.seed, recipe, world.table);
    for (world.query_count = 0; world.query_count < count; world.query_count++) {
        sw_profile *query = &world.queries[world.query_count];
        *query = scoring;
        query->length = shortest + random_below(&world.seed, longest - shortest + 1);
        uint8_t *rows = malloc(query->length);
        CHECK(rows);
        random_codes(&world.seed, LETTERS, rows, query->length);
        query->rows = rows;
    }
}

static uint8_t *add_stranger(uint32_t length)
{
    uint8_t *residues = malloc(length);
    CHECK(residues);
    random_codes(&world.seed, LETTERS, residues, length);
    CHECK_OK(sw_buffer_append(&world.sequences, &(sw_sequence){residues, length},
                              sizeof(sw_sequence), &check_error));
    return residues;
}

static void add_subjects(size_t count, uint32_t longest, uint32_t one_related_in)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t length = 1 + random_below(&world.seed, longest);
        uint8_t *residues = add_stranger(length);
        if (random_below(&world.seed, one_related_in) == 0)
            random_relative(&world.seed, &world.queries[i % world.query_count], LETTERS, residues,
                            length);
    }
}

static void build_database(const sw_sequence *sequences, size_t count, uint64_t batch_size)
{
    char fasta[] = "cpu_engine.XXXXXX", *path;
    FILE *file = fdopen(mkstemp(fasta), "w");
    CHECK(file && asprintf(&path, "%s.swdb", fasta) > 0);
    for (size_t i = 0; i < count; i++) {
        CHECK(fprintf(file, "\n>s%zu\n", i) > 0);
        for (uint32_t j = 0; j < sequences[i].length; j++)
            CHECK(putc_unlocked(sw_residue_letter(sequences[i].residues[j]), file) != EOF);
    }
    CHECK(putc('\n', file) != EOF && fclose(file) == 0);
    const sw_build_options options = {.output = path,
                                      .inputs = &(const char *){fasta},
                                      .input_count = 1,
                                      .batch_size = batch_size,
                                      .force_protein = true};
    CHECK_OK(sw_db_build(&options, &(sw_build_result){0}, &check_error));
    CHECK_OK(sw_db_open(path, &world.db, &check_error));
    CHECK(unlink(fasta) == 0 && unlink(path) == 0);
    free(path);
}

static void finish_world(uint64_t batch_size)
{
    const sw_sequence *sequences = (const sw_sequence *)world.sequences.data;
    const size_t count = world.sequences.size / sizeof *sequences;
    build_database(sequences, count, batch_size);
    const sw_db_summary *summary = sw_db_describe(world.db);
    world.batches = calloc(summary->batch_count, sizeof *world.batches);
    world.wanted = calloc(world.query_count * count, sizeof *world.wanted);
    CHECK(world.batches && world.wanted);
    for (size_t i = 0; i < summary->batch_count; i++)
        world.batches[i] = (sw_subject_batch){world.db, i, &summary->batches[i], 0};
    world.subjects = (sw_subjects){world.batches, summary->batch_count, count, summary->residues};
    for (size_t i = 0; i < world.query_count * count; i++)
        world.wanted[i] = reference_score(&world.queries[i / count], sequences[i % count]);
}

static void clear_world(void)
{
    for (size_t i = 0; i < world.query_count; i++)
        free((void *)world.queries[i].rows);
    for (size_t i = 0; i < world.subjects.sequences; i++)
        free((void *)((sw_sequence *)world.sequences.data)[i].residues);
    sw_buffer_free(&world.sequences);
    free(world.wanted);
    free(world.batches);
    sw_db_close(world.db);
}

static sw_engine *open_engine(const char *isa, unsigned threads, bool exact_only)
{
    sw_engine_options options = {.subjects = &world.subjects,
                                 .threads = threads,
                                 .exact_only = exact_only,
                                 .advance = advance};
    sw_engine *engine;
    CHECK_OK(sw_isa_choose(isa, &options.isa, &check_error));
    CHECK_OK(sw_cpu_engine_open(&options, &engine, &check_error));
    return engine;
}

static void check_hits(const sw_hit_rules *rules, size_t query, sw_hits *found)
{
    sw_hits *wanted;
    CHECK_OK(sw_hits_new(rules, world.queries[query].length, &wanted, &check_error));
    for (size_t i = 0; i < world.subjects.sequences; i++) {
        const sw_hit hit = {i, ((const sw_sequence *)world.sequences.data)[i].length,
                            world.wanted[query * world.subjects.sequences + i]};
        CHECK_OK(sw_hits_add(wanted, &hit, 1, &check_error));
    }
    size_t count, wanted_count;
    const sw_hit *a = sw_hits_finish(found, &count), *b = sw_hits_finish(wanted, &wanted_count);
    CHECK_EQUAL(count, wanted_count);
    CHECK(count == 0 || memcmp(a, b, count * sizeof *a) == 0);
    sw_hits_free(wanted);
}

static sw_status scan(sw_engine *engine, sw_hit_rules rules, uint64_t stop)
{
    sw_job jobs[MOST_QUERIES] = {{0}};
    uint64_t cells = 0;
    for (size_t i = 0; i < world.query_count; i++) {
        jobs[i].profile = &world.queries[i];
        CHECK_OK(sw_hits_new(&rules, jobs[i].profile->length, &jobs[i].hits, &check_error));
        cells += jobs[i].profile->length * world.subjects.residues;
    }
    cells_told = 0;
    stop_after = stop;
    const double before = engine->stats.bound_cells + engine->stats.exact_cells;
    const sw_status status = engine->scan(engine, jobs, world.query_count, &check_error);
    for (size_t i = 0; i < world.query_count; i++) {
        if (status == SW_OK)
            check_hits(&rules, i, jobs[i].hits);
        sw_hits_free(jobs[i].hits);
    }
    CHECK(status == SW_OK ? cells_told == cells : cells_told < cells);
    if (status == SW_OK)
        CHECK_EQUAL(engine->stats.bound_cells + engine->stats.exact_cells - before, cells);
    return status;
}

/* Each engine scans more than once, since it keeps what it can between scans. */
static void check_world(int32_t min_score)
{
    for (unsigned threads = 1; threads <= 5; threads += 4) {
        sw_engine *engine = open_engine(NULL, threads, false);
        CHECK_OK(scan(engine, (sw_hit_rules){.min_score = min_score}, UINT64_MAX));
        CHECK_OK(scan(engine, (sw_hit_rules){0}, UINT64_MAX));
        CHECK_OK(scan(engine, (sw_hit_rules){.max_hits = 7, .keep_ties = true}, UINT64_MAX));
        engine->close(engine);
    }
}

static sw_engine_stats stats_of(const char *isa, bool exact_only, int32_t min_score)
{
    sw_engine *engine = open_engine(isa, 1, exact_only);
    CHECK_OK(scan(engine, (sw_hit_rules){.min_score = min_score}, UINT64_MAX));
    const sw_engine_stats stats = engine->stats;
    engine->close(engine);
    return stats;
}

static void many_queries_and_small_batches(void)
{
    make_queries(&protein, MOST_QUERIES, 1, 40);
    add_subjects(700, 100, 4);
    add_stranger(3000);
    finish_world(4096);
    check_world(30);
    const sw_isa *isa;
    for (size_t i = 0; sw_isa_known_name(i); i++)
        if (sw_isa_choose(sw_isa_known_name(i), &isa, &check_error) == SW_OK)
            CHECK(strcmp(stats_of(sw_isa_name(isa), false, 30).kernel, sw_isa_name(isa)) == 0);
    sw_engine *engine = open_engine(NULL, 2, false);
    CHECK_EQUAL(scan(engine, (sw_hit_rules){0}, 1), SW_ESTOPPED);
    engine->close(engine);
    clear_world();
}

static void the_bound_is_used_only_where_it_prunes(void)
{
    make_queries(&protein, 1, 120, 120);
    add_subjects(4000, 100, 50);
    finish_world(0);
    CHECK(stats_of(NULL, true, 50).bound_cells == 0);
    const sw_engine_stats strict = stats_of(NULL, false, 50), lax = stats_of(NULL, false, 5);
    clear_world();
    if (strcmp(strict.kernel, "scalar") == 0)
        SKIP("this processor has no vector kernel");
    CHECK(strict.bound_cells > 10 * (strict.exact_cells + strict.rescored_cells));
    CHECK(lax.exact_cells > 4 * lax.bound_cells);
}

static void scores_that_need_every_width(void)
{
    static const scoring_recipe recipes[] = {
        {LETTERS, LETTERS, {20, 24}, {-20, 5}, 9, 3},
        {LETTERS, LETTERS, {2000, 4000}, {-3000, 0}, 900, 400}};
    for (size_t i = 0; i < SW_COUNT(recipes); i++) {
        make_queries(&recipes[i], 2, 60, 90);
        add_subjects(1500, 100, 2);
        finish_world(0);
        check_world(8 * recipes[i].match[0]);
        clear_world();
    }
}

/* Each giant hides a copy of the query, stretched by as long a gap as it can pay for, across the
 * middle, where an even number of pieces has a cut. */
static void giants_are_cut_without_loss(void)
{
    enum { LENGTH = 70000, HALF = 20, GAP = 150 };
    for (int32_t extend = 0; extend <= 1; extend++) {
        make_queries(&(scoring_recipe){LETTERS, LETTERS, {9, 9}, {-30, -30}, 11, extend}, 1,
                     2 * HALF, 2 * HALF);
        uint8_t *middle = add_stranger(LENGTH) + LENGTH / 2;
        memcpy(middle - 1, world.queries->rows, HALF);
        memcpy(middle - 1 + HALF + GAP, world.queries->rows + HALF, HALF);
        add_subjects(3, 50, 1);
        finish_world(0);
        CHECK(world.wanted[0] >= 9 * 2 * HALF - 11 - GAP * extend);
        check_world(50);
        clear_world();
    }
}

static void a_query_too_long_for_lanes(void)
{
    make_queries(&protein, 1, 140000, 140000);
    add_subjects(40, 8, 2);
    finish_world(0);
    check_world(20);
    clear_world();
}

/* One thread's window is smaller than this database, in either many batches or one. */
static void more_than_one_window(void)
{
    for (uint64_t batch_size = 1 << 18; batch_size <= 1 << 26; batch_size <<= 8) {
        make_queries(&protein, 1, 3, 3);
        add_subjects(20000, 900, 20);
        finish_world(batch_size);
        check_world(14);
        clear_world();
    }
}

int main(void)
{
    RUN(many_queries_and_small_batches);
    RUN(the_bound_is_used_only_where_it_prunes);
    RUN(scores_that_need_every_width);
    RUN(giants_are_cut_without_loss);
    RUN(a_query_too_long_for_lanes);
    RUN(more_than_one_window);
    sw_error_clear(&check_error);
    return check_done();
}
