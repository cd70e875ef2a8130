/* Building and reading sound databases. */
#include "format/db.h"
#include "tests/swdb_exercise.h"
#include "tests/swdb_sample.h"

static void check_round_trip(sample shape, uint64_t batch_size)
{
    write_sample("in", shape);
    const sw_build_result result =
        build_from("in", (sw_build_options){.output = "db", .batch_size = batch_size});
    CHECK_EQUAL(result.sequences, shape.count);
    CHECK_EQUAL(result.duplicates, shape.ids ? shape.count - shape.ids : 0);
    sw_db *db = open_db("db");
    CHECK_OK(sw_db_verify(db, 3, NULL, &check_error));
    CHECK(all_ways_agree(db));
    sw_buffer text = records_as_text(db);
    CHECK(file_holds("in", text.data, text.size));
    sw_buffer_free(&text);
    sw_db_close(db);
}

static void records_come_back(void)
{
    const uint32_t counts[] = {1, 2, 254, 255, 256, 510, 4096, 4097, 64 * 255 + 1};
    for (size_t i = 0; i < SW_COUNT(counts); i++)
        check_round_trip((sample){i, counts[i], 40, 20, 0}, 5000);
    check_round_trip((sample){1, 50, 9, 9, 0}, 1);
    check_round_trip((sample){2, 20, 400000, 40000, 0}, 100000);
    check_round_trip((sample){3, 3000, 9, 9, 1}, 0);
    check_round_trip((sample){4, 3000, 9, 9, 7}, 0);
}

static void check_same_bytes(const sw_buffer *wanted, sw_build_options options)
{
    options.output = "again";
    options.batch_size = 80000;
    sw_build_result result;
    CHECK_OK(sw_db_build(&options, &result, &check_error));
    CHECK(file_holds("again", wanted->data, wanted->size));
}

static void bytes_depend_on_records_alone(void)
{
    sw_buffer text = sample_text((sample){5, 3000, 300, 100, 2900});
    const size_t half = (size_t)((uint8_t *)memrchr(text.data, '>', text.size / 2) - text.data);
    write_file("in", text.data, text.size);
    write_file("first", text.data, half);
    write_file("second", text.data + half, text.size - half);
    build_from("in", (sw_build_options){.output = "db", .batch_size = 80000});
    build_from("first", (sw_build_options){.output = "first.db"});
    sw_buffer wanted = read_file("db");
    const char *const inputs[][2] = {{"in"}, {"db"}, {"first", "second"}, {"first.db", "second"}};
    const uint64_t caps[] = {1, 500000, 0};
    for (size_t i = 0; i < SW_COUNT(inputs); i++)
        for (unsigned cap = 0; cap < SW_COUNT(caps); cap++)
            check_same_bytes(&wanted, (sw_build_options){.inputs = inputs[i],
                                                         .input_count = inputs[i][1] ? 2 : 1,
                                                         .memory = caps[cap],
                                                         .threads = 1 + (cap + (unsigned)i) % 4});
    sw_buffer_free(&text);
    sw_buffer_free(&wanted);
}

static sw_db *db_of(const char *text)
{
    write_text("in", text);
    sw_db *db;
    CHECK_OK(sw_db_open_any("in", &(sw_build_options){.threads = 2}, &db, &check_error));
    return db;
}

static sw_status set_position_bit(void *found, size_t name, size_t db, uint64_t position,
                                  sw_error *err)
{
    (void)db, (void)err;
    if (position != SW_NO_POSITION)
        ((unsigned *)found)[name] |= 1U << position;
    return SW_OK;
}

