/* For the tests of the engines: queries, databases of their relatives and of unrelated subjects,
 * and what the scalar reference gives for every pair. */
#pragma once

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "format/base/buffer.h"
#include "format/base/pool.h"
#include "format/db.h"
#include "search/scan/engine.h"
#include "tests/unit/pairs.h"

enum { LETTERS = 20, MOST_QUERIES = 1024 };

static const scoring_recipe protein = {LETTERS, LETTERS, {4, 9}, {-4, 1}, 11, 1};

static struct {
    uint64_t seed;
    sw_score_row table[SW_MAX_SCORE_ROWS];
    sw_profile scoring; /* for the next query */
    uint32_t letters;
    sw_profile queries[MOST_QUERIES];
    size_t query_count;
    sw_buffer sequences; /* of sw_sequence */
    int32_t *wanted;     /* for each query, for each subject */
    sw_db_set databases;
    sw_subjects subjects;
} world;

static _Atomic uint64_t cells_told;
static uint64_t stop_after;
static bool windows_may_shrink; /* during a scan, which then covers fewer cells */

static inline bool advance(void *context, double cells)
{
    (void)context;
    return atomic_fetch_add(&cells_told, (uint64_t)cells) + (uint64_t)cells < stop_after;
}

/* One pool for each number of threads, kept for the whole run. */
static inline sw_pool *pool_of(unsigned threads)
{
    static sw_pool *pools[8];
    CHECK(threads < SW_COUNT(pools));
    if (!pools[threads])
        CHECK_OK(sw_pool_new(threads, &pools[threads], &check_error));
    return pools[threads];
}

static inline uint8_t *random_sequence(uint32_t limit, uint32_t length)
{
    uint8_t *codes = malloc(length);
    CHECK(codes);
    random_codes(&world.seed, limit, codes, length);
    return codes;
}

static inline void choose_scoring(const scoring_recipe *recipe)
{
    world.scoring = random_scoring(&world.seed, recipe, world.table);
    world.letters = recipe->letters;
}

static inline uint8_t *add_query(uint32_t length)
{
    CHECK(world.query_count < MOST_QUERIES);
    uint8_t *rows = random_sequence(world.scoring.table_rows, length);
    sw_profile *query = &world.queries[world.query_count++];
    *query = world.scoring;
    query->rows = rows;
    query->length = length;
    return rows;
}

static inline void add_queries(size_t count, uint32_t shortest, uint32_t longest)
{
    for (size_t i = 0; i < count; i++)
        add_query(shortest + random_below(&world.seed, longest - shortest + 1));
}

static inline void make_queries(const scoring_recipe *recipe, size_t count, uint32_t shortest,
                                uint32_t longest)
{
    choose_scoring(recipe);
    add_queries(count, shortest, longest);
}

static inline uint8_t *add_unrelated(uint32_t length)
{
    uint8_t *residues = random_sequence(world.letters, length);
    CHECK_OK(sw_buffer_append(&world.sequences, &(sw_sequence){residues, length},
                              sizeof(sw_sequence), &check_error));
    return residues;
}

static inline void add_subjects(size_t count, uint32_t longest, uint32_t one_related_in)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t length = 1 + random_below(&world.seed, longest);
        uint8_t *residues = add_unrelated(length);
        if (random_below(&world.seed, one_related_in) == 0)
            random_relative(&world.seed, &world.queries[i % world.query_count], world.letters,
                            residues, length);
    }
}

static inline size_t subject_count(void)
{
    return world.sequences.size / sizeof(sw_sequence);
}

static inline sw_sequence subject_at(size_t position)
{
    return ((const sw_sequence *)world.sequences.data)[position];
}

static inline const int32_t *wanted_for(size_t query)
{
    return world.wanted + query * subject_count();
}

/* Make a database of the subjects that are in none yet. */
static inline void add_database(uint64_t batch_size)
{
    char fasta[] = "world.XXXXXX", *path;
    FILE *file = fdopen(mkstemp(fasta), "w");
    CHECK(file && asprintf(&path, "%s.swdb", fasta) > 0);
    for (size_t i = world.databases.sequences; i < subject_count(); i++) {
        const sw_sequence subject = subject_at(i);
        /* The reader drops a final stop. */
        ((uint8_t *)subject.residues)[subject.length - 1] %= SW_STOP_CODE;
        CHECK(fprintf(file, "\n>s%zu\n", i) > 0);
        for (uint32_t j = 0; j < subject.length; j++)
            CHECK(putc_unlocked(sw_residue_letter(subject.residues[j]), file) != EOF);
    }
    CHECK(putc('\n', file) != EOF && fclose(file) == 0);
    const sw_build_options options = {.output = path,
                                      .inputs = &(const char *){fasta},
                                      .input_count = 1,
                                      .batch_size = batch_size,
                                      .alphabet = SW_ALPHABET_PROTEIN};
    sw_db *db;
    CHECK_OK(sw_db_build(&options, &(sw_build_result){0}, &check_error));
    CHECK_OK(sw_db_open(path, &db, &check_error));
    CHECK_OK(sw_db_set_add(&world.databases, db, &check_error));
    CHECK(unlink(fasta) == 0 && unlink(path) == 0);
    free(path);
}

