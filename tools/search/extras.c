#include "tools/search/extras.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "format/base/file.h"

enum { MOST_NAME_SIZE = 120 };

sw_status sw_extras_choose(sw_extras *extras, const sw_report *main, const sw_report_style *style,
                           sw_error *err)
{
    sw_command *command = extras->command;
    sw_search_options *search = &command->search;
    for (size_t i = 0; i < SW_MOST_EXTRAS; i++) {
        if (!command->extras[i].path)
            continue;
        SW_TRY(sw_report_new(command->extras[i].format, style, &extras->files[i].report, err));
        sw_search_options needs = *search;
        sw_report_ask(extras->files[i].report, &needs);
        search->with_alignments |= needs.with_alignments;
        search->with_rows |= needs.with_rows;
        search->hits_at_once = 0;
    }
    if (!command->output_dir)
        return SW_OK;
    if (!sw_report_extension(main))
        return sw_fail(err, SW_EUSAGE, "`output_dir` needs `outfmt` a3m or stockholm");
    if (strcmp(command->output, "-") != 0)
        return sw_fail(err, SW_EUSAGE, "give either `output` or `output_dir`");
    extras->each = main;
    search->hits_at_once = 0;
    return SW_OK;
}

sw_status sw_extras_open(sw_extras *extras, sw_error *err)
{
    const sw_command *command = extras->command;
    for (size_t i = 0; i < SW_MOST_EXTRAS; i++)
        if (extras->files[i].report)
            SW_TRY(sw_open_output(command->extras[i].path, SW_COMPRESS_NONE,
                                  &extras->files[i].output, err));
    const char *folder = command->output_dir;
    struct stat about;
    if (!extras->each || mkdir(folder, 0777) == 0 ||
        (errno == EEXIST && stat(folder, &about) == 0 && S_ISDIR(about.st_mode)))
        return SW_OK;
    return sw_fail_errno(err, folder, "make this folder");
}

static sw_status flush(sw_extras *self, sw_output *output, sw_error *err)
{
    const size_t size = self->text.size;
    self->text.size = 0;
    return sw_output_write(output, self->text.data, size, err);
}

static sw_status write_to(void *output, const void *bytes, size_t size, sw_error *err)
{
    return sw_output_write(output, bytes, size, err);
}

sw_status sw_report_toward(const sw_report *report, const sw_result *result, sw_buffer *text,
                           sw_output *output, sw_error *err)
{
    return sw_report_stream(report, result, text, &(sw_drain){write_to, output}, err);
}

sw_status sw_extras_start(sw_extras *extras, const sw_search_summary *search, sw_error *err)
{
    for (size_t i = 0; i < SW_MOST_EXTRAS; i++) {
        if (!extras->files[i].report)
            continue;
        SW_TRY(sw_report_start(extras->files[i].report, search, &extras->text, err));
        SW_TRY(flush(extras, extras->files[i].output, err));
    }
    return SW_OK;
}

/* Some file systems do not tell the cases apart. */
static int by_name(const void *left, const void *right)
{
    return strcasecmp(left, right);
}

/* Tell whether the path so far is new, and remember it. */
static sw_status claim_name(sw_extras *self, bool *fresh, sw_error *err)
{
    char *name = strndup((const char *)self->path.data, self->path.size);
    char **found = name ? tsearch(name, &self->names, by_name) : NULL;
    *fresh = found && *found == name;
    if (!*fresh)
        free(name);
    return found ? SW_OK : sw_out_of_memory(err);
}

/* The id, with '_' for all that a shell or a file system could take amiss. */
static sw_status choose_path(sw_extras *self, const sw_result *result, sw_error *err)
{
    static const char *const packed[] = {
        [SW_COMPRESS_NONE] = "", [SW_COMPRESS_GZIP] = ".gz", [SW_COMPRESS_ZSTD] = ".zst"};
    const sw_entry *query = result->query;
    self->path.size = 0;
    SW_TRY(sw_buffer_printf(&self->path, err, "%s/", self->command->output_dir));
    for (size_t i = 0; i < SW_MIN(query->id_length, MOST_NAME_SIZE); i++) {
        const unsigned char byte = (unsigned char)query->id[i];
        const bool safe = (byte < 0x80 && isalnum(byte)) || (i > 0 && (byte == '.' || byte == '-'));
        SW_TRY(sw_buffer_printf(&self->path, err, "%c", safe ? byte : '_'));
    }
    bool fresh;
    SW_TRY(claim_name(self, &fresh, err));
    /* A query shard cannot know the names that the others take. */
    if (!fresh || self->command->search.query_shards > 1)
        SW_TRY(sw_buffer_printf(&self->path, err, "+%" PRIu64, result->number + 1));
    return sw_buffer_printf(&self->path, err, ".%s%s", sw_report_extension(self->each),
                            packed[self->command->compression]);
}

static sw_status write_own_file(sw_extras *self, const sw_result *result, sw_error *err)
{
    SW_TRY(choose_path(self, result, err));
    const char *path = (const char *)self->path.data;
    sw_result alone = *result;
    alone.number = 0;
    sw_output *output;
    SW_TRY(sw_guard_check(&sw_program_guard, path, err));
    SW_TRY(sw_outputs_add(&sw_program_outputs, path, self->command->compression, &output, err));
    SW_TRY(sw_report_toward(self->each, &alone, &self->text, output, err));
    SW_TRY(flush(self, output, err));
    if (!self->command->search.interactive)
        return sw_output_set_aside(output, err);
    /* In a session the file is the answer, and someone waits for it. */
    SW_TRY(sw_output_finish(output, err));
    return sw_replace_rename(output->replacement, err);
}

sw_status sw_extras_add(sw_extras *extras, const sw_result *result, sw_error *err)
{
    for (size_t i = 0; i < SW_MOST_EXTRAS; i++) {
        if (!extras->files[i].report)
            continue;
        SW_TRY(sw_report_toward(extras->files[i].report, result, &extras->text,
                                extras->files[i].output, err));
        SW_TRY(flush(extras, extras->files[i].output, err));
    }
    return extras->each && result->query->length > 0 ? write_own_file(extras, result, err) : SW_OK;
}

sw_status sw_extras_finish(sw_extras *extras, sw_error *err)
{
    for (size_t i = 0; i < SW_MOST_EXTRAS; i++) {
        if (!extras->files[i].report)
            continue;
        SW_TRY(sw_report_finish(extras->files[i].report, &extras->text, err));
        SW_TRY(flush(extras, extras->files[i].output, err));
    }
    return SW_OK;
}

void sw_extras_close(sw_extras *extras)
{
    for (size_t i = 0; i < SW_MOST_EXTRAS; i++)
        sw_report_free(extras->files[i].report);
    tdestroy(extras->names, free);
    sw_buffer_free(&extras->text);
    sw_buffer_free(&extras->path);
}
