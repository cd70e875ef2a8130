/* Fails each call that can fail, one at a time, through the linker's --wrap. */
#include "format/db.h"
#include "tests/faults.h"
#include "tests/swdb_sample.h"

static sw_buffer old_bytes, new_bytes;

/* An update in place, under a cap so low that the sorters spill. */
static sw_status update(unsigned threads)
{
    const char *const inputs[] = {"d/db", "more"};
    const sw_build_options options = {.output = "d/db",
                                      .inputs = inputs,
                                      .input_count = SW_COUNT(inputs),
                                      .batch_size = 100000,
                                      .memory = 1,
                                      .threads = threads,
                                      .remove_path = "gone",
                                      .limit_shrink = true,
                                      .if_changed = true};
    sw_build_result result;
    return sw_db_build(&options, &result, &check_error);
}

/* With two trees, the dump replaces that of the input database. */
static sw_status select_by_taxa(unsigned trees)
{
    const char *const inputs[] = {"taxa/records.fasta", "taxa/all.swdb"};
    sw_build_options options = {.output = "labelled",
                                .inputs = inputs,
                                .input_count = SW_COUNT(inputs),
                                .remove_path = "accessions",
                                .replace = true,
                                .taxon_map = "taxa/accession2taxid",
                                .taxonomy = trees > 1 ? "taxa" : NULL};
    SW_TRY(sw_db_build(&options, &(sw_build_result){0}, &check_error));
    sw_db *db;
    SW_TRY(sw_db_open("labelled", &db, &check_error));
    sw_selection left = {0};
    const sw_status status =
        sw_select(&(const sw_db *){db}, 1, &(sw_filters){.exclude_ids = "accessions", .taxa = "2"},
                  &left, &check_error);
    CHECK(status != SW_OK || left.sequences == 2);
    sw_selection_free(&left);
    sw_db_close(db);
    return status;
}

static sw_status build_from_blast(unsigned threads)
{
    const sw_build_options options = {.output = "labelled",
                                      .inputs = (const char *[]){"subset"},
                                      .input_count = 1,
                                      .threads = threads};
    sw_build_result result;
    SW_TRY(sw_db_build(&options, &result, &check_error));
    CHECK_EQUAL(result.sequences, 2);
    return SW_OK;
}

static sw_status ignore_change(void *context, sw_id_change change, const char *id, size_t length,
                               sw_error *err)
{
    (void)context, (void)change, (void)id, (void)length, (void)err;
    return SW_OK;
}

static sw_status inspect(unsigned threads)
{
    sw_db *older, *newer = NULL;
    sw_status status = sw_db_open("d/db", &older, &check_error);
    if (status == SW_OK)
        status =
            sw_db_open_any("more", &(sw_build_options){.threads = threads}, &newer, &check_error);
    if (status == SW_OK)
        status = sw_db_verify(older, threads, NULL, &check_error);
    if (status == SW_OK)
        status = sw_db_diff(older, newer, ignore_change, NULL, &check_error);
    sw_db_close(older);
    sw_db_close(newer);
    return status;
}

/* Returns how many of the faults came back as errors. */
static int fail_each_call(sw_status (*job)(unsigned), call_kind kind, unsigned threads)
{
    const int descriptors = count_entries("/proc/self/fd");
    for (int call = 0, errors = 0;; call++) {
        write_file("d/db", old_bytes.data, old_bytes.size);
        sw_error_clear(&check_error);
        calls_left = call;
        failing = kind;
        const sw_status status = job(threads);
        failing = NONE;
        const bool replaced = job == update && (status == SW_OK || error_says("its directory"));
        const sw_buffer *wanted = replaced ? &new_bytes : &old_bytes;
        CHECK(file_holds("d/db", wanted->data, wanted->size));
        CHECK(count_entries("d") == 1 && count_entries("/proc/self/fd") == descriptors);
        if (calls_left >= 0) {
            CHECK_OK(status);
            return errors;
        }
        /* Lost memory or threads may be worked around; a failed read or write never. */
        CHECK(status == (kind <= THREAD ? SW_ENOMEM : SW_EIO) ||
              (status == SW_OK && kind <= THREAD));
        errors += status != SW_OK;
    }
}

static void a_failed_update_leaves_a_whole_file(void)
{
    for (call_kind kind = ALLOCATION; kind <= RENAME; kind++)
        CHECK(fail_each_call(update, kind, kind == THREAD || kind == WRITE ? 3 : 1) > 0);
    CHECK_EQUAL(fail_each_call(update, SYNC, 1), 2); /* the file and its directory */
}

static void readers_report_each_failure(void)
{
    for (call_kind kind = ALLOCATION; kind <= WRITE; kind++)
        CHECK(fail_each_call(inspect, kind, 2) > 0);
}

static void work_on_taxa_reports_each_failure(void)
{
    write_text("accessions", "ref|NP_414543|,note\n");
    for (unsigned trees = 1; trees <= 2; trees++)
        CHECK(fail_each_call(select_by_taxa, ALLOCATION, trees) > 0);
    CHECK(fail_each_call(select_by_taxa, READ, 1) > 0);
}

static void reading_a_blast_database_reports_each_failure(void)
{
    write_text("subset.pal", "DBLIST taxa/ncbi\nFIRST_OID 2\nOIDLIST mask\n");
    write_file("mask", "\0\0\0\2\xe0\0\0\0", 8);
    CHECK(fail_each_call(build_from_blast, ALLOCATION, 1) > 0);
}

static void short_reads_and_writes_are_completed(void)
{
    write_file("d/db", old_bytes.data, old_bytes.size);
    trickle = true;
    CHECK_OK(update(1));
    trickle = false;
    CHECK(file_holds("d/db", new_bytes.data, new_bytes.size));
}

int main(void)
{
    enter_folder_with_taxa();
    CHECK(mkdir("d", 0700) == 0);
    write_sample("in", (sample){1, 8, 50000, 50, 0});
    write_sample("more", (sample){2, 50, 800, 400, 0});
    write_text("gone", "absent,note\n");
    build_from("in", (sw_build_options){.output = "d/db"});
    old_bytes = read_file("d/db");
    CHECK_OK(update(1));
    new_bytes = read_file("d/db");
    RUN(a_failed_update_leaves_a_whole_file);
    RUN(readers_report_each_failure);
    RUN(work_on_taxa_reports_each_failure);
    RUN(reading_a_blast_database_reports_each_failure);
    RUN(short_reads_and_writes_are_completed);
    return check_done();
}
