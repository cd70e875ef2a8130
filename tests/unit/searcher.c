/* The library as a program uses it: results as data, threads, failures, and what closing gives
 * back. It runs on the CPU, and on a card where there is one. */
#include <malloc.h>

#include "format/base/pool.h"
#include "search/swsearch.h"
#include "tests/folder.h"
#include "tests/random.h"

enum { SUBJECTS = 200, LENGTH = 60 };

static char proteins[SUBJECTS][LENGTH + 1];
static const char *const database = "db";
static const char *device = "cpu";

static void make_database(void)
{
    uint64_t seed = 1;
    FILE *file = fopen("db.fa", "w");
    for (int i = 0; i < SUBJECTS; i++) {
        for (int k = 0; k < LENGTH; k++)
            proteins[i][k] = "ACDEFGHIKLMNPQRSTVWY"[random_below(&seed, 20)];
        CHECK(file && fprintf(file, ">s%d number %d\n%s\n", i, i, proteins[i]) > 0);
    }
    CHECK(fclose(file) == 0);
    CHECK_OK(sw_database_build(database, &(const char *){"db.fa"}, 1, NULL, &check_error));
}

static sw_searcher *open_searcher(void)
{
    sw_searcher_options options;
    sw_searcher_options_init(&options);
    options.device = device;
    options.threads = 3;
    sw_searcher *searcher;
    CHECK_OK(sw_searcher_open(&database, 1, &options, &searcher, &check_error));
    return searcher;
}

static sw_search_options best_hit(void)
{
    sw_search_options options;
    sw_search_options_init(&options);
    options.max_hits = 1;
    return options;
}

/* Each protein is its own best hit. Searches differ in their gap costs. */
static sw_status find_itself(void *searcher, size_t index, unsigned worker, sw_error *err)
{
    (void)worker;
    sw_search_options options = best_hit();
    options.gap_open = 10 + (int64_t)(index % 2);
    sw_search *search;
    const sw_result *result;
    SW_TRY(sw_search_open(searcher, &options, &search, err));
    sw_status status = sw_search_add(search, "q", proteins[index % SUBJECTS], err);
    sw_search_end_queries(search);
    if (status == SW_OK && (status = sw_search_next(search, &result, err)) == SW_OK) {
        CHECK(result && result->hit_count == 1);
        CHECK_EQUAL(result->hits[0]->position, index % SUBJECTS);
        CHECK_EQUAL(result->hits[0]->alignments[0]->identities, LENGTH);
        status = sw_search_next(search, &result, err);
        CHECK(!result);
    }
    sw_search_close(search);
    return status;
}

static void results_are_data(void)
{
    sw_searcher *searcher = open_searcher();
    sw_search_options options = best_hit();
    options.with_rows = options.with_letters = true;
    sw_search *search;
    const sw_result *result;
    char *letters;
    CHECK(asprintf(&letters, "%.28s\n %s*", proteins[7] + 2, proteins[7] + 33) > 0);
    CHECK_OK(sw_search_open(searcher, &options, &search, &check_error));
    CHECK_EQUAL(sw_search_add(search, "bad", "MK?W", &check_error), SW_EINPUT);
    CHECK_OK(sw_search_add(search, "cut by three", letters, &check_error));
    CHECK_OK(sw_search_next(search, &result, &check_error)); /* before the queries have ended */
    CHECK(strcmp(result->query->id, "cut") == 0 && result->query->length == 55);
    const sw_hit *hit = result->hits[0];
    const sw_alignment *found = hit->alignments[0];
    CHECK(strcmp(hit->subject->id, "s7") == 0 && strcmp(hit->subject->header, "s7 number 7") == 0);
    CHECK(strcmp(hit->subject->letters, proteins[7]) == 0);
    CHECK(found->query_start == 1 && found->query_end == 55);
    CHECK(found->subject_start == 3 && found->subject_end == LENGTH);
    CHECK(strcmp(found->cigar, "28M3D27M") == 0 && found->gaps == 3 && found->gap_opens == 1);
    CHECK(strcmp(found->subject_row, proteins[7] + 2) == 0 && strstr(found->query_row, "---"));
    CHECK(found->evalue < 1e-20 && found->bits > 80);
    CHECK(!sw_search_wait(search, 0.001));
    sw_search_end_queries(search);
    CHECK_EQUAL(sw_search_add(search, "late", "MKW", &check_error), SW_EUSAGE);
    CHECK_OK(sw_search_next(search, &result, &check_error));
    CHECK(!result && sw_search_describe(search)->hits == 1);
    free(letters);
    sw_search_close(search);
    sw_searcher_close(searcher);
}

