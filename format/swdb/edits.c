/* Keeps removed and replaced records out of a new database. */
#include <stdlib.h>
#include <xxhash.h>

#include "format/swdb/builder.h"
#include "format/swdb/name_set.h"

/* Records that wait, in their order and in bounded memory, until all inputs have been seen. */
typedef struct {
    sw_sorter *sorter; /* NULL until a record is put */
    sw_buffer head;
    uint64_t count;
} record_queue;

/* For each of the sorters that stand between the inputs and the builder. */
static size_t queue_memory(const sw_build_options *options)
{
    return (size_t)SW_MAX(options->memory / 64, 4096);
}

typedef sw_status (*record_visitor)(void *context, const swdb_input_record *input, sw_error *err);

/* The taxa, the header and the residues follow. */
typedef struct {
    swdb_origin origin;
    uint64_t taxon_count;
    uint32_t header_length, length;
} queued_record;

static void queue_free(record_queue *queue)
{
    sw_sorter_free(queue->sorter);
    sw_buffer_free(&queue->head);
    *queue = (record_queue){0};
}

static sw_status queue_put(record_queue *queue, const sw_build_options *options,
                           const swdb_input_record *input, sw_error *err)
{
    if (!queue->sorter)
        SW_TRY(sw_sorter_new(queue_memory(options), options->tmpdir, &queue->sorter, err));
    const sw_record *record = &input->record;
    const sw_taxa stored = input->stored;
    const queued_record head = {input->origin, stored.count, record->header_length, record->length};
    queue->count++;
    queue->head.size = 0;
    SW_TRY(sw_buffer_append(&queue->head, &head, sizeof head, err));
    SW_TRY(sw_buffer_append(&queue->head, stored.items, stored.count * sizeof *stored.items, err));
    SW_TRY(sw_buffer_append(&queue->head, record->header, record->header_length, err));
    return sw_sorter_add(queue->sorter, 0, queue->head.data, (uint32_t)queue->head.size,
                         record->residues, record->length, err);
}

/* Visit each record, and free the queue. */
static sw_status queue_drain(record_queue *queue, const sw_observer *observer, record_visitor visit,
                             void *context, sw_error *err)
{
    enum { RECORDS_PER_REPORT = 1024 };
    for (uint64_t done = 0; queue->sorter; done++) {
        if (done % RECORDS_PER_REPORT == 0)
            sw_progress(observer, "records", (double)done, (double)queue->count);
        sw_sort_item item;
        SW_TRY(sw_sorter_next(queue->sorter, &item, err));
        const queued_record *head = item.bytes;
        if (!head)
            break;
        const sw_taxa stored = {(const uint32_t *)(head + 1), (size_t)head->taxon_count};
        const char *header = (const char *)(stored.items + stored.count);
        const sw_record record = {.header = header,
                                  .header_length = head->header_length,
                                  .id_length = sw_header_id_length(header, head->header_length),
                                  .residues = (const uint8_t *)header + head->header_length,
                                  .length = head->length};
        SW_TRY(visit(context, &(swdb_input_record){record, head->origin, stored}, err));
    }
    queue_free(queue);
    return SW_OK;
}

/* With `replace`, each record whose id a later input has is left out. A record with no taxon then
 * takes the stored taxa of those that it replaces. */

/* Keyed by the other half of the id's hash. The record's stored taxa follow. */
typedef struct {
    uint64_t half, input, place;
} id_item;

typedef struct {
    swdb_builder *builder;
    record_queue waiting;
    uint64_t put, taken;      /* records of the queue */
    sw_sorter *ids, *changes; /* by an id's hash; by a record's place in the queue */
    sw_sort_item change;      /* the next one */
    SW_ARRAY(id_item) group;
    sw_taxon_array taxa;
} id_replacer;

/* A change is a taxon that the record may inherit, or this. */
static const uint32_t LEAVE_OUT = 0;

/* As swdb_builder_add(). The record may reach the builder only with replacer_finish(). */
static sw_status replacer_pass(id_replacer *replacer, const swdb_input_record *input, sw_error *err)
{
    const sw_build_options *options = replacer->builder->options;
    if (!options->replace)
        return swdb_builder_add(replacer->builder, &input->record, input->origin, input->stored,
                                err);
    if (!replacer->ids)
        SW_TRY(sw_sorter_new(queue_memory(options), options->tmpdir, &replacer->ids, err));
    const XXH128_hash_t hash = XXH3_128bits(input->record.header, input->record.id_length);
    const id_item item = {hash.high64, input->origin.input, replacer->put++};
    SW_TRY(sw_sorter_add(replacer->ids, hash.low64, &item, sizeof item, input->stored.items,
                         (uint32_t)(input->stored.count * sizeof(uint32_t)), err));
    return queue_put(&replacer->waiting, options, input, err);
}

static sw_status add_change(id_replacer *self, uint64_t place, uint32_t change, sw_error *err)
{
    return sw_sorter_add(self->changes, place, &change, sizeof change, NULL, 0, err);
}