static inline sw_status score_pair(void *context, size_t index, unsigned worker, sw_error *err)
{
    (void)context, (void)worker;
    const sw_sequence subject = subject_at(index % subject_count());
    return sw_reference_score(&world.queries[index / subject_count()], subject.residues,
                              subject.length, &world.wanted[index], err);
}

static inline void finish_world(uint64_t batch_size)
{
    add_database(batch_size);
    CHECK_OK(sw_subjects_among(&world.databases, NULL, 1, 1, &world.subjects, &check_error));
    const size_t pairs = world.query_count * subject_count();
    CHECK(pairs > 0);
    world.wanted = calloc(pairs, sizeof *world.wanted);
    CHECK(world.wanted);
    CHECK_OK(sw_parallel_for(sw_usable_cpus(), pairs, score_pair, NULL, &check_error));
}

/* Give a query one table row for each position. Its scores stay, but it has no more relatives. */
static inline void make_positional(sw_profile *query)
{
    sw_score_row *table = calloc(query->length, sizeof *table);
    CHECK(table);
    for (uint32_t i = 0; i < query->length; i++)
        table[i] = *sw_profile_row(query, i);
    free((void *)query->rows);
    query->rows = NULL;
    query->table = table;
    query->table_rows = query->length;
}

static inline void clear_world(void)
{
    while (world.query_count > 0) {
        const sw_profile *query = &world.queries[--world.query_count];
        free(query->rows ? (void *)query->rows : (void *)query->table);
    }
    for (size_t i = 0; i < subject_count(); i++)
        free((void *)subject_at(i).residues);
    sw_buffer_free(&world.sequences);
    free(world.wanted);
    sw_subjects_free(&world.subjects);
    sw_db_set_free(&world.databases);
    windows_may_shrink = false;
}

static inline void check_hits(const sw_hit_rules *rules, size_t query, sw_hit_list *found)
{
    sw_hit_list *wanted;
    CHECK_OK(sw_hit_list_new(rules, world.queries[query].length, &wanted, &check_error));
    for (size_t i = 0; i < subject_count(); i++) {
        const sw_scored hit = {i, subject_at(i).length, wanted_for(query)[i]};
        CHECK_OK(sw_hit_list_add(wanted, &hit, 1, &check_error));
    }
    size_t count, wanted_count, same = 0;
    const sw_scored *a = sw_hit_list_finish(found, &count),
                    *b = sw_hit_list_finish(wanted, &wanted_count);
    while (same < SW_MIN(count, wanted_count) && memcmp(&a[same], &b[same], sizeof *a) == 0)
        same++;
    for (int side = 0; side < 2; side++) {
        const sw_scored *hits = side ? b : a;
        if (same < (side ? wanted_count : count))
            printf("# query %zu (%u long), cut-off %d: %s subject %llu (%u long), score %d\n",
                   query, world.queries[query].length, rules->min_score, side ? "wanted" : "found",
                   (unsigned long long)hits[same].position, hits[same].length, hits[same].score);
    }
    CHECK(same == count && same == wanted_count);
    sw_hit_list_free(wanted);
}

/* Scan with one set of rules for each query, and check the outcome. `advance` stops the scan once
 * `stop` cells are done. */
static inline sw_status scan_each(sw_engine *engine, const sw_hit_rules *rules, uint64_t stop)
{
    const size_t count = world.query_count;
    sw_job jobs[MOST_QUERIES] = {{0}};
    uint64_t cells = 0;
    for (size_t i = 0; i < count; i++) {
        jobs[i].profile = &world.queries[i];
        CHECK_OK(sw_hit_list_new(&rules[i], jobs[i].profile->length, &jobs[i].hits, &check_error));
        cells += jobs[i].profile->length * world.subjects.residues;
    }
    cells_told = 0;
    stop_after = stop;
    const double before = engine->stats.bound_cells + engine->stats.exact_cells;
    const sw_status status = engine->scan(engine, jobs, count, &check_error);
    for (size_t i = 0; i < count; i++) {
        if (status == SW_OK)
            check_hits(&rules[i], i, jobs[i].hits);
        sw_hit_list_free(jobs[i].hits);
    }
    if (status == SW_OK) {
        CHECK_EQUAL(cells_told, cells);
        const double scanned = engine->stats.bound_cells + engine->stats.exact_cells - before;
        CHECK_EQUAL(windows_may_shrink ? SW_MAX(scanned, (double)cells) : scanned, cells);
    }
    CHECK(status != SW_ESTOPPED || cells_told < cells);
    return status;
}

static inline sw_status scan(sw_engine *engine, sw_hit_rules rules, uint64_t stop)
{
    sw_hit_rules *each = calloc(MOST_QUERIES, sizeof *each);
    CHECK(each);
    for (size_t i = 0; i < world.query_count; i++)
        each[i] = rules;
    const sw_status status = scan_each(engine, each, stop);
    free(each);
    return status;
}