static void a_long_list_comes_in_parts(void)
{
    sw_searcher *searcher = open_searcher();
    sw_search_options options = best_hit();
    options.all_scores = true;
    options.hits_at_once = 64;
    sw_search *search;
    const sw_result *result;
    CHECK_OK(sw_search_open(searcher, &options, &search, &check_error));
    CHECK_OK(sw_search_read(search, "db.fa", &check_error));
    for (size_t pair = 0; pair < SUBJECTS * SUBJECTS;) {
        CHECK_OK(sw_search_next(search, &result, &check_error));
        CHECK(result->number == pair / SUBJECTS && result->first_hit == pair % SUBJECTS);
        CHECK(result->hits_in_all == SUBJECTS && result->hit_count <= 64);
        for (size_t i = 0; i < result->hit_count; i++)
            CHECK_EQUAL(result->hits[i]->position, pair++ % SUBJECTS);
    }
    sw_search_close(search);
    sw_searcher_close(searcher);
}

static void options_of_other_versions(void)
{
    sw_search_options options = best_hit();
    options.shards = -1;
    CHECK_EQUAL(sw_search_check(&options, &check_error), SW_EUSAGE);
    options.size = offsetof(sw_search_options, shard); /* from before there were shards */
    CHECK_OK(sw_search_check(&options, &check_error));
    options.size = sizeof options + 8;
    CHECK_EQUAL(sw_search_check(&options, &check_error), SW_EUSAGE);
}

static void threads_share_a_searcher(void)
{
    sw_searcher *searcher = open_searcher();
    CHECK_OK(sw_parallel_for(6, 120, find_itself, searcher, &check_error));
    sw_searcher_close(searcher);
}

static sw_status cancel(void *search, sw_error *err)
{
    (void)err;
    sw_search_cancel(search);
    return SW_OK;
}

static void it_outlives_cancelled_searches(void)
{
    sw_searcher *searcher = open_searcher();
    for (int taken = 0; taken < 8; taken++) {
        sw_search *search;
        const sw_result *result;
        sw_thread canceller;
        CHECK_OK(sw_search_open(searcher, NULL, &search, &check_error));
        for (int i = 0; i < SUBJECTS; i++)
            CHECK_OK(sw_search_add(search, NULL, proteins[i], &check_error));
        if (taken % 2)
            sw_search_end_queries(search);
        for (int i = 0; i < taken / 4; i++)
            CHECK_OK(sw_search_next(search, &result, &check_error));
        CHECK(usleep(300 * taken) == 0);
        CHECK_OK(sw_thread_start(&canceller, cancel, search, &check_error));
        CHECK_OK(sw_thread_join(&canceller, &check_error));
        for (int again = 0; again < 2; again++)
            CHECK_EQUAL(sw_search_next(search, &result, &check_error), SW_ESTOPPED);
        sw_search_close(search);
        CHECK_OK(find_itself(searcher, taken, 0, &check_error));
    }
    sw_searcher_close(searcher);
}

static void it_outlives_a_failed_search(void)
{
    sw_buffer whole = read_file(database);
    sw_searcher *searcher = open_searcher();
    write_text(database, "");
    CHECK_EQUAL(find_itself(searcher, 0, 0, &check_error), SW_EINPUT);
    write_file(database, whole.data, whole.size);
    CHECK_OK(find_itself(searcher, 0, 0, &check_error));
    sw_searcher_close(searcher);
    sw_buffer_free(&whole);
}

/* A joined thread may be listed for a moment longer. */
static bool threads_fall_to(int count)
{
    for (int tries = 0; tries < 1000 && count_entries("/proc/self/task") > count; tries++)
        usleep(1000);
    return count_entries("/proc/self/task") <= count;
}

static void closing_ends_a_blocked_reader(void)
{
    const int threads = count_entries("/proc/self/task"), files = count_entries("/proc/self/fd");
    sw_searcher *searcher = open_searcher();
    sw_search *search;
    CHECK(mkfifo("pipe", 0600) == 0);
    CHECK_OK(find_itself(searcher, 0, 0, &check_error));
    CHECK_OK(sw_search_open(searcher, NULL, &search, &check_error));
    CHECK_OK(sw_search_read(search, "pipe", &check_error));
    CHECK(!sw_search_wait(search, 0.01));
    sw_search_close(search);
    sw_searcher_close(searcher);
    CHECK(threads_fall_to(threads));
    CHECK_EQUAL(count_entries("/proc/self/fd"), files);
    CHECK(unlink("pipe") == 0);
}

static size_t bytes_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* The allocator's caches, and tracers that start late, account for the slack. */
static void memory_does_not_grow(void)
{
    size_t before = 0;
    sw_searcher *searcher = open_searcher();
    for (size_t i = 0; i < 1100; i++) {
        before = i == 100 ? bytes_in_use() : before;
        CHECK_OK(find_itself(searcher, i, 0, &check_error));
    }
    printf("# 1,000 searches: %zu bytes, then %zu\n", before, bytes_in_use());
    CHECK(bytes_in_use() <= before + (256 << 10));
    sw_searcher_close(searcher);
    /* Each cycle on a card takes as long as the driver's start; its own tests repeat that. */
    for (size_t i = 0; i < (strcmp(device, "cpu") == 0 ? 105 : 7); i++) {
        before = i == 5 ? bytes_in_use() : before;
        searcher = open_searcher();
        CHECK_OK(find_itself(searcher, i, 0, &check_error));
        sw_searcher_close(searcher);
    }
    printf("# open and close: %zu bytes, then %zu\n", before, bytes_in_use());
    CHECK(bytes_in_use() <= before + (16 << 10));
}