/* The group holds the records with this key that nothing has replaced so far, and `taxa` what they
 * and the replaced ones had stored. The first `inherited` are from earlier inputs. */
static sw_status join_group(id_replacer *self, const sw_sort_item *item, size_t *inherited,
                            sw_error *err)
{
    const id_item *id = item->bytes;
    id_item *group = self->group.items;
    const size_t count = self->group.count;
    if (count > 0 && group[0].input < id->input) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++)
            if (group[i].half == id->half)
                SW_TRY(add_change(self, group[i].place, LEAVE_OUT, err));
            else
                group[kept++] = group[i];
        self->group.count = kept;
        sw_sort_taxa(&self->taxa);
        *inherited = kept == 0 ? self->taxa.count : 0;
    }
    for (size_t i = 0; i < *inherited; i++)
        SW_TRY(add_change(self, id->place, self->taxa.items[i], err));
    const uint32_t *stored = (const uint32_t *)(id + 1);
    for (size_t i = 0; i < (item->size - sizeof *id) / sizeof *stored; i++)
        SW_TRY(sw_array_push(&self->taxa, err, stored[i]));
    return sw_array_push(&self->group, err, *id);
}

static sw_status find_changes(id_replacer *self, sw_error *err)
{
    size_t inherited = 0;
    for (sw_sort_item item = {0};;) {
        const uint64_t key = item.key;
        SW_TRY(sw_sorter_next(self->ids, &item, err));
        if (!item.bytes)
            return SW_OK;
        if (item.key != key)
            inherited = self->group.count = self->taxa.count = 0;
        SW_TRY(join_group(self, &item, &inherited, err));
    }
}

static sw_status apply_changes(void *context, const swdb_input_record *input, sw_error *err)
{
    id_replacer *self = context;
    const sw_record *record = &input->record;
    sw_taxa stored = input->stored;
    bool inherits = self->change.bytes && self->change.key == self->taken && stored.count == 0 &&
                    !self->builder->options->taxon;
    if (inherits) {
        SW_TRY(sw_taxa_of_header(record->header, record->header_length, &self->taxa, err));
        inherits = self->taxa.count == 0;
    }
    bool replaced = false;
    while (self->change.bytes && self->change.key == self->taken) {
        const uint32_t change = *(const uint32_t *)self->change.bytes;
        replaced |= change == LEAVE_OUT;
        SW_TRY(sw_array_push(&self->taxa, err, change));
        SW_TRY(sw_sorter_next(self->changes, &self->change, err));
    }
    self->taken++;
    if (inherits)
        stored = (sw_taxa){self->taxa.items, self->taxa.count};
    self->taxa.count = 0;
    return replaced ? SW_OK : swdb_builder_add(self->builder, record, input->origin, stored, err);
}

static sw_status replacer_finish(id_replacer *replacer, sw_error *err)
{
    if (!replacer->ids)
        return SW_OK;
    const sw_build_options *options = replacer->builder->options;
    SW_TRY(sw_sorter_new(queue_memory(options), options->tmpdir, &replacer->changes, err));
    SW_TRY(find_changes(replacer, err));
    sw_sorter_free(replacer->ids);
    replacer->ids = NULL;
    SW_TRY(sw_sorter_next(replacer->changes, &replacer->change, err));
    return queue_drain(&replacer->waiting, options->observer, apply_changes, replacer, err);
}

static void replacer_free(id_replacer *replacer)
{
    queue_free(&replacer->waiting);
    sw_sorter_free(replacer->ids);
    sw_sorter_free(replacer->changes);
    sw_array_free(&replacer->group);
    sw_array_free(&replacer->taxa);
}

/* The remove list. Whether a name means an accession is known only at the end, since any later
 * record may have it as its id. So from the first record in such doubt, all wait. If the list
 * has literals, all records wait for those to be settled first. */

typedef struct {
    uint64_t input; /* plus 1 */
    uint64_t content;
} first_removed;

struct swdb_edits {
    const sw_build_options *options;
    sw_build_result *result;
    id_replacer replacer; /* gets the records that are not removed */
    sw_id_list list;
    sw_name_set literals, set, others;
    first_removed *first;                   /* for each key of `set` */
    record_queue before_list, before_names; /* wait for the list, or its names, to be settled */
    bool settled;
};

typedef struct {
    swdb_edits *edits;
    const swdb_input_record *input;
    bool removed, in_doubt;
} list_match;

static sw_status settle_list(swdb_edits *self, sw_error *err)
{
    sw_id_list *list = &self->list;
    for (size_t i = 0; i < self->literals.count; i++)
        if (sw_name_set_has_found(&self->literals, i))
            sw_id_list_take_literal(list, i);
    sw_name_set_free(&self->literals);
    sw_id_list_settle(list);
    SW_TRY(sw_name_set_fill(&self->set, list->ids, list->count, err));
    SW_TRY(sw_name_set_fill(&self->others, list->others.ids, list->others.count, err));
    self->first = calloc(self->set.key_count + 1, sizeof *self->first);
    return self->first ? SW_OK : sw_out_of_memory(err);
}

