#include "format/swdb/replace_by_id.h"

#include <xxhash.h>

#include "format/taxa/taxonomy.h"

/* Keyed by the other half of the id's hash. The record's stored taxa follow. */
typedef struct {
    uint64_t half, input, place;
} id_item;

/* A change is a taxon that the record may inherit, or this. */
static const uint32_t LEAVE_OUT = 0;

sw_status swdb_replacer_pass(swdb_replacer *replacer, const swdb_input_record *input, sw_error *err)
{
    const sw_build_options *options = replacer->draft->options;
    if (!options->replace)
        return swdb_draft_add(replacer->draft, &input->record, input->origin, input->stored, err);
    if (!replacer->ids)
        SW_TRY(sw_sorter_new(swdb_queue_memory(options), options->tmpdir, &replacer->ids, err));
    const XXH128_hash_t hash = XXH3_128bits(input->record.header, input->record.id_length);
    const id_item item = {hash.high64, input->origin.input, replacer->put++};
    SW_TRY(sw_sorter_add(replacer->ids, hash.low64, &item, sizeof item, input->stored.items,
                         (uint32_t)(input->stored.count * sizeof(uint32_t)), err));
    return swdb_queue_put(&replacer->waiting, options, input, err);
}

static sw_status add_change(swdb_replacer *self, uint64_t place, uint32_t change, sw_error *err)
{
    return sw_sorter_add(self->changes, place, &change, sizeof change, NULL, 0, err);
}

/* The group holds the records with this key that nothing has replaced so far, and `taxa` what they
 * and the replaced ones had stored. The first `inherited` bytes are from earlier inputs. */
static sw_status join_group(swdb_replacer *self, const sw_sort_item *item, size_t *inherited,
                            sw_error *err)
{
    const id_item *id = item->bytes;
    id_item *group = (id_item *)self->group.data;
    const size_t count = self->group.size / sizeof *group;
    if (count > 0 && group[0].input < id->input) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++)
            if (group[i].half == id->half)
                SW_TRY(add_change(self, group[i].place, LEAVE_OUT, err));
            else
                group[kept++] = group[i];
        self->group.size = kept * sizeof *group;
        sw_sort_taxa(&self->taxa);
        *inherited = kept == 0 ? self->taxa.size : 0;
    }
    for (size_t i = 0; i < *inherited / sizeof(uint32_t); i++)
        SW_TRY(add_change(self, id->place, ((const uint32_t *)self->taxa.data)[i], err));
    SW_TRY(sw_buffer_append(&self->taxa, id + 1, item->size - sizeof *id, err));
    return sw_buffer_append(&self->group, id, sizeof *id, err);
}

static sw_status find_changes(swdb_replacer *self, sw_error *err)
{
    size_t inherited = 0;
    for (sw_sort_item item = {0};;) {
        const uint64_t key = item.key;
        SW_TRY(sw_sorter_next(self->ids, &item, err));
        if (!item.bytes)
            return SW_OK;
        if (item.key != key)
            inherited = self->group.size = self->taxa.size = 0;
        SW_TRY(join_group(self, &item, &inherited, err));
    }
}

static sw_status apply_changes(void *context, const swdb_input_record *input, sw_error *err)
{
    swdb_replacer *self = context;
    const sw_record *record = &input->record;
    sw_taxa stored = input->stored;
    bool inherits = self->change.bytes && self->change.key == self->taken && stored.count == 0 &&
                    !self->draft->options->taxon;
    if (inherits) {
        SW_TRY(sw_taxa_of_header(record->header, record->header_length, &self->taxa, err));
        inherits = self->taxa.size == 0;
    }
    bool replaced = false;
    while (self->change.bytes && self->change.key == self->taken) {
        replaced |= *(const uint32_t *)self->change.bytes == LEAVE_OUT;
        SW_TRY(sw_buffer_append(&self->taxa, self->change.bytes, sizeof(uint32_t), err));
        SW_TRY(sw_sorter_next(self->changes, &self->change, err));
    }
    self->taken++;
    if (inherits)
        stored = (sw_taxa){(const uint32_t *)self->taxa.data, self->taxa.size / sizeof(uint32_t)};
    self->taxa.size = 0;
    return replaced ? SW_OK : swdb_draft_add(self->draft, record, input->origin, stored, err);
}

sw_status swdb_replacer_finish(swdb_replacer *replacer, sw_error *err)
{
    if (!replacer->ids)
        return SW_OK;
    const sw_build_options *options = replacer->draft->options;
    SW_TRY(sw_sorter_new(swdb_queue_memory(options), options->tmpdir, &replacer->changes, err));
    SW_TRY(find_changes(replacer, err));
    sw_sorter_free(replacer->ids);
    replacer->ids = NULL;
    SW_TRY(sw_sorter_next(replacer->changes, &replacer->change, err));
    return swdb_queue_drain(&replacer->waiting, apply_changes, replacer, err);
}

void swdb_replacer_free(swdb_replacer *replacer)
{
    swdb_queue_free(&replacer->waiting);
    sw_sorter_free(replacer->ids);
    sw_sorter_free(replacer->changes);
    sw_buffer_free(&replacer->group);
    sw_buffer_free(&replacer->taxa);
}