static void records_are_fetched(void)
{
    sw_database *opened;
    const uint64_t *positions;
    const sw_entry *entry;
    size_t count;
    CHECK_OK(sw_database_open(database, &opened, &check_error));
    CHECK_EQUAL(sw_database_describe(opened)->residues, SUBJECTS * LENGTH);
    CHECK_OK(sw_database_find(opened, "s41", &positions, &count, &check_error));
    CHECK(count == 1 && positions[0] == 41);
    CHECK_OK(sw_database_fetch(opened, 41, &entry, &check_error));
    CHECK(strcmp(entry->header, "s41 number 41") == 0 && strcmp(entry->letters, proteins[41]) == 0);
    CHECK_OK(sw_database_find(opened, "absent", &positions, &count, &check_error));
    CHECK_EQUAL(count, 0);
    CHECK_EQUAL(sw_database_fetch(opened, SUBJECTS, &entry, &check_error), SW_EINPUT);
    sw_database_close(opened);
}

static void the_same_on_a_card(void)
{
    device = "gpu";
    sw_searcher *searcher = open_searcher();
    const sw_status status = find_itself(searcher, 0, 0, &check_error);
    sw_searcher_close(searcher);
    if (status == SW_EDEVICE)
        SKIP("no GPU can be used");
    CHECK_OK(status);
    results_are_data();
    threads_share_a_searcher();
    it_outlives_cancelled_searches();
    it_outlives_a_failed_search();
    closing_ends_a_blocked_reader();
    memory_does_not_grow();
}

static void subjects_come_from_memory(void)
{
    const char *letters[SUBJECTS], *headers[SUBJECTS] = {"first one"};
    for (int i = 0; i < SUBJECTS; i++)
        letters[i] = proteins[i];
    sw_searcher *searcher;
    sw_search *search;
    const sw_result *result;
    const sw_search_options options = best_hit();
    CHECK_OK(sw_searcher_open_sequences(headers, letters, SUBJECTS, NULL, &searcher, &check_error));
    CHECK_OK(sw_search_open(searcher, &options, &search, &check_error));
    CHECK_OK(sw_search_add(search, "a", proteins[0], &check_error));
    CHECK_OK(sw_search_add(search, "b", proteins[7], &check_error));
    sw_search_end_queries(search);
    CHECK_OK(sw_search_next(search, &result, &check_error));
    CHECK(result->hit_count == 1 && strcmp(result->hits[0]->subject->header, "first one") == 0);
    CHECK_OK(sw_search_next(search, &result, &check_error));
    CHECK(result->hits[0]->position == 7 && strcmp(result->hits[0]->subject->id, "Subject_8") == 0);
    sw_search_close(search);
    sw_searcher_close(searcher);

    const char *const faulty[] = {"", "MK?V",
                                  "ACGTTGCAACGTTGCAACGTTGCAACGTTGCAACGTTGCAACGTTGCAACGT"};
    for (size_t i = 0; i < SW_COUNT(faulty); i++)
        CHECK(sw_searcher_open_sequences(NULL, &faulty[i], 1, NULL, &searcher, &check_error) ==
                  SW_EINPUT &&
              !searcher);
}

static sw_status refuse(void *context, const void *bytes, size_t size, sw_error *err)
{
    (void)context, (void)bytes, (void)size, (void)err;
    return SW_EIO;
}

static void a_failing_sink_gets_a_message(void)
{
    sw_searcher *searcher;
    CHECK_OK(sw_searcher_open_sequences(NULL, &(const char *){proteins[0]}, 1, NULL, &searcher,
                                        &check_error));
    sw_clustering *clustering;
    CHECK_OK(sw_clustering_open(searcher, NULL, &clustering, &check_error));
    CHECK(sw_clustering_write(clustering, SW_CLUSTER_TABLE, &(sw_sink){refuse, NULL},
                              &check_error) == SW_EIO);
    CHECK(strstr(sw_error_text(&check_error), "cannot write"));
    sw_clustering_close(clustering);
    sw_searcher_close(searcher);
}

int main(void)
{
    enter_empty_folder();
    make_database();
    RUN(results_are_data);
    RUN(subjects_come_from_memory);
    RUN(a_long_list_comes_in_parts);
    RUN(options_of_other_versions);
    RUN(threads_share_a_searcher);
    RUN(it_outlives_cancelled_searches);
    RUN(it_outlives_a_failed_search);
    RUN(closing_ends_a_blocked_reader);
    RUN(memory_does_not_grow);
    RUN(records_are_fetched);
    RUN(a_failing_sink_gets_a_message);
    RUN(the_same_on_a_card);
    sw_error_clear(&check_error);
    return check_done();
}