sw_status swdb_edits_new(swdb_builder *builder, sw_build_result *result, swdb_edits **out,
                         sw_error *err)
{
    swdb_edits *self = *out = malloc(sizeof *self);
    if (!self)
        return sw_out_of_memory(err);
    *self =
        (swdb_edits){.options = builder->options, .result = result, .replacer.builder = builder};
    if (!self->options->remove_path)
        return SW_OK;
    SW_TRY(sw_id_list_read(self->options->remove_path, &self->list, err));
    const sw_id_words *literals = &self->list.literals;
    return literals->count > 0
               ? sw_name_set_fill(&self->literals, literals->ids, literals->count, err)
               : settle_list(self, err);
}

/* A listed record that a later input has in another form may be a correction. */
static sw_status note_listing(void *context, size_t key, bool exact, sw_error *err)
{
    list_match *found = context;
    const swdb_edits *self = found->edits;
    if (!exact && !self->settled) {
        found->in_doubt = true;
        return SW_OK;
    }
    found->removed = true;
    const sw_record *record = &found->input->record;
    const first_removed now = {found->input->origin.input + 1,
                               swdb_hash(record->header, record->header_length) +
                                   3 * swdb_hash(record->residues, record->length)};
    first_removed *first = &self->first[key];
    *first = first->input ? *first : now;
    if (first->input == now.input || first->content == now.content)
        return SW_OK;
    const char *const *inputs = self->options->inputs;
    return sw_fail(err, SW_EINPUT,
                   "%s: would remove '%.*s' from %s as well as a different record from %s; to keep "
                   "a corrected record, give `replace` and take its id off the list, and to remove "
                   "both, join the inputs in a run of their own first",
                   self->list.name, (int)SW_MIN(record->id_length, 200), record->header,
                   sw_input_name(inputs[now.input - 1]), sw_input_name(inputs[first->input - 1]));
}

static sw_status ignore_key(void *context, size_t key, bool exact, sw_error *err)
{
    (void)context, (void)key, (void)exact, (void)err;
    return SW_OK;
}

static sw_status remove_or_pass(void *context, const swdb_input_record *input, sw_error *err)
{
    swdb_edits *self = context;
    list_match found = {.edits = self, .input = input};
    if (self->set.count > 0)
        SW_TRY(sw_name_set_match(&self->set, &input->record, note_listing, &found, err));
    if (found.removed) {
        self->result->removed++;
        return SW_OK;
    }
    if (!self->settled && (found.in_doubt || self->before_names.sorter))
        return queue_put(&self->before_names, self->options, input, err);
    if (self->others.count > 0)
        SW_TRY(sw_name_set_match(&self->others, &input->record, ignore_key, NULL, err));
    return replacer_pass(&self->replacer, input, err);
}

sw_status swdb_edits_add(swdb_edits *edits, const swdb_input_record *input, sw_error *err)
{
    if (edits->literals.count == 0)
        return remove_or_pass(edits, input, err);
    SW_TRY(sw_name_set_match(&edits->literals, &input->record, ignore_key, NULL, err));
    return queue_put(&edits->before_list, edits->options, input, err);
}

sw_status swdb_edits_finish(swdb_edits *edits, sw_error *err)
{
    if (edits->literals.count > 0)
        SW_TRY(settle_list(edits, err));
    SW_TRY(queue_drain(&edits->before_list, edits->options->observer, remove_or_pass, edits, err));
    sw_name_set_settle(&edits->set);
    edits->settled = true;
    SW_TRY(queue_drain(&edits->before_names, edits->options->observer, remove_or_pass, edits, err));
    for (size_t i = 0; i < edits->others.count; i++)
        if (sw_name_set_has_found(&edits->others, i))
            return sw_id_list_refuse(&edits->list, i, err);
    return replacer_finish(&edits->replacer, err);
}

void swdb_edits_warn_of_unfound(const swdb_edits *edits)
{
    size_t missing = 0;
    const char *example = NULL;
    for (size_t i = 0; i < edits->set.count; i++)
        if (!sw_name_set_has_found(&edits->set, i) && missing++ == 0)
            example = edits->list.ids[i].text;
    if (missing)
        sw_tell(edits->options->observer, SW_WARNING,
                "%s: ids to remove that were not found in any input: %zu, such as '%.200s'; give "
                "the first word of a header, or an accession in it",
                edits->list.name, missing, example);
}

void swdb_edits_free(swdb_edits *edits)
{
    if (!edits)
        return;
    replacer_free(&edits->replacer);
    sw_name_set_free(&edits->literals);
    sw_name_set_free(&edits->set);
    sw_name_set_free(&edits->others);
    sw_id_list_free(&edits->list);
    free(edits->first);
    queue_free(&edits->before_list);
    queue_free(&edits->before_names);
    free(edits);
}
