/* What a build does about the file that it replaces. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "format/base/output.h"
#include "format/base/replace.h"
#include "format/swdb/builder.h"
#include "format/swdb/reader.h"

static bool starts_as_ours(const swdb_header *header, size_t size)
{
    enum { BEFORE_LINE_END = 5 }; /* what a transfer as text leaves of the magic number */
    return memcmp(header, SW_DB_MAGIC, SW_MIN(size, BEFORE_LINE_END)) == 0 ||
           sw_resembles_database(header, size) ||
           swdb_kind_of(&header->sections[SWDB_IDS]) == SWDB_IDS;
}

/* The batch table is written last. It starts on a page after the last batch, but other sections may
 * lie between the two. */
static bool ends_as_ours(const swdb_batch_row *last, uint64_t size)
{
    const uint64_t table = swdb_align(last->offset + last->size, SWDB_PAGE);
    return last->count > 0 && last->offset > 0 && last->offset % SWDB_PAGE == 0 &&
           last->size > (uint64_t)last->count * SW_BATCH_TABLE_BYTES && last->shortest > 0 &&
           last->residues >= (uint64_t)last->count * last->shortest &&
           last->residues <= (uint64_t)last->count * last->longest && table < size &&
           size % sizeof(uint64_t) == 0;
}

static sw_status is_replaceable(sw_file file, bool *replaceable, sw_error *err)
{
    struct stat about;
    if (fstat(file.fd, &about) != 0)
        return sw_fail_errno(err, file.name, "read");
    const uint64_t size = (uint64_t)about.st_size;
    swdb_header header = {0};
    swdb_batch_row last = {0};
    const size_t start = (size_t)SW_MIN(size, sizeof header);
    SW_TRY(sw_read_at(file, &header, start, 0, err));
    if (size > sizeof header)
        SW_TRY(sw_read_at(file, &last, sizeof last, size - sizeof last, err));
    *replaceable = starts_as_ours(&header, start) || ends_as_ours(&last, size);
    if (*replaceable)
        return SW_OK;
    uint64_t zeros = 0;
    SW_TRY(sw_skip_zeros(file, &zeros, size, err));
    *replaceable = zeros == size;
    return SW_OK;
}

/* An input that is one of our databases may be the output too: that is an update. */
static sw_status guard_files(sw_guard *guard, const sw_build_options *options, bool replaceable,
                             sw_error *err)
{
    const sw_dump dump = swdb_dump_of(options);
    SW_TRY(sw_guard_dump(guard, &dump, err));
    SW_TRY(sw_guard_input(guard, options->remove_path, err));
    SW_TRY(sw_guard_input(guard, options->taxon_map, err));
    for (size_t i = 0; !replaceable && i < options->input_count; i++)
        SW_TRY(sw_guard_input(guard, options->inputs[i], err));
    const sw_status status = sw_guard_check(guard, options->output, err);
    return status == SW_EUSAGE ? SW_EINPUT : status;
}

sw_status swdb_check_output(const sw_build_options *options, sw_error *err)
{
    const char *path = options->output;
    if (strcmp(path, "-") == 0 || sw_replace_is_stream(path))
        return sw_fail(
            err, SW_EIO,
            "%s: a database cannot be written to a device or a pipe; name a regular file", path);
    sw_compression named = SW_COMPRESS_NONE;
    if (sw_compression_for_name(path, &named, err) != SW_OK || named != SW_COMPRESS_NONE)
        return sw_fail(err, SW_EUSAGE,
                       "%s: a database is read in place, and so cannot be a compressed file; end "
                       "its name in .swdb",
                       path);
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return SW_OK;
    sw_file file;
    SW_TRY(sw_open_input(path, &file, err));
    bool replaceable = false;
    sw_status status = is_replaceable(file, &replaceable, err);
    sw_close_quietly(file.fd);
    sw_guard guard = {0};
    if (status == SW_OK)
        status = guard_files(&guard, options, replaceable, err);
    sw_guard_free(&guard);
    if (status != SW_OK || replaceable || options->replace_any)
        return status;
    return sw_fail(err, SW_EINPUT,
                   "%s: the output is a file other than one of our databases, and would be "
                   "overwritten; choose another name, or remove it first",
                   path);
}

/* Paths count too, as another program may have replaced the file since it was opened. */
sw_status swdb_note_input(swdb_update *update, const char *path, const sw_db *input, sw_error *err)
{
    if (!update->output || update->is_update)
        return SW_OK;
    errno = 0;
    char *from = realpath(path, NULL), *to = from ? realpath(update->output, NULL) : NULL;
    const bool no_memory = !to && errno == ENOMEM;
    struct stat read, written;
    update->is_update = (to && strcmp(from, to) == 0) ||
                        (fstat(input->file.fd, &read) == 0 && stat(update->output, &written) == 0 &&
                         read.st_dev == written.st_dev && read.st_ino == written.st_ino);
    update->checksum = input->header.checksum;
    free(from);
    free(to);
    return no_memory ? sw_out_of_memory(err) : SW_OK;
}

