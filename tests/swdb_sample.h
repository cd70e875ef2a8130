/* Random records, and databases made of them. */
#pragma once

#include "format/db.h"
#include "format/seq/alphabet.h"
#include "tests/folder.h"
#include "tests/random.h"

typedef struct {
    uint64_t seed;
    uint32_t count, longest;
    uint32_t description; /* the most letters after an id */
    uint32_t ids;         /* they repeat after this many records; 0 for never */
} sample;

/* Two lines a record, as records_as_text() gives them. */
static inline sw_buffer sample_text(sample shape)
{
    sw_buffer text = {0};
    for (uint32_t i = 0; i < shape.count; i++) {
        CHECK_OK(sw_buffer_printf(&text, &check_error, ">id%u%c", shape.ids ? i % shape.ids : i,
                                  i % 3 ? ' ' : '\t'));
        const uint32_t limits[] = {shape.description, shape.longest};
        for (size_t line = 0; line < SW_COUNT(limits); line++) {
            for (uint32_t left = random_below(&shape.seed, limits[line]); left > 0; left--) {
                const char letter = sw_residue_letter((uint8_t)random_below(&shape.seed, 26));
                CHECK_OK(sw_buffer_append(&text, &letter, 1, &check_error));
            }
            CHECK_OK(sw_buffer_append(&text, "W\n", 2, &check_error));
        }
    }
    return text;
}

static inline void write_sample(const char *path, sample shape)
{
    sw_buffer text = sample_text(shape);
    write_file(path, text.data, text.size);
    sw_buffer_free(&text);
}

static inline sw_build_result build_from(const char *input, sw_build_options options)
{
    options.inputs = &input;
    options.input_count = 1;
    sw_build_result result;
    CHECK_OK(sw_db_build(&options, &result, &check_error));
    return result;
}

static inline sw_db *open_db(const char *path)
{
    sw_db *db;
    CHECK_OK(sw_db_open(path, &db, &check_error));
    return db;
}

static inline sw_status open_and_verify(const char *path)
{
    sw_db *db;
    SW_TRY(sw_db_open(path, &db, &check_error));
    const sw_status status = sw_db_verify(db, 1, NULL, &check_error);
    sw_db_close(db);
    return status;
}

/* As enter_empty_folder(), with "taxa" leading to tests/data/taxa. */
static inline void enter_folder_with_taxa(void)
{
    const char *source = getenv("SW_SOURCE");
    CHECK(!source || chdir(source) == 0);
    char *data = realpath("tests/data/taxa", NULL);
    enter_empty_folder();
    CHECK(data && symlink(data, "taxa") == 0);
    free(data);
}

static inline bool error_says(const char *words)
{
    return strstr(sw_error_text(&check_error), words) != NULL;
}
