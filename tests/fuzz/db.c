/* The database reader, with checksums repaired. Beyond not crashing: a file that verifies must be
 * readable in every way, with one answer. */
#include <sys/mman.h>

#include "format/db.h"
#include "tests/random.h"
#include "tests/swdb_exercise.h"
#include "tests/swdb_repair.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

/* A small database is mostly padding, and moving its bytes breaks it at the first check. So most
 * changes are made in place, near a byte that is not zero. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    enum { WINDOW = 16, TRIES = 1000 };
    uint64_t state = seed;
    if (size < WINDOW || random_below(&state, 16) == 0)
        return LLVMFuzzerMutate(data, size, most);
    size_t at = 0;
    for (int tries = 0; tries < TRIES && (at == 0 || data[at] == 0); tries++)
        at = random_below(&state, (uint32_t)size);
    LLVMFuzzerMutate(data + SW_MIN(at / 8 * 8, size - WINDOW), WINDOW, WINDOW);
    return size;
}

static void exercise(const sw_db *db)
{
    const bool verified = sw_db_verify(db, 1, NULL, &check_error) == SW_OK;
    const bool agree = all_ways_agree(db);
    uint64_t count;
    const uint32_t longest = sw_db_describe(db)->max_length;
    const bool counted = sw_db_count_at_least(db, longest, &count, &check_error) == SW_OK;
    CHECK(!verified || (agree && counted && count >= 1));
    sw_buffer text = records_as_text(db);
    sw_buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sw_buffer copy = {0};
    CHECK_OK(sw_buffer_append(&copy, data, size, &check_error));
    repair_checksums(copy.data, size);
    const sw_file file = {memfd_create("fuzz", 0), "fuzz"};
    CHECK(file.fd >= 0);
    CHECK_OK(sw_write_at(file, copy.data, size, 0, &check_error));
    sw_buffer_free(&copy);
    sw_db *db;
    if (swdb_open_file(file, &db, &check_error) == SW_OK)
        exercise(db);
    sw_db_close(db);
    sw_error_clear(&check_error);
    return 0;
}
