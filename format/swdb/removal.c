/* Whether a name means an accession is known only at the end, since any later record may have it as
 * its id. So from the first record in such doubt, all wait in a sorter, which keeps their order. */
#include "format/swdb/removal.h"

/* The taxa, the header and the residues follow. */
typedef struct {
    swdb_origin origin;
    uint64_t taxon_count;
    uint32_t header_length, length;
} waiting_record;

typedef enum { UNLISTED, LOOSELY, EXACTLY } listing;

sw_status swdb_removal_start(swdb_removal *removal, sw_error *err)
{
    const char *path = removal->draft->options->remove_path;
    if (!path)
        return SW_OK;
    SW_TRY(sw_id_list_read(path, &removal->list, err));
    return sw_name_set_fill(&removal->set, removal->list.ids, removal->list.count, err);
}

static sw_status note_listing(void *context, size_t key, bool exact, sw_error *err)
{
    (void)key, (void)err;
    listing *found = context;
    *found = exact || *found == EXACTLY ? EXACTLY : LOOSELY;
    return SW_OK;
}

static sw_status put_aside(swdb_removal *self, const sw_record *record, swdb_origin origin,
                           sw_taxa stored, sw_error *err)
{
    const sw_build_options *options = self->draft->options;
    if (!self->waiting)
        SW_TRY(sw_sorter_new((size_t)(options->memory / 32), options->tmpdir, &self->waiting, err));
    const waiting_record head = {origin, stored.count, record->header_length, record->length};
    self->head.size = 0;
    SW_TRY(sw_buffer_append(&self->head, &head, sizeof head, err));
    SW_TRY(sw_buffer_append(&self->head, stored.items, stored.count * sizeof *stored.items, err));
    SW_TRY(sw_buffer_append(&self->head, record->header, record->header_length, err));
    return sw_sorter_add(self->waiting, 0, self->head.data, (uint32_t)self->head.size,
                         record->residues, record->length, err);
}

static sw_status sift(swdb_removal *self, const sw_record *record, swdb_origin origin,
                      sw_taxa stored, bool settled, sw_error *err)
{
    listing found = UNLISTED;
    if (self->set.count > 0)
        SW_TRY(sw_name_set_match(&self->set, record, note_listing, &found, err));
    if (found == EXACTLY || (found == LOOSELY && settled)) {
        self->result->removed++;
        return SW_OK;
    }
    if (!settled && (found == LOOSELY || self->waiting))
        return put_aside(self, record, origin, stored, err);
    return swdb_draft_add(self->draft, record, origin, stored, err);
}

sw_status swdb_removal_pass(swdb_removal *removal, const sw_record *record, swdb_origin origin,
                            sw_taxa stored, sw_error *err)
{
    return sift(removal, record, origin, stored, false, err);
}

sw_status swdb_removal_finish(swdb_removal *removal, sw_error *err)
{
    sw_name_set_settle(&removal->set);
    while (removal->waiting) {
        sw_sort_item item;
        SW_TRY(sw_sorter_next(removal->waiting, &item, err));
        const waiting_record *head = item.bytes;
        if (!head)
            break;
        const sw_taxa stored = {(const uint32_t *)(head + 1), (size_t)head->taxon_count};
        const char *header = (const char *)(stored.items + stored.count);
        const sw_record record = {.header = header,
                                  .header_length = head->header_length,
                                  .id_length = sw_header_id_length(header, head->header_length),
                                  .residues = (const uint8_t *)header + head->header_length,
                                  .length = head->length};
        SW_TRY(sift(removal, &record, head->origin, stored, true, err));
    }
    return SW_OK;
}

void swdb_removal_warn_of_unfound(const swdb_removal *removal)
{
    const sw_build_options *options = removal->draft->options;
    size_t missing = 0;
    const char *example = NULL;
    for (size_t i = 0; i < removal->set.count; i++)
        if (!sw_name_set_has_found(&removal->set, i) && missing++ == 0)
            example = removal->list.ids[i].text;
    if (missing)
        sw_tell(options->observer, SW_WARNING,
                "%s: ids to remove that were not found in any input: %zu, such as '%.200s'; give "
                "the first word of a header, or an accession in it",
                options->remove_path, missing, example);
}

void swdb_removal_free(swdb_removal *removal)
{
    sw_name_set_free(&removal->set);
    sw_id_list_free(&removal->list);
    sw_sorter_free(removal->waiting);
    sw_buffer_free(&removal->head);
}
