/* Fails each call that can fail, one at a time, through the linker's --wrap. */
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <zstd.h>

#include "format/db_diff.h"
#include "tests/swdb_sample.h"

typedef enum { NONE, ALLOCATION, THREAD, READ, WRITE, SYNC, RENAME } call_kind;

static call_kind failing;
static atomic_int calls_left;
static bool trickle;

static bool fails(call_kind kind)
{
    if (kind != failing || atomic_fetch_sub(&calls_left, 1) != 0)
        return false;
    errno = kind == ALLOCATION ? ENOMEM : EIO;
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists. */
#define WRAP(kind, type, failure, name, parameters, arguments)                                     \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrap_##name parameters __asm__("__wrap_" #name);                                          \
    type wrap_##name parameters                                                                    \
    {                                                                                              \
        return fails(kind) ? failure : real_##name arguments;                                      \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* With `trickle`, reads and writes do only a part of what is asked, as they may. */
#define PART(size) (trickle ? (size) - (size) / 2 : (size))

WRAP(ALLOCATION, void *, NULL, malloc, (size_t a), (a))
WRAP(ALLOCATION, void *, NULL, calloc, (size_t a, size_t b), (a, b))
WRAP(ALLOCATION, void *, NULL, realloc, (void *a, size_t b), (a, b))
WRAP(ALLOCATION, void *, NULL, aligned_alloc, (size_t a, size_t b), (a, b))
WRAP(ALLOCATION, char *, NULL, strdup, (const char *a), (a))
WRAP(ALLOCATION, char *, NULL, strndup, (const char *a, size_t b), (a, b))
WRAP(ALLOCATION, int, -1, vasprintf, (char **a, const char *b, va_list c), (a, b, c))
WRAP(ALLOCATION, void *, MAP_FAILED, mmap64, (void *a, size_t b, int c, int d, int e, off_t f),
     (a, b, c, d, e, f))
WRAP(ALLOCATION, void *, MAP_FAILED, mremap, (void *a, size_t b, size_t c, int d), (a, b, c, d))
WRAP(ALLOCATION, ZSTD_CCtx *, NULL, ZSTD_createCCtx, (void), ())
WRAP(ALLOCATION, ZSTD_DCtx *, NULL, ZSTD_createDCtx, (void), ())
WRAP(THREAD, int, EAGAIN, pthread_create,
     (pthread_t * a, const pthread_attr_t *b, void *(*c)(void *), void *d), (a, b, c, d))
WRAP(READ, ssize_t, -1, pread64, (int a, void *b, size_t c, off_t d), (a, b, PART(c), d))
WRAP(WRITE, ssize_t, -1, pwrite64, (int a, const void *b, size_t c, off_t d), (a, b, PART(c), d))
WRAP(SYNC, int, -1, fsync, (int a), (a))
WRAP(RENAME, int, -1, linkat, (int a, const char *b, int c, const char *d, int e), (a, b, c, d, e))
WRAP(RENAME, int, -1, renameat, (int a, const char *b, int c, const char *d), (a, b, c, d))

static sw_buffer old_bytes, new_bytes;

/* An update in place, under a cap so low that the sorters spill. */
static sw_status update(unsigned threads)
{
    const char *const inputs[] = {"d/db", "more"};
    const sw_build_options options = {.output = "d/db",
                                      .inputs = inputs,
                                      .input_count = SW_COUNT(inputs),
                                      .batch_size = 20000,
                                      .memory = 1,
                                      .threads = threads,
                                      .remove_path = "gone",
                                      .limit_shrink = true,
                                      .if_changed = true};
    sw_build_result result;
    return sw_db_build(&options, &result, &check_error);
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
        status = sw_db_open_any("more", false, threads, NULL, &newer, &check_error);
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
    CHECK_EQUAL(fail_each_call(update, SYNC, 1), 2);
}

static void readers_report_each_failure(void)
{
    for (call_kind kind = ALLOCATION; kind <= WRITE; kind++)
        CHECK(fail_each_call(inspect, kind, 2) > 0);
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
    enter_empty_folder();
    CHECK(mkdir("d", 0700) == 0);
    write_sample("in", (sample){1, 20, 3000, 50, 0});
    write_sample("more", (sample){2, 50, 800, 400, 0});
    write_text("gone", "id3\n");
    build_from("in", (sw_build_options){.output = "d/db"});
    old_bytes = read_file("d/db");
    CHECK_OK(update(1));
    new_bytes = read_file("d/db");
    RUN(a_failed_update_leaves_a_whole_file);
    RUN(readers_report_each_failure);
    RUN(short_reads_and_writes_are_completed);
    return check_done();
}
