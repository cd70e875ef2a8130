#include "search/searcher.h"

#include <stdlib.h>
#include <string.h>

#include "format/base/sized_options.h"
#include "format/db.h"
#include "search/align/hits.h"
#include "search/plan/options.h"

/* The path is kept in a form that outlasts a change of the working directory. */
static sw_status add_database(sw_searcher *self, const char *path, const sw_build_options *reading,
                              sw_error *err)
{
    sw_db *db;
    SW_TRY(sw_db_open_any(path, reading, &db, err));
    SW_TRY(sw_db_set_add(&self->databases, db, err));
    char *absolute = realpath(path, NULL);
    const char *kept = absolute ? absolute : path;
    const sw_status status = sw_buffer_append(&self->paths, kept, strlen(kept) + 1, err);
    free(absolute);
    return status;
}

/* What a searcher is opened on: sequences, or else paths. */
typedef struct {
    const sw_sequences *sequences;
    const char *const *paths;
    size_t count;
} subjects;

static sw_status open_parts(sw_searcher *self, subjects given, const sw_searcher_options *options,
                            sw_error *err)
{
    sw_build_options reading = {.keep_final_stop = options->keep_final_stop,
                                .lenient = options->lenient,
                                .dot_as_stop = options->dot_as_stop,
                                .dash_as_unknown = options->dash_as_unknown,
                                .observer = &self->observer};
    SW_TRY(sw_device_init(&self->device, options, err));
    SW_TRY(sw_options_alphabet(options->alphabet, &reading.alphabet, err));
    self->tracers.pool = self->device.options.pool;
    self->tracers.isa = self->device.options.isa;
    reading.threads = self->device.options.threads;
    if (given.sequences) {
        sw_db *db;
        SW_TRY(sw_db_open_sequences(given.sequences, &reading, &db, err));
        return sw_db_set_add(&self->databases, db, err);
    }
    for (size_t i = 0; i < given.count; i++) {
        char *path;
        SW_TRY(sw_db_locate(given.paths[i], reading.alphabet, &path, err));
        const sw_status status = add_database(self, path, &reading, err);
        free(path);
        SW_TRY(status);
    }
    return given.count > 0 ? SW_OK : sw_fail(err, SW_EUSAGE, "a searcher needs a database");
}

static sw_status open_searcher(subjects given, const sw_searcher_options *options,
                               sw_searcher **out, sw_error *err)
{
    *out = NULL;
    sw_searcher_options own;
    sw_searcher_options_init(&own);
    SW_TRY(sw_options_adopt(&own, options, err));
    sw_searcher *self = malloc(sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    *self = (sw_searcher){
        .tracers = {.databases = &self->databases, .lock = PTHREAD_MUTEX_INITIALIZER}};
    if (own.observer)
        self->observer = *own.observer;
    own.observer = &self->observer;
    const sw_status status = open_parts(self, given, &own, err);
    if (status == SW_OK)
        *out = self;
    else
        sw_searcher_close(self);
    return status;
}

sw_status sw_searcher_open(const char *const *paths, size_t count,
                           const sw_searcher_options *options, sw_searcher **out, sw_error *err)
{
    return open_searcher((subjects){.paths = paths, .count = count}, options, out, err);
}

sw_status sw_searcher_open_sequences(const char *const *headers, const char *const *letters,
                                     size_t count, const sw_searcher_options *options,
                                     sw_searcher **out, sw_error *err)
{
    const sw_sequences sequences = {headers, letters, count};
    return open_searcher((subjects){.sequences = &sequences}, options, out, err);
}

bool sw_searcher_has_dna(const sw_searcher *searcher)
{
    return sw_db_describe(searcher->databases.members->db)->nucleotides;
}

static sw_status visit_subject(sw_db_set_cursor *cursor, uint64_t position, sw_entry_visitor visit,
                               void *context, sw_error *err)
{
    sw_record record;
    SW_TRY(sw_db_set_read(cursor, position, SW_READ_ALL, &record, err));
    sw_arena arena = {0};
    const sw_entry *entry = sw_entry_of(&record, true, &arena);
    const sw_status status = entry ? visit(context, entry, err) : sw_out_of_memory(err);
    sw_arena_free(&arena);
    return status;
}

sw_status sw_searcher_visit(const sw_searcher *searcher, sw_entry_visitor visit, void *context,
                            sw_error *err)
{
    sw_db_set_cursor *cursor;
    sw_status status = sw_db_set_cursor_new(&searcher->databases, &cursor, err);
    for (uint64_t i = 0; status == SW_OK && i < searcher->databases.sequences; i++)
        status = visit_subject(cursor, i, visit, context, err);
    sw_db_set_cursor_free(cursor);
    return status;
}

sw_status sw_searcher_visit_files(const sw_searcher *searcher, sw_file_visitor visit, void *context,
                                  sw_error *err)
{
    const char *paths = (const char *)searcher->paths.data;
    for (size_t at = 0; at < searcher->paths.size; at += strlen(paths + at) + 1)
        SW_TRY(visit(context, paths + at, false, err));
    return SW_OK;
}

void sw_searcher_close(sw_searcher *searcher)
{
    if (!searcher)
        return;
    sw_device_free(&searcher->device);
    sw_tracers_free(&searcher->tracers);
    sw_db_set_free(&searcher->databases);
    sw_buffer_free(&searcher->paths);
    free(searcher);
}
