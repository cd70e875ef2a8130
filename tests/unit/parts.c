/* Part files give back what was written, and every wrong set of them is refused by name. */
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "search/shards/parts.h"
#include "tests/check.h"

enum { QUERIES = 3, MANY = 300 };

static const sw_origin origin = {.options = 1, .content = 2, .layout = 3, .positions = 1 << 20};
static const uint8_t residues[] = {1, 2, 3, 4, 5};
static char names[MANY][16];
static const char *paths[MANY];

static sw_record query(uint32_t index)
{
    return (sw_record){"q", 1, 1, residues, index + 1};
}

static void save(const char *path, const uint8_t *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

/* Query i gets i * `hits` hits, each with the shard's number as its score. */
static sw_buffer part_bytes(uint32_t shard, uint32_t shards, uint32_t queries, size_t hits)
{
    sw_container_writer writer = {0};
    sw_scored *list = calloc(QUERIES * hits, sizeof *list);
    CHECK(list);
    for (size_t i = 0; i < QUERIES * hits; i++)
        list[i] = (sw_scored){.position = i, .length = 7, .score = (int32_t)shard};
    CHECK_OK(sw_part_begin(&writer, &origin, shard, shards, &check_error));
    for (uint32_t i = 0; i < queries; i++) {
        const sw_record record = query(i);
        CHECK_OK(sw_part_add(&writer, &record, list, i * hits, &check_error));
    }
    CHECK_OK(sw_container_finish(&writer, &check_error));
    free(list);
    return writer.bytes;
}

static void write_part(size_t file, uint32_t shard, uint32_t shards, uint32_t queries, size_t hits)
{
    sw_buffer bytes = part_bytes(shard, shards, queries, hits);
    save(paths[file], bytes.data, bytes.size);
    sw_buffer_free(&bytes);
}

static void check_merge(const char *const *given, uint32_t shards, size_t hits)
{
    sw_parts *parts;
    CHECK_OK(sw_parts_open(given, shards, &origin, &parts, &check_error));
    for (uint32_t i = 0; i < QUERIES; i++) {
        const sw_record record = query(i);
        const sw_scored *found;
        size_t count, scores = 0;
        CHECK_EQUAL(sw_parts_finish(parts, &check_error), SW_EINPUT);
        CHECK_OK(sw_parts_next(parts, &record, &found, &count, &check_error));
        CHECK_EQUAL(count, shards * hits * i);
        for (size_t k = 0; k < count; k++)
            scores += found[k].score;
        CHECK_EQUAL(scores, i * hits * shards * (shards + 1) / 2);
    }
    CHECK_OK(sw_parts_finish(parts, &check_error));
    sw_parts_close(parts);
}

static void check_refused(size_t count, const sw_origin *wanted, const char *words)
{
    sw_parts *parts;
    CHECK_EQUAL(sw_parts_open(paths, count, wanted, &parts, &check_error), SW_EINPUT);
    CHECK(!parts && strstr(sw_error_text(&check_error), words));
}

static void entries_larger_than_the_read_ahead(void)
{
    write_part(0, 2, 2, QUERIES, 50000);
    write_part(1, 1, 2, QUERIES, 50000);
    check_merge(paths, 2, 50000);
}

static void more_parts_than_open_files(void)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = MANY / 4;
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    for (uint32_t i = 0; i < MANY; i++)
        write_part(i, MANY - i, MANY, QUERIES, 2);
    check_merge(paths, MANY, 2);
}

static void a_part_from_a_pipe(void)
{
    int ends[2];
    char *path;
    sw_buffer bytes = part_bytes(1, 1, QUERIES, 2);
    CHECK(pipe(ends) == 0 && write(ends[1], bytes.data, bytes.size) == (ssize_t)bytes.size);
    CHECK(close(ends[1]) == 0 && asprintf(&path, "/dev/fd/%d", ends[0]) > 0);
    check_merge((const char *[]){path}, 1, 2);
    free(path);
    sw_buffer_free(&bytes);
}

static void every_cut_and_every_flipped_bit(void)
{
    sw_buffer bytes = part_bytes(1, 1, QUERIES, 1);
    for (size_t size = 0; size < bytes.size; size++) {
        save(paths[0], bytes.data, size);
        check_refused(1, &origin, "part0: the part file is cut short");
    }
    for (size_t bit = 0; bit < bytes.size * 8; bit++) {
        bytes.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        save(paths[0], bytes.data, bytes.size);
        check_refused(1, &origin, "part0: ");
        bytes.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    CHECK_OK(sw_buffer_append(&bytes, "", 1, &check_error));
    save(paths[0], bytes.data, bytes.size);
    check_refused(1, &origin, "followed by other bytes");
    sw_buffer_free(&bytes);
}

static void parts_that_do_not_belong_together(void)
{
    write_part(0, 1, 3, QUERIES, 1);
    write_part(1, 3, 3, QUERIES, 1);
    check_refused(2, &origin, "part 2/3 is missing");
    write_part(2, 3, 3, QUERIES, 1);
    check_refused(3, &origin, "part 3/3 is repeated");
    write_part(2, 2, 4, QUERIES, 1);
    check_refused(3, &origin, "part2 is one of 4 shards");
    write_part(2, 2, 3, QUERIES - 1, 1);
    check_refused(3, &origin, "part2: this part was made from other queries");
    check_refused(3, &(sw_origin){9, 2, 3, 1 << 20}, "other options");
    check_refused(3, &(sw_origin){1, 9, 3, 1 << 20}, "another database");
    check_refused(3, &(sw_origin){1, 2, 9, 1 << 20}, "another `batch_size`");
}

static void other_queries_at_the_merge(void)
{
    sw_parts *parts;
    const sw_record searched = query(0), other = query(1);
    const sw_scored *found;
    size_t count;
    write_part(0, 1, 1, 1, 1);
    CHECK_OK(sw_parts_open(paths, 1, &origin, &parts, &check_error));
    CHECK_OK(sw_parts_expect(parts, sw_fingerprint_query(0, &searched), &check_error));
    CHECK_EQUAL(sw_parts_expect(parts, sw_fingerprint_query(0, &other), &check_error), SW_EINPUT);
    CHECK_EQUAL(sw_parts_next(parts, &other, &found, &count, &check_error), SW_EINPUT);
    sw_parts_close(parts);
}

int main(void)
{
    char folder[] = "parts-XXXXXX";
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    for (int i = 0; i < MANY; i++) {
        CHECK(snprintf(names[i], sizeof names[i], "part%d", i) > 0);
        paths[i] = names[i];
    }
    RUN(entries_larger_than_the_read_ahead);
    RUN(more_parts_than_open_files);
    RUN(a_part_from_a_pipe);
    RUN(every_cut_and_every_flipped_bit);
    RUN(parts_that_do_not_belong_together);
    RUN(other_queries_at_the_merge);
    for (int i = 0; i < MANY; i++)
        CHECK(unlink(paths[i]) == 0);
    CHECK(chdir("..") == 0 && rmdir(folder) == 0);
    return check_done();
}