static void lookups_take_whole_ids(void)
{
    sw_db *db = db_of(">ab x\nMKW\n>a\nMW\n>ab\ty\nW\n");
    sw_db_cursor *cursor;
    CHECK_OK(sw_db_cursor_new(db, &cursor, &check_error));
    const sw_id ids[] = {{"ab", 2}, {"a", 1}, {"AB", 2}, {"ab x", 4}, {"", 0}};
    unsigned found[SW_COUNT(ids)] = {0};
    CHECK_OK(sw_db_lookup(&(const sw_db *){db}, 1, ids, SW_COUNT(ids), set_position_bit, found,
                          &check_error));
    CHECK(memcmp(found, (unsigned[]){1 << 0 | 1 << 2, 1 << 1, 0, 0, 0}, sizeof found) == 0);
    sw_record record;
    CHECK_EQUAL(sw_db_cursor_read(cursor, 3, SW_READ_ALL, &record, &check_error), SW_EINPUT);
    for (uint32_t length = 1; length <= 4; length++) {
        uint64_t count;
        CHECK_OK(sw_db_count_at_least(db, length, &count, &check_error));
        CHECK_EQUAL(count, 4 - length);
    }
    sw_db_cursor_free(cursor);
    sw_db_close(db);
}

static sw_status note_change(void *context, sw_id_change change, const char *id, size_t id_length,
                             sw_error *err)
{
    return sw_buffer_printf(context, err, "%c%.*s", "+-~"[change], (int)id_length, id);
}

static void diff_names_each_id_once(void)
{
    sw_db *older = db_of(">gone\nMW\n>same\nMW\n>text a\nMW\n>codes\nMW\n>gone\nWW\n"
                         ">twin\nMW\n>twin\nWW\n>fewer\nMW\n>fewer\nMW\n");
    sw_db *newer = db_of(">twin\nMW\n>new\nMW\n>codes\nWM\n>text b\nMW\n>same\nMW\n"
                         ">new\nMW\n>fewer\nMW\n>twin\nWW\n");
    sw_buffer said = {0};
    CHECK_OK(sw_db_diff(older, newer, note_change, &said, &check_error));
    CHECK(said.data && strcmp((char *)said.data, "+new~codes~text~fewer-gone") == 0);
    sw_buffer_free(&said);
    sw_db_close(older);
    sw_db_close(newer);
}

static void if_changed_sees_every_difference(void)
{
    write_text("in", ">a\nMW\n>b\nWW\n");
    sw_build_options options = {.output = "kept", .if_changed = true};
    CHECK(!build_from("in", options).unchanged && build_from("in", options).unchanged);
    options.title = "new";
    CHECK(!build_from("in", options).unchanged);
    options.batch_size = 999;
    CHECK(!build_from("in", options).unchanged);
    write_text("in", ">b\nWW\n>a\nMW\n");
    CHECK(!build_from("in", options).unchanged);
    sw_buffer good = read_file("kept");
    for (size_t at = 0; at < good.size; at += 4096) {
        good.data[at] ^= 1;
        write_file("kept", good.data, good.size);
        good.data[at] ^= 1;
        CHECK(!build_from("in", options).unchanged && file_holds("kept", good.data, good.size));
    }
    sw_buffer_free(&good);
}

static void other_databases_are_named(void)
{
    const char *const empty[] = {"b.pin", "b.psq", "b.phr", "m", "m.index", "m.dbtype", "f.pin"};
    for (size_t i = 0; i < SW_COUNT(empty); i++)
        write_text(empty[i], "");
    write_text("d.dmnd", "\x6d\x18\xee\x15\xa4\xf8\x4a\x02");
    const char *const cases[][2] = {{"b.pin", "cut short"},
                                    {"b.phr", "name that as b"},
                                    {"d", "DIAMOND"},
                                    {"d.dmnd", "DIAMOND"},
                                    {"m", "MMseqs2"}};
    sw_db *db;
    for (size_t i = 0; i < SW_COUNT(cases); i++)
        CHECK(sw_db_open_any(cases[i][0], &(sw_build_options){.threads = 1}, &db, &check_error) ==
                  SW_EINPUT &&
              error_says(cases[i][1]));
    write_text("f", ">beside its own BLAST database\nMW\n");
    CHECK_OK(sw_db_open_any("f", &(sw_build_options){.threads = 1}, &db, &check_error));
    sw_db_close(db);
}

int main(void)
{
    enter_empty_folder();
    RUN(records_come_back);
    RUN(bytes_depend_on_records_alone);
    RUN(lookups_take_whole_ids);
    RUN(diff_names_each_id_once);
    RUN(if_changed_sees_every_difference);
    RUN(other_databases_are_named);
    return check_done();
}
