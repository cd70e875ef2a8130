/* What a new database keeps of the one that it replaces. */
#include <string.h>
#include <sys/stat.h>

#include "format/swdb/draft.h"
#include "format/taxa/taxonomy.h"

sw_status swdb_inherit_title(swdb_draft *draft, const char *title, sw_error *err)
{
    draft->title.size = 0;
    return sw_buffer_append(&draft->title, title, strlen(title) + 1, err);
}

/* Whether a build from the headers alone would give the record the taxa that it has. */
static sw_status has_taxa_of_header(const sw_db *db, sw_db_cursor *cursor, uint64_t position,
                                    sw_buffer *named, bool *same, sw_error *err)
{
    sw_record record;
    SW_TRY(sw_db_cursor_read(cursor, position, SW_READ_HEADER, &record, err));
    SW_TRY(sw_taxa_of_header(record.header, record.header_length, named, err));
    uint32_t *taxa = (uint32_t *)named->data;
    for (size_t i = 0; i < named->size / sizeof *taxa; i++) {
        sw_taxon successor;
        SW_TRY(sw_taxonomy_find(sw_db_taxonomy(db), taxa[i], &successor, err));
        taxa[i] = successor.id ? successor.id : taxa[i];
    }
    sw_sort_taxa(named);
    sw_taxa stored;
    SW_TRY(sw_db_cursor_taxa(cursor, position, &stored.items, &stored.count, err));
    *same = stored.count == 0 || (stored.count * sizeof *taxa == named->size &&
                                  memcmp(stored.items, taxa, named->size) == 0);
    return SW_OK;
}

static sw_status check_taxa_are_in_headers(const sw_db *old, sw_error *err)
{
    sw_db_cursor *cursor;
    SW_TRY(sw_db_cursor_new(old, &cursor, err));
    sw_buffer named = {0};
    sw_status status = SW_OK;
    bool same = true;
    for (uint64_t i = 0; status == SW_OK && same && i < sw_db_describe(old)->sequences; i++)
        status = has_taxa_of_header(old, cursor, i, &named, &same, err);
    sw_buffer_free(&named);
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

static sw_status inherit_taxa(sw_labels *labels, const sw_db *old, sw_error *err)
{
    const sw_build_options *options = labels->options;
    labels->had_taxa = sw_db_describe(old)->taxon_links > 0;
    labels->wanted |= sw_db_describe(old)->has_taxa;
    if (labels->had_taxa && !options->taxon_map && !options->taxon && !labels->from_databases)
        SW_TRY(check_taxa_are_in_headers(old, err));
    if (sw_tree_size(&labels->tree) > 0)
        return SW_OK;
    const sw_status status = sw_labels_add_database(labels, old, err);
    return status == SW_EINPUT ? sw_fail(err, status, "%s, with `taxonomy`", sw_error_text(err))
                               : status;
}

static sw_status inherit_from(swdb_draft *draft, const sw_db *old, sw_error *err)
{
    const sw_build_options *options = draft->options;
    const bool is_refresh = options->if_changed || options->limit_shrink;
    if (draft->basis.is_update || (is_refresh && !*swdb_title(draft)))
        SW_TRY(swdb_inherit_title(draft, sw_db_describe(old)->title, err));
    return draft->basis.is_update ? SW_OK : inherit_taxa(&draft->labels, old, err);
}

sw_status swdb_inherit(swdb_draft *draft, sw_error *err)
{
    const sw_build_options *options = draft->options;
    struct stat about;
    if (!options->output || options->records_only || options->replace_any ||
        stat(options->output, &about) != 0 || !S_ISREG(about.st_mode))
        return SW_OK;
    sw_db *old;
    sw_status status = sw_db_open(options->output, &old, err);
    if (status == SW_EINPUT || status == SW_ENEWER) { /* nothing of it can be read */
        sw_error_clear(err);
        return SW_OK;
    }
    if (status == SW_OK)
        status = inherit_from(draft, old, err);
    sw_db_close(old);
    return status;
}