/* The file is opened afresh, which makes an NFS client ask its server. */
sw_status swdb_check_update(const void *update, sw_error *err)
{
    const swdb_update *self = update;
    if (!self->is_update)
        return SW_OK;
    sw_file file;
    SW_TRY(sw_open_input(self->output, &file, err));
    uint64_t checksum = 0;
    const sw_status status =
        sw_read_at(file, &checksum, sizeof checksum, offsetof(swdb_header, checksum), err);
    sw_close_quietly(file.fd);
    if (status == SW_EIO || (status == SW_OK && checksum == self->checksum))
        return status;
    return sw_fail(err, SW_EIO,
                   "%s: not replaced: another program changed it during this update, and that "
                   "change would be lost; run the update again",
                   self->output);
}

/* What a new database keeps of the one that it replaces. */

sw_status swdb_inherit_title(swdb_builder *builder, const char *title, sw_error *err)
{
    builder->title.size = 0;
    return sw_buffer_append(&builder->title, title, strlen(title) + 1, err);
}

/* Whether a build from the headers alone would give the record the taxa that it has. */
static sw_status has_taxa_of_header(const sw_db *db, sw_db_cursor *cursor, uint64_t position,
                                    sw_taxon_array *named, bool *same, sw_error *err)
{
    sw_record record;
    SW_TRY(sw_db_cursor_read(cursor, position, SW_READ_HEADER, &record, err));
    SW_TRY(sw_taxa_of_header(record.header, record.header_length, named, err));
    uint32_t *taxa = named->items;
    for (size_t i = 0; i < named->count; i++) {
        sw_taxon successor;
        SW_TRY(sw_taxonomy_find(sw_db_taxonomy(db), taxa[i], &successor, err));
        taxa[i] = successor.id ? successor.id : taxa[i];
    }
    sw_sort_taxa(named);
    sw_taxa stored;
    SW_TRY(sw_db_cursor_taxa(cursor, position, &stored.items, &stored.count, err));
    *same = stored.count == 0 || (stored.count == named->count &&
                                  memcmp(stored.items, taxa, stored.count * sizeof *taxa) == 0);
    return SW_OK;
}

static sw_status check_taxa_are_in_headers(const sw_db *old, sw_error *err)
{
    sw_db_cursor *cursor;
    SW_TRY(sw_db_cursor_new(old, &cursor, err));
    sw_taxon_array named = {0};
    sw_status status = SW_OK;
    bool same = true;
    for (uint64_t i = 0; status == SW_OK && same && i < sw_db_describe(old)->sequences; i++)
        status = has_taxa_of_header(old, cursor, i, &named, &same, err);
    sw_array_free(&named);
    sw_db_cursor_free(cursor);
    if (status == SW_EINPUT) /* damage is no reason to withhold a good new file */
        sw_error_clear(err);
    if (same)
        return status == SW_EINPUT ? SW_OK : status;
    return sw_fail(
        err, SW_EINPUT,
        "%s: not replaced, as it would lose its taxa, which are not all in its headers; give "
        "`taxon_map` or `taxon` as when it was built, or drop them with `records_only`",
        sw_db_name(old));
}

static sw_status inherit_taxa(swdb_taxa_builder *taxa, const sw_db *old, sw_error *err)
{
    const sw_build_options *options = taxa->options;
    taxa->had_taxa = sw_db_describe(old)->taxon_links > 0;
    taxa->wanted |= sw_db_describe(old)->has_taxa;
    if (taxa->had_taxa && !options->taxon_map && !options->taxon && !taxa->from_databases)
        SW_TRY(check_taxa_are_in_headers(old, err));
    if (taxa->tree.nodes.count > 0)
        return SW_OK;
    const sw_status status = swdb_taxa_builder_add_database(taxa, old, err);
    return status == SW_EINPUT ? sw_fail(err, status, "%s, with `taxonomy`", sw_error_text(err))
                               : status;
}

static sw_status inherit_from(swdb_builder *builder, const sw_db *old, sw_error *err)
{
    const sw_build_options *options = builder->options;
    const bool is_refresh = options->if_changed || options->limit_shrink;
    if (builder->update.is_update || (is_refresh && !*swdb_title(builder)))
        SW_TRY(swdb_inherit_title(builder, sw_db_describe(old)->title, err));
    return builder->update.is_update ? SW_OK : inherit_taxa(&builder->taxa, old, err);
}

sw_status swdb_inherit(swdb_builder *builder, sw_error *err)
{
    const sw_build_options *options = builder->options;
    struct stat about;
    if (!options->output || options->records_only || options->replace_any ||
        stat(options->output, &about) != 0 || !S_ISREG(about.st_mode))
        return SW_OK;
    sw_db *old;
    sw_status status = swdb_open(options->output, &old, err);
    if (status == SW_EINPUT || status == SW_ENEWER) { /* nothing of it can be read */
        sw_error_clear(err);
        return SW_OK;
    }
    if (status == SW_OK)
        status = inherit_from(builder, old, err);
    sw_db_close(old);
    return status;
}
