/* The library's view of one database: build, describe, fetch. */
#include <stdlib.h>
#include <string.h>

#include "format/base/buffer.h"
#include "format/base/sized_options.h"
#include "format/db.h"
#include "search/align/hits.h"
#include "search/plan/options.h"

struct sw_database {
    sw_db *db;
    sw_db_cursor *cursor;
    sw_database_summary summary;
    sw_buffer hash;
    SW_ARRAY(uint64_t) positions;
    sw_arena fetched;
};

/* `result` comes first, so that the pointer which sw_db_build() passes back leads to the options.
 */
typedef struct {
    sw_build_result result;
    const sw_database_options *options;
} building;

static sw_build_summary summary_of(const sw_build_result *result)
{
    return (sw_build_summary){result->sequences, result->residues, result->unchanged};
}

static sw_status before_commit(const sw_build_result *result, int fd, sw_error *err)
{
    const sw_database_options *options = ((const building *)result)->options;
    const sw_build_summary summary = summary_of(result);
    return options->before_commit(options->context, &summary, fd, err);
}

sw_status sw_database_build(const char *path, const char *const *inputs, size_t input_count,
                            const sw_database_options *options, sw_error *err)
{
    sw_database_options own;
    sw_database_options_init(&own);
    SW_TRY(sw_options_adopt(&own, options, err));
    sw_build_options build = {
        .output = path,
        .inputs = inputs,
        .input_count = input_count,
        .title = own.title,
        .batch_size = own.batch_size,
        .memory = own.memory,
        .tmpdir = own.tmpdir,
        .skip_invalid = own.skip_invalid,
        .keep_final_stop = own.keep_final_stop,
        .dot_as_stop = own.dot_as_stop,
        .dash_as_unknown = own.dash_as_unknown,
        .lenient = own.lenient,
        .unique_ids = own.unique_ids,
        .check = own.check,
        .remove_path = own.remove,
        .limit_shrink = own.max_shrink != SW_NOT_GIVEN,
        .max_shrink = own.max_shrink,
        .if_changed = own.if_changed,
        .records_only = own.records_only,
        .replace = own.replace,
        .replace_any = own.replace_any,
        .taxon_map = own.taxon_map,
        .taxon = (uint32_t)SW_MAX(own.taxon, 0),
        .taxonomy = own.taxonomy,
        .taxon_nodes = own.taxon_nodes,
        .taxon_names = own.taxon_names,
        .observer = own.observer,
        .before_commit = own.before_commit ? before_commit : NULL,
    };
    if (input_count == 0)
        return sw_fail(err, SW_EUSAGE, "%s: a database needs an input", path ? path : "`check`");
    SW_TRY(sw_database_options_check(&own, err));
    SW_TRY(sw_options_threads(own.threads, &build.threads, err));
    SW_TRY(sw_options_alphabet(own.alphabet, &build.alphabet, err));
    building built = {.options = &own};
    SW_TRY(sw_db_build(&build, &built.result, err));
    const sw_build_summary summary = summary_of(&built.result);
    if (own.on_success)
        own.on_success(own.context, &summary);
    return SW_OK;
}

static sw_status open_parts(sw_database *self, const char *path, sw_error *err)
{
    char *found;
    SW_TRY(sw_db_locate(path, SW_ALPHABET_AUTO, &found, err));
    const sw_status status = sw_db_open(found, &self->db, err);
    free(found);
    SW_TRY(status);
    const sw_db_summary *about = sw_db_describe(self->db);
    for (size_t i = 0; i < sizeof about->content_hash; i++)
        SW_TRY(sw_buffer_printf(&self->hash, err, "%02x", about->content_hash[i]));
    self->summary = (sw_database_summary){
        .format_version = about->format_version,
        .alphabet = about->alphabet,
        .title = about->title,
        .content_hash = (const char *)self->hash.data,
        .sequences = about->sequences,
        .residues = about->residues,
        .batches = about->batch_count,
        .min_length = about->min_length,
        .max_length = about->max_length,
    };
    return sw_db_cursor_new(self->db, &self->cursor, err);
}

sw_status sw_database_open(const char *path, sw_database **out, sw_error *err)
{
    *out = NULL;
    sw_database *self = calloc(1, sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    const sw_status status = open_parts(self, path, err);
    if (status == SW_OK)
        *out = self;
    else
        sw_database_close(self);
    return status;
}

const sw_database_summary *sw_database_describe(const sw_database *database)
{
    return &database->summary;
}

sw_status sw_database_fetch(sw_database *database, uint64_t position, const sw_entry **out,
                            sw_error *err)
{
    sw_record record;
    *out = NULL;
    SW_TRY(sw_db_cursor_read(database->cursor, position, SW_READ_ALL, &record, err));
    sw_arena_free(&database->fetched);
    *out = sw_entry_of(&record, true, &database->fetched);
    return *out ? SW_OK : sw_out_of_memory(err);
}

static sw_status note_position(void *context, size_t name, size_t db, uint64_t position,
                               sw_error *err)
{
    (void)name, (void)db;
    sw_database *self = context;
    return position == SW_NO_POSITION ? SW_OK : sw_array_push(&self->positions, err, position);
}

sw_status sw_database_find(sw_database *database, const char *id, const uint64_t **positions,
                           size_t *count, sw_error *err)
{
    database->positions.count = *count = 0;
    const sw_db *db = database->db;
    SW_TRY(sw_db_lookup(&db, 1, &(sw_id){id, strlen(id)}, 1, note_position, database, err));
    *positions = database->positions.items;
    *count = database->positions.count;
    return SW_OK;
}

void sw_database_close(sw_database *database)
{
    if (!database)
        return;
    sw_db_cursor_free(database->cursor);
    sw_db_close(database->db);
    sw_buffer_free(&database->hash);
    sw_array_free(&database->positions);
    sw_arena_free(&database->fetched);
    free(database);
}
